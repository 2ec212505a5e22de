"""What runs on every prompt and tool call loads nothing slow. The times themselves are in tests/bench."""

import sys

import pytest

from support.history import Past
from support.hooks import Session

SLOW = {"click", "dataclasses", "hashlib", "inspect", "numpy", "subprocess"}
HOOK, GATE = ["mem", "hook", "--host", "claude"], ["mem-gate", "--host", "claude"]
INSTALL = {"tool_name": "Bash", "tool_input": {"command": "npm install left-pad"}}
RESET = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}
STATUS = {"tool_name": "Bash", "tool_input": {"command": "git status"}}
READ = {"tool_name": "Read", "tool_input": {"file_path": "uptime/gaps.py"}}
EDIT = {
    "tool_name": "Edit",
    "tool_input": {"file_path": "uptime/gaps.py", "old_string": "a", "new_string": "b"},
}
# Prints each regular expression that mem's modules compile while a gate's or a tool's event loads them.
PATTERNS_AT_IMPORT = """
import re, sys
compile = re._compile
def noting(pattern, flags):
    if sys._getframe(2).f_code.co_name == "<module>" and "memlib" in sys._getframe(2).f_code.co_filename:
        print(pattern)
    return compile(pattern, flags)
re._compile = noting
import memlib.app.gate.answer, memlib.app.gate.memories, memlib.gate.shell.grammar, memlib.recall.relevance
import memlib.app.brief.compose, memlib.app.hooks.narrator
from memlib.app.hooks.steps import STEPS
for steps in STEPS.values():
    steps()
"""


def loaded_by(home, command, stdin=""):
    report = home.run(*command, stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    after_start = report.partition("| site\n")[2]
    return {line.rpartition("|")[2].strip() for line in after_start.splitlines()}


def among(loaded, names):
    """Those that are loaded, of these modules or packages of memlib."""
    return {
        name for name in names.split() if any(f"{each}.".startswith(f"memlib.{name}.") for each in loaded)
    }


@pytest.mark.parametrize(
    ("command", "event", "fields", "unused"),
    [
        (HOOK, "SessionStart", {}, "search llm base.secrets embed.feed gate.shell.commands"),
        (HOOK, "UserPromptSubmit", {"prompt": "ok, continue"}, "gate.rules app.brief"),
        (HOOK, "PostToolUse", INSTALL, "gate.rules mail.wakes hosts.callers history.requests"),
        (HOOK, "Stop", {}, "recall search history gate.rules"),
        (GATE, "PreToolUse", INSTALL, "history code.index store.jobs base.secrets"),
        (GATE, "PreToolUse", RESET, "history code.index recall"),
        (["mem", "search", "pnpm"], "", {}, "gate app.hooks.boundary llm"),
    ],
)
def test_nothing_slow_or_unused_is_loaded(home, mem, command, event, fields, unused):
    mem.add("Install with pnpm.", kind="lesson", when=["command: npm install"])
    home.mem("config", "set", "consolidate.sessions", "1")  # so that this start asks for one
    loaded = loaded_by(home, command, Session(home).payload(event, **fields))
    assert "apsw" in loaded
    assert not loaded & SLOW
    assert not among(loaded, unused)


@pytest.mark.parametrize(
    ("command", "event", "fields"), [(HOOK, "PostToolUse", READ), (GATE, "PreToolUse", EDIT)]
)
def test_a_history_with_nothing_to_say_loads_only_its_index(home, mem, command, event, fields):
    past = Past(home)
    past.commit("Start", {"uptime/gaps.py": "LIMIT = 60\n"})
    past.index()
    mem.add("Use tabs.")
    loaded = loaded_by(home, command, Session(home).payload(event, **fields))
    assert "memlib.app.hooks.narrator" in loaded
    assert not loaded & SLOW
    assert not among(
        loaded, "code.parse code.index.snapshot sessions.reads history.quotes gate.shell.commands"
    )


def test_parsing_an_edited_file_loads_no_other_grammar(home, mem):
    Past(home).write("uptime/gaps.py", "def limit():\n    return 60\n")
    mem.add("A gap is capped.", about=["uptime/gaps.py::limit"])
    Past(home).write("uptime/gaps.py", "def limit():\n    return 90\n")
    loaded = loaded_by(home, HOOK, Session(home).payload("PostToolUse", **EDIT))
    assert "memlib.code.parse.parser" in loaded
    assert not loaded & {*SLOW, "tree_sitter_yaml"}


def test_the_gate_passes_a_reading_without_the_database_or_a_toml_parser(home, mem):
    mem.add("Use tabs.")
    env = {"PYTHONPROFILEIMPORTTIME": "1", "MEM_SYSTEM_CONFIG": home.root / "none.toml"}
    report = home.run(*GATE, stdin=Session(home).payload("PreToolUse", **STATUS), env=env).stderr
    assert "memlib.gate.decision" in report
    assert "apsw" not in report
    assert "tomllib" not in report


@pytest.mark.parametrize("program", ["mem_cli", "mem_gate"])
def test_little_is_loaded_before_the_fork(home, program):
    loaded = loaded_by(home, [sys.executable, "-c", f"import {program}.main"])
    assert "memlib.app.hooks.overseer" in loaded
    assert not loaded & {"typing", "json", "platformdirs", "memlib.hosts"}


def test_no_long_pattern_is_compiled_before_it_is_needed(home):
    assert home.run(sys.executable, "-c", PATTERNS_AT_IMPORT).stdout.split() == [r"[^\W_]+"]
