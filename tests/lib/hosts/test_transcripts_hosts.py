"""What is particular to each host: where its files are, and what in them nobody said."""

import hashlib
import json
import os
import zipfile

import pytest

from memlib.base.errors import MemError
from memlib.hosts.transcripts.readers import reader_for
from support import transcripts as t
from support.transcripts import CWD, Agent, Reading, Shell, User, encoded, read, text_blocks, write

TALK = [User("Fix it"), Shell("make", "ok"), Agent("Fixed.")]


def family(transcripts):
    return {each.session: each.parent for each in transcripts}


def discover(source, home, **variables):
    return list(reader_for(source).discover({"HOME": str(home)} | {k: str(v) for k, v in variables.items()}))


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


def test_opencode_has_one_of_a_session_that_was_migrated_twice(tmp_path):
    data, reader = tmp_path / "data/opencode", reader_for("opencode")
    reading = read("opencode", t.write_opencode_storage(data / "storage", t.opencode_messages(TALK)))
    t.write_opencode_storage(data / "storage", t.opencode_messages(TALK), session="unmigrated")
    for version, steps in ((1, TALK), (2, [*TALK, User("And now?")])):
        t.write_opencode_database(data / "opencode.db", t.opencode_messages(steps), version)
        found = discover("opencode", tmp_path, XDG_DATA_HOME=data.parent)
        assert [(each.session, each.cwd) for each in found] == [("s1", CWD), ("unmigrated", CWD)]
        assert len(reading.more(found[0]).turns) == len(steps)
    assert list(reader.at(str(data))) == found


def test_opencode_finds_subagents_in_the_named_database_past_a_broken_one(tmp_path):
    path, reader = tmp_path / "elsewhere.db", reader_for("opencode")
    sessions = {"s1": None, "child": "s1", "grandchild": "child"}
    for session, parent in (sessions | {"other": None}).items():
        t.write_opencode_database(path, t.opencode_messages(TALK), 2, session, parent)
    write(tmp_path / ".local/share/opencode/opencode.db", b"junk" * 100)
    before = path.read_bytes()

    found = list(reader.of_session("s1", None, {"HOME": str(tmp_path), "OPENCODE_DB": str(path)}))
    assert family(found) == sessions
    assert all(reader.read(each, None).turns[0].speaker == (each.parent and "agent") for each in found)
    *good, broken = discover("opencode", tmp_path, OPENCODE_DB=path)
    assert len(good) == 4
    with pytest.raises(MemError, match="not a database"):
        reader.read(broken, None)
    assert path.read_bytes() == before


@pytest.mark.parametrize("version", [1, 2])
def test_opencode_reads_a_reply_again_until_it_is_complete(tmp_path, version):
    steps = [User("Build it"), Shell("make", "built"), User("queued"), User("queued too")]
    running = list(t.opencode_messages(steps))
    del running[1][1]["time"]["completed"]
    running[1][2][0]["state"] = {"status": "running", "input": {"command": "make"}}
    reading = read("opencode", t.write_opencode_database(tmp_path / "o.db", running, version))
    assert (reading.turns[1].text, reading.turns[1].output) == ("make", None)

    t.write_opencode_database(tmp_path / "o.db", t.opencode_messages(steps), version, updated=1)
    assert [turn.output for turn in reading.more().turns] == [None, "built", None, None]
    assert "Build it" not in [turn.text for turn in reading.batches[-1].turns]


def test_opencode_summaries_patches_and_own_tools(tmp_path):
    def tool(name, given):
        return {
            "type": "tool",
            "tool": name,
            "callID": name,
            "state": {"status": "completed", "input": given},
        }

    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"
    calls = [
        tool("mem_recall", {}),
        tool("execute", {"code": "tools.mem.show({})"}),
        tool("apply_patch", {"patchText": patch}),
    ]
    messages = [
        ("m1", {"role": "assistant"}, calls),
        ("m2", {"role": "assistant", "summary": True}, text_blocks("So far")),
    ]
    reading = read("opencode", t.write_opencode_database(tmp_path / "o.db", messages))

    assert reading.said == [("tool", patch), ("summary", "So far")]
    assert reading.turns[0].files == ["a.py"]


def test_cursor_recovers_the_folder_from_its_slug(tmp_path):
    wanted = tmp_path / "my-app/web_ui.v2"
    wanted.mkdir(parents=True)
    (tmp_path / "my/app").mkdir(parents=True)
    slug = "".join(letter if letter.isalnum() else "-" for letter in str(wanted)).strip("-")
    for name in (
        f"{slug}/agent-transcripts/s1/s1",
        f"{slug}/agent-transcripts/s1/subagents/a",
        "gone/agent-transcripts/s2",
    ):
        write(tmp_path / f".cursor/projects/{name}.jsonl", t.cursor_records(TALK))

    found = {each.session: (each.cwd, each.parent) for each in discover("cursor", tmp_path)}
    assert found == {"s1": (str(wanted), None), "a": (str(wanted), "s1"), "s2": (None, None)}
    assert family(reader_for("cursor").of_session("s1", None, {"HOME": str(tmp_path)})) == {
        "s1": None,
        "a": "s1",
    }


def test_cursor_leaves_out_calls_to_mem(tmp_path):
    servers = ("user-mem", "project-0-my-app-mem", "user-other-mem")
    calls = [
        {"type": "tool_use", "name": "CallMcpTool", "input": {"server": name, "toolName": "ask"}}
        for name in servers
    ]
    turns = read(
        "cursor", write(tmp_path / "s.jsonl", [{"role": "assistant", "message": {"content": calls}}])
    ).turns

    assert [turn.tool for turn in turns] == ["mcp__other-mem__ask"]


def test_gemini_finds_the_folder_in_whatever_was_recorded(tmp_path):
    projects = tmp_path / ".gemini/tmp"
    write(projects / "marked/.project_root", b"/src/marked\n")
    write(projects / "marked/chats/session-1.json", t.gemini_document(TALK))
    write(projects / "marked/chats/session-1.jsonl", t.gemini_records(TALK))
    write(projects / "marked/chats/s1/agent.jsonl", t.gemini_records(TALK, "agent"))
    write(projects / "marked/logs.json", b"[]")
    write(projects.parent / "projects.json", {"projects": {"/src/listed": "listed"}})
    write(projects / "listed/chats/session-2.jsonl", t.gemini_records(TALK, "s2"))
    hashed = projects / hashlib.sha256(b"/src/hashed").hexdigest()
    write(hashed / "chats/session-3.json", t.gemini_document([Shell("cat /src/hashed/lib/a.py")], "s3"))

    assert sorted((each.session, each.cwd, each.parent) for each in discover("gemini", tmp_path)) == [
        ("agent", "/src/marked", "s1"),
        ("s1", "/src/marked", None),
        ("s2", "/src/listed", None),
        ("s3", "/src/hashed", None),
    ]


def test_chatgpt_follows_the_current_branch(tmp_path):
    chat = t.chatgpt_conversation([User("Which?"), Agent("This one.\ue200cite\ue202turn0\ue201")])
    replaced = {
        "author": {"role": "assistant"},
        "content": {"parts": ["That one."]},
        "create_time": t.START + 9,
    }
    chat["mapping"]["other"] = {"parent": "n2", "message": replaced}
    chat["mapping"]["n-1"]["parent"] = "n2"  # a cycle

    assert read("chatgpt", write(tmp_path / "a.json", encoded([[chat]]))).said[1:] == [
        ("assistant", "This one.")
    ]
    del chat["current_node"]
    assert read("chatgpt", write(tmp_path / "b.json", encoded([[chat]]))).said[1:] == [
        ("assistant", "That one.")
    ]


@pytest.mark.parametrize("name", ["export", "export.zip"])
def test_chatgpt_reads_every_part_of_an_export_in_any_order(tmp_path, name):
    parts = {"user.json": b'{"id": "me"}'}
    for part, sessions in enumerate(("ab", "cd")):
        chats = [t.chatgpt_conversation([User(f"é {session}")], session) for session in sessions]
        parts[f"conversations-00{part}.json"] = encoded([chats])
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file, data in parts.items():
            archive.write(write(tmp_path / "export" / file, data), f"export/{file}")
    found = list(reader_for("chatgpt").at(str(tmp_path / name)))

    fresh = type(reader_for("chatgpt"))()
    assert [fresh.read(each, None).turns[0].text for each in reversed(found)] == ["é d", "é c", "é b", "é a"]
    assert {(each.title, each.modified) for each in found} == {("A chat", t.START)}


def test_a_damaged_chatgpt_export_gives_what_it_can_and_says_so(tmp_path):
    chats = json.dumps([t.chatgpt_conversation(TALK, session) for session in "ab"]).encode()
    reader = reader_for("chatgpt")
    batches = [reader.read(each, None) for each in reader.at(str(write(tmp_path / "cut.json", chats[:-50])))]

    assert [(len(batch.turns), batch.unreadable) for batch in batches] == [(3, 0), (0, 1)]
    with pytest.raises(MemError, match=r"cut\.zip"):
        Reading("chatgpt", write(tmp_path / "cut.zip", b"PK\3\4 and no more")).more()
