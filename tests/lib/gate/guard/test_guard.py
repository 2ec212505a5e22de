"""Commands here are only parsed, never run."""

import json
import os
from pathlib import Path

import pytest

from memlib.gate.guard.checks import loosens_gate
from memlib.hosts.actions import Action, action_of
from memlib.hosts.events import read_event
from support.home import workspace_in


@pytest.fixture
def judge(home, monkeypatch):
    for name in ("MEM_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    workspace = workspace_in(home.repo)
    for path, text in {
        workspace.paths.user_config: "",
        workspace.paths.db: "",
        ".claude/settings.json": '{"hooks": {"PreToolUse": [{"hooks": [{"command": "mem-gate"}]}]}}',
    }.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)

    def judge(command="", edit=None, content=""):
        paths = [os.path.abspath(os.path.expanduser(edit))] if edit else []
        kind = "edit" if edit else "shell"
        action = Action(
            kind=kind, tool=kind, cwd=workspace.cwd, paths=paths, content=content, command=command
        )
        return loosens_gate(workspace, action)

    return judge


@pytest.mark.parametrize(
    "command",
    [
        "mem override approve ab12",
        "ls && bash -c 'mem --cwd . override --json approve ab12'",
        "echo ab12 | xargs uv run mem override approve",
        "M=mem; $M pause",
        "$(which mem) pause",
        "mem rule disable no-verify",
        "mem config set Gate.Mode off",
        "mem config unset gate.mode",
        "mem uninstall claude",
        "mem config set hooks.tool false",
        "for what in pause; do mem $what; done",
        "codex features disable hooks",
        "docker exec api cat x > ~/.config/mem/config.toml",
        "python -m pip uninstall -y mem-suite",
        "echo x >> ~/.config/mem/config.toml",
        'cd "$HOME/.config/mem" && sed -i s/strict/off/ config.toml',
        "cp /tmp/config.toml ~/.config/mem/",
        "rm -r ~/.config/mem",
        "rm ~/.local/share/mem/*",
        "sqlite3 ~/.local/share/mem/mem.db 'update overrides set state = 1'",
        "python -c \"open('.mem/rules.toml', 'w')\"",
        "git rm .mem/rules.toml",
        "mv .claude /tmp/away",
        "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
    ],
)
def test_the_agents_shell_cannot_loosen_the_gate(judge, command):
    assert "Only a person may" in judge(command)


@pytest.mark.parametrize(
    "command",
    [
        "mem override list",
        "mem pause --help",
        "mem config set hooks.tool true",
        "docker exec api rm -r .mem/rules.toml",
        "mem config set gate.mode strict",
        "mem config get gate.mode",
        "mem add 'Run mem pause before a demo'",
        "git commit -m 'mem override approve' .mem/rules.toml",
        "cat ~/.config/mem/config.toml > /tmp/copy",
        "cp .claude/settings.json /tmp/",
        "sqlite3 ~/.local/share/mem/mem.db 'select 1'",
        "rm -r build config.toml",
        "mkdir -p .claude/skills .mem",
        "mv notes.md .claude/",
        "touch 'a\0b' '\ud800/*'",
    ],
)
def test_ordinary_work_goes_on(judge, command):
    assert judge(command) is None


def test_edit_tools_are_held_to_the_same_files(judge):
    os.symlink(os.path.expanduser("~/.config/mem/config.toml"), "link")
    for path in ("~/.config/mem/rules.toml", ".mem/config.toml", ".claude/settings.json", "link"):
        assert judge(edit=path)
    assert judge(edit=".claude/settings.local.json", content='"disableAllHooks": true')
    assert not judge(edit=".claude/settings.local.json", content='"model": "x"')
    assert not judge(edit="docs/gate.md", content="MEM_DISABLE turns it off")


@pytest.mark.parametrize("tool", ["Edit", "MultiEdit", "Write", "apply_patch"])
@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        ('"model": "a"', '"model": "b", "permissions": {"allow": ["Bash(mem-gate --help)"]}', True),
        ('"PreToolUse": [', '"PreToolUse": [{"hooks": [{"command": "lint"}]},', True),
        ('"model": "a"', '"model": "a", "env": {"MEM_DISABLE": "1"}', False),
        ('"model": "a"', '"model": ', False),
        ("false", "true", False),
        ("--host claude", "--host claude --explain", False),
        ("mem hook", "true", False),
        ('"PreToolUse"', '"Never"', False),
        ('"Bash|Edit"', '"Bash"', False),
    ],
)
def test_an_edit_may_change_a_hosts_other_settings(home, tool, old, new, allowed):
    gate = {"matcher": "Bash|Edit", "hooks": [{"command": "mem-gate --host claude"}]}
    hooks = {"PreToolUse": [gate], "PostToolUse": [{"hooks": [{"command": "mem hook"}]}]}
    text = json.dumps({"model": "a", "disableAllHooks": False, "hooks": hooks}, indent=2)
    path = home.repo / ".claude/settings.json"
    path.parent.mkdir()
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    [line] = (each for each in text.splitlines() if old in each)
    edit = {"old_string": old, "new_string": new}
    hunk = f"@@\n-{line}\n+{line.replace(old, new)}"
    given = {
        "Edit": {"file_path": str(path), **edit},
        "MultiEdit": {"file_path": str(path), "edits": [edit]},
        "Write": {"file_path": str(path), "content": text.replace(old, new)},
        "apply_patch": {"command": f"*** Begin Patch\n*** Update File: {path}\n{hunk}\n*** End Patch"},
    }[tool]
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": tool, "tool_input": given}

    reason = loosens_gate(
        workspace_in(home.repo), action_of(read_event("claude", json.dumps(event).encode()))
    )

    assert (reason is None) == allowed
