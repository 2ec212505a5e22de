import random
import tomllib

from memlib.base.plain_toml import load_toml, read_plain

KEYS = ["a", "b", "a.b", "a.c", "a.b.c", "b.a", "A-1_"] * 6 + ["", "a.", "a . b", '"a"', "é", "a b", "[a]"]
VALUES = ["true", "false", "0", "12", '"x"', '""', '"a = #é]"'] * 8 + [
    *["True", "012", "٣", "-1", "1.5", "1_0", "9" * 30, "", '"', '"a"b"', '"a\\n"', "'a'", '"""', "[1]"],
    *["1 # why", '"\x7f"', "1\r", "\u00a01", '"a" "'],
]


def test_usual_settings_are_plain():
    text = '# Mine\nmodel = "none"\njobs.background = false\n\n[agents.reviewer]\n  limit=3\n'
    assert read_plain(text) == tomllib.loads(text)


def test_the_rest_is_left_to_tomllib():
    assert read_plain("a = [1]") is None
    assert load_toml("a = [1]") == {"a": [1]}


def test_what_is_read_as_plain_means_the_same_to_tomllib():
    draw, plain = random.Random(0), 0

    def line():
        key, value = draw.choice(KEYS), draw.choice(VALUES)
        return draw.choice([f"{key} = {value}", f" {key}={value} ", f"[{key}]", f"[{key}]", f"#{value}", key])

    for _ in range(20_000):
        text = "\n".join(line() for _ in range(draw.randint(1, 5)))
        if (table := read_plain(text)) is not None:
            plain += 1
            assert repr(table) == repr(tomllib.loads(text)), text
    assert plain > 2_000
