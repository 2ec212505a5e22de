import random

import pytest

from memlib.base.errors import InvalidInputError
from memlib.memories.scopes import visible_scopes
from memlib.upkeep.pairs import candidates, nearness
from support.home import E5, MINILM

LINT, LINT_AGAIN = "Run the linter before every commit", "Always run the linter before each commit."
DISAGREEMENTS = [
    ("Releases go out on Tuesdays", "Releases no longer go out on Tuesdays", "negation"),
    ("Mock the database in unit tests", "Don't mock the database in unit tests", "negation"),
    ("The request timeout is 30 seconds", "The request timeout is 60 seconds", "number"),
    ("Caching is enabled in staging", "Caching is disabled in staging", "antonym"),
    ("The user prefers tabs over spaces", "The user prefers spaces over tabs", "order"),
    ("Web sessions are stored in Redis", "We store web sessions in Postgres", "name"),
    ("Use npm to install dependencies", "Use yarn to install dependencies", "word"),
]
DISTINCT = [
    "The linter's settings are in a shared package",
    "Logs are kept for 14 days",
    "Prices include tax",
]


def found(mem):
    workspace = mem._workspace
    return {
        (pair.first, pair.second): (pair.kind, pair.difference)
        for pair in candidates.similar_pairs(workspace, visible_scopes(workspace))
    }


def add(mem, *texts, **options):
    return tuple(mem.add(text, **options).id for text in texts)


@pytest.mark.parametrize("model", [MINILM, E5, "none"])
def test_duplicates_and_contradictions_are_told_apart_under_any_model(use_model, model, mem):
    use_model(model)
    expected = {add(mem, LINT, LINT_AGAIN): ("duplicate", None)}
    for first, second, difference in DISAGREEMENTS:
        expected[add(mem, first, second)] = ("contradiction", difference)
    add(mem, *DISTINCT)
    assert found(mem) == expected


def test_a_model_finds_a_duplicate_in_other_words(each_model, mem):
    pair = add(
        mem,
        "Secrets come from the vault at start-up",
        "At start-up the app fetches its secrets from the vault",
    )
    assert found(mem) == {pair: ("duplicate", None)}


def test_a_missing_model_leaves_the_words(home, mem):
    add(mem, LINT, LINT_AGAIN)
    done = home.mem("hygiene", env={"MEM_MODEL": MINILM, "MEM_MODEL_CACHE": home.root / "empty"})
    assert "1 near-duplicate" in done.stdout
    assert "words alone" in done.stderr


def test_memories_that_never_meet_are_no_pair(mem):
    mem.add(LINT)
    mem.add(LINT_AGAIN, scope="user")
    mem.add("The request timeout is 30 seconds", branch="one")
    mem.add("The request timeout is 60 seconds", branch="two")
    mem.forget(add(mem, "Caching is enabled in staging", "Caching is disabled in staging")[0])
    assert found(mem) == {}


def test_long_texts_that_only_start_alike_are_no_duplicates(mem):
    start = "The import reads each row and checks it. " * 120
    add(
        mem,
        start + "Failures reach the pager, whose rota rotates weekly.",
        start + "Totals feed billing reports downstream.",
    )
    assert found(mem) == {}


@pytest.mark.parametrize("side", [0, 1])
def test_a_verdict_holds_until_either_side_changes(mem, side):
    pair = add(mem, LINT, LINT_AGAIN)
    mem.hygiene_verdict(*reversed(pair), "Supplement")
    mem.feedback(pair[side], "up")
    assert found(mem) == {}
    mem.edit(pair[side], "Run the linter before a commit")
    assert pair in found(mem)


def test_a_verdict_can_be_taken_back_and_goes_with_a_purge(mem):
    pair = add(mem, LINT, LINT_AGAIN)
    mem.hygiene_verdict(*pair, "unrelated")
    mem.hygiene_verdict(*pair, "open")
    assert pair in found(mem)
    with pytest.raises(InvalidInputError, match="two different"):
        mem.hygiene_verdict(pair[0], pair[0], "unrelated")
    mem.purge(pair[0])
    assert mem._workspace.db.value("SELECT count(*) FROM verdicts") == 0


def test_a_flood_of_alike_memories_is_cut_short_with_a_warning(mem, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_COMPARED", 5)
    add(mem, *(f"The export for tenant {n} goes to cold storage" for n in range(8)))
    assert len(found(mem)) == 5
    assert "closest 5 pairs" in mem.warnings[-1]


def test_the_sketches_of_a_large_store_still_find_its_duplicates():
    import numpy as np

    size, planted = nearness.FINE_UP_TO + 500, {(n, n + 2_000) for n in range(0, 500, 5)}
    draw, noise = random.Random(0), np.random.default_rng(0)
    words = [{f"w{draw.randrange(5_000)}" for _ in range(12)} for _ in range(size)]
    rows = noise.normal(size=(size, 384)).astype(np.float32)
    for earlier, later in planted:
        words[later] = words[earlier] | {"one", "more"}
        rows[later] = rows[earlier] + 0.7 * rows[later]
    for vectors in (None, nearness.unit(rows)):
        assert planted == set(nearness.near_pairs(words, vectors)[: len(planted)])
