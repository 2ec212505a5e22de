import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

import memlib
from memlib.app.tools.registry import GROUPS, Toolbox
from memlib.base import times
from memlib.gate import debt, overrides
from memlib.hosts.actions import action_of
from memlib.hosts.events import read_event
from memlib.store import activity
from support.home import workspace_in
from support.hooks import Session
from support.mcp_client import connect


class Agent:
    """One session's calls, as they reach the gate."""

    def __init__(self, home, session="s1"):
        self.session = Session(home, session)

    def _at_gate(self, function, tool, arguments, *more):
        call_id = f"call{self.session.turn}"
        payload = self.session.payload(
            "PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id=call_id
        )
        with closing(workspace_in(self.session.cwd)) as workspace:
            workspace.session, workspace.host = self.session.id, "claude"
            return function(workspace, action_of(read_event("claude", payload.encode())), *more)

    def blocked(self, tool="Bash", **arguments):
        return self._at_gate(overrides.note_block, tool, arguments, "no-deploys: not on a Friday")

    def passes(self, tool="Bash", **arguments):
        return self._at_gate(overrides.use_approval, tool, arguments)

    def says(self, action, fails=False, **arguments):
        result = Toolbox([], None, None, os.environ).call(
            "gate", {"action": action, **arguments}, {"sessionId": self.session.id}
        )
        assert result.is_error == fails, result.text
        return result.text


@pytest.fixture
def agent(home):
    return Agent(home)


def test_the_agent_asks_a_person_approves_and_the_call_passes_once(home, agent):
    blocked = agent.blocked(command="./deploy prod", description="Deploy")
    assert home.json("override", "list") == []
    with connect(home, "--tools", "gate") as client:
        answer = client.call("gate", action="override", id=blocked, reason="The site is down")
    assert f"mem override approve {blocked}" in answer
    assert not agent.passes(command="./deploy prod")
    shown = home.mem("override").stdout
    assert all(each in shown for each in (blocked, "./deploy prod", "not on a Friday", "The site is down"))

    home.mem("override", "approve", blocked[:6].upper(), cwd=home.root)
    assert agent.passes(command="./deploy prod", description="Deploy, as approved", timeout=60_000)
    assert not agent.passes(command="./deploy prod")
    assert home.error("override", "approve", blocked)["code"] == "conflict"
    assert agent.blocked(command="./deploy prod") != blocked
    assert f"{blocked}: ./deploy prod" in home.mem("log").stdout


@pytest.mark.parametrize(
    ("tool", "approved", "changed"),
    [
        ("Bash", {"command": "echo a rm b"}, {"command": "echo a\nrm b"}),
        ("Bash", {"command": "make clean"}, {"workdir": "other"}),
        ("Write", {"file_path": "a.py", "content": "x"}, {"content": "y"}),
        ("Write", {"file_path": "a.py", "content": "x"}, {"file_path": "b.py"}),
        ("Edit", {"file_path": "a.py", "old_string": "a", "new_string": ""}, {"old_string": "b"}),
        ("mcp__db__query", {"sql": "DROP TABLE scratch"}, {"sql": "DROP TABLE users"}),
        ("mcp__ops__run", {"instruction": "Restart staging"}, {"instruction": "Restart production"}),
    ],
)
def test_an_approval_is_for_that_call_in_that_session(home, mem, agent, tool, approved, changed):
    mem.override_approve(agent.blocked(tool, **approved))
    assert not agent.passes(tool, **approved | changed)
    assert not Agent(home, "s2").passes(tool, **approved)
    assert agent.passes(tool, description="Again", **dict(reversed(approved.items())))


def test_of_racing_calls_one_passes(home, mem, agent):
    start = Barrier(6)

    def retry(_):
        start.wait()
        return Agent(home).passes(command="./deploy")

    with ThreadPoolExecutor(start.parties) as pool:
        for _ in range(5):
            mem.override_approve(agent.blocked(command="./deploy"))
            assert sum(pool.map(retry, range(start.parties))) == 1


@pytest.mark.parametrize(
    "variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "OPENCODE_SESSION_ID", "CURSOR_AGENT"]
)
def test_an_agents_shell_cannot_approve(home, mem, agent, monkeypatch, variable):
    blocked = agent.blocked(command="./deploy")
    assert home.error("override", "approve", blocked, env={variable: "1"})["code"] == "needs_person"
    monkeypatch.setenv(variable, "1")
    with pytest.raises(memlib.MemError, match="only a person"):
        mem.override_approve(blocked)
    agent.says("approve", id=blocked, fails=True)
    assert not agent.passes(command="./deploy")


def test_a_rejection_stands_until_the_person_changes_their_mind(mem, agent):
    blocked = agent.blocked(command="./deploy")
    assert "needs a reason" in agent.says("override", reason=" ", fails=True)
    assert blocked in agent.says("override", reason="urgent")
    assert f"{blocked}: requested" in agent.says("status")
    mem.override_approve(blocked)
    mem.override_reject(blocked)
    assert not agent.passes(command="./deploy")
    assert agent.blocked(command="./deploy") == blocked
    assert "rejected" in agent.says("override", reason="very urgent")
    with pytest.raises(memlib.NotFoundError):
        mem.override_approve(blocked, "nonsense")
    assert mem.override_list() == []
    mem.override_approve(blocked)
    assert agent.passes(command="./deploy")


def test_an_approval_lapses_and_can_be_asked_for_again(mem, agent):
    mem.override_approve(agent.blocked(command="./deploy"))
    with closing(workspace_in()) as workspace:
        workspace.db.run("UPDATE overrides SET updated = ?", (times.now(-times.DAY - 5),))
    assert not agent.passes(command="./deploy")
    assert [each.state for each in mem.override_list(all=True)] == ["expired"]
    agent.says("override", reason="still needed")
    assert [each.state for each in mem.override_list()] == ["requested"]


def test_no_secret_is_stored_and_the_call_still_matches(home, mem, agent):
    token, other = ("gh" + "p_" + ending * 9 for ending in ("aB3d", "Zy8x"))
    blocked = agent.blocked(command=f"./deploy --token {token}")
    agent.blocked("Write", file_path="a", content="word " * 1590 + f"\n{token}\n" + "word " * 100_000)
    agent.blocked("mcp__api__call", body={"lines": [f"first\n{token}"]})
    agent.says("override", id=blocked, reason=f"{token} is for quillwort")
    mem.override_approve(blocked)
    assert not agent.passes(command=f"./deploy --token {other}")
    assert agent.passes(command=f"./deploy --token {token}")
    assert token[:12].encode() not in home.bytes_on_disk()
    assert "only the start of" in mem.override_list(all=True)[1].call
    mem.redact("quillwort")
    assert b"quillwort" not in home.bytes_on_disk()


def test_a_call_cannot_drive_the_terminal_or_forge_an_entry(home, agent):
    agent.blocked(command="ls \x1b[2K\rhidden \ud800\nabcdefghjk  requested")
    shown = home.mem("override", "list", "--all").stdout
    assert "\x1b" not in shown
    assert len([line for line in shown.splitlines() if not line.startswith(" ")]) == 1


def test_nothing_to_save_clears_the_sessions_debt(agent):
    with closing(workspace_in()) as workspace:
        for session, call in (("s1", "a"), ("s1", "b"), ("s2", "c")):
            debt.add_edit(workspace.db, session, call)
        assert "2 edits" in agent.says("Nothing to save", reason="only renames")
        assert [debt.owed(workspace.db, each) for each in ("s1", "s2")] == [0, 1]


def test_stats_count_the_week(home, mem, agent):
    with closing(workspace_in()) as workspace:
        activity.record(workspace, "block", "user", "old: long ago", [])
        workspace.db.run("UPDATE activity SET time = ?", (times.now(-8 * times.DAY),))
        for kind, reason in [("nudge", "debt"), *[("block", "no-deploys: not today")] * 2]:
            activity.record(workspace, kind, "user", reason, [])
    mem.override_approve(agent.blocked(command="./deploy"))
    assert agent.passes(command="./deploy")
    agent.says("override", id=agent.blocked(command="./deploy"), reason="once more")
    shown = home.mem("stats").stdout
    assert all(
        each in shown for each in ("1 nudge, 2 blocks, 1 override in 7 days", "2 no-deploys", "1 request")
    )


def test_purging_a_session_erases_its_calls_and_workflows(home, mem, agent):
    turn = {"session": "s1", "id": "1", "role": "user", "time": "2026-01-05T10:00:00Z", "text": "Ship it"}
    home.mem("session", "import", "-", stdin=json.dumps(turn))
    agent.blocked(command="./deploy quillwort")
    agent.says("start", name="release", steps=["tag quillwort"])
    other = Agent(home, "s2").blocked(command="./deploy")
    mem.session_forget("s1", purge=True)
    assert [each.id for each in mem.override_list(all=True)] == [other]
    assert b"quillwort" not in home.bytes_on_disk()


def test_the_gate_honours_an_approval_and_a_running_workflow(home, agent):
    def denial(command):
        call = {"tool_input": {"command": command}, "tool_use_id": f"call{agent.session.turn}"}
        payload = agent.session.payload("PreToolUse", tool_name="Bash", **call)
        answer = json.loads(home.run("mem-gate", "--host", "claude", stdin=payload).stdout or "{}")
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason")

    home.mem("rule", "add", "no-deploys", "--command", "deploy", "--action", "deny", "Not today")
    home.mem("rule", "add", "tags", "--command", "git tag", "--workflow", "release", "Release first")
    refused = denial("deploy prod")
    agent.says("override", reason="The site is down")
    [asked] = home.json("override", "list")
    assert asked["id"] in refused
    assert denial(f"mem override approve {asked['id']}")
    home.mem("override", "approve", asked["id"])
    assert denial("deploy prod") is None
    assert "Not today" in denial("deploy prod")
    assert "release" in denial("git tag v1")
    agent.says("start", name="release", steps=["tag"])
    assert denial("git tag v1") is None
    week = home.json("stats")["gate"]
    assert (week["blocks"], week["overrides"], week["blocked_by"]["no-deploys"]) == (4, 1, 2)


def test_the_tool_is_small():
    assert len(json.dumps(GROUPS["gate"][0].definition())) < 900
