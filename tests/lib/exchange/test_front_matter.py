import pytest

from memlib.base.errors import InvalidInputError
from memlib.exchange.front_matter import read_front_matter


@pytest.mark.parametrize(
    "first", ["last reviewed by: us", "owner (team): docs", "'a/b c d': 1", "og/title: x"]
)
def test_any_first_key_opens_front_matter(first):
    fields, body = read_front_matter(f"---\n{first}\nkind: lesson\n---\nText", "a.md")
    assert (len(fields), fields["kind"], body) == (2, "lesson", "Text")


def test_a_mistake_below_an_unusual_first_key_is_reported():
    with pytest.raises(InvalidInputError, match="line"):
        read_front_matter("---\nlast reviewed by: us\nkind: [lesson\n---\nText", "a.md")


@pytest.mark.parametrize(
    "prose", ["Just a line", "There is one rule: use cents.", "\nWhat we do here: cents\n"]
)
def test_prose_between_two_rules_is_text(prose):
    text = f"---\n{prose}\n---\nMore"
    assert read_front_matter(text, "a.md") == ({}, text)
