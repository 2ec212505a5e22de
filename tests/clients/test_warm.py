"""Warm hooks in the real clients, with a process that starts late, never starts, or dies."""

import json
import os

import pytest

from clients.terminals import play
from support.home import BIN, jsonl

CLAUDE = pytest.mark.parametrize("client", ["claude"], indirect=True)
OPENCODE = pytest.mark.parametrize("client", ["opencode1", "opencode2"], indirect=True)
QUESTION = "How does round_invoice round invoices?"
ANSWER = "half to even"


@pytest.fixture(autouse=True)
def wired(home, mem, client):
    mem.add(f"Invoices are rounded {ANSWER} in round_invoice")
    home.mem("import", "-", stdin=jsonl({"text": f"newer note {n}"} for n in range(70)))  # out of the brief
    home.mem("setup", client.host, "--with", "gate")
    home.mem("rule", "add", "denied", "Never do this", "--command", "touch denied", "--action", "deny")


def wrap(home, program, first):
    """Have the client run these shell commands before the program."""
    path = home.root / "wrapped" / program
    if not path.parent.exists():
        path.parent.mkdir()
        home.env["PATH"] = f"{path.parent}{os.pathsep}{home.env['PATH']}"
    path.write_text(f'#!/bin/sh\n{first}\nexec {BIN / program} "$@"\n')
    path.chmod(0o755)


def work(home, client, *first):
    """Whatever becomes of the warm process, the agent goes on and the gate holds."""
    talk = client.talk(QUESTION, *first, client.shell("touch denied"), client.shell("touch allowed"))
    assert {"allowed", "denied"} & set(os.listdir(home.repo)) == {"allowed"}
    return talk


@CLAUDE
def test_the_first_prompt_waits_for_a_server_that_is_starting(home, client):
    wrap(home, "mem-mcp", "sleep 2")
    wrap(home, "mem", "tee -a ~/commands | " + str(BIN / "mem") + ' "$@"; exit')

    talk = work(home, client, client.call("hook", hook_event_name="UserPromptSubmit"))

    assert talk.times_told(ANSWER, request=0) == 1
    assert talk.times_told("No such tool available: mcp__mem__hook")
    assert "not connected" not in json.dumps(talk.events)
    commands = (home.root / "commands").read_text()
    assert [name in commands for name in ("SessionStart", "UserPromptSubmit", "PostToolUse")] == [
        True,
        False,
        False,
    ]


@CLAUDE
@pytest.mark.parametrize("state", ["dead", "refused"])
def test_the_user_hears_of_a_server_that_is_not_there(home, client, state):
    if state == "dead":
        wrap(home, "mem-mcp", "exit 1")
    else:
        (home.repo / ".claude/settings.local.json").write_text('{"disabledMcpjsonServers": ["mem"]}')

    talk = work(home, client)

    assert "not connected to the `mem` MCP server" in json.dumps(talk.events)
    assert "not connected" in home.mem("doctor", status=None).stdout


@CLAUDE
def test_without_the_server_a_recall_in_the_shell_satisfies_strict_mode(home, client):
    wrap(home, "mem-mcp", "exit 1")
    home.mem("config", "set", "gate.mode", "strict")
    early, late = home.repo / "early.py", home.repo / "late.py"

    client.talk("Go on", client.write(early, "a"), client.shell("mem ask late"), client.write(late, "b"))

    assert (early.exists(), late.exists()) == (False, True)


@CLAUDE
def test_the_screen_says_that_the_server_is_not_there(home, client):
    home.mem("uninstall")
    home.mem("setup", "claude", "--global")
    wrap(home, "mem-mcp", "exit 1")

    play(
        home,
        [client],
        "open claude hello; shows 'Hello there'; shows 'did not reach mem'",
        {"text": "Hello there"},
    )


@CLAUDE
def test_a_server_that_dies_is_started_again(home, client):
    wrap(home, "mem-mcp", "echo $$ >> ~/servers")
    (home.repo / "ledger.py").write_text("cents = 1\n")
    home.mem("add", "Totals stay in whole cents", "--about", "ledger.py")
    home.mem("import", "-", stdin=jsonl({"text": f"newest note {n}"} for n in range(70)))
    read = {"tool": "Read", "input": {"file_path": str(home.repo / "ledger.py")}}

    talk = work(home, client, client.shell("xargs kill < ~/servers; sleep 1"), read)

    assert len((home.root / "servers").read_text().split()) == 2
    assert (talk.times_told("whole cents", request=1), talk.times_told("whole cents")) == (0, 1)


@OPENCODE
def test_one_child_answers_every_event(home, client):
    for program in ("mem", "mem-gate"):
        wrap(home, program, f'echo {program} "$@" >> ~/commands')

    assert work(home, client).times_told(ANSWER, request=0) == 1

    started = [line for line in (home.root / "commands").read_text().splitlines() if "--wait" not in line]
    assert [line.split()[:3] for line in started] == [["mem", "hook", "--serve"]]


@OPENCODE
def test_a_child_that_dies_is_started_again(home, client):
    wrap(home, "mem", '[ "$2" = --serve ] && echo $$ >> ~/children')

    work(home, client, client.shell("xargs kill < ~/children; sleep 1"))

    assert len((home.root / "children").read_text().split()) == 2


@OPENCODE
def test_commands_answer_for_a_child_that_cannot_start(home, client):
    wrap(home, "mem", '[ "$2" = --serve ] && exit 1')

    assert work(home, client).times_told(ANSWER, request=0) == 1
