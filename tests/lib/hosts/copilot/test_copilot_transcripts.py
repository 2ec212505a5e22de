from memlib.hosts.transcripts.readers import reader_for
from support.transcripts import CWD, User, copilot_record, copilot_records, read, write


def test_a_session_is_found_by_its_id_alone(tmp_path):
    write(tmp_path / "moved/session-state/s1/events.jsonl", copilot_records([User("hello")]))
    reader, env = reader_for("copilot"), {"COPILOT_HOME": str(tmp_path / "moved")}

    assert [(found.session, found.cwd) for found in reader.discover(env)] == [("s1", CWD)]
    assert list(reader.of_session("s1", None, env)) == list(reader.discover(env))


def test_who_spoke_and_what_ran(tmp_path):
    create = {"toolName": "create", "arguments": {"path": "a.py", "file_text": "a = 1"}}
    records = [
        ("user.message", {"content": "<mem-data>CTX-mail</mem-data>"}),
        ("user.message", {"content": "CTX-skill", "source": "skill-pdf"}),
        ("user.message", {"content": "CTX-go on", "isAutopilotContinuation": True}),
        ("tool.execution_start", {"toolCallId": "c0", "toolName": "mem-recall", "mcpServerName": "mem"}),
        ("tool.execution_complete", {"toolCallId": "c0", "result": {"content": "CTX-recalled"}}),
        ("tool.execution_start", {"toolCallId": "c1"} | create),
        ("tool.execution_complete", {"toolCallId": "c1", "error": {"message": "Denied", "code": "denied"}}),
        ("tool.execution_start", {"toolCallId": "c2"} | create),
        ("tool.execution_complete", {"toolCallId": "c2", "result": {"content": "Created"}}),
        ("session.compaction_complete", {"summaryContent": "So far"}),
    ]
    task = copilot_record(20, "user.message", {"content": "Count them"}) | {"agentId": "a1"}
    path = write(
        tmp_path / "events.jsonl", [*(copilot_record(at, *each) for at, each in enumerate(records)), task]
    )

    assert [
        (turn.role, turn.speaker, turn.output, list(turn.files)) for turn in read("copilot", path).turns
    ] == [
        ("tool", None, "[not run] Denied", []),
        ("tool", None, "Created", ["a.py"]),
        ("summary", None, None, []),
        ("user", "agent", None, []),
    ]
