import json

import pytest

from memlib.hosts.actions import action_of
from memlib.hosts.events import read_event
from memlib.hosts.replies import Reply, render_reply


def event(host, name, **fields):
    return read_event(
        host, json.dumps({"hook_event_name": name, "session_id": "s", "cwd": "/p", **fields}).encode()
    )


def answer(given, **reply):
    return json.loads(render_reply(given.host, given, Reply(**reply)) or "null")


@pytest.mark.parametrize(
    ("host", "name", "fields", "outcome"),
    [
        ("claude", "PostToolUse", {"tool_response": {"stdout": "a", "stderr": "b"}}, ("a\nb", False)),
        ("claude", "PostToolUseFailure", {"error": "Exit code 2"}, ("Exit code 2", True)),
        ("codex", "PostToolUse", {"tool_response": '{"no": "status"}'}, ('{"no": "status"}', None)),
        ("codex", "PostToolUse", {"tool_response": {"content": [], "isError": True}}, ("", True)),
        ("opencode", "PostToolUse", {"tool_response": {"output": "no", "exitCode": 1}}, ("no", True)),
        ("cursor", "postToolUse", {"tool_output": '{"exitCode": 0, "stdout": "a"}'}, ("a", False)),
        ("cursor", "postToolUseFailure", {"error_message": "Timed out"}, ("Timed out", True)),
    ],
)
def test_a_tools_outcome_is_read_in_each_hosts_form(host, name, fields, outcome):
    read = event(host, name, **fields)
    assert (read.kind, (read.output, read.failed)) == ("after_tool", outcome)


def test_a_patch_is_an_edit_of_each_file_that_it_names():
    patch = "*** Begin Patch\n*** Add File: a.py\n+new\n*** Update File: /q/b.py\n-old\n+newer\n*** End Patch"
    action = action_of(event("codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": patch}))
    assert (action.kind, action.paths, action.content) == ("edit", ["/p/a.py", "/q/b.py"], "new\nnewer")


def test_asking_becomes_denying_where_the_host_cannot_ask():
    def decided(host, name, **fields):
        return json.dumps(answer(event(host, name, **fields), decision="ask", reason="why"))

    asking = [
        decided("claude", "PreToolUse"),
        decided("opencode", "PreToolUse", may_ask=True),
        decided("cursor", "beforeShellExecution", command="ls"),
    ]
    denying = [
        decided("codex", "PreToolUse"),
        decided("opencode", "PreToolUse"),
        decided("cursor", "preToolUse"),
    ]
    assert all('"ask"' in each and "why" in each for each in asking)
    assert all('"deny"' in each and '"ask"' not in each for each in denying)


def test_advice_carries_no_decision():
    assert answer(event("claude", "PreToolUse"), context="note") == {
        "hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "note"}
    }


def test_a_follow_up_continues_the_turn():
    assert answer(event("codex", "Stop"), follow_up="go") == {"decision": "block", "reason": "go"}
    assert answer(event("cursor", "stop"), follow_up="go") == {"followup_message": "go"}
    assert event("claude", "Stop", stop_hook_active=True).continued
    assert event("cursor", "stop", status="aborted").continued
    assert not event("cursor", "stop", status="completed", loop_count=0).continued
