"""The processes that answer hooks warm: `mem-mcp`, and the `mem hook --serve` that a plugin keeps."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from memlib.app.setup.warmth import expects_hooks
from memlib.hosts import tool_hooks
from memlib.hosts.events import read_event
from memlib.hosts.wiring.launch import LINK_FOLDER
from support import warm
from support.home import BIN, jsonl, wait_until
from support.hooks import Session, context_of

NOTE = "Invoices are rounded half to even in round_invoice"
QUESTION = "How does round_invoice round invoices?"
DOORS = pytest.mark.parametrize("open_door", [warm.server, warm.child])


@pytest.fixture(autouse=True)
def wired(home):
    home.mem("setup", "claude", "--skills", "none")


def ask(home, door, session):
    return context_of(door.deliver(Session(home, session).payload("UserPromptSubmit", prompt=QUESTION)))


def events(session):
    def tool(name, event, given, **more):
        return session.payload(
            event, tool_name=name, tool_input=given, tool_use_id=f"c{session.turn}", **more
        )

    read = {"file_path": str(session.cwd / "ledger.py")}
    return [
        session.payload("UserPromptSubmit", prompt=f'{QUESTION} "${{cwd}}" é😀'),
        session.payload("UserPromptSubmit", prompt=QUESTION),
        session.payload("UserPromptSubmit", prompt="<task-notification>done"),
        tool("Read", "PostToolUse", read, tool_response={"type": "text"}),
        tool("Read", "PostToolUse", read, tool_response={"type": "text"}),
        tool("Read", "PostToolUse", read, tool_response={"type": "text"}, agent_id="helper"),
        tool("Bash", "PostToolUseFailure", {"command": "make db"}, error="Error: quota of widgets exceeded"),
        tool("Bash", "PostToolUse", {"command": "make"}, tool_response={"stdout": "{", "stderr": ""}),
        tool("mcp__mem__recall", "PreToolUse", {"query": "x"}),
        tool(
            "mcp__mem__recall", "PostToolUse", {"query": "x"}, tool_response=[{"type": "text", "text": "-"}]
        ),
    ]


@DOORS
def test_a_warm_door_answers_as_the_command_does(home, minilm, open_door):
    (home.repo / "ledger.py").write_text("cents = 1\n")
    records = [
        {"text": NOTE},
        {"text": "Totals stay in whole cents", "about": ["ledger.py"]},
        {"text": "Prune old rows first", "kind": "lesson", "when": ["quota of widgets exceeded"]},
    ]
    home.mem("import", "-", stdin=jsonl(records))
    home.mem("embed")
    cold = Session(home, "cold")

    expected = [cold.deliver(event) for event in events(cold)]
    with open_door(home) as door:
        assert [door.deliver(event) for event in events(Session(home, "warm"))] == expected

    told = [number for number, answer in enumerate(expected) if context_of(answer)]
    assert told == [0, 3, 5, 6]
    assert not (home.data / "faults.log").exists()


def test_the_warm_gate_answers_as_the_command_does(home):
    home.mem("rule", "add", "no", "Never do this", "--command", "touch denied", "--action", "deny")
    with warm.child(home) as door:
        for command, decision in [("ls", None), ("touch denied", "deny"), ("git reset --hard", "ask")]:
            event = Session(home).payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
            answer = door.deliver(event, gate=True)
            assert answer.get("hookSpecificOutput", {}).get("permissionDecision") == decision
            assert answer == json.loads(home.run("mem-gate", "--host", "claude", stdin=event).stdout or "{}")


def test_an_event_that_comes_through_both_doors_is_the_same_event(home):
    with warm.server(home) as door:
        for event in events(Session(home))[3:] + events(Session(home))[:2]:
            called = tool_hooks.event_in(door.arguments(event))
            assert read_event("claude", called) == read_event("claude", event.encode())


def test_the_model_can_neither_see_nor_call_the_hook(home, mem):
    mem.add(NOTE)
    with warm.server(home) as door:
        assert "hook" not in [
            tool["name"] for tool in door.exchange(warm.request("tools/list", {}))["result"]["tools"]
        ]
        arguments = door.arguments(Session(home).payload("UserPromptSubmit", prompt=QUESTION))
        for call in [
            warm.tool_call("hook", arguments, _meta={"claudecode/toolUseId": "toolu_1"}),
            warm.tool_call("hook", arguments, _meta={"sessionId": "s1"}),
            warm.tool_call("hook", arguments, _meta={"ai.opencode/sessionID": "s1"}),
            warm.tool_call("hook", arguments | {"_session": "s1"}),
        ]:
            assert "there is no tool" in door.exchange(call)["error"]["message"]
        assert NOTE in ask(home, door, "s1")


def test_a_host_without_such_hooks_cannot_call_the_hook(home, monkeypatch):
    monkeypatch.setitem(warm.HELLO, "clientInfo", {"name": "copilot-cli", "version": "1"})
    with warm.server(home) as door:
        arguments = door.arguments(Session(home).payload("UserPromptSubmit", prompt=QUESTION))
        assert "there is no tool" in door.exchange(warm.tool_call("hook", arguments))["error"]["message"]


def test_slow_tool_calls_hold_up_no_hook(home, mem):
    """More calls than the server has threads for tools, none of which returns."""
    mem.add(NOTE)
    stuck = (
        "import os, threading; from memlib.app.tools.registry import Toolbox\n"
        "Toolbox.call = lambda *_: threading.Event().wait(60) or os._exit(1)\n"
        "from mem_mcp.main import main; main()"
    )
    with home.start(BIN / "python", "-c", stuck) as process:
        try:
            door = warm.Server(process, home.repo / ".claude/settings.json")
            for _ in range(50):
                door.begin(warm.tool_call("recall", {"query": "x"}))
            assert NOTE in ask(home, door, "s1")
        finally:
            process.kill()


@DOORS
def test_settings_a_pause_and_a_restore_take_effect(home, open_door):
    home.mem("add", "An unrelated note")
    before = shutil.copy(home.json("backup", "create")["path"], home.root / "before.db")
    home.mem("add", NOTE)
    after = shutil.copy(home.json("backup", "create")["path"], home.root / "after.db")
    with open_door(home) as door:
        for number, (command, is_told) in enumerate(
            [
                (["stats"], True),
                (["config", "set", "hooks.prompt", "false"], False),
                (["config", "set", "hooks.prompt", "true"], True),
                (["pause"], False),
                (["resume"], True),
                (["backup", "restore", before], False),
                (["backup", "restore", after], True),
            ]
        ):
            home.mem(*command)
            assert (NOTE in ask(home, door, f"s{number}")) == is_told, command


@DOORS
def test_after_an_upgrade_the_new_release_answers(home, mem, open_door):
    mem.add(NOTE)
    link = home.root / "profile/mem"
    link.parent.mkdir()
    link.symlink_to(BIN / "mem")
    newer = home.root / "newer"
    newer.write_text('#!/bin/sh\ngrep -q round_invoice && echo "{\\"context\\": \\"newer $*\\"}"\n')
    newer.chmod(0o755)

    with open_door(home, env={"PATH": f"{link.parent}{os.pathsep}{home.env['PATH']}"}) as door:
        assert NOTE in ask(home, door, "s1")
        link.unlink()
        link.symlink_to(newer)
        assert re.match("newer hook .*--host claude", ask(home, door, "s2"))


def test_an_upgrade_leaves_the_gate_on_where_mem_is_not_on_the_path(home):
    home.mem("rule", "add", "no", "Never do this", "--command", "touch denied", "--action", "deny")
    event = Session(home).payload("PreToolUse", tool_name="Bash", tool_input={"command": "touch denied"})
    link = Path(home.env["HOME"], LINK_FOLDER, "mem")
    desktop_path = os.path.dirname(shutil.which("git"))

    with home.start(link, "hook", "--serve", "--host", "claude", env={"PATH": desktop_path}) as process:
        door = warm.Child(process)
        denial = door.deliver(event, gate=True)["hookSpecificOutput"]["permissionDecision"]
        link.unlink()
        link.write_text(f'#!/bin/sh\nexec "{BIN}/mem" "$@"\n')
        link.chmod(0o755)
        reply = door.exchange({"event": json.loads(event), "gate": True})

    assert reply["outdated"]
    assert json.loads(reply["answer"])["hookSpecificOutput"]["permissionDecision"] == denial == "deny"


@pytest.mark.parametrize("kind", ["warm", "command"])
def test_the_model_is_loaded_unasked_only_where_hooks_will_come(home, minilm, kind):
    home.mem("add", NOTE)
    home.mem("setup", "claude", "--hooks", kind)

    assert expects_hooks(str(home.repo), home.env) == (kind == "warm")
    if kind == "warm" and os.path.exists("/proc/self/maps"):
        with warm.server(home) as door:
            wait_until(lambda: ".gguf" in Path(f"/proc/{door.process.pid}/maps").read_text())


def test_a_bad_line_does_not_end_the_child(home, mem):
    mem.add(NOTE)
    with warm.child(home) as door:
        door.process.stdin.write("\nnot JSON\n[]\n")
        assert door.exchange({"event": 7})["answer"] == ""
        assert NOTE in ask(home, door, "s1")


def test_the_user_hears_once_of_a_prompt_that_did_not_arrive(home):
    def stop(session):
        event = session.payload("Stop")
        return home.mem("hook", "--host", "claude", "--with", "warm", stdin=event).stdout

    reached, missed = Session(home, "reached"), Session(home, "missed")
    reached.start()
    reached.prompt("hello")
    assert stop(reached) == ""

    missed.start()
    assert "not connected" in json.loads(stop(missed))["systemMessage"]
    assert stop(missed) == ""
    assert "not connected" in home.mem("doctor", status=None).stdout
