import json
from contextlib import closing

import pytest

import memlib
from memlib.gate import workflows
from support.home import workspace_in
from support.hooks import Session
from support.mcp_client import connect

STEPS = ["Run the tests", "Update the changelog", "Tag"]
IN_SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}


def is_running(session, name):
    with closing(workspace_in()) as workspace:
        return workflows.is_running(workspace.db, session, name)


def test_an_agent_takes_the_users_workflow_through_its_steps(home):
    home.mem("workflow", "add", "Release", *STEPS)
    with connect(home, "--tools", "gate", env=IN_SESSION) as client:
        assert "release: 3 steps" in client.call("gate", action="status")
        assert "1. [ ] Run the tests" in client.call(
            "gate", action="start", name="release", steps=["nothing"]
        )
        assert (is_running("s1", "Release"), is_running("s2", "release")) == (True, False)
        assert "step 1" in client.call("gate", action="advance", step="tag", fails=True)
        for repeated in (1, "the tests"):
            assert "1 of 3" in client.call("gate", action="advance", step=repeated)
        assert "1 of 3" in client.call("gate", action="start", name="release")
        assert "2 open steps" in client.call("gate", action="complete", fails=True)
        client.call("gate", action="advance", name="", step="", steps=[])
        assert "`complete`" in client.call("gate", action="advance")
        assert "completed" in client.call("gate", action="complete")
    assert not is_running("s1", "release")


def test_stopping_with_steps_open_is_reported_once(home, mem):
    session = Session(home)
    session.start()
    mem.workflow_start("release", STEPS)
    mem.workflow_advance()
    assert Session(home, "s2").send("Stop") == {}
    reply = session.send("Stop")
    assert "2 open steps: Update the changelog; Tag" in reply.pop("systemMessage")
    assert "2 open steps: Update the changelog; Tag" in json.dumps(reply)
    assert session.send("Stop") == {}
    assert home.mem("log").stdout.count("stopped while `release` has 2 open steps") == 1
    assert is_running("s1", "release")


def test_a_finished_or_abandoned_workflow_lets_the_session_stop(home, mem):
    session = Session(home)
    session.start()
    mem.workflow_start("small", ["one"])
    mem.workflow_start("release", STEPS)
    with pytest.raises(memlib.InvalidInputError, match="small, release"):
        mem.workflow_advance()
    mem.workflow_advance("small")
    home.mem("workflow", "abandon", "release", "--reason", "postponed", env=IN_SESSION)
    assert session.send("Stop") == {}
    assert "release: abandoned, 0 of 3 steps done: postponed" in [each.reason for each in mem.log()]


def test_a_repository_adds_workflows_but_nobody_else_shortens_the_users(home, mem):
    (home.repo / ".mem").mkdir()
    written = "[workflows.release]\nsteps = ['x']\n[workflows.'Code Review']\nsteps = ['read', 'run']\n"
    (home.repo / ".mem/config.toml").write_text(written, encoding="utf-8-sig", newline="\r\n")
    mem.workflow_add("release", STEPS)
    assert {each.name: each.steps for each in mem.workflow_list()} == {
        "code-review": ["read", "run"],
        "release": STEPS,
    }
    for change in (("add", "release", "x"), ("remove", "release")):
        assert home.error("workflow", *change, env=IN_SESSION)["code"] == "needs_person"
    with pytest.raises(memlib.InvalidInputError, match="mem config list"):
        mem.workflow_remove("code review")
    assert mem.workflow_remove("release").steps == STEPS
    assert mem.workflow_start("release").steps == ["x"]


@pytest.mark.parametrize(
    ("name", "steps"),
    [("a/b", ["x"]), ("", ["x"]), ("a", [" "]), ("a", ["x"] * 51), ("a", ["x" * 401]), ("a", None)],
)
def test_a_bad_workflow_is_refused(mem, name, steps):
    with pytest.raises((memlib.InvalidInputError, memlib.NotFoundError)):
        mem.workflow_start(name, steps)
    assert mem.workflow_list() == []


def test_steps_hold_no_secret(home, mem):
    token = "gh" + "p_" + "aB3d" * 9
    mem.workflow_start("release", [f"log in with {token}", "tag"])
    mem.workflow_abandon(reason=f"{token} has lapsed")
    assert token.encode() not in home.bytes_on_disk()
