"""Where code holds many matters, only a passage on the task's own is given."""

import pytest

from memlib.code.contents import MAX_BYTES
from support.history import LIMIT, REASON

PATH = "uptime/probes/gaps.py"
PADDING = "".join(f"\n\ndef step_{n}(site):\n    return site.steps[{n}]\n" for n in range(25))
WHY = "because it is not an outage"
STEPS = "\n\n## Steps\n" + "- Go through it once more.\n" * 60
ON_TOPIC = "Let each site cap a gap at its own number of seconds, as its probe sleeps longer between rounds."
OFF_TOPIC = "Translate the weekly digest into Welsh, and mail it to subscribers on Fridays."


def decide(past, path=PATH, padding=PADDING, message=REASON):
    past.commit("Start", {path: LIMIT.format(300) + padding})
    past.commit(message, {path: LIMIT.format(60) + padding})
    past.index()


@pytest.mark.parametrize(("task", "is_given"), [(ON_TOPIC, True), (OFF_TOPIC, False)])
@pytest.mark.parametrize("rest", [STEPS, " Also step_1 and step_2."], ids=["a plan", "many symbols"])
def test_code_that_is_named_in_passing_needs_a_shared_topic(past, task, rest, is_given):
    decide(past)
    assert (WHY in past.agent().prompt(f"{task} See downtime_minutes.{rest}")) == is_given


def test_the_one_symbol_of_a_short_prompt_needs_none(past):
    decide(past)
    assert WHY in past.agent().prompt(f"{OFF_TOPIC} See downtime_minutes.")


@pytest.mark.parametrize(
    ("task", "is_given"),
    [(ON_TOPIC, True), (OFF_TOPIC, False), ("bump Python everywhere, quickly, today", False)],
)
def test_so_does_a_large_file_that_is_read(past, task, is_given):
    decide(past)
    agent = past.agent()
    agent.prompt(task)
    assert (WHY in agent.read(PATH)) == is_given


def test_words_that_only_its_body_shares_are_no_topic(past):
    decide(past, message=REASON.replace("Cap a gap at 60 seconds", "Quieten the pager for satellite links"))
    assert past.agent().prompt(f"{ON_TOPIC} See downtime_minutes.{STEPS}") == ""


@pytest.mark.parametrize(("ending", "is_given"), [("See gaps.py.", True), ("", False)])
def test_less_likeness_is_enough_if_the_task_names_the_file(past, ending, is_given):
    decide(past)
    agent = past.agent()
    task = f"Cap a gap at fewer seconds for the probe in Oslo. {OFF_TOPIC} {ending}"
    assert (WHY in agent.prompt(task) + agent.read(PATH)) == is_given


def test_shared_folders_are_no_topic(past):
    folder = "services/billing/export/ledger/monthly"
    decide(past, f"{folder}/gaps.py", message=f"Keep {folder}/gaps.py exact, because auditors read it")
    assert past.agent().prompt(f"Print Welsh headings on Fridays in {folder}/gaps.py") == ""


@pytest.mark.parametrize(("path", "is_given"), [("gaps.py", True), ("test_gaps.py", False)])
def test_a_small_file_needs_no_topic_unless_it_is_a_test(past, path, is_given):
    decide(past, path, padding="")
    assert (WHY in past.agent().read(path)) == is_given


def test_a_change_to_other_code_that_only_names_the_symbol_is_not_given(past):
    past.commit("Start", {PATH: LIMIT.format(60), "page.py": "title = 'Outages'\n"})
    message = "Retitle the page\n\nIt must say minutes, because downtime_minutes fills it."
    past.commit(message, {"page.py": "title = 'Minutes lost'\n"})
    past.index()
    assert past.agent("one").prompt("fix downtime_minutes") == ""
    assert "Retitle" in past.agent("two").read("page.py")


@pytest.mark.parametrize(
    ("subject", "is_given"),
    [("Fix the gap: only 60 seconds", False), ("Cap gaps, because the probe sleeps", True)],
)
def test_a_commit_of_one_line_must_say_why(past, subject, is_given):
    decide(past, message=f"{subject}\n\nSigned-off-by: Dev <dev@example.com>")
    assert (subject in past.agent().prompt("fix downtime_minutes")) == is_given


def test_a_file_too_large_to_read_is_not_taken_for_a_small_one(past):
    decide(past, padding="")
    past.write(PATH, "\n" * (MAX_BYTES + 1))
    assert past.agent().read(PATH) == ""


def test_a_symbol_of_a_small_file_needs_no_topic_even_among_many(past):
    decide(past, padding=PADDING[: PADDING.index("def step_3")])
    assert WHY in past.agent().prompt(f"{OFF_TOPIC} See downtime_minutes, step_1 and step_2.")


@pytest.mark.parametrize(("task", "is_given"), [(ON_TOPIC, True), (OFF_TOPIC, False)])
def test_a_small_file_that_is_read_for_a_plan_needs_a_topic(past, task, is_given):
    decide(past, padding="")
    agent = past.agent()
    agent.prompt(task + STEPS)
    assert (WHY in agent.read(PATH)) == is_given


@pytest.mark.parametrize(("others", "is_given"), [(9, True), (10, False)])
def test_a_broad_commit_needs_a_topic(past, others, is_given):
    past.commit("Start", {PATH: LIMIT.format(300)})
    past.commit(REASON, {PATH: LIMIT.format(60)} | {f"notes/{n}.txt": "a note\n" for n in range(others)})
    past.index()
    assert (WHY in past.agent().prompt("fix downtime_minutes")) == is_given
