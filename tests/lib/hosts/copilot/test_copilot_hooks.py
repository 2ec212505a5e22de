"""Copilot CLI's events, as the pinned client sends them."""

import json

import pytest

from memlib.hosts.actions import action_of
from memlib.hosts.edits import Edit, edits_in
from memlib.hosts.events import read_event
from memlib.hosts.replies import Reply, render_reply
from support.home import read_jsonl
from support.hooks import Session

COMMON = {"session_id": "s1", "timestamp": "2026-12-31T07:23:55.767Z", "cwd": "/project"}
TRANSCRIPT = "/home/dev/.copilot/session-state/s1/events.jsonl"
SUBAGENT = {"agent_id": "a1", "parent_agent_id": "s1"}
SUBAGENT_START = {"sessionId": "s1", "timestamp": 1, "agentName": "explore", "cwd": "/project"} | SUBAGENT


def read(payload, host="copilot"):
    return read_event(host, json.dumps(payload).encode())


def event(name, **fields):
    return read(COMMON | {"hook_event_name": name} | fields)


@pytest.mark.parametrize(
    ("payload", "kind"),
    [
        (COMMON | {"hook_event_name": "SessionStart", "source": "new"}, "start"),
        (COMMON | {"hook_event_name": "Stop", "transcript_path": TRANSCRIPT}, "stop"),
        (SUBAGENT_START, "subagent_start"),
    ],
)
def test_only_its_own_hook_answers_it(payload, kind):
    assert (read(payload).kind, read(payload).source, read(payload, "claude").kind) == (
        kind,
        "startup",
        "unused",
    )


def test_claude_code_may_give_a_time_too():
    payload = COMMON | {"hook_event_name": "Stop", "transcript_path": "/home/dev/.claude/projects/p/s1.jsonl"}
    assert read(payload, "claude").kind == "stop"


def test_a_subagent_belongs_to_its_session():
    found = event("UserPromptSubmit", session_id="a1", prompt="Count them", **SUBAGENT)
    assert (found.session, found.subagent, found.prompt) == ("s1", "a1", "")


@pytest.mark.parametrize("status", [0, 3])
def test_a_commands_status_is_read_from_its_output(status):
    result = {"text_result_for_llm": f"exit code 9\n<shellId: 0 completed with exit code {status}>"}
    found = event("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_result=result)
    assert (found.output, found.failed) == ("exit code 9", status != 0)


@pytest.mark.parametrize(
    ("tool", "given", "old"),
    [
        ("Write", {"path": "a.py", "file_text": "b = 2"}, None),
        ("Edit", {"path": "a.py", "old_str": "b = 1", "new_str": "b = 2"}, "b = 1"),
        ("Edit", "*** Begin Patch\n*** Update File: a.py\n@@\n-b = 1\n+b = 2\n*** End Patch", "b = 1"),
    ],
)
def test_each_way_to_edit_is_understood(tool, given, old):
    action = action_of(event("PreToolUse", tool_name=tool, tool_input=given))
    assert (action.kind, action.paths, action.content) == ("edit", ["/project/a.py"], "b = 2")
    assert list(edits_in(action.arguments)) == [Edit("a.py", old, "b = 2")]


def test_a_start_is_answered_once_though_a_prompt_comes_between_its_deliveries(home):
    session = Session(home, host="copilot")
    start = session.payload("SessionStart", source="new")

    assert "long-term memory" in session.deliver(start)["additionalContext"]
    session.prompt("hello")
    assert session.deliver(start) == {}


def test_a_notice_is_a_line_of_its_own_before_the_answer():
    said = render_reply("copilot", event("SessionStart"), Reply(context="brief", notice="briefed"))
    assert read_jsonl(said) == [{"type": "progress", "message": "briefed"}, {"additionalContext": "brief"}]


@pytest.mark.parametrize(
    "command", ["rm -r .github/hooks", "echo '{\"disableAllHooks\": true}' > .github/copilot/settings.json"]
)
def test_the_gate_guards_its_hook(home, command):
    home.mem("setup", "copilot", "--with", "gate")
    call = Session(home, host="copilot").payload(
        "PreToolUse", tool_name="Bash", tool_input={"command": command}
    )

    assert json.loads(home.run("mem-gate", "--host", "copilot", stdin=call).stdout)["permissionDecision"]
