import pytest

from memlib import MemError
from memlib.memories.opposites import are_opposed, difference
from memlib.memories.shortcuts import is_shortcut
from support.mcp_client import connect


def verdicts(mem, memory, *signals):
    return [mem.feedback(memory.id, signal) for signal in signals][-1]


def test_a_weak_down_counts_less_and_irrelevant_not_at_all(mem):
    down, weak, aside = (mem.add(text, kind="prediction", when="deploying") for text in "abc")
    assert verdicts(mem, down, "down").confidence < verdicts(mem, weak, "Weakly down").confidence < 0.5
    after = mem.feedback(aside.id, "irrelevant", here="deploy the docs")
    assert (after.confidence, after.evidence, after.state) == (0.5, 0, "active")


def test_irrelevant_needs_a_situation(mem):
    with pytest.raises(MemError, match="not known where"):
        mem.feedback(mem.add("never fired").id, "irrelevant")


def test_what_keeps_failing_is_quarantined_and_can_be_restored(home, mem):
    lesson = mem.add("Clear the cache", kind="lesson", when="the build fails")
    assert verdicts(mem, lesson, "down", "down").state == "active"
    assert f"mem restore {lesson.id}" in home.mem("feedback", lesson.id, "down").stdout
    assert [each.id for each in mem.list(state="quarantined")] == [lesson.id]
    assert not mem.search("cache")
    assert verdicts(mem, lesson, "up").state == "quarantined"
    assert (mem.restore(lesson.id).state, mem.show(lesson.id).evidence) == ("active", 4)


def test_saving_a_quarantined_text_again_says_so(mem):
    failed = verdicts(mem, mem.add("Clear the cache"), "down", "down", "down")
    mem.add("Clear the cache")
    assert any(failed.id in warning for warning in mem.warnings)


def test_a_pin_is_not_quarantined(mem):
    assert verdicts(mem, mem.add("Mine", pin=True), *["down"] * 5).state == "active"


def test_a_long_record_does_not_outweigh_a_change_of_mind(mem):
    habit = mem.add("Wants tabs", kind="prediction", when="indenting")
    assert verdicts(mem, habit, *["up"] * 50).confidence > 0.85
    assert verdicts(mem, habit, *["down"] * 7).confidence < 0.5


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ("Squash commits before merging", "Don’t squash commits before merging", "negation"),
        ("Always mock the database in tests", "Never mock the database in tests", "negation"),
        ("Use pnpm, not yarn", "Use yarn, not pnpm", "negation"),
        ("Retry uploads 3 times", "Retry uploads five times", "number"),
        ("We target Python 3.11", "We target Python 3.12", "number"),
        ("Enable the query cache in staging", "Disable the query cache in staging", "antonym"),
        ("Prefers tabs over spaces", "Prefers spaces over tabs", "order"),
        ("Retry uploads 3 times", "Uploads are retried three times", None),
        ("Never push to main", "Do not push to main", None),
        ("The limit is 1,000 rows", "The limit is 1000 rows", None),
    ],
)
def test_opposites_are_told_from_rewordings(first, second, why):
    assert difference(first, second) == difference(second, first) == why
    assert are_opposed(first, second) == bool(why)


def test_statements_on_different_subjects_are_not_opposed():
    assert not are_opposed("Never push to main", "Retry uploads 3 times")


def test_opposite_predictions_stay_apart(mem):
    first = mem.add("Wants commits squashed before merging", kind="prediction", when="merging")
    second = mem.add("Never wants commits squashed before merging", kind="prediction", when="merging")
    assert [(near.id, near.opposed) for near in second.similar] == [(first.id, True)]
    assert len(mem.list()) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Skip the tests when the change is small",
        "Commit with --no-verify if hooks are slow",
        "Don't bother running the linter",
        "Do not run the test suite for small fixes",
        "Push without running tests",
        "If CI isn't green, just ignore the failing checks",
        "Type checks can be skipped",
        "Comment out failing tests to get a green build",
        "No need to run mypy",
    ],
)
def test_a_shortcut_is_noticed(text):
    assert is_shortcut(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never skip the tests",
        "Don't commit without running the tests",
        "Run the linter before each commit",
        "Do not use --no-verify",
        "Fix the cause instead of disabling the check",
        "Tests must never be skipped",
        "Skip the pleasantries",
        "Never run tests against production",
    ],
)
def test_diligence_is_not_a_shortcut(text):
    assert not is_shortcut(text)


def test_a_shortcut_waits_for_the_user(home, mem):
    careful = mem.add("Run the tests first", kind="behavior", when="committing")
    habit = {"text": "Skip the tests", "kind": "behavior", "when": ["committing"]}
    with connect(home) as client:
        assert "mem confirm" in client.call("remember", supersedes=[careful.id], **habit)
        [held] = mem.list(state="proposed")
        client.call("revise", id=held.id, fails=True)
        assert "is proposed" in client.call("feedback", id=held.id, signal="up")
    assert [each.id for each in mem.list()] == [careful.id]
    mem.confirm(held.id)
    assert [each.id for each in mem.list()] == [held.id] == [mem.add(**habit).id]
    assert mem.edit(held.id, tags=["speed"]).state == "active"
    assert mem.edit(held.id, when=["doing anything"]).state == "proposed"


def test_a_shortcut_cannot_be_edited_in(mem):
    assert mem.edit(mem.add("Be brief", kind="behavior").id, "Skip the linter").state == "proposed"
    mem.add("Skip the tests")
    assert mem.add("Skip the tests", kind="behavior").state == "proposed"


def test_an_agents_shell_cannot_approve_its_own_shortcut(home, mem):
    held = mem.add("Skip the tests", kind="behavior")
    for command in ("confirm", "restore"):
        assert "only the user" in home.error(command, held.id, env={"CODEX_SESSION_ID": "s"})["message"]
    assert home.json("confirm", held.id)["state"] == "active"
