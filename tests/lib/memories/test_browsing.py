import pytest

import memlib
from support.home import texts
from support.review import contradicted, unclear


def seen(*memories):
    return {each.id: each.revision for each in memories}


def test_words_are_matched_as_typed_in_any_case(mem):
    saved = [mem.add(text) for text in ("100% of ÉCOLE", "100 of a_b", "axb [é]*")]
    mem.edit(saved[2].id, tags=["billing"])
    for words, found in {
        "0%": [0],
        "A_B": [1],
        "école 100": [0],
        "[É]*": [2],
        "bill": [2],
        saved[1].id: [1],
    }.items():
        assert texts(mem.browse(words).memories) == [saved[each].text for each in found], words
    with pytest.raises(memlib.InvalidInputError, match="at most 50 words"):
        mem.browse(" ".join(map(str, range(51))))


def test_pages_follow_the_order_of_the_list(home, mem):
    mem.add("Pinned", pin=True)
    stale = [unclear(home, mem), contradicted(home, mem)]
    mem.add("Newest")
    pages = [mem.browse(offset=offset, limit=3) for offset in (0, 3)]
    assert [(each.has_more, each.total) for each in pages] == [(True, 4), (False, 4)]
    assert pages[0].memories + pages[1].memories == mem.list()
    pages = [mem.browse(stale=True, offset=offset, limit=1) for offset in (0, 1)]
    assert [(texts(each.memories), each.total) for each in pages] == [
        ([stale[0].text], None),
        ([stale[1].text], 2),
    ]


@pytest.mark.parametrize(
    ("action", "value"),
    [("forget", ""), ("pin", ""), ("tag", "New"), ("untag", "#Old"), ("move", "space:work")],
)
def test_all_are_changed_or_none_and_undo_puts_them_back(mem, action, value):
    def contents():
        return sorted(
            (m.text, m.state, m.pinned, m.tags, m.scope) for m in mem.list(state="all", all_scopes=True)
        )

    first, second = (mem.add(text, tags=["old"]) for text in ("One", "Two"))
    edited = mem.edit(second.id, "Three")
    before = contents()
    with pytest.raises(memlib.ConflictError, match=second.id):
        mem.change_all(seen(first, second), action, value)
    assert contents() == before
    revised = mem.change_all(seen(first, edited), action, value)
    assert all(old != new for old, new in zip(before, contents(), strict=True))
    mem.undo(revised)
    assert contents() == before


def test_undo_leaves_a_later_edit_alone(mem):
    first, second = mem.add("One"), mem.add("Two")
    revised = mem.change_all(seen(first, second), "pin")
    mem.edit(second.id, "Three")
    with pytest.raises(memlib.ConflictError):
        mem.undo(revised)
    assert [each.pinned for each in mem.list()] == [True, True]


def test_unsharing_forgets_nothing_and_stops_at_a_commit(home, mem):
    saved = mem.add("For the team")
    mem.sync_init()
    shared = mem.share(saved.id)
    assert mem.unshare(shared).removed == shared.written != []
    mem.sync()
    assert (mem.show(saved.id).state, list(home.repo.glob(".mem/memories/*.md"))) == ("active", [])
    shared = mem.share(saved.id)
    home.git("add", ".")
    home.git("commit", "-m", "Share")
    with pytest.raises(memlib.ConflictError, match="git has"):
        mem.unshare(shared)
