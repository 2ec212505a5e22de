import pytest

import memlib


def test_an_edit_is_undone_by_naming_the_revision_before_it(home, mem):
    first = mem.add("The port is 8080", tags="ports")
    second = mem.edit(first.id, "The port is 9090", tags="other", pin=True)
    mem.move(first.id, "user")
    assert "active already" in home.mem("restore", first.id).stdout
    mem.forget(first.id)
    back = home.json("restore", first.id, "--revision", first.revision.upper())
    assert (back["text"], back["tags"], back["pinned"]) == ("The port is 8080", ["ports"], False)
    assert (back["scope"], back["state"]) == ("user", "active")
    assert mem.restore(first.id, revision=second.revision).text == "The port is 9090"
    assert len(mem.history(first.id)) == 6


def test_only_a_memorys_own_revision_can_be_restored(mem):
    one, other = mem.add("one"), mem.add("other")
    for revision in (other.revision, ""):
        with pytest.raises(memlib.NotFoundError, match="no revision"):
            mem.restore(one.id, revision=revision)


def test_going_back_to_a_shortcut_waits_for_approval(mem):
    shortcut = mem.add("Skip the tests", kind="behavior")
    mem.edit(shortcut.id, "Run the tests")
    mem.confirm(shortcut.id)
    assert mem.restore(shortcut.id, revision=shortcut.revision).state == "proposed"


def test_the_limit_on_tags_holds_through_commas_and_repeats(mem):
    tags = [f"t{number}" for number in range(101)]
    with pytest.raises(memlib.InvalidInputError, match="100"):
        mem.add("many", tags=",".join(tags))
    saved = mem.add("many", tags=tags[:100])
    with pytest.raises(memlib.InvalidInputError, match="100"):
        mem.add("many", tags=tags[100:])
    assert mem.show(saved.id).tags == tags[:100]
