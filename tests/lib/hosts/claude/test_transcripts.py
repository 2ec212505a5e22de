import os

from memlib.hosts.transcripts.readers import reader_for
from support import transcripts as t
from support.transcripts import CWD, TALK, family, read, text_blocks, write


def test_claude_keeps_only_what_a_person_typed(tmp_path):
    prompts = [
        ("Stop hook said: CTX-stop", {"isMeta": True}),
        ("CTX-wake", {"origin": {"kind": "task-notification"}}),
        ("<task-notification>CTX-older wake</task-notification>", {}),
        ("<command-name>/clear</command-name>\n<command-args></command-args>", {}),
        ("<local-command-stdout>CTX-out</local-command-stdout>", {}),
        (
            "<command-message>fix</command-message>\n<command-name>/fix</command-name>"
            "<command-args>the test</command-args>",
            {},
        ),
        (
            text_blocks("<system-reminder>CTX-note</system-reminder>")
            + text_blocks("What is <system-reminder>?"),
            {},
        ),
        (text_blocks("[Request interrupted by user]"), {}),
        ("<bash-input>ls</bash-input>", {"uuid": "typed"}),
        ("<bash-stdout>a.py</bash-stdout><bash-stderr></bash-stderr>", {"parentUuid": "typed"}),
        ("It ran out of context.\n\nSummary:\nTests pass.", {"isCompactSummary": True}),
    ]
    records = [t.claude_record(at, "user", content, **fields) for at, (content, fields) in enumerate(prompts)]
    records += [{"attachment": {"type": "queued_command", "prompt": "and the docs"}, "type": "attachment"}]
    records += [t.claude_record(20, "assistant", text_blocks("API Error"), isApiErrorMessage=True)]
    reading = read("claude", write(tmp_path / "s.jsonl", records))

    assert reading.said == [
        ("user", "/fix the test"),
        ("user", "What is <system-reminder>?"),
        ("tool", "ls"),
        ("summary", "Tests pass."),
        ("user", "and the docs"),
    ]
    assert (reading.turns[2].speaker, reading.turns[2].output, reading.turns[2].branch) == (
        "user",
        "a.py",
        "main",
    )


def test_results_in_a_later_batch_know_their_calls(tmp_path):
    calls, results = zip(
        t.claude_call(1, "Edit", {"file_path": "/a.py"}, "edited"),
        t.claude_call(2, "Edit", {"file_path": "/b.py"}, "not found", failed=True),
        t.claude_call(3, "Read", {"file_path": "/c.py"}, "text"),
        t.claude_call(4, "mcp__mem__recall", {"query": "x"}, "CTX-recalled"),
        t.claude_call(5, "mcp__memory__read", {}, "another server's"),
        strict=True,
    )
    reading = read("claude", write(tmp_path / "s.jsonl", calls))
    write(tmp_path / "s.jsonl", calls + results)

    assert [(turn.output, turn.failed, list(turn.files)) for turn in reading.more().turns] == [
        ("edited", False, ["/a.py"]),
        ("not found", True, []),
        ("text", False, []),
        ("another server's", False, []),
    ]


def test_claude_finds_sessions_forks_and_subagents_past_bad_files(tmp_path):
    project = tmp_path / "config/projects/-home-dev-project"
    main = write(project / "s1.jsonl", t.claude_records(TALK))
    write(project / "fork.jsonl", main.read_bytes())
    agent = write(project / "s1/subagents/agent-a1.jsonl", t.claude_records(TALK))
    write(agent.with_suffix(".meta.json"), {"description": "Check calc"})
    write(project / "agent-old.jsonl", [t.claude_record(0, "user", "Look", sessionId="fork")])
    write(project / "0-junk.jsonl", b"\xff")
    os.mkfifo(project / "1-pipe.jsonl")
    (project / "2-link.jsonl").symlink_to("nowhere")
    env, reader = {"CLAUDE_CONFIG_DIR": str(tmp_path / "config")}, reader_for("claude")

    own = {"s1": None, "agent-a1-s1": "s1"}
    assert family(reader.discover(env)) == own | {"0-junk": None, "fork": None, "agent-old-fork": "fork"}
    assert family(reader.of_session("s1", None, env)) == own
    assert [(each.cwd, each.title) for each in reader.of_session("s1", str(main), {})] == [
        (CWD, None),
        (CWD, "Check calc"),
    ]
    assert read("claude", agent).turns[0].speaker == "agent"
