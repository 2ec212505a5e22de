import pytest

from memlib.store.private_spans import without_private


@pytest.mark.parametrize(
    "text",
    [
        "The log prints `<private>` for strings. Use the profile.",
        "user <private> logged in from <private>, twice",
        "Put it between `<private>` and then `</private>`.",
        "Wrap it in <private> and </private>, as in <private>...</private>.",
        "a stray </private> tag",
    ],
)
def test_a_mention_cuts_nothing(text):
    assert without_private(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <PRIVATE> b <private>c</private>\nd </private> e", "a [private] e"),
        ("logs say <private> but <private>b</private> c", "logs say <private> but [private] c"),
        ("<private>a `</private>` b</private> c <private>d</private>", "[private] c [private]"),
        ("so <private>never closed", "so [private]"),
        ("<private>\nnever closed", "[private]"),
    ],
)
def test_a_span_leaves_a_mark(text, kept):
    assert without_private(text) == kept


def test_a_span_is_kept_out_of_memories(home, mem):
    assert mem.add("Review <private>okapi gets a raise</private> in May").text == "Review [private] in May"
    assert b"okapi" not in home.bytes_on_disk()
