import json
import os
import re
import threading

import pytest

from memlib.app.gate.answer import answer_call
from memlib.app.hooks import boundary
from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.base import watchdog
from support.hooks import Session
from support.stalls import replace_git


@pytest.fixture
def hang(monkeypatch):
    monkeypatch.setattr(boundary, "HOOK_SECONDS", 2)
    released = threading.Event()
    yield lambda *_, **__: released.wait() and None
    released.set()


def test_a_late_hook_answers_with_what_it_has(home, mem, monkeypatch, hang):
    mem.add("Invoices are rounded half to even.", pin=True)
    monkeypatch.setattr("memlib.app.hooks.background.count_start", hang)
    event = Session(home).payload("SessionStart").encode()
    assert "half to even" in answer_event(Delivery("claude", event, os.environ))
    assert "did not finish" in (home.data / "faults.log").read_text()


@pytest.mark.parametrize(
    ("late", "command", "decision"),
    [
        ("memlib.gate.decision.Call.objection", "ls", "ask"),
        ("memlib.app.gate.objections.block", "mem config set gate.mode off", "deny"),
        ("memlib.app.gate.advice.advice_for", "npm install", None),
    ],
)
def test_a_late_gate_passes_only_what_it_has_checked(home, monkeypatch, hang, late, command, decision):
    monkeypatch.setattr(late, hang)
    event = Session(home).payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    answer = json.loads(answer_call(Delivery("claude", event.encode(), os.environ)) or "{}")
    assert answer.get("hookSpecificOutput", {}).get("permissionDecision") == decision


@pytest.mark.parametrize("end", [lambda: re.match("(a+)+b", "a" * 99), lambda: os._exit(9)])
def test_a_child_that_spins_or_dies_leaves_its_last_report(end):
    assert watchdog.in_child(lambda report: (report({"n": 1}), end(), report({"n": 2})), 0.5) == {"n": 1}


def test_a_stalled_git_does_not_cost_the_brief(home, mem):
    mem.add("Use tabs.", scope="user", pin=True)
    other = home.new_repo("other", commit=True)
    replace_git(home, "sleep 600 & wait")
    assert "Use tabs" in Session(home, cwd=other).start()


def test_a_glob_anchor_follows_no_link_and_enters_no_ignored_folder(home, mem):
    (home.repo / "built").mkdir()
    (home.repo / "built/a.sql").touch()
    (home.repo / ("a" * 200)).mkdir()
    (home.repo / ".gitignore").write_text("built/\n" + "*a" * 30 + "*b\n" + "**/a*/" * 30 + "b\n")
    for name in "xyz":
        (home.repo / name).symlink_to(".")
    about = mem.add("Forward only.", about=["**/*.sql", "built/*.sql"]).about
    assert {each.target: each.status for each in about} == {"**/*.sql": "missing", "built/*.sql": "fresh"}
