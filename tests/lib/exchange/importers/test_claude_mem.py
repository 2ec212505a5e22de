import json

import pytest

from memlib.exchange.importers.claude_mem import KEPT
from support.home import texts
from support.other_stores import by_text, database, left, snapshot, write

THEN = "2025-01-02T03:04:05.678Z"


def observation(number, type, title, **more):
    lists = {name: json.dumps(value) for name, value in more.items() if isinstance(value, list)}
    row = {"id": number, "memory_session_id": "m1", "project": "project", "type": type, "title": title}
    return row | {"created_at": THEN} | more | lists


def store(folder, observations, **tables):
    sessions = [{"content_session_id": "s1", "memory_session_id": "m1", "project": "project"}]
    return database(folder / "claude-mem.db", observations=observations, sdk_sessions=sessions, **tables)


def test_what_lasts_becomes_a_memory_and_the_rest_a_conversation(home, mem):
    prompts = [
        {"id": number, "content_session_id": "s1", "prompt_text": text, "created_at": "2025-01-02T03:00:00Z"}
        for number, text in enumerate(["Mend the kiln", "[media prompt]"])
    ]
    summary = {"id": 1, "memory_session_id": "m1", "project": "project", "next_steps": "Glaze"}
    store(
        home.root / ".claude-mem",
        [
            observation(1, "decision", "Cents", narrative="Floats drift.", facts=["No floats"]),
            observation(2, "bugfix", "Double charge", project="project/fix-7"),
            observation(3, "discovery", "DNS lags", concepts=["gotcha"]),
            observation(4, "discovery", "Cart has a total", concepts=["how-it-works"]),
            observation(5, "discovery", "Ask Ann...", subtitle="Manual memory", narrative="Ask Ann first"),
            observation(6, "sensitive", "Salaries"),
            observation(7, "decision", "Watching", project="observer-sessions"),
            observation(8, "decision", None, text="From before titles"),
            observation(9, "decision", "Adopted", project="fix-8", merged_into_project="project"),
            observation(10, "decision", "Foreign", project="other"),
        ],
        user_prompts=prompts,
        session_summaries=[summary | {"created_at": "2025-01-02T04:00:00Z"}],
    ).close()
    theirs = snapshot(home.root / ".claude-mem")
    foretold, moved = mem.import_from("claude-mem", dry_run=True), mem.import_from("claude-mem")
    assert moved == foretold.replace(dry_run=False)
    assert snapshot(home.root / ".claude-mem") == theirs
    assert {text: memory.kind for text, memory in by_text(mem).items()} == {
        "Cents\n\nFloats drift.\n\n- No floats": "decision",
        "Double charge": "lesson",
        "DNS lags": "lesson",
        "Ask Ann first": "fact",
        "From before titles": "decision",
        "Adopted": "decision",
    }
    lesson = by_text(mem)["DNS lags"]
    assert (lesson.created, lesson.source.session) == ("2025-01-02T03:04:05Z", "s1")
    assert texts(mem.session_transcript("s1")) == ["Mend the kiln", "Cart has a total", "Next steps: Glaze"]
    assert (left(moved, "sensitive"), left(moved, "own work")) == (["observation 6"], ["observer-sessions"])
    assert left(moved, "is other") == ["observation 10"]
    assert mem.import_from("claude-mem").memories.to_dict() == {"added": 0, "updated": 0, "existing": 6}


@pytest.mark.parametrize("scope", [None, "repo"])
def test_the_files_that_are_still_there_become_anchors(home, mem, scope):
    write(home.repo, {"src/cart.py": "x = 1\n", "tax.py": "y = 1\n"})
    write(home.root, {"private.txt": "Not the project's"})
    changed = ["/another/machine/project/src/cart.py", "gone.py", "../private.txt"]
    store(
        home.root / ".claude-mem",
        [
            observation(1, "bugfix", "Changed", files_modified=changed, files_read=["tax.py"]),
            observation(2, "decision", "Read", files_read=str(home.repo / "tax.py")),
            observation(3, "decision", "Gone", files_read=["gone.py"]),
        ],
    ).close()
    moved = mem.import_from("claude-mem", scope=scope)
    anchors = {text: [each.target for each in memory.about] for text, memory in by_text(mem).items()}
    assert anchors == {"Changed": ["src/cart.py"], "Read": ["tax.py"], "Gone": []}
    assert left(moved, "its files") == ["observation 3"]
    write(home.repo, {"tax.py": "y = 22\n"})
    assert texts(home.json("list", "--stale")) == ["Read"]


def test_a_project_that_mem_has_not_seen_is_found_by_its_files(home, mem):
    depot = home.new_repo("depot")
    write(depot, {"crane.py": "x = 1\n"})
    row = observation(1, "decision", "Cranes", project="depot", files_read=[str(depot / "crane.py")])
    store(home.root / "elsewhere", [row]).close()
    write(home.root, {".claude-mem/settings.json": '{"CLAUDE_MEM_DATA_DIR": "~/elsewhere"}'})
    assert mem.import_from("claude-mem").scopes == {"depot": "repo:depot"}
    assert [each.target for each in by_text(mem)["Cranes"].about] == ["crane.py"]


def test_a_flood_leaves_few_memories_and_loses_nothing(home, mem, monkeypatch):
    monkeypatch.setitem(KEPT, "lesson", 3)
    fixes = [
        observation(n, "bugfix", f"Fix {n}", created_at=f"2025-02-{n:02}T00:00:00Z") for n in range(1, 21)
    ]
    trap = observation(21, "bugfix", "Old trap", concepts=["gotcha"])
    repeat = observation(22, "bugfix", "fix 20", created_at="2025-02-19T12:00:00Z")
    routine = [observation(n, "change", f"Step {n}") for n in range(100, 400)]
    store(home.root / ".claude-mem", [*fixes, trap, repeat, *routine]).close()
    moved = mem.import_from("claude-mem")
    assert by_text(mem).keys() == {"Old trap", "Fix 20", "Fix 19"}
    assert (len(left(moved, "archive only")), len(texts(mem.session_transcript("s1")))) == (19, 319)
