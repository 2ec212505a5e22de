"""Whose words are whose, in the hosts besides Claude Code."""

import json

import pytest
import zstandard

from memlib.hosts.opencode.messages import Message, turns_of
from support import transcripts as t
from support.transcripts import TALK, User, encoded, read, write


def test_a_codex_fork_of_a_compressed_rollout_has_only_its_own_turns(tmp_path):
    packed = zstandard.compress(encoded(t.codex_records(TALK, form="events", session="old")))
    parent = write(tmp_path / "sessions/a/rollout-old.jsonl.zst", packed)
    records = t.codex_records([*TALK, User("Fix it")], form="events", session="new", forked_from_id="old")
    fork = write(tmp_path / "sessions/b/rollout-new.jsonl", [r | {"timestamp": t.stamp(30)} for r in records])
    assert len(read("codex", parent).turns) == len(TALK)
    assert read("codex", fork).said == [("user", "Fix it")]


@pytest.mark.parametrize("helper", [{"other": "guardian"}, "review", "memory_consolidation"])
def test_codexs_own_helpers_hold_no_conversation(tmp_path, helper):
    path = write(tmp_path / "s.jsonl", t.codex_records(TALK, source={"subagent": helper}))
    assert read("codex", path).turns == []


def test_codex_keeps_requests_and_answers_and_no_declined_call_fails(tmp_path):
    answer = json.dumps({"answers": {"unit": {"answers": ["Cents", "user_note: always"]}}})
    records = [
        *t.codex_records(
            [User("# Files:\n\n## My request:\nRound it"), User("<turn_aborted>x</turn_aborted>")]
        ),
        t.codex_record(5, "response_item", type="function_call", name="request_user_input", call_id="c"),
        t.codex_record(6, "response_item", type="function_call_output", call_id="c", output=answer),
        t.codex_item(7, "CommandExecution", command="make", status="declined", exit_code=-1),
    ]
    turns = read("codex", write(tmp_path / "s.jsonl", records)).turns
    assert [turn.text for turn in turns if turn.role == "user"] == ["Round it", "Cents\nalways"]
    assert (turns[-1].text, turns[-1].failed) == ("make", False)


def test_opencode_keeps_feedback_and_answers():
    error = (
        "The user rejected permission to use this specific tool call with the following feedback: Use polars"
    )
    parts = [
        {"type": "tool", "tool": "bash", "state": {"status": "error", "error": error}},
        {
            "type": "tool",
            "tool": "question",
            "state": {"status": "completed", "metadata": {"answers": [["Cents"]]}},
        },
    ]
    turns = turns_of(Message("m", 0, "assistant", {"role": "assistant"}, parts, 0), False)
    assert [turn.text if turn.role == "user" else turn.failed for turn in turns] == [
        False,
        "Use polars",
        False,
        "Cents",
    ]


@pytest.mark.parametrize(
    ("message", "said"),
    [("Use polars", ["Use polars"]), ("Permission denied: shell", []), ("mem gate, no", [])],
)
def test_opencode_2_keeps_bare_feedback(message, said):
    state = {"status": "error", "error": {"type": "permission.rejected", "message": message}}
    data = {"content": [{"type": "tool", "name": "shell", "state": state}]}
    call, *rest = turns_of(Message("m", 0, "assistant", data, None, 0), False)
    assert (call.failed, [turn.text for turn in rest]) == (False, said)


def test_gemini_in_its_sandbox_keeps_answers_and_not_its_own_nudge(home, mem):
    calls = [
        {"name": "run_shell_command", "status": "cancelled"},
        {"name": "ask_user", "status": "success", "result": '{"answers": {"0": "Cents"}}'},
    ]
    messages = [
        {"type": "user", "content": "System: Please continue."},
        {"type": "gemini", "toolCalls": calls},
    ]
    write(home.root / ".cache/.gemini/tmp/p/chats/session-1.json", {"sessionId": "g", "messages": messages})
    mem.session_sync(all_projects=True)
    assert [turn.text if turn.role == "user" else turn.failed for turn in mem.session_transcript("g")] == [
        False,
        False,
        "Cents",
    ]


def test_cursors_dynamic_calls_are_mcp_calls(tmp_path):
    calls = [
        {"type": "tool_use", "name": "CallDynamicTool", "input": {"namespace": server, "toolName": "ask"}}
        for server in ("user-mem", "user-db")
    ]
    path = write(tmp_path / "s.jsonl", [{"role": "assistant", "message": {"content": calls}}])
    assert [turn.tool for turn in read("cursor", path).turns] == ["mcp__db__ask"]
