import json
import os
import re
import sys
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


def gate_after(change):
    """The real entry point, in a process that has first run `change`."""
    short = "from memlib.app.hooks import overseer; overseer.HOOK_SECONDS = 2"
    script = f"import os, re\n{short}\n{change}\nfrom mem_gate.main import main; main()"
    return sys.executable, "-c", script, "--host", "claude"


def decision_on(home, command, change):
    event = Session(home).payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    answer = json.loads(home.run(*gate_after(change), stdin=event).stdout or "{}")
    return answer.get("hookSpecificOutput", {}).get("permissionDecision")


@pytest.mark.parametrize(
    ("change", "decision"),
    [
        (
            "import memlib.gate.decision as m; m.Call.objection = lambda _: re.match('(a+)+b', 'a' * 99)",
            "ask",
        ),
        ("import memlib.app.gate.objections as m; m.block = lambda *_: os._exit(9)", "deny"),
    ],
)
def test_the_gates_program_outlasts_its_child(home, change, decision):
    assert decision_on(home, "mem config set gate.mode off", change) == decision
    assert "claude PreToolUse: did not finish" in (home.data / "faults.log").read_text()


def test_the_gate_answers_where_no_process_can_be_started(home):
    change = "def refuse(): raise BlockingIOError\nos.fork = refuse"
    assert decision_on(home, "mem config set gate.mode off", change) == "deny"


def test_an_event_that_never_ends_is_not_waited_for(home):
    with home.start(*gate_after("")) as gate:
        assert gate.wait(timeout=60) == 0
        assert gate.stdout.read() == ""
    assert "reading an event: did not finish" in (home.data / "faults.log").read_text()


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
