"""Wrapping a session up: what mem checks, and what happens when the turn ends."""

import pytest

import memlib
from memlib.base import times
from memlib.mail import inbox
from memlib.store import jobs
from support.claude_log import ClaudeLog
from support.hooks import Session
from support.mcp_client import connect

CLAUDE, OPENCODE = {"CLAUDE_CODE_SESSION_ID": "s1"}, {"OPENCODE_SESSION_ID": "s1"}


def wrap(home, *arguments, status=0, env=CLAUDE):
    return home.json("session", "wrap", *arguments, status=status, env=env)


def hand_off(home, env=CLAUDE):
    home.mem("session", "handoff", "--goal", "Ship the parser", env=env)


def post(home):
    with memlib.open(home.repo, home.db) as mem:
        inbox.post(mem._workspace.db, "s1", "reviewer", "One more thing", kind="chat")


@pytest.fixture
def log(home):
    return ClaudeLog(home).says("Fix the tokenizer", time=times.now(-60))


@pytest.fixture
def claude(home, log):
    session = Session(home)
    session.defaults = {"transcript_path": str(log.path)}
    session.start()
    return session


@pytest.fixture
def opencode(home):
    """Ready to wrap up, and with no transcript to capture."""
    home.mem("config", "set", "capture.enabled", "false")
    session = Session(home, host="opencode")
    session.start()
    hand_off(home, OPENCODE)
    return session


def test_it_is_safe_only_once_everything_is_settled(home, claude):
    home.mem("workflow", "add", "release", "Test", "Tag")
    home.mem("workflow", "start", "release", env=CLAUDE)
    post(home)

    workflow, mail, handoff = wrap(home, "--then", "exit", status=1)["open"]

    assert "`release` is running, with 2 open steps" in workflow
    assert "1 unread message from reviewer" in mail
    assert "no handoff" in handoff
    assert "Fix the tokenizer" in home.mem("session", "transcript").stdout

    home.mem("workflow", "abandon", "release", "--reason", "Not today", env=CLAUDE)
    home.run("mem-chat", "inbox", env=CLAUDE)
    hand_off(home)
    done = wrap(home, "--then", "Exit")

    assert (done["clear"], done["automatic"]) == (True, False)
    assert claude.send("Stop") == {"systemMessage": "mem: all clear, it is safe to exit"}
    assert claude.send("Stop") == {}


def test_the_handoff_must_be_this_sessions_and_up_to_date(home, claude, log):
    hand_off(home, {"CLAUDE_CODE_SESSION_ID": "another"})
    assert "no handoff" in wrap(home, status=1)["open"][0]

    hand_off(home)
    assert wrap(home, "s1", env={})["clear"]

    log.says("Now the lexer too", time=times.now(5))
    assert "older than the last prompt" in wrap(home, status=1)["open"][0]


def test_a_conversation_that_cannot_be_captured_is_not_clear(home, claude, log):
    hand_off(home)
    log.path.unlink()

    assert "could not be captured" in wrap(home, status=1)["open"][0]


def test_pending_jobs_are_finished_and_a_failed_one_is_named(home, claude):
    claude.send("Stop")
    hand_off(home)
    with memlib.open(home.repo, home.db) as mem:
        db = mem._workspace.db
        assert "capture" in [job.kind for job in jobs.all_jobs(db)]
        assert wrap(home)["clear"]
        assert "capture" not in [job.kind for job in jobs.all_jobs(db)]
        jobs.enqueue(db, "mirror", {})
        jobs.fail(db, jobs.next_due(db), "the disk is full")

    [problem] = wrap(home, status=1)["open"]
    assert problem.startswith("the mirror job failed (the disk is full)")


def test_opencode_is_asked_once_when_the_turn_ends(home, opencode):
    with connect(home) as client:
        answer = client.call("session", action="wrap", then="compact", _session="s1")

    assert answer.startswith("All clear: it is safe to compact.")
    assert "ending" not in opencode.send("Stop", agent_id="child")
    assert opencode.send("Stop")["ending"] == "compact"
    assert "ending" not in opencode.send("Stop")


@pytest.mark.parametrize("meanwhile", ["prompt", "mail", "workflow"])
def test_what_happens_in_between_calls_it_off(home, opencode, meanwhile):
    assert wrap(home, "--then", "exit", env=OPENCODE)["automatic"]
    if meanwhile == "prompt":
        opencode.prompt("Wait")
    elif meanwhile == "mail":
        post(home)
    else:
        home.mem("workflow", "add", "release", "Tag")
        home.mem("workflow", "start", "release", env=OPENCODE)
        home.mem("workflow", "advance", "release", env=OPENCODE)

    assert "ending" not in opencode.send("Stop")
    assert "ending" not in opencode.send("Stop")


def test_a_check_from_outside_never_ends_a_session(home, opencode):
    assert not wrap(home, "--then", "exit", env={})["automatic"]
    assert "ending" not in opencode.send("Stop")


def test_bad_requests_get_a_message(home):
    assert home.error("session", "wrap")["code"] == "not_found"
    assert "compact, exit" in home.mem("session", "wrap", "--then", "quit", status=2).stderr
