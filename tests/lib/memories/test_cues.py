import json
from contextlib import closing

import pytest

import memlib
from memlib.embed.vectors import keys_in_collections
from memlib.memories import cues
from support.home import jsonl, read_jsonl, workspace_in
from support.hooks import Session
from support.mcp_client import connect
from support.team import Teammate

TEXT = "Call markDeleted(), which leaves a tombstone, or the next pull restores the row."
CUES = ["removed workouts keep reappearing", "add a way to erase a routine", "I binned it and it came back"]
PROMPT = "why do the workouts that I removed keep reappearing"


def cued_vectors(home):
    with closing(workspace_in(home.repo)) as workspace:
        return keys_in_collections(workspace, cues.FEED.name)


def exported(home):
    return read_jsonl(home.mem("export").stdout)


def take_in(home, store, records):
    (home.root / "in.jsonl").write_text(jsonl(records))
    store.import_jsonl(home.root / "in.jsonl")


def as_released(records):
    """As they come out of release 0.1.0, which drops the fields that it does not know."""
    return [
        json.loads(json.dumps(each), object_hook=lambda part: {n: part[n] for n in part if n != "cues"})
        for each in records
    ]


@pytest.fixture
def other(home):
    with memlib.open(cwd=home.repo, db=home.root / "other.db") as store:
        yield store


def test_cues_bring_a_memory_and_are_not_injected(home, minilm, mem):
    saved = mem.add(TEXT)
    assert saved.id not in Session(home).prompt(PROMPT)
    home.mem("edit", saved.id, *(f"--cue={cue}" for cue in CUES))
    mem.embed()
    given = Session(home, "s2").prompt(PROMPT)
    assert TEXT in given
    assert not any(cue in given for cue in CUES)
    assert "; ".join(CUES) in home.mem("show", saved.id).stdout


def test_cues_do_not_hide_a_near_duplicate(minilm, mem):
    first = mem.add("The service listens on port 8000 by default", cues=CUES)
    second = mem.add("Unless configured, our server is reachable at port 8000", cues="the address is refused")
    assert [each.id for each in second.similar] == [first.id]


def test_they_are_tidied_bounded_merged_cleared_and_restored(mem):
    saved = mem.add(TEXT, cues=["a\n b", "a b", *"cdefg"])
    assert saved.cues == ["a b", *"cdef"]
    assert mem.add(TEXT, cues="new").cues == ["new", "a b", *"cde"]
    cleared = mem.edit(saved.id, cues="")
    assert cleared.cues == []
    assert mem.edit(saved.id, cues=[]).revision == mem.add(TEXT).revision == cleared.revision
    assert mem.restore(saved.id, revision=saved.revision).cues == saved.cues
    assert mem.restore(saved.id, revision=cleared.revision).cues == []


def test_new_cues_do_not_make_a_memory_recent(home, mem, other):
    take_in(home, mem, [{"text": TEXT, "created": "2020-01-01"}])
    [old] = mem.list()
    assert mem.edit(old.id, cues=CUES).updated == old.updated
    take_in(home, other, exported(home))
    assert (other.show(old.id).updated, other.show(old.id).cues) == (old.updated, CUES)


def test_the_tools_ask_for_cues_and_ask_again_on_a_rewrite(home, mem):
    with connect(home, "--tools", "memory") as client:
        assert "no cues" in client.call("remember", text="Prices are whole cents")
        assert "cues" not in client.call("remember", text=TEXT, cues=CUES)
        [hit] = mem.ask("reappearing", sources="memories")
        assert CUES[0] in client.call("show", ids=[hit.id])
        assert CUES[0] in client.call("revise", id=hit.id, text="Rows are never deleted.")
        assert "cues" not in client.call("revise", id=hit.id, text="Rows stay.", cues=["the disk is full"])
    assert "the disk is full" in home.mem("edit", hit.id, "Rows go after a year.").stderr


def test_a_peer_of_the_first_release_takes_none_away(home, mem, other):
    saved = mem.add(TEXT, cues=CUES)
    take_in(home, other, as_released(exported(home)))
    other.edit(saved.id, tags="sync")
    theirs = read_jsonl(home.mem("--db", str(home.root / "other.db"), "export").stdout)
    take_in(home, mem, as_released(theirs))
    assert (mem.show(saved.id).tags, mem.show(saved.id).cues) == (["sync"], CUES)

    take_in(home, other, exported(home))
    assert other.show(saved.id).cues == CUES
    mem.edit(saved.id, cues="")
    take_in(home, other, exported(home))
    assert other.show(saved.id).cues == []


def test_editing_them_in_an_export_is_an_edit(home, mem):
    saved = mem.add(TEXT)
    take_in(home, mem, [each | {"cues": CUES} if "text" in each else each for each in exported(home)])
    assert mem.show(saved.id).cues == CUES


@pytest.fixture
def clone(home):
    clone = Teammate(home, home.repo, home.db)
    clone.mem.sync_init()
    (home.repo / "cart.py").write_text("def total():\n    return 19\n")
    clone.commit()
    return clone


def test_a_shared_file_carries_them_both_ways(clone):
    saved = clone.mem.add(TEXT, cues=CUES[:1])
    clone.mem.share(saved.id)
    clone.sync()
    clone.reword(saved.id, CUES[0], CUES[1])
    clone.sync()
    assert clone.mem.show(saved.id).cues == [CUES[1]]
    clone.reword(saved.id, f"cues:\n- {CUES[1]}\n", "")
    clone.sync()
    assert clone.mem.show(saved.id).cues == []
    assert clone.sync().written == []


def test_a_branchs_wording_has_its_own(clone):
    saved = clone.mem.add("Totals include 19% VAT", about="cart.py::total", cues="germans overcharged")
    clone.mem.share(saved.id)
    clone.sync()
    clone.commit()
    branch = clone.worktree("vat")
    (branch.root / "cart.py").write_text("def total():\n    return 21\n")
    branch.mem.edit(saved.id, "Totals include 21% VAT", cues="dutch invoices")
    branch.mem.edit(saved.id, cues="belgian invoices")
    assert clone.mem.show(saved.id).cues == ["germans overcharged"]
    assert [len(each.mem.ask("belgian", sources="memories")) for each in (clone, branch)] == [0, 1]


def test_secrets_stay_out_and_redact_and_purge_leave_nothing(home, minilm, mem):
    token = "ghp_" + "a1B2" * 9
    saved = mem.add(TEXT, cues=[f"why is {token} refused", "quillwort is down"])
    assert token not in saved.cues[0]
    tainted = cued_vectors(home)
    assert tainted
    mem.redact("quillwort")
    mem.embed()
    assert b"quillwort" not in home.bytes_on_disk()
    assert cued_vectors(home).isdisjoint(tainted)

    mem.edit(saved.id, cues="liverwort is down")
    mem.embed()
    mem.purge(saved.id)
    assert b"liverwort" not in home.bytes_on_disk()
    assert not cued_vectors(home)
