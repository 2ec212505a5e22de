"""Cursor's CLI gives a hook its event in a here-document, appended to the command."""

import json

import pytest

from memlib.hosts.wiring.launch import without_braces
from support.hooks import Session

FILES = {"cursor": ".cursor/hooks.json", "claude": ".claude/settings.json"}


def gate_command(home, host):
    events = json.loads((home.repo / FILES[host]).read_text())["hooks"]
    handlers = [
        each for entries in events.values() for entry in entries for each in entry.get("hooks", [entry])
    ]
    return next(each["command"] for each in handlers if "mem-gate" in each.get("command", ""))


def shell_event(home, host, command):
    name, tool = ("preToolUse", "Shell") if host == "cursor" else ("PreToolUse", "Bash")
    return Session(home, host=host).payload(name, tool_name=tool, tool_input={"command": command})


@pytest.mark.parametrize("host", FILES)
def test_the_gate_gets_an_event_that_is_appended_or_piped(home, host):
    home.mem("setup", host, "--with", "gate")
    command, event = gate_command(home, host), shell_event(home, host, "git reset --hard")

    assert "reset-hard" in home.run("sh", "-c", f"{command} <<'EVENT'\n{event}\nEVENT").stdout
    assert "reset-hard" in home.run("sh", "-c", command, stdin=event).stdout
    assert "reset-hard" in home.run("sh", "-c", without_braces(command), stdin=event).stdout


def test_setup_renews_the_released_commands_whoever_wrote_them(home):
    start = 'PATH="$PATH:$HOME/.local/share/mem/bin" mem-gate --host cursor'
    released = f"{start} 2>/dev/null || echo '{{}}'"
    path = home.repo / FILES["cursor"]
    path.parent.mkdir()
    path.write_text(
        json.dumps({"version": 1, "hooks": {"preToolUse": [{"command": released, "timeout": 10}]}})
    )

    home.mem("setup", "cursor", "--with", "gate")

    assert gate_command(home, "cursor") == f"{{ {released}; }}"
    assert path.read_text().count("mem-gate") == 1


def test_advice_before_a_call_goes_where_cursor_reads_it(home):
    home.mem("rule", "add", "tidy", "Run the formatter first.", "--command", "make", "--action", "advise")

    reply = json.loads(
        home.run("mem-gate", "--host", "cursor", stdin=shell_event(home, "cursor", "make")).stdout
    )

    assert list(reply) == ["additional_context"]
    assert "Run the formatter first." in reply["additional_context"]


def test_a_command_in_cursors_shell_belongs_to_the_conversation(home):
    shell = {"CURSOR_AGENT": "1", "CURSOR_CONVERSATION_ID": "c-1"}

    source = home.json("add", "Deploys wait for Monday", env=shell)["source"]

    assert (source["author"], source["host"], source["session"]) == ("agent", "cursor", "c-1")
