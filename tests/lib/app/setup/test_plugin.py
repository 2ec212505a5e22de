"""The Claude Code plugin's files, and what setup and doctor do beside it."""

import json

import pytest

from memlib.app.setup.checks import check_hosts
from memlib.app.setup.warmth import expects_hooks
from memlib.hosts.claude import plugin
from memlib.hosts.wiring.launch import LINK_FOLDER
from support.home import PROJECT, workspace_in

ASSETS = PROJECT / "lib/memlib/assets"


def switch(folder, is_on=True, name="settings.json"):
    path = folder / ".claude" / name
    path.parent.mkdir(exist_ok=True)
    settings = json.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    path.write_text(json.dumps(settings | {"enabledPlugins": {"mem@mem": is_on}}), "utf-8-sig")


def said(home):
    return "\n".join(message for _, message, _ in check_hosts(workspace_in(home.repo)))


def test_the_manifest_is_what_setup_would_wire():
    assert json.loads((ASSETS / ".claude-plugin/plugin.json").read_text()) == plugin.manifest(), (
        plugin.__doc__
    )
    assert f"$HOME/{LINK_FOLDER}:" in (ASSETS / "claude/plugin.sh").read_text()


def test_a_project_can_switch_the_plugin_off(home):
    switch(home.root)
    assert "wired by the plugin" in said(home)
    assert expects_hooks(str(home.repo), home.env)

    switch(home.repo, False, "settings.local.json")
    assert said(home).startswith("no host is wired")


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"enabledPlugins": []}', '{"enabledPlugins": {"a@mem": true}}']
)
def test_other_settings_mean_no_plugin(home, text):
    (home.root / ".claude").mkdir()
    (home.root / ".claude/settings.json").write_text(text)
    assert "plugin" not in said(home)


def test_setup_copies_skills_only_once_the_plugin_is_gone(home):
    switch(home.root)
    assert "--skills core" in home.mem("setup", "claude").stderr
    assert not (home.repo / ".claude/skills").exists()

    switch(home.root, False)
    home.mem("setup", "claude")
    assert (home.repo / ".claude/skills/mem-recall-and-save").exists()


def test_skills_from_an_earlier_setup_stay_and_are_reported(home):
    home.mem("setup", "claude")
    switch(home.root)
    home.mem("setup", "claude")
    assert "lists skills and commands twice" in said(home)

    home.mem("setup", "claude", "--skills", "none")
    assert "twice" not in said(home)


def test_doctor_says_when_rules_have_no_gate(home):
    switch(home.root)
    assert "no gate" not in said(home)

    home.mem("rule", "add", "careful", "Never do this", "--command", "touch x", "--action", "deny")
    assert "no gate" in said(home)

    home.mem("setup", "claude", "--global", "--with", "gate")
    assert "no gate" not in said(home)
