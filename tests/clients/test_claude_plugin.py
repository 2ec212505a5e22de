"""The real Claude Code, with the plugin installed from a clone of this repository."""

import json
import os
import shutil

import pytest

from clients.conversation import Claude
from clients.rig import pinned
from clients.rig.isolation import run_isolated
from memlib.hosts import assets
from support.home import BIN, PROJECT, jsonl

QUESTION = "How does round_invoice round invoices?"
ANSWER = "half to even"
SERVER = "mcp__plugin_mem_mem"


class WithPlugin(Claude):
    def arguments(self, session):
        return ["--include-hook-events", "--allowedTools", SERVER, *super().arguments(session)]

    def plugin(self, *arguments):
        home, command = self.home, [self.program, "plugin", *arguments]
        env = home.env | pinned.PINS[self.name].env
        return run_isolated(home, command, [], home.root / "requests.jsonl", cwd=home.repo, env=env).stdout


@pytest.fixture
def claude(home, mem):
    mem.add(f"Invoices are rounded {ANSWER} in round_invoice")
    home.mem("import", "-", stdin=jsonl({"text": f"newer note {n}"} for n in range(70)))  # out of the brief
    clone = home.root / "a $clone"
    for folder in (".claude-plugin", "lib/memlib/assets"):
        shutil.copytree(PROJECT / folder, clone / folder)
    client = WithPlugin(home)
    assert "Validation passed" in client.plugin("validate", clone)
    client.plugin("marketplace", "add", clone)
    client.plugin("install", "mem@mem")
    return client


def started(talk):
    return next(event for event in talk.events if event.get("subtype") == "init")


def hook_replies(talk):
    """No hook may fail, as Claude Code shows each failure."""
    replies = [event for event in talk.events if event.get("subtype") == "hook_response"]
    assert replies
    assert [reply for reply in replies if reply["outcome"] != "success"] == []
    return [reply["output"] for reply in replies if reply["output"]]


def doctor(home):
    return home.mem("doctor", status=None).stdout


def test_the_plugin_alone_does_what_setup_does(home, claude):
    save = {"tool": f"{SERVER}__remember", "input": {"text": "Quartz needs a token"}}

    talk = claude.talk(QUESTION, save)

    assert (talk.times_told("newer note 69", request=0), talk.times_told(ANSWER, request=0)) == (1, 1)
    assert any("mem saved" in reply for reply in hook_replies(talk))
    assert {f"mem:{skill.name}" for skill in assets.skills("core")} <= set(started(talk)["skills"])
    assert not talk.times_told("mem:defrag")  # a command costs no context
    assert os.listdir(home.repo) == [".git"]
    assert "wired by the plugin; its hooks last ran" in doctor(home)
    home.mem("session", "sync")
    assert "round_invoice" in home.mem("search", "round_invoice", "--in", "sessions").stdout
    assert "Quartz" not in home.mem("search", "token", "--in", "sessions", status=None).stdout
    assert claude.talk("/mem:save jasper").times_told("<request>jasper</request>") == 1


def test_without_mem_the_session_goes_on_and_the_user_is_told_once(home, claude):
    path = {"PATH": home.env["PATH"].replace(f"{BIN}{os.pathsep}", "")}

    first = claude.talk(QUESTION, claude.shell("echo '{\"id\": 7}' > done"), env=path)
    second = claude.talk(QUESTION, env=path)

    assert (home.repo / "done").exists()
    [notice] = hook_replies(first)
    assert "python3 install.py" in json.loads(notice)["systemMessage"]
    assert hook_replies(second) == []


@pytest.mark.parametrize("where", [[], ["--global"]], ids=["project", "global"])
def test_beside_setup_nothing_comes_twice_and_the_gate_holds(home, claude, where):
    home.mem("setup", "claude", "--with", "gate", *where)
    home.mem("rule", "add", "denied", "Never do this", "--command", "touch denied", "--action", "deny")
    counter = home.root / "counting" / "mem"
    counter.parent.mkdir()
    counter.write_text(f'#!/bin/sh\ntee -a ~/events | {BIN / "mem"} "$@"\n')
    counter.chmod(0o755)

    talk = claude.talk(
        QUESTION,
        claude.shell("touch denied"),
        env={"PATH": f"{counter.parent}{os.pathsep}{home.env['PATH']}"},
    )

    assert not (home.repo / "denied").exists()
    assert sum("permissionDecision" in reply for reply in hook_replies(talk)) == 1
    assert talk.times_told(ANSWER, request=0) == 1
    assert (home.root / "events").read_text().count('"SessionEnd"') == 1
    assert [tool for tool in started(talk)["tools"] if tool.endswith("__recall")] == ["mcp__mem__recall"]
    assert sum(name.endswith("mem-recall-and-save") for name in started(talk)["skills"]) == 1
    assert "also has the plugin" in doctor(home)
