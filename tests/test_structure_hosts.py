"""A host is one folder of lib/memlib/hosts, and no other code names one."""

import ast
import re
import subprocess
import sys
from importlib import import_module

import pytest

from memlib.hosts import HOSTS, SOURCES, get_host
from memlib.hosts.transcripts.readers import reader_for
from memlib.hosts.wiring.setup import setup_of
from support.home import PROJECT

FOLDER = PROJECT / "lib/memlib/hosts"
# `mem import` takes a host's own notes as it takes any other memory tool's, in a layer above the hosts.
IMPORTERS = [
    PROJECT / f"lib/memlib/exchange/importers/{name}.py"
    for name in ("claude_memory", "claude_mem", "codex_memory", "systems")
]
NOT_A_HOST = re.compile(r"claude[-_]memory|claude-haiku")  # that importer, and a model
PLAIN_NAME = re.compile("|".join(name for name in SOURCES if name != "cursor"), re.IGNORECASE)
# A cursor is also a place in a stream. This finds the host as files, variables, code and prose spell it.
CURSOR = re.compile(
    r"""["'/]\.cursor\b|cursor-agent|\bCURSOR_[A-Z]|hosts\.cursor|(?:==|!=|\bin \(|get_host\() ?"cursor\""""
    r"""|(?:#|\"\"\").*\bCursor\b|\b(?:in|or|and|for) Cursor\b|\bCursor's"""
)


def names_a_host(line):
    return bool(PLAIN_NAME.search(NOT_A_HOST.sub("", line)) or CURSOR.search(line))


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('if host == "cursor":', True),
        ('home / ".cursor"', True),
        ("# Cursor wants JSON", True),
        ('env["CODEX_HOME"]', True),
        ('body["cursor"] = records.cursor(db)', False),
        ("since: Cursor | None", False),
        ('"claude-haiku-4-5"', False),
    ],
)
def test_a_host_is_told_from_a_like_word(line, named):
    assert names_a_host(line) == named


def test_no_source_outside_hosts_names_one():
    sources = [*PROJECT.glob("lib/**/*.py"), *PROJECT.glob("cmd/**/*.py")]
    assert len(sources) > 100
    assert not [
        f"{path.relative_to(PROJECT)}: {line.strip()}"
        for path in sources
        if FOLDER not in path.parents and path not in IMPORTERS
        for line in path.read_text().splitlines()
        if names_a_host(line)
    ]


def test_shared_code_compares_nothing_with_a_hosts_name():
    assert not [
        f"{path.name}: {ast.unparse(node)}"
        for path in FOLDER.rglob("*.py")
        if path.parent.name not in SOURCES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare)
        and any(isinstance(part, ast.Constant) and part.value in SOURCES for part in ast.walk(node))
    ]


@pytest.mark.parametrize("name", SOURCES)
def test_a_registered_host_has_its_parts(name):
    assert get_host(name).title
    assert callable(reader_for(name).read)
    if name in HOSTS:
        assert setup_of(name, "/project", {}).wiring(["memory"], lambda path: None).parts
    if get_host(name).answers_once:
        assert callable(import_module(f"memlib.hosts.{name}.one_shot").ask)


@pytest.mark.parametrize("name", HOSTS)
def test_an_event_loads_only_the_light_part_of_its_own_host(name):
    script = f"""
import sys
from memlib.hosts import actions, events, replies
event = events.read_event({name!r}, b'{{"hook_event_name": "PreToolUse", "session_id": "s"}}')
actions.action_of(event)
replies.render_reply({name!r}, event, replies.Reply())
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], env={}, text=True).split()
    parts = tuple(f"memlib.hosts.{part}" for part in (*SOURCES, "wiring", "transcripts"))
    assert [module for module in loaded if module.startswith(parts)] == [f"memlib.hosts.{name}"]
