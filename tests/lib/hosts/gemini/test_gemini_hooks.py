"""Gemini CLI's events, as the pinned client sends them."""

import json
import re
import tomllib

import pytest

from memlib.hosts import assets
from memlib.hosts.actions import action_of
from memlib.hosts.events import read_event
from support.hooks import Session, context_of

MAKE = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
DONE = {"tool_response": {"llmContent": "Output: ok", "returnDisplay": "ok"}}
BRIEF, ADVICE = "long-term memory", "Run the formatter first."


@pytest.fixture
def session(home):
    return Session(home, host="gemini")


def event(name, **fields):
    common = {"hook_event_name": name, "session_id": "s1", "cwd": "/project"}
    return read_event("gemini", json.dumps(common | fields).encode())


def gate(session, **call):
    said = session.home.run("mem-gate", "--host", "gemini", stdin=session.payload("BeforeTool", **call))
    return json.loads(said.stdout or "{}")


def prompt(session):
    return context_of(session.send("BeforeAgent", prompt="hello"))


@pytest.mark.parametrize("source", ["startup", "clear"])
def test_the_brief_comes_once_with_the_first_prompt(session, source):
    assert session.start(source) == ""
    assert [prompt(session).count(BRIEF) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(("trigger", "briefs"), [("manual", 1), ("auto", 0)])
def test_only_a_compaction_that_was_asked_for_is_sure_to_happen(session, trigger, briefs):
    session.send("PreCompress", trigger=trigger)
    assert prompt(session).count(BRIEF) == briefs


@pytest.mark.parametrize("way", ["purge", "redact"])
def test_erasing_reaches_the_brief_that_is_held(home, mem, session, way):
    memory = mem.add("The office is in Zanzibar.")
    session.start()
    home.mem(*(["forget", memory.id, "--purge"] if way == "purge" else ["redact", "Zanzibar"]))

    assert b"Zanzibar" not in home.bytes_on_disk()


def test_advice_waits_for_a_result_that_the_model_will_see(home, session):
    home.mem("rule", "add", "tidy", ADVICE, "--command", "make", "--action", "advise")

    assert gate(session, **MAKE) == {}
    assert session.send("AfterTool", **MAKE, tool_response={"error": {"message": "no shell"}}) == {}
    assert [context_of(session.send("AfterTool", **MAKE, **DONE)).count(ADVICE) for _ in range(2)] == [1, 0]


def test_advice_on_a_call_that_never_ran_ends_with_the_turn(home, session):
    home.mem("rule", "add", "tidy", ADVICE, "--command", "make", "--action", "advise")
    gate(session, **MAKE)
    session.send("AfterAgent", prompt_response="Cancelled.")

    assert ADVICE not in prompt(session)


def test_a_failed_command_is_known_with_its_folder():
    result = {
        "llmContent": "Output: no rule\nExit Code: 2\nProcess Group PGID: 29",
        "returnDisplay": "no rule",
    }
    given = {"command": "make", "dir_path": "src"}
    found = event("AfterTool", tool_name="run_shell_command", tool_input=given, tool_response=result)

    assert (found.output, found.failed, action_of(found).cwd) == ("no rule", True, "/project/src")


@pytest.mark.parametrize(
    ("server", "tool", "kind"), [("mem", "x_recall", "own"), ("mem_x", "recall", "other")]
)
def test_mems_tools_are_known_by_their_server(server, tool, kind):
    context = {"server_name": server, "tool_name": tool}
    assert action_of(event("BeforeTool", tool_name="mcp_mem_x_recall", mcp_context=context)).kind == kind


def test_another_hooks_words_are_no_part_of_the_prompt():
    assert event("BeforeAgent", prompt="<hook_context>CTX</hook_context>\n\nhello").prompt == "hello"


def test_a_question_for_permission_is_a_wait():
    assert event("Notification", notification_type="ToolPermission").kind == "waiting"


@pytest.mark.parametrize(
    ("change", "decision"), [({"hooksConfig": {"enabled": False}}, "deny"), ({"ui": {"theme": "x"}}, None)]
)
def test_the_gate_guards_its_switch(home, session, change, decision):
    home.mem("setup", "gemini", "--with", "gate", "--skills", "none")
    path = home.repo / ".gemini/settings.json"
    given = {"file_path": str(path), "content": json.dumps(json.loads(path.read_text()) | change)}

    assert gate(session, tool_name="write_file", tool_input=given).get("decision") == decision


def test_commands_are_toml_in_the_folder_that_gemini_is_given(home):
    home.mem("setup", "gemini", "--global", env={"GEMINI_CLI_HOME": home.root / "moved"})

    for command in assets.commands():
        written = tomllib.loads((home.root / f"moved/.gemini/commands/mem-{command.name}.toml").read_text())
        assert written == {"description": command.description, "prompt": command.filled("{{args}}")}
        assert not re.search("[!@]{", command.body)  # Gemini would run or read these
