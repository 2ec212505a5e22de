import pytest

import memlib

GOLD = """\
[[query]]
q = "deploy friday"
expect_text = ["never deploy", "no such text"]

[[query]]
q = "deploy friday"
in = "memories"
expect_text = "CAFÉ"

[[query]]
q = "parse_date"
in = ["code"]
expect_path = ['src\\dates.py']
expect_symbol = "parse_date"

[[query]]
q = "volcano"
expect_nothing = true

[[query]]
q = "friday"
expect_nothing = true
"""


@pytest.fixture
def gold(home, mem):
    mem.add("Never deploy on a Friday")
    mem.add("The café is where we go after each deploy")
    (home.repo / "src").mkdir()
    (home.repo / "src/dates.py").write_text("def parse_date(text):\n    return text\n")
    (home.root / "gold.toml").write_text(GOLD)
    return home.root / "gold.toml"


def test_scores(mem, gold):
    scores = mem.evaluate(gold, k=5)
    assert [(each.recall, each.precision, each.reciprocal_rank, each.passed) for each in scores.results] == [
        (0.5, 0.5, 1, False),
        (1, 0.5, 0.5, True),
        (1, 1, 1, True),
        (None, None, None, True),
        (None, None, None, False),
    ]
    assert (scores.recall, scores.precision, scores.mrr, scores.silence) == (0.8333, 0.6667, 0.8333, 0.5)
    assert mem.evaluate(gold, k=1).results[1].missed == ["CAFÉ"]


def test_the_command_lists_failures_and_fails_only_with_check(home, gold):
    assert "deploy friday: missed no such text" in home.mem("eval", "--gold", gold, "-k", "5").stdout
    assert home.error("eval", "--gold", gold, "--check")["message"] == "2 queries failed"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(mem, gold, encoding):
    gold.write_text(GOLD, encoding=encoding, newline="\r\n")
    assert mem.evaluate(gold).passed == 3


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"volcano"', "volcano", "line 17: Invalid value"),
        ('"volcano"', "“volcano”", "line 17: .* curly quotes"),
        ("expect_symbol", "expect_symbols", "line 14: query 3 has the unknown key"),
        ('"memories"', '"memory"', "line 7: query 2 cannot be asked"),
        ('"CAFÉ"', '[""]', "line 8: query 2 has a value of expect_text"),
        ('expect_text = "CAFÉ"', "", "line 5: query 2 does not say"),
        ('q = "volcano"', "", "line 16: query 4 has no text"),
        ('q = "volcano"', 'q = "v"\nexpect_id = "a"', "line 19: query 4 expects both"),
        ("[[query]]", "[[queries]]", "line 1: 'queries' is outside"),
    ],
)
def test_a_broken_file_is_named_with_its_line(mem, gold, old, new, fault):
    gold.write_text(GOLD.replace(old, new))
    with pytest.raises(memlib.InvalidInputError, match=f"gold.toml, {fault}"):
        mem.evaluate(gold)
