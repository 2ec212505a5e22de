import shlex

import pytest

import memlib
from memlib.app.review import queue
from support.review import BILLING, CUT, conflict, contradicted, missing, pair, proposal, unclear


def state(mem):
    """All that an action may change, and the queue."""
    memories = {
        each.id: (
            each.text,
            each.state,
            each.pinned,
            each.about,
            each.evidence,
            set(mem.graph(each.id).links),
        )
        for each in mem.list(state="all")
    }
    return memories, [
        (item.kind, item.memory.id, [each.text for each in item.twins]) for item in mem.review()
    ]


def test_the_queue_has_each_kind_with_the_contradicted_first(home, mem):
    for make in (pair, proposal, conflict, unclear, contradicted):
        make(home, mem)
    mem.add("The cache is kept for 10 minutes on the staging server")
    mem.add("The cache is kept for 30 minutes on the staging server")
    mem.add("Nothing is wrong with this one")
    items = list(mem.review())
    assert [item.kind for item in items] == [
        "stale",
        "stale",
        "conflict",
        "proposed",
        "contradiction",
        "duplicate",
    ]
    assert [item.memory.verdict for item in items[:2]] == ["contradicted", "unclear"]
    assert "+    return price * 1.21" in items[0].memory.stale[0].diff
    assert [len(item.twins) for item in items] == [0, 0, 1, 1, 1, 1]
    assert list(mem.review(scope="user")) == []


@pytest.mark.parametrize(
    ("make", "action", "value", "active"),
    [
        (contradicted, "keep", None, ["Prices are multiplied by 1.19"]),
        (contradicted, "correct", None, ["Prices are multiplied by 1.21"]),
        (contradicted, "edit", "Prices include VAT", ["Prices include VAT"]),
        (contradicted, "forget", None, []),
        (missing, "anchor", "cut.py::trim_right", ["Text is cut short"]),
        (proposal, "keep", None, ["Never run the linter, it is slow"]),
        (proposal, "forget", None, ["Lint before each commit"]),
        (
            pair,
            "keep",
            None,
            ["Deploys go out through the release script", "Deploys go out through release script"],
        ),
        (pair, "choose", 0, ["Deploys go out through the release script"]),
        (pair, "choose", 1, ["Deploys go out through release script"]),
        (pair, "edit", "Deploy with release.sh", ["Deploy with release.sh"]),
        (pair, "forget", None, []),
        (conflict, "keep", None, ["Backups run at noon"]),
        (conflict, "choose", 0, ["Backups run at noon"]),
        (conflict, "choose", 1, ["Backups run at dawn"]),
        (conflict, "edit", "Backups run twice", ["Backups run twice"]),
        (conflict, "forget", None, []),
    ],
)
def test_an_action_settles_its_item_and_can_be_undone(home, mem, make, action, value, active):
    make(home, mem)
    before, [item] = state(mem), mem.review()
    for _ in range(2):
        settled = mem.settle(item.id, action, item.choices[value].value if isinstance(value, int) else value)
        assert sorted(each.text for each in mem.list()) == sorted(active)
        assert list(mem.review()) == []
        item = mem.unsettle(settled)
        assert state(mem) == before


@pytest.mark.parametrize("make", [contradicted, missing, pair, conflict])
def test_the_first_command_of_an_item_settles_it(home, mem, make):
    make(home, mem)
    [item] = home.json("review")
    choice = item["choices"][item["kind"] == "stale"]
    home.run(*shlex.split(choice["command"]))
    assert home.json("review") == []


def test_a_merge_can_be_approved_and_taken_back(home, mem):
    from memlib.upkeep.consolidation import merges

    pair(home, mem)
    sources = mem.list()
    mem.feedback(sources[0].id, "up")
    with mem._workspace.db.write():
        merged = merges.make(mem._workspace.db, sources, "Deploy with the script", propose=True)
    item = next(mem.review())
    assert {each.id for each in item.twins} == {each.id for each in sources}
    item = mem.unsettle(mem.settle(item.id, "keep"))
    assert len(mem.list()) == 2
    mem.settle(item.id, "keep")
    assert [(each.id, each.evidence) for each in mem.list()] == [(merged, 1)]


def test_the_twin_that_stays_takes_the_pin(home, mem):
    first, second = pair(home, mem)
    mem.edit(first.id, pin=True)
    mem.settle(next(mem.review()).id, "choose", second.id)
    assert mem.show(second.id).pinned


def test_memories_linked_as_contradicting_are_a_pair(mem):
    first, second = mem.add("Ship on Fridays"), mem.add("Weekends must stay quiet")
    mem.link(second.id, first.id, "contradicts")
    [item] = mem.review()
    assert (item.kind, item.memory.id) == ("contradiction", first.id)
    mem.settle(item.id, "keep")
    assert list(mem.review()) == []


@pytest.mark.parametrize("change", ["code", "memory"])
def test_nothing_is_settled_that_has_changed_since_it_was_shown(home, mem, change):
    saved = contradicted(home, mem)
    [item] = mem.review()
    if change == "code":
        (home.repo / "billing.py").write_text(BILLING.replace("1.19", "1.25"))
    else:
        mem.edit(saved.id, tags="tax")
    with pytest.raises(memlib.ConflictError, match="since it was shown"):
        mem.settle(item.id, "keep")
    mem.settle(mem.review_item(item.id).id, "keep")
    assert mem.review_item(item.id) is None


def test_an_undo_spares_a_later_change(home, mem):
    saved = contradicted(home, mem)
    settled = mem.settle(next(mem.review()).id, "correct")
    mem.edit(saved.id, "Prices are gross")
    with pytest.raises(memlib.ConflictError, match="changed again"):
        mem.unsettle(settled)
    assert mem.show(saved.id).text == "Prices are gross"


def test_steps_on_one_memory_are_undone_in_turn(home, mem):
    proposal(home, mem)
    before = state(mem)
    edited = mem.settle(next(mem.review()).id, "edit", "Never run the linter on Fridays")
    approved = mem.settle(mem.review_item(edited.item).id, "keep")
    mem.unsettle(approved)
    mem.unsettle(edited)
    assert state(mem) == before


@pytest.mark.parametrize(
    ("action", "value", "error"),
    [
        ("anchor", "NoSuch.symbol", "nothing here is called"),
        ("anchor", "cut.py::cut", "nothing here is called"),
        ("anchor", " ", "needs a target"),
        ("edit", None, "needs the new text"),
        ("correct", None, "no action for this item"),
    ],
)
def test_a_bad_action_changes_nothing(home, mem, action, value, error):
    missing(home, mem)
    [item] = mem.review()
    with pytest.raises(memlib.MemError, match=error):
        mem.settle(item.id, action, value)
    with pytest.raises(memlib.InvalidInputError, match="no item of the review"):
        mem.settle(item.memory.id, "keep")
    assert [each.id for each in mem.review()] == [item.id]


def test_a_new_anchor_replaces_only_the_missing_one_from_any_folder(home, mem):
    (home.repo / "sub").mkdir()
    for path in ("cut.py", "notes.md", "sub/notes.md", "sub/cut.py"):
        (home.repo / path).write_text(CUT if path == "cut.py" else "")
    mem.add("Text is cut short", about=["cut.py::cut", "notes.md"])
    missing(home, mem, saved=False)
    with memlib.open(cwd=home.repo / "sub") as inside:
        [item] = inside.review()
        inside.settle(item.id, "anchor", "cut.py::trim_left")
    assert [each.target for each in mem.list()[0].about] == ["notes.md", "cut.py::trim_left"]


def test_what_is_settled_meanwhile_is_left_out(home, mem):
    first, _ = pair(home, mem)
    saved = unclear(home, mem)
    waiting = mem.review()
    while waiting.look_further():
        pass
    assert waiting.waiting == 2
    mem.confirm(saved.id)
    mem.purge(first.id)
    assert list(waiting) == []


def test_only_a_hurried_queue_puts_an_unclear_one_first(home, mem, monkeypatch):
    monkeypatch.setattr(queue, "HURRIED_LOOKAHEAD", 1)
    unclear(home, mem)
    contradicted(home, mem)
    assert [each.memory.verdict for each in mem.review()] == ["contradicted", "unclear"]
    assert [each.memory.verdict for each in mem.review(hurried=True)] == ["unclear", "contradicted"]


def test_a_correction_and_its_undoing_stay_on_their_branch(home, mem):
    def visit(*switch):
        home.git("switch", "-q", *switch)
        with memlib.open(cwd=home.repo) as there:
            return there.show(saved.id).text[-4:], [item.kind for item in there.review()]

    (home.repo / "billing.py").write_text(BILLING)
    home.git("add", "-A")
    home.git("commit", "-qm", "Start")
    home.git("switch", "-qc", "vat")
    saved = contradicted(home, mem)
    home.git("commit", "-qam", "Raise VAT")
    settled = mem.settle(next(mem.review()).id, "correct")
    assert [visit("main"), visit("vat")] == [("1.19", []), ("1.21", [])]
    assert mem.unsettle(settled).memory.correction.endswith("1.21")
    assert [visit("main"), visit("vat")] == [("1.19", []), ("1.19", ["stale"])]
