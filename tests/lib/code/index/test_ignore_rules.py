import random

from memlib.code.index.ignore_rules import Rules
from support.indexed import write

PIECES = ["a", "b", "*", "*", "?", "/", "/", "/**/", "[ab]", "[!a]", "[a-c]", "\\a"]


def test_random_patterns_select_what_git_ignores(home):
    names = ["a", "b", "ab", "aba"]
    paths = [f"{one}/{two}/{three}" for one in names for two in names for three in names]
    chance, patterns = random.Random(1), []
    while len(patterns) < 40:
        pattern = "".join(chance.choices(PIECES, k=chance.randint(1, 5)))
        if "//" not in pattern and "**" not in pattern.replace("/**/", "/"):
            patterns.append(pattern)
    write(home.repo, dict.fromkeys(paths, ""))
    for pattern in patterns:
        by_git = home.git("ls-files", "-oi", f"--exclude={pattern}").split()
        assert set(filter(Rules([pattern]).cover, paths)) == set(by_git), pattern


def test_many_stars_are_matched_without_trying_every_way():
    rules = Rules(["*a" * 50 + "*b", "**/a/" * 50 + "b"])
    assert rules.verdict("a" * 250) is None
    assert rules.verdict("a/" * 250 + "c") is None
    assert rules.verdict("a" * 250 + "b")
    assert rules.verdict("a/" * 250 + "b")
