"""What runs on every prompt and tool call loads nothing slow. The times themselves are in tests/bench."""

import pytest

from support.hooks import Session

SLOW = {"click", "dataclasses", "hashlib", "inspect", "numpy", "subprocess"}
HOOK, GATE = ["mem", "hook", "--host", "claude"], ["mem-gate", "--host", "claude"]
INSTALL = {"tool_name": "Bash", "tool_input": {"command": "npm install left-pad"}}


def loaded_by(home, command, stdin=""):
    report = home.run(*command, stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    after_start = report.partition("| site\n")[2]
    return {line.rpartition("|")[2].strip() for line in after_start.splitlines()}


@pytest.mark.parametrize(
    ("command", "event", "fields"),
    [
        (HOOK, "SessionStart", {}),
        (HOOK, "UserPromptSubmit", {"prompt": "ok, continue"}),
        (HOOK, "PostToolUse", INSTALL),
        (HOOK, "Stop", {}),
        (GATE, "PreToolUse", INSTALL),
        (["mem", "search", "pnpm"], "", {}),
    ],
)
def test_nothing_slow_is_loaded(home, mem, command, event, fields):
    mem.add("Install with pnpm.", kind="lesson", when=["command: npm install"])
    loaded = loaded_by(home, command, Session(home).payload(event, **fields))
    assert "apsw" in loaded
    assert not loaded & SLOW
