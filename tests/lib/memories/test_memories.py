import pytest

import memlib
from support.home import texts

TOKEN = "gh" + "p_" + "Zq7" * 12


def test_the_same_text_returns_the_existing_memory_with_any_new_labels(mem):
    first = mem.add("Use pnpm here", tags="js")
    again = mem.add("  Use pnpm\r\nhere ")
    assert (again.id, again.revision, again.existing) == (first.id, first.revision, True)
    labelled = mem.add("Use pnpm here", tags=["Tools"], pin=True)
    assert (labelled.id, labelled.tags, labelled.pinned) == (first.id, ["js", "tools"], True)


def test_a_contradiction_is_stored_and_names_its_neighbour(mem, each_model):
    old = mem.add("Releases go out on Tuesdays")
    assert mem.add("Invoices are rounded half to even").similar == []
    new = mem.add("Releases no longer go out on Tuesdays")
    assert [near.id for near in new.similar] == [old.id]
    assert {hit.id for hit in mem.ask("when do releases go out?")[:2]} == {old.id, new.id}


def test_a_reworded_duplicate_is_named(mem, each_model):
    old = mem.add("Always run the linter before you commit")
    assert [near.id for near in mem.add("Lint the code before committing it").similar] == [old.id]


def test_a_superseded_memory_leaves_recall_and_stays_in_history(mem):
    first = mem.add("The API listens on port 8000", scope="user")
    second = mem.add("The API listens on port 9000", supersedes=first.id)
    third = mem.add("The API listens on port 9001", supersedes=[second.id])
    assert [(hit.id, hit.scope) for hit in mem.ask("which port is the API on?")] == [(third.id, "user")]
    story = [(each.id, each.action) for each in mem.history(first.id)]
    assert story == [
        (first.id, "add"),
        (second.id, "add"),
        (first.id, "supersede"),
        (third.id, "add"),
        (second.id, "supersede"),
    ]
    assert mem.history(third.id) == mem.history(first.id)


def test_superseding_an_unknown_memory_saves_nothing(mem):
    with pytest.raises(memlib.NotFoundError):
        mem.add("new", scope="user", supersedes="nosuchid00")
    assert mem.list() == []


def test_two_memories_cannot_supersede_each_other(mem):
    old = mem.add("old")
    new = mem.add("new", supersedes=old.id)
    with pytest.raises(memlib.InvalidInputError):
        mem.link(old.id, new.id, "supersedes")
    mem.link(new.id, old.id, "supersedes", remove=True)
    assert len(mem.list()) == 2


def test_an_edit_keeps_the_old_text_and_refuses_a_stale_writer(mem):
    saved = mem.add("Deploy with fabric", tags="ops")
    edited = mem.edit(saved.id, "Deploy with ansible", if_revision=saved.revision)
    with pytest.raises(memlib.ConflictError):
        mem.edit(saved.id, "Deploy by hand", if_revision=saved.revision)
    assert [(each.text, each.parent) for each in mem.history(saved.id)] == [
        (saved.text, None),
        (edited.text, saved.revision),
    ]
    assert (mem.search("fabric"), texts(mem.search("ansible"))) == ([], [edited.text])
    assert (edited.tags, mem.edit(saved.id, tags=[]).tags) == (["ops"], [])


def test_forgetting_can_be_undone(mem):
    saved = mem.add("temporary")
    mem.forget(saved.id[:6].upper())
    assert mem.list() == mem.search("temporary") == []
    assert texts(mem.list(state="forgotten")) == ["temporary"]
    mem.restore(saved.id)
    assert texts(mem.search("temporary")) == ["temporary"]


def test_an_expired_memory_is_not_recalled(mem):
    mem.add("freeze until new year", expires="2001-01-01")
    live = mem.add("freeze on fridays", expires="30d")
    assert texts(mem.search("freeze")) == texts(mem.list()) == [live.text]
    [expired] = mem.list(state="expired")
    mem.edit(expired.id, expires="never")
    assert len(mem.search("freeze")) == 2


def test_pinned_memories_are_listed_first(mem):
    mem.add("pinned", pin=True)
    mem.add("newer")
    assert texts(mem.list()) == ["pinned", "newer"]


def test_confidence_follows_feedback(mem):
    saved = mem.add("cache the index")
    up = mem.feedback(saved.id, "up")
    mem.feedback(saved.id, "down")
    down = mem.feedback(saved.id, "down")
    assert down.confidence < saved.confidence == 0.5 < up.confidence
    assert down.evidence == 3


def test_a_graph_stops_at_its_depth_and_survives_a_cycle(mem):
    a, b, c, d = (mem.add(text).id for text in "abcd")
    for origin, target in [(a, b), (b, c), (c, d), (d, b)]:
        mem.link(origin, target)
    assert texts(mem.graph(a, depth=1).nodes) == ["a", "b"]
    assert len(mem.graph(a, depth=9).links) == 4


def test_the_source_says_who_wrote_it_and_where(home, monkeypatch):
    repo = home.new_repo("work", commit=True)
    monkeypatch.setenv("MEM_AGENT", "reviewer")
    source = memlib.open(cwd=repo).add("noted").source
    assert (source.agent, source.branch, source.commit) == (
        "reviewer",
        "main",
        home.git("rev-parse", "HEAD", cwd=repo),
    )


def test_an_anchor_is_stored_from_the_root_and_checked_here(home):
    (home.repo / "src").mkdir()
    (home.repo / "src/tax.py").touch()
    mem = memlib.open(cwd=home.repo / "src")
    saved = mem.add("rates are basis points", about=["tax.py", "src/*.py"])
    assert [(each.target, each.status) for each in saved.about] == [
        ("src/tax.py", "fresh"),
        ("src/*.py", "fresh"),
    ]
    (home.repo / "src/tax.py").unlink()
    assert {each.status for each in mem.show(saved.id).about} == {"missing"}


def test_a_secret_never_reaches_the_disk(home, mem):
    saved = mem.add(f"push with {TOKEN}", tags=[TOKEN], when=[f"using {TOKEN}"])
    mem.edit(saved.id, f"or with {TOKEN}")
    assert "[redacted]" in mem.warnings[0]
    assert TOKEN[4:].lower().encode() not in home.bytes_on_disk().lower()


@pytest.mark.parametrize(
    "text", ["", " \n", "x" * 1_000_001, "é" * 500_001], ids=["empty", "blank", "long", "wide"]
)
def test_text_that_is_empty_or_over_a_megabyte_is_refused(home, mem, text):
    with pytest.raises(memlib.InvalidInputError):
        mem.add(text)
    assert not home.data.exists()


def test_a_purge_leaves_no_trace_but_in_the_backups_that_it_names(home, mem, minilm):
    from memlib.base.ids import text_key

    for number in range(5):
        mem.add(f"bystander {number}")
    home.mem("backup")
    saved = mem.add("the zanzibar plan " + "padding " * 900, tags="xylophone")
    edited = mem.edit(saved.id, "the quokka plan")
    home.mem("embed")
    holders = [each["path"] for each in home.json("backup", "list") if each["reason"] == "daily"]
    keys = [text_key(each.text).to_bytes(8, "little", signed=True) for each in (saved, edited)]
    assert keys[1] in home.bytes_on_disk()

    assert home.json("forget", saved.id, "--purge")["backups"] == holders
    (home.data / holders[0]).unlink()
    remains = home.bytes_on_disk()
    assert not [trace for trace in (b"zanzibar", b"quokka", b"xylophon", *keys) if trace in remains]
    assert "purged" in home.error("restore", saved.id)["message"]
    assert len(mem.ask("bystander")) == 5
