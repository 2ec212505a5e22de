import pytest

from memlib.base.text import one_line


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("It builds a new\ndrop.", "It builds a new drop."),
        ("It builds a drop on every lookup", "It builds a drop on…"),
        ("It builds one on each lookup", "It builds one on each…"),
        ("See lib/shop/billing/invoice.rb", "See lib/shop/billing/…"),
        ("税" * 30, "税" * 21 + "…"),
    ],
)
def test_a_line_is_shortened_between_words_where_it_can_be(text, short):
    assert one_line(text, 22) == short
