import pytest

from memlib.hosts.transcripts.readers import reader_for
from support import transcripts as t
from support.transcripts import CWD, TALK, family, read, text_blocks, write


def test_codex_finds_archived_sessions_and_descendants(tmp_path):
    def rollout(folder, day, session, **options):
        path = tmp_path / "codex" / folder / f"rollout-2026-12-{day}T06-00-00-{session}.jsonl"
        return write(path, t.codex_records(TALK, session=session, **options))

    main = rollout("sessions/2026/12/25", 25, "s1")
    rollout("sessions/2026/12/26", 26, "child", parent_thread_id="s1")
    rollout(
        "sessions/2026/12/27",
        27,
        "grandchild",
        source={"subagent": {"thread_spawn": {"parent_thread_id": "child"}}},
    )
    rollout("archived_sessions", 28, "old", form="bare")
    env, own = {"CODEX_HOME": str(tmp_path / "codex")}, {"s1": None, "child": "s1", "grandchild": "child"}

    found = list(reader_for("codex").discover(env))
    assert (family(found), {each.cwd for each in found}) == (own | {"old": None}, {CWD})
    assert [family(reader_for("codex").of_session("s1", path, env)) for path in (str(main), None)] == [
        own,
        own,
    ]


def test_a_codex_subagent_has_its_task_and_its_own_work(tmp_path):
    task = [*text_blocks("Message Type: NEW_TASK\nPayload:\n"), {"encrypted_content": "Check calc.py"}]
    changes = {
        "/a.py": {"type": "update", "unified_diff": "+x", "move_path": "/b.py"},
        "/c.py": {"type": "delete"},
    }
    records = [
        *t.codex_records([], parent_thread_id="lead", subagent_history_start_ordinal=5),
        t.codex_item(1, "UserMessage", content=text_blocks("CTX-inherited")) | {"ordinal": 4},
        t.codex_record(2, "response_item", type="agent_message", content=task) | {"ordinal": 5},
        t.codex_item(3, "FileChange", changes=changes, status="completed"),
        t.codex_item(
            4, "McpToolCall", server="mem", tool="recall", result={"content": text_blocks("CTX-recalled")}
        ),
        t.codex_item(5, "McpToolCall", server="db", tool="ask", status="failed", error={"message": "down"}),
        t.codex_item(6, "HookPrompt", fragments=[{"text": "CTX-stop"}]),
        t.codex_record(
            7, "compacted", message="Another language model started to solve this problem.\nAll well."
        ),
    ]
    asked, patch, call, summary = read("codex", write(tmp_path / "s.jsonl", records)).turns

    assert (asked.role, asked.speaker, asked.text, asked.branch) == ("user", "agent", "Check calc.py", "main")
    assert patch.files == ["/a.py", "/b.py", "/c.py"]
    assert (call.tool, call.output, call.failed) == ("mcp__db__ask", "down", True)
    assert (summary.role, summary.text) == ("summary", "All well.")


def test_codex_scripts_that_call_mem_leave_nothing_recalled(tmp_path):
    records = list(t.codex_records([], form="events"))
    scripts = ["tools.mcp__mem__recall({})", "tools.mcp__mem__recall({}); tools.view()", "tools.view()"]
    for at, script in enumerate(scripts):
        records += [
            t.codex_record(
                at, "response_item", type="custom_tool_call", name="exec", input=script, call_id=f"c{at}"
            ),
            t.codex_record(
                at, "response_item", type="custom_tool_call_output", output="Script failed", call_id=f"c{at}"
            ),
        ]
    turns = read("codex", write(tmp_path / "s.jsonl", records)).turns

    assert [(turn.text, turn.output, turn.failed) for turn in turns] == [
        (scripts[1], None, True),
        (scripts[2], "Script failed", True),
    ]


@pytest.mark.parametrize(
    "novel",
    [
        t.codex_record(1, "turn_v9", text="hi"),
        t.codex_record(1, "event_msg", type="utterance", text="hi"),
        t.codex_item(1, "Utterance", text="hi"),
        t.codex_item(1, "UserMessage", content=[{"words": "hi"}]),
        t.codex_record(1, "response_item", type="message", role="user", content=[{"words": "hi"}]),
    ],
)
def test_a_new_codex_format_is_not_taken_for_an_empty_session(tmp_path, novel):
    reading = read("codex", write(tmp_path / "s.jsonl", [*t.codex_records([]), *[novel] * 40]))

    assert (reading.turns, reading.unreadable) == ([], 40)
