import pytest

from memlib.app.hooks.nudge import NUDGE, PROMPTS_BETWEEN
from memlib.app.hooks.nudge_budget import MAX_NUDGES
from support.distilling import capture, configure
from support.hooks import Session

CHAT = [("user", "What does this do?"), ("assistant", "It parses dates.")] * PROMPTS_BETWEEN
EDITS = [("tool", "{}", {"tool": "Edit", "files": ["a.py"]})] * 3


def nudged_after(home, session, turns):
    capture(home, turns, start=session.turn * 1000)
    return NUDGE in session.prompt("Now the next thing")


def test_it_needs_many_prompts_and_real_work_each_time_and_then_stops(home):
    session = Session(home)
    stretches = [CHAT, EDITS, [], EDITS * 9 + CHAT[2:], CHAT[:2]]
    assert [nudged_after(home, session, turns) for turns in stretches] == [False, True, False, False, True]
    assert sum(nudged_after(home, session, CHAT + EDITS) for _ in range(MAX_NUDGES)) == MAX_NUDGES - 2
    assert capture(home, [("user", NUDGE)], "other") == []


def test_many_tool_calls_are_work_too(home):
    session, call = Session(home), [("tool", "make", {"tool": "Bash"})]
    assert [nudged_after(home, session, turns) for turns in (CHAT + call * 19, call)] == [False, True]


def test_an_agent_that_saves_by_itself_is_left_alone(home):
    session = Session(home)
    home.mem("add", "Dates are parsed in UTC", env={"CLAUDE_CODE_SESSION_ID": session.id})
    assert [nudged_after(home, session, turns) for turns in (CHAT + EDITS, [], CHAT + EDITS)] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("why", ["provider", "switch"])
def test_it_is_silent_with_a_provider_or_when_switched_off(home, why):
    if why == "provider":
        configure(home, provider="claude")
    else:
        home.mem("config", "set", "hooks.nudge", "false")
    assert not nudged_after(home, Session(home), CHAT + EDITS)
