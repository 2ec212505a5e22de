import json
import os
import re
from contextlib import closing

import pytest

import memlib
from memlib.exchange.importers.systems import SYSTEMS
from support.home import texts
from support.other_stores import by_text, database, left, snapshot, write

THEN, LATER = "2025-01-02T03:04:05Z", "2025-06-07T08:09:10Z"
THEN_SECONDS = 1_735_787_045


def entry(label, store="global", **more):
    content = f"# {label}\n\nAbout {label}."
    times = {"created_at": "2025-01-02T03:04:05.678Z", "updated_at": LATER}
    return {"slug": label.lower(), "store": store, "label": label, "content": content} | times | more


def guess(name, statement, ups=0.0, downs=0.0, rationale=""):
    counts = {"confirm_count": ups, "disconfirm_count": downs}
    return {
        "id": name,
        "store": "global",
        "statement": statement,
        "rationale": rationale,
        "created_at": THEN,
    } | counts


@pytest.fixture
def thatch(home):
    home.git("remote", "add", "origin", "git@example.com:Acme/shop.git")
    db = database(
        home.root / ".config/thatch/thatch.db",
        entries=[
            entry("Tabs", confidence=10, recall_count=3),
            entry("Spaces"),
            entry("Deploys", "Acme/shop", branch="next"),
            entry("Old", "Acme/shop", archived=1),
            entry("Elsewhere", "acme/other"),
        ],
        dedup_pairs=[{"store": "global", "slug_a": "tabs", "slug_b": "spaces", "status": "contradiction"}],
        predictions=[
            guess("p", "Wants small commits", 3.0, rationale="Said so"),
            guess("q", "Likes emoji", 0, 6.25),
        ],
        prediction_matchers=[
            {"id": "m", "description": "committing"},
            {"id": "n", "description": "reviewing"},
        ],
        prediction_edges=[{"matcher_id": m, "prediction_id": "p", "weight": 1.0} for m in "mn"],
        prediction_provenance=[{"prediction_id": "p", "signal": "confirm", "created_at": LATER}] * 3,
        behaviors=[
            guess("b", "Skip the tests when in a hurry"),
            guess("c", "Check first", rationale="thatch-key:check thatch-version:1.2.3"),
        ],
    )
    with closing(db):
        yield db


def test_thatch_arrives_with_its_scopes_states_triggers_and_confidence(mem, thatch):
    moved = mem.import_from("thatch")
    found = by_text(mem)
    tabs, deploys = found["Tabs\n\nAbout Tabs."], found["Deploys\n\nAbout Deploys."]
    assert (tabs.scope, tabs.created, tabs.updated, tabs.confidence) == ("user", THEN, LATER, 0.714)
    assert (deploys.scope, deploys.branch) == (mem.add("Here").scope, "next")
    wish = found["Wants small commits\n\nWhy: Said so"]
    assert (wish.kind, wish.when, wish.evidence) == ("prediction", ["committing", "reviewing"], 3)
    assert list(by_text(mem, "forgotten")) == ["Old\n\nAbout Old."]
    assert list(by_text(mem, "quarantined")) == ["Likes emoji"]
    assert list(by_text(mem, "proposed")) == ["Skip the tests when in a hurry"]
    assert mem._workspace.db.column("SELECT verdict FROM verdicts") == ["contradiction"]
    assert left(moved, "acme/other") == ["acme/other: Elsewhere"]
    assert (left(moved, "ships"), left(moved, "recalled")) == (["global: Check first"], ["global: Tabs"])


@pytest.mark.parametrize("running", [True, False])
def test_the_store_is_untouched_and_a_dry_run_foretells_the_real_one(home, mem, thatch, running):
    if not running:
        thatch.close()
    store = home.root / ".config/thatch"
    assert (store / "thatch.db-wal").exists() == running
    everything, theirs = snapshot(home.root), snapshot(store)
    foretold = mem.import_from("thatch", dry_run=True)
    assert snapshot(home.root) == everything
    assert mem.import_from("thatch") == foretold.replace(dry_run=False)
    assert foretold.memories.added == 7
    assert snapshot(store) == theirs


def test_a_second_import_follows_their_changes_and_respects_the_users(mem, thatch):
    mem.import_from("thatch")
    assert mem.import_from("thatch").memories.to_dict() == {"added": 0, "updated": 0, "existing": 7}
    found = by_text(mem)
    mem.edit(found["Tabs\n\nAbout Tabs."].id, "Mine")
    mem.purge(found["Spaces\n\nAbout Spaces."].id)
    thatch.execute("UPDATE entries SET content = 'Changed.'")
    thatch.execute("UPDATE predictions SET confirm_count = 4 WHERE id = 'p'")
    moved = mem.import_from("thatch")
    found = by_text(mem)
    assert found.keys() == {"Mine", "Deploys\n\nChanged.", "Wants small commits\n\nWhy: Said so"}
    assert found["Wants small commits\n\nWhy: Said so"].evidence == 4
    assert len(left(moved, "later change")) == 2


def test_scope_takes_what_could_not_be_placed(mem, thatch):
    mem.import_from("thatch")
    assert mem.import_from("thatch", scope="space:rest").memories.added == 1
    assert texts(mem.list(scope="space:rest")) == ["Elsewhere\n\nAbout Elsewhere."]


def test_a_name_that_fits_two_repositories_settles_neither(home, mem):
    for parent in "ab":
        with memlib.open(cwd=home.new_repo(f"{parent}/api")) as other:
            other.add("Known")
    database(home.root / "t.db", entries=[entry("Port", "api")]).close()
    assert left(mem.import_from("thatch", home.root / "t.db"), "no one repository") == ["api: Port"]


def test_a_memory_that_mem_has_already_keeps_its_kind(home, mem):
    mine = mem.add("Use tabs", kind="convention", scope="user")
    database(home.root / ".thr/thr.db", memories=[{"id": 1, "text": "Use tabs", "created_at": 1000}]).close()
    assert mem.import_from("thr").memories.existing == 1
    assert [(memory.id, memory.kind) for memory in mem.list()] == [(mine.id, "convention")]


def test_thr_finds_a_checkout_and_waits_for_a_clone(home, mem):
    token = "ghp_" + "a1B2" * 9
    said = {"user": f"Token {token}", "repo:a": "Bound", "repo:b": "Not cloned", "repo:c": "Lost"}
    database(
        home.root / ".thr/thr.db",
        database_format=[{"version": 2}],
        scopes=[{"id": scope, "label": "x"} for scope in said],
        scoped_memories=[
            {"id": at, "text": text, "scope_id": scope, "created_at": THEN_SECONDS * 1000}
            for at, (scope, text) in enumerate(said.items())
        ],
        repository_bindings=[
            {"scope_id": "repo:a", "worktree_root": str(home.repo), "active": 1},
            {"scope_id": "repo:c", "worktree_root": str(home.repo), "active": 0},
        ],
        repository_remote_aliases=[
            {"scope_id": "repo:b", "canonical_remote": "example.com/A/b", "active": 1}
        ],
    ).close()
    assert left(mem.import_from("thr"), "repo:c") == ["memory 3"]
    assert [(memory.text, memory.created) for memory in mem.list(scope="repo")] == [("Bound", THEN)]
    assert len(mem.list(scope="user")) == 1
    assert token.encode() not in home.bytes_on_disk()
    clone = home.new_repo("clone")
    home.git("remote", "add", "origin", "git@example.com:a/b.git", cwd=clone)
    with memlib.open(cwd=clone) as there:
        assert texts(there.list(scope="repo")) == ["Not cloned"]


THOTH = {
    "MEMORY.md": "# MEMORY.md\n\n### Ports\nUse 8080.\n```sh\n# not a heading\n```\ntags: net, Dev\nscope: on-demand\n",
    "USER.md": "# USER.md\n<!--\n### Sample\nNot mine.\n-->\n### Be brief\n",
    "LESSONS.md": "### migrating\nBack up.\n<!-- enforcement: Block -->\n<!-- success: 3 / failure: 1 -->\n",
    "LESSONS.pending.md": "### deploying\nWait for CI.\n",
    "LESSONS.quarantined.md": "### stuck\nReboot.\n",
    "MEMORY.md.bak-1": "### Stale\n",
    "memory-history.jsonl": json.dumps({"at_unix": THEN_SECONDS, "title": "Ports"}) + "\n{cut off",
    "domain/billing/_remote/file/r1.md": '+++\ncontext = "billing"\nstatus = "accepted"\n+++\n# Refunds\nIn 30 days.\n',
    "rules.project.toml": '[rules.no-rm]\ncmd_regex = "rm"\n',
    "skills/ship/SKILL.md": "Ship it.",
}


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
def test_thoth_arrives_with_lessons_facts_conversations_and_domain_rules(home, mem, saved):
    root = home.root / ".thoth/projects/0123456789ab"
    write(root, {name: saved(text) for name, text in THOTH.items()})
    write(home.root, {".thoth/projects.json": json.dumps({root.name: str(home.repo)})})
    triple = {"subject": "api", "predicate": "runs_on", "created_at": THEN_SECONDS * 10**9}
    turn = {"session_id": "s1", "at_unix_ns": THEN_SECONDS * 10**9}
    db = database(
        root / "episodes.db",
        kg_triples=[
            triple | {"id": 1, "object": "vms", "valid_from": "2024-01-01", "valid_to": "2024-12-31"},
            triple | {"id": 2, "object": "k8s"},
        ],
        turns=[turn | {"id": 1, "turn_number": 1, "role": "user", "content": "Why is the kiln cold?"}],
    )
    with closing(db):
        before = snapshot(home.root / ".thoth")
        moved = mem.import_from("thoth")
        assert snapshot(home.root / ".thoth") == before
        found, ports = by_text(mem), "Ports\n\nUse 8080.\n```sh\n# not a heading\n```"
        kinds = {
            ports: "fact",
            "Be brief": "preference",
            "Back up.": "lesson",
            "Refunds\n\nIn 30 days.": "domain",
        }
        assert {memory.text: memory.kind for memory in mem.list(scope="repo")} == kinds
        assert (found[ports].tags, found[ports].created) == (["net", "dev"], THEN)
        assert (found["Back up."].when, found["Back up."].evidence) == (["migrating"], 4)
        assert (list(by_text(mem, "proposed")), list(by_text(mem, "quarantined"))) == (
            ["Wait for CI."],
            ["Reboot."],
        )
        assert [fact.object for fact in mem.kg_query("api", as_of="2024-12-31T12:00Z")] == ["vms"]
        assert [fact.object for fact in mem.kg_query("api")] == ["k8s"]
        assert texts(mem.search("kiln")) == ["Why is the kiln cold?"]
        assert [len(left(moved, words)) for words in ("enforcement", "gate rule", "skills")] == [1, 1, 1]

        db.execute("UPDATE kg_triples SET valid_to = '2025-03-01' WHERE id = 2")
        db.execute("INSERT INTO turns SELECT 's1', at_unix_ns, 2, 2, 'assistant', 'No kiln fuel' FROM turns")
        again = mem.import_from("thoth")
    assert (again.memories.existing, again.facts.updated, again.conversations.updated) == (6, 1, 1)
    assert (mem.kg_query("api"), len(mem.search("kiln"))) == ([], 2)


def test_thehook_gives_a_memory_for_each_bullet(home, mem):
    head = "---\nsession_id: {}\ntimestamp: 2025-01-02T04:04:05+01:00\ntranscript_path: {}\n---\n\n"
    sections = "## SUMMARY\nMended the kiln.\n## CONVENTIONS\n- Use tabs\n  in Go\n- Sort imports\n"
    write(
        home.repo / ".thehook/sessions",
        {
            "a.md": head.format("0012e345", "")
            + sections
            + "## DECISIONS\nNone this session.\n## Gotchas\n* DNS lags",
            "b.md": head.format("b", "manual-save") + "The key is under the mat.",
            "c.md": head.format("c", "") + "## SUMMARY\nExtraction timeout. Sorry.",
            "d.md": b"caf\xe9",
            "e.md": head.format("e", "") + "## CONVENTIONS\n- Sort imports",
        },
    )
    write(home.root, {"private.md": "Not for agents"})
    (home.repo / ".thehook/sessions/f.md").symlink_to(home.root / "private.md")
    foretold, moved = mem.import_from("thehook", dry_run=True), mem.import_from("thehook")
    assert foretold.memories == moved.memories
    assert {text: memory.kind for text, memory in by_text(mem).items()} == {
        "Use tabs\n  in Go": "convention",
        "Sort imports": "convention",
        "DNS lags": "lesson",
        "The key is under the mat.": "fact",
    }
    lesson = by_text(mem)["DNS lags"]
    assert (lesson.created, lesson.source.session, lesson.source.agent) == (THEN, "0012e345", "thehook")
    assert texts(mem.search("kiln")) == ["Mended the kiln."]
    assert left(moved, "extraction failed") == ["c.md"]
    assert [os.path.basename(each.items[0]) for each in moved.left_behind if each.failed] == ["d.md", "f.md"]


def test_claude_memory_finds_each_project_from_its_slug(home, mem):
    other = home.new_repo("my_work/web.app")
    projects = home.root / ".claude/projects"
    write(
        projects / re.sub("[^A-Za-z0-9]", "-", str(other)) / "memory",
        {
            "MEMORY.md": "# Index\n- [Mocks](mocks.md) — no mocks\n\n## Build\nRun make.\n",
            "mocks.md": "---\nname: mocks\ndescription: No mocks\nmetadata:\n  type: feedback\n"
            f"  originSessionId: s1\n  modified: {THEN}\n---\nUse a real database. See [[board]].",
            "board.md": "---\nname: Board\ndescription: Bugs: where they go\ntype: reference\n---\nIn INGEST.",
        },
    )
    write(projects / "-gone-away/memory", {"MEMORY.md": "Orphan"})
    moved = mem.import_from("claude-memory")
    assert (mem.list(), len(left(moved, "-gone-away"))) == ([], 1)
    found = {memory.text: memory for memory in mem.list(scope=str(other))}
    mocks = found.pop("No mocks\n\nUse a real database. See [[board]].")
    assert (mocks.kind, mocks.created, mocks.source.session) == ("preference", THEN, "s1")
    assert {text: m.tags for text, m in found.items()} == {
        "Build\n\nRun make.": [],
        "Bugs: where they go\n\nIn INGEST.": ["reference"],
    }
    assert len(mem.graph(mocks.id).links) == 1
    assert mem.import_from("claude-memory").memories.existing == 3


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_missing_or_foreign_store_is_a_clear_error(home, mem, system):
    write(home.root, {"notes.txt": "Not a store at all. " * 20})
    database(home.root / "other.db", things=[{"id": 1}]).close()
    for path in (None, home.root / "notes.txt", home.root / "other.db"):
        with pytest.raises((memlib.NotFoundError, memlib.InvalidInputError)):
            mem.import_from(system, path)
    assert not home.data.exists()


def test_the_command_reports_and_one_bad_row_costs_only_itself(home):
    rows = [entry("Good"), entry("Bad\x1b[2J", created_at="soon")]
    database(home.root / "t.db", entries=rows).close()
    report = home.mem("import", "--from", "thatch", "../t.db", status=1).stdout
    assert "Memories: 1 new" in report
    assert "global: Bad\\x1b[2J" in report
    assert home.error("import", "x.jsonl", "--dry-run", status=2)["message"].startswith("--dry-run needs")
