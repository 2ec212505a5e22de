import json
import random
import shutil
import time
from contextlib import ExitStack

import pytest

import memlib
from memlib.exchange import records
from memlib.exchange.merge import merge
from support.home import jsonl, read_jsonl, texts

TURNS = [
    {"session": "s1", "id": str(n), "role": "user", "time": "2026-01-02T00:00:00Z", "text": f"turn {n}"}
    for n in range(30)
]


@pytest.fixture
def machine(home):
    """Opens a store of its own, in a clone of its own."""
    with ExitStack() as stack:

        def make(name, remote="git@example.com:shop/shop.git"):
            clone = home.new_repo(name)
            home.git("remote", "add", "origin", remote, cwd=clone)
            return stack.enter_context(memlib.open(cwd=clone, db=home.root / f"{name}.db"))

        yield make


def dump(mem):
    return list(mem.export(all_scopes=True, sessions=True))


def take(mem, given, **options):
    return merge(mem._workspace, given, **options)


def contents(mem):
    """Without what is true of one machine: its id for the repository."""
    lines = [json.dumps(each, sort_keys=True) for each in dump(mem) if each["type"] != "scope"]
    for scope in mem.scopes():
        lines = [line.replace(scope.id, "repo") if scope.remotes else line for line in lines]
    return sorted(lines)


def talk(home, mem, turns=TURNS):
    (path := home.root / "turns.jsonl").write_text(jsonl(turns))
    mem.session_import(path)


def conflicts(mem):
    return [each for each in mem.hygiene() if each.kind == "conflict"]


def test_everything_durable_reaches_another_machine_once(home, machine):
    laptop, desktop = machine("laptop"), machine("desktop", "https://example.com/shop/shop")
    desktop.add("Already here")
    (home.root / "laptop/tax.py").write_text("def rate():\n    return 1\n")
    (home.root / "desktop/tax.py").write_text("def rate():\n    return 2\n")
    one = laptop.add("Rates are in cents", about="tax.py::rate", when="changing prices", pin=True)
    two = laptop.add("Answer briefly", scope="user")
    laptop.edit(one.id, "Rates are in whole cents")
    laptop.feedback(one.id, "up")
    laptop.feedback(one.id, "irrelevant", here="shipping labels")
    laptop.link(one.id, two.id)
    laptop.hygiene_verdict(one.id, two.id, "unrelated")
    laptop.kg_add("billing", "owned_by", "payments")
    laptop.handoff(goal="Round the totals")
    laptop.focus(add="Ship the rounding")
    talk(home, laptop)
    assert not {"session", "turn"} & {each["type"] for each in laptop.export()}
    exported, original = dump(laptop), contents(laptop)
    shutil.rmtree(home.root / "laptop")

    assert take(desktop, exported).added == 2
    copy = desktop.show(one.id)
    assert (copy.pinned, copy.confidence, copy.about[0].status) == (True, 0.6, "changed")
    assert texts(desktop.history(one.id)) == ["Rates are in cents", "Rates are in whole cents"]
    assert one.id in [hit.id for hit in desktop.search("cents")]
    assert "Round the totals" in desktop.brief().text
    assert texts(desktop.session_transcript("s1")) == texts(TURNS)
    missing = set(original) - set(contents(desktop))
    assert [json.loads(line)["type"] for line in missing] == ["handoff"]  # it moved to this clone's folder
    again = take(desktop, exported)
    assert (again.added, again.updated, again.others, again.existing) == (0, 0, 0, 2)


def change(mem, action, one, other, text, chance):
    if action == "edit":
        mem.edit(one, text)
        assert records.memory_record(mem._workspace.db, one)["text"] == text
    elif action == "up":
        mem.feedback(one, "up")
    elif action == "judge":
        mem.hygiene_verdict(one, other, chance.choice(["unrelated", "open"]))
    elif action.endswith("link"):
        mem.link(one, other)
        mem.link(one, other, remove=action == "unlink")
    else:
        getattr(mem, action)(one)


@pytest.mark.parametrize("seed", range(5))
def test_any_order_gives_the_same_store(machine, monkeypatch, seed):
    chance, start = random.Random(seed), time.time()
    machines, exports = [machine(name) for name in "abc"], []
    for step in range(45):
        now = start + chance.randrange(4)  # ties, and slow clocks
        monkeypatch.setattr(time, "time", lambda now=now: now)
        mem = chance.choice(machines)
        ids = [each["id"] for each in dump(mem) if each["type"] == "memory"]
        action = chance.choice(
            "add edit edit edit forget up link unlink judge purge fact focus pull pull".split()
        )
        if action == "pull":
            exports.append(dump(chance.choice(machines)))
            take(mem, exports[-1])
        elif action == "add" or len(ids) < 2:
            added = mem.add(f"note {step}", scope=chance.choice(["user", "repo", "space:ops"]))
            for other in machines:
                take(
                    other,
                    [each for each in dump(mem) if each["type"] == "scope" or each.get("id") == added.id],
                )
        elif action == "fact":
            mem.kg_add("api", "version", str(step), replace=True)
        elif action == "focus":
            mem.focus(replace=[f"goal {step}"])
        else:
            change(mem, action, *chance.sample(ids, 2), f"edit {step}", chance)
    exports += map(dump, machines)
    for mem in machines:
        for export in chance.sample(exports * 2, 2 * len(exports)):
            take(mem, chance.sample(export, len(export)))
    everything = [record for export in exports for record in export]
    take(fresh := machine("fresh"), chance.sample(everything, len(everything)))
    assert contents(fresh)
    assert all(contents(mem) == contents(fresh) for mem in machines)


@pytest.mark.parametrize("take_the_loser", [False, True])
def test_the_loser_of_two_edits_is_kept_and_reported_until_it_is_resolved(machine, take_the_loser):
    a, b = machine("a"), machine("b")
    memory = a.add("Deploy on Monday").id
    take(b, dump(a))
    a.edit(memory, "Deploy on Tuesday")
    b.edit(memory, "Deploy on Friday")
    take(a, dump(b))
    won = a.show(memory).text
    [lost] = [each for each in a.history(memory)[1:] if each.text != won]
    [concern] = conflicts(a)
    assert lost.text in concern.detail
    assert concern.remedies[1].command.endswith(lost.revision)

    kept = a.resolve(memory, lost.revision if take_the_loser else None)
    assert kept.text == (lost.text if take_the_loser else won)
    take(b, dump(a))
    assert b.show(memory).text == kept.text
    b.edit(memory, "Deploy any day")
    assert conflicts(a) == conflicts(b) == []


def test_a_purge_travels_and_no_old_file_undoes_it(home, machine):
    a, b = machine("a"), machine("b")
    memory = a.add("The walrus plan")
    talk(home, a, [TURNS[0] | {"text": "The walrus talk"}])
    take(b, old := dump(a))
    a.purge(memory.id)
    a.session_forget("s1", purge=True)
    assert take(b, dump(a)).purged == 1
    (path := home.root / "old.jsonl").write_text(jsonl([*old, memory.to_dict()]))
    assert b.import_jsonl(path).skipped == 3
    assert not any(b"walrus" in file.read_bytes() for file in home.root.glob("b.db*"))


def test_redacted_text_goes_from_the_other_copy_and_stays_out(home, machine):
    a, b = machine("a"), machine("b")
    memory = a.add("Ask for marmotword at the door").id
    a.kg_add("door", "opens with", "marmotword")
    a.handoff(goal="Change marmotword")
    a.focus(add="Drop marmotword")
    talk(home, a, [TURNS[0] | {"text": "It is marmotword now"}])
    take(b, old := dump(a))
    a.redact("marmotword")
    take(b, dump(a))
    take(b, old)
    assert not any(b"marmotword" in file.read_bytes() for file in home.root.glob("b.db*"))
    b.edit(memory, "It is still marmotword")
    take(a, [*old, *dump(b)])
    assert a.show(memory).text == "It is still [redacted]"
    assert "marmotword" not in json.dumps(dump(a))


def test_a_merge_confined_to_a_scope_touches_no_other(machine):
    a, b = machine("a"), machine("b")
    private, doomed = (a.add(text, scope="user").id for text in ("Mine", "Mine too"))
    scope = a.add("Shared").scope
    take(b, dump(a))
    b.move(private, "repo")
    b.purge(doomed)
    b.add("Planted", scope="space:ops")
    b.add("Welcome")
    assert take(a, dump(b), only_scope=scope).skipped == 3
    assert sorted(texts(a.list(scope="user"))) == ["Mine", "Mine too"]
    assert sorted(texts(a.list(scope="repo"))) == ["Shared", "Welcome"]
    assert len(a.scopes()) == 2


def test_a_cursor_gives_what_changed_even_if_it_came_from_elsewhere(home, machine):
    a, hub, c = machine("a"), machine("hub"), machine("c")
    one, two, three, _ = (a.add(f"note {n}").id for n in range(4))
    talk(home, a)
    take(hub, dump(a))
    take(c, dump(hub))
    since, scopes = (
        json.loads(json.dumps(records.cursor(hub._workspace.db))),
        [each.id for each in hub.scopes()],
    )
    assert list(records.export(hub._workspace, scopes, sessions=True, since=since)) == []
    a.feedback(one, "up")
    a.link(one, two)
    a.purge(three)
    a.kg_add("api", "version", "2")
    talk(home, a, [TURNS[0] | {"id": "new"}])
    take(hub, dump(a))
    news = list(records.export(hub._workspace, scopes, sessions=True, since=since))
    take(c, news)
    assert contents(c) == contents(a)
    assert len(news) < len(dump(hub))


def test_another_repositorys_memories_wait_for_a_clone_of_it(home, machine):
    shop, blog = machine("shop"), machine("blog", "git@example.com:shop/blog.git")
    shop.add("About the shop")
    take(blog, dump(shop))
    assert blog.list() == []
    with memlib.open(cwd=home.root / "shop", db=home.root / "blog.db") as there:
        assert texts(there.list()) == ["About the shop"]


def test_an_export_is_piped_elsewhere_and_may_be_edited_on_the_way(home, mem):
    memory = mem.add("Prices in caf\u00e9\u2028euros")
    lines = read_jsonl(home.mem("export").stdout)
    lines[-1]["text"] = "Prices in cents"
    for _ in range(2):
        home.mem("--db", "other.db", "import", "-", stdin=jsonl([*lines, {"type": "fact", "text": "Plain"}]))
    assert sorted(texts(home.json("list", "--db", "other.db"))) == ["Plain", "Prices in cents"]
    assert texts(home.json("history", memory.id, "--db", "other.db")) == [memory.text, "Prices in cents"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parent": "gone"}, "line 3: the history before"),
        ({"time": "soon"}, "line 3: `revisions`: `time`"),
        ({"id": "a b"}, "not an id"),
        ({"content": {"text": "x", "scope": "repo:unknown"}}, "which repository"),
        ({"content": []}, "must be an object"),
    ],
)
def test_a_bad_record_imports_nothing(home, mem, machine, change, message):
    a = machine("a")
    for text in ("good", "bad"):
        a.add(text, scope="user")
    good, bad = dump(a)
    bad["revisions"][0] |= change
    (path := home.root / "bad.jsonl").write_text(jsonl([{"text": "plain"}, good, bad]))
    with pytest.raises(memlib.InvalidInputError, match=message):
        mem.import_jsonl(path)
    assert mem.list(all_scopes=True) == []


def write_in_both(home, files):
    for clone in ("laptop", "desktop"):
        for path, text in files.items():
            (home.root / clone / path).parent.mkdir(parents=True, exist_ok=True)
            (home.root / clone / path).write_text(text)


def test_a_file_written_by_hand_is_one_memory_on_two_machines(home, machine):
    laptop, desktop = machine("laptop"), machine("desktop", "https://example.com/shop/shop")
    write_in_both(home, {".mem/memories/cents.md": "Prices are in cents"})
    [memory_id] = laptop.sync_init().added
    desktop.sync_init()
    take(desktop, dump(laptop))
    assert ([each.id for each in desktop.list()], conflicts(desktop)) == ([memory_id], [])

    home.git("remote", "set-url", "origin", "https://example.com/a/shop", cwd=home.root / "laptop")
    write_in_both(home, {".mem/memories/cents.md": "Prices are in whole cents"})
    assert laptop.sync().folders[0].updated == [memory_id]


def test_a_second_machine_neither_doubles_nor_revives_domain_rules(home, machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    write_in_both(home, {f"rules/{name}.md": name for name in ("Refunds", "Taxes", "Vouchers")})
    laptop.domain_sync("file", "rules")
    ids = {each.text: each.id for each in laptop.list()}
    laptop.forget(ids["Taxes"])
    laptop.purge(ids["Vouchers"])
    take(desktop, dump(laptop))
    write_in_both(home, {"rules/Refunds.md": "Refunds take a week"})
    desktop.domain_sync("file", "rules")
    assert [(each.id, each.text) for each in desktop.list()] == [(ids["Refunds"], "Refunds take a week")]


def test_a_second_machine_neither_doubles_nor_revives_what_was_moved_in(home, machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    (folder := home.root / ".claude/projects/-shop/memory").mkdir(parents=True)
    for name in ("Refunds", "Taxes", "Vouchers"):
        (folder / f"{name}.md").write_text(name)
    laptop.import_from("claude-memory", scope="user")
    ids = {each.text: each.id for each in laptop.list()}
    laptop.edit(ids["Refunds"], "Refunds take a week")
    laptop.forget(ids["Taxes"])
    laptop.purge(ids["Vouchers"])
    take(desktop, dump(laptop))
    assert desktop.import_from("claude-memory", scope="user").memories.existing == 3
    assert texts(desktop.list()) == ["Refunds take a week"]
