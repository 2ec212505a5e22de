"""`mem setup --hooks`."""

import json

import pytest

from memlib.hosts.wiring.launch import without_braces

FREQUENT = {"UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"}


def handlers(home):
    hooks = json.loads((home.repo / ".claude/settings.json").read_text())["hooks"]
    return [(event, each) for event, groups in hooks.items() for group in groups for each in group["hooks"]]


def warm_events(home):
    return {event for event, handler in handlers(home) if handler["type"] == "mcp_tool"}


def doctor(home):
    return home.mem("doctor", status=None).stdout


def forget_who_wrote_it(home):
    (home.root / ".local/share/mem/setup.json").unlink()


def test_prompts_and_tools_go_to_the_server_and_the_gate_stays_a_command(home):
    home.mem("setup", "claude", "--with", "all")

    assert warm_events(home) == FREQUENT
    assert [event for event, each in handlers(home) if "mem-gate" in each.get("command", "")] == [
        "PreToolUse"
    ]
    assert {each["input"]["with"] for _, each in handlers(home) if "input" in each} == {"chat,alerts"}


@pytest.mark.parametrize("host", ["claude", "opencode"])
def test_the_choice_is_kept_until_another_is_made(home, host):
    path = home.repo / {"claude": ".claude/settings.json", "opencode": ".opencode/plugins/mem.js"}[host]
    home.mem("setup", host)
    first = path.read_text()
    assert "with warm hooks" in doctor(home)

    home.mem("setup", host, "--hooks", "command")
    home.mem("setup", host)
    assert "mcp_tool" not in path.read_text()
    assert "WARM = true" not in path.read_text()
    assert "with command hooks" in doctor(home)
    assert "outdated" not in doctor(home)

    home.mem("setup", host, "--hooks", "WARM")
    assert path.read_text() == first
    home.mem("uninstall", host)
    assert not path.exists()


def test_a_teammates_commands_are_in_order_and_setup_replaces_them(home):
    home.mem("setup", "claude", "--hooks", "command")
    forget_who_wrote_it(home)
    count = len(handlers(home))
    assert "with command hooks" in doctor(home)
    assert "outdated hooks" not in doctor(home)

    path = home.repo / ".claude/settings.json"
    text = path.read_text()
    for command in {handler["command"] for _, handler in handlers(home)}:
        text = text.replace(json.dumps(command), json.dumps(without_braces(command)))
    path.write_text(text)  # as release 0.1.0 wrote them
    assert "with command hooks" in doctor(home)
    home.mem("setup", "claude")

    assert (warm_events(home), len(handlers(home))) == (FREQUENT, count)


def test_a_teammates_warm_hooks_can_be_changed_and_removed(home):
    home.mem("setup", "claude")
    forget_who_wrote_it(home)
    home.mem("setup", "claude", "--hooks", "command")
    assert warm_events(home) == set()

    home.mem("setup", "claude", "--hooks", "warm")
    forget_who_wrote_it(home)
    home.mem("uninstall", "claude")
    assert not (home.repo / ".claude/settings.json").exists()


def test_a_wrong_choice_is_named(home):
    assert "command" in home.mem("setup", "claude", "--hooks", "hot", status=2).stderr
    assert "--skills-only" in home.mem("setup", "claude", "--hooks", "warm", "--skills-only", status=2).stderr
