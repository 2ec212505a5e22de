"""Commands here are only parsed, never run."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlib.gate.shell import commands
from memlib.gate.shell.commands import parse
from memlib.gate.shell.intent import is_write


def calls(script):
    return [" ".join([each.program, *each.arguments]) for each in parse(script).commands]


def test_a_command_is_unwrapped_and_unquoted():
    [command] = parse(
        """A=1 sudo -u me env B='2 3' /bin/r\\m -f "$HOME"/é 'a b' $'\\x41' >log c 2>&1"""
    ).commands
    assert (command.program, command.folder, command.wrappers) == ("rm", "/bin", ("sudo", "env"))
    assert command.arguments == ("-f", "$HOME/é", "a b", "A", "c")
    assert command.variables == ("A=1", "B=2 3")
    assert command.writes_to == ("log",)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a && b | c; d &", ["a", "b", "c", "d"]),
        ("a | b | c\nrm x > f", ["a", "b", "c", "rm x"]),
        ("a | b | c # why\nX=1 rm x 2>&1", ["a", "b", "c", "rm x"]),
        ("ls\n\\rm x", ["ls", "rm x"]),
        ("r\\\nm a \\\n  b", ["rm a b"]),
        ("ls\r\npwd\r\n", ["ls", "pwd"]),
        ('for x in 1 "2 3"; do a "<$x> $y"; done', ["a <1> $y", "a <2 3> $y"]),
        ("f() { a $1; }; f x", ["a $1", "f x", "a x"]),
        ("cat <<E\n$(a) `b` \\$(c)\nd\nE", ["a", "b", "cat"]),
        ("cat <<-E\n\t$(a)\n\tE", ["a", "cat"]),
        ("cat <<'E' && b\n$(a)\nE", ["cat", "b"]),
        ("bash <<E\na\nE", ["a"]),
        ("cat <<'E' | sh\na\nE", ["cat", "a"]),
        ("echo 'a b' | sudo bash", ["echo a b", "a b"]),
        ("bash -euo pipefail -c 'sh -c \"a b\"'", ["a b"]),
        ("ssh -p 22 box 'a; b'", ["a", "b"]),
        ("kubectl exec pod -c app -- a -b", ["a -b"]),
        ("find . -exec a {} \\; -exec b {} +", ["find . -exec a {} ; -exec b {} +", "a {}", "b {}"]),
    ],
)
def test_every_command_that_would_run_is_found(script, expected):
    assert calls(script) == expected
    assert parse(script).understood


@pytest.mark.parametrize(
    "script",
    [
        "psql <<E\ndrop it\nE",
        "psql <<< 'drop it'",
        "echo -n drop it | psql 2>/dev/null",
        "cd a && printf '%s\\n' 'drop it' | tee log | docker exec -i db psql",
        "cat <<E | psql\ndrop it\nE",
    ],
)
def test_text_fed_to_a_command_is_its_input(script):
    last = parse(script).commands[-1]
    assert (last.program, last.input.strip()) == ("psql", "drop it")


def test_a_redirection_belongs_to_the_last_command():
    assert [each.writes_to for each in parse("a && b | c > f").commands] == [(), (), ("f",)]


def test_long_everyday_scripts_are_understood():
    assert not is_write(parse(" && ".join(["ls"] * 500)))
    assert not is_write(parse("cat <<'EOF'\ntext\nEOF\n" * 200))
    assert not is_write(parse("cat <<'EOF'\n" + "a line of text\n" * 10_000 + "EOF"))


@pytest.mark.parametrize(
    "script",
    [
        "ls " * 400_000,
        "$(" * 3000 + "ls" + ")" * 3000,
        "eval " * 500 + "ls",
        "cat " + "<<a " * 300,
        "if ls",
        "a|" * 3001 + "a",
    ],
    ids=["long", "deep", "wrapped", "here-documents", "unfinished", "pipes"],
)
def test_past_a_limit_nothing_is_assumed(script):
    assert not parse(script).understood


def test_parsing_stops_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr(commands, "MAX_CPU_SECONDS", 0)
    assert not parse("ls out-of-time").understood


PIECES = [
    *"""ls sed awk psql git find -exec env bash -c eval xargs echo printf %s if then fi for do done case esac E
    ' " ` $( ${ $(( ( ) { } [[ ]] ; ;; & && | < > >& << <<- <<< <( \\ $' # = a=b
    $a ${a[1]} $1 in read f() f -- - 1 .. 😀""".split(),
    *(" ", " ", "\n", "\r\n", "\0", "\ud800"),
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["", " "]), st.integers(1, 20))
def test_any_text_gets_a_verdict(pieces, gap, times):
    script = parse(gap.join(pieces) * times)
    assert is_write(script) or script.understood


def test_the_grammar_loads_without_the_rest_of_its_pack():
    code = "import sys; from memlib.gate.shell.commands import parse; print(parse('ls').understood, *sys.modules)"
    understood, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert understood == "True"
    assert not {"tree_sitter_yaml", "dataclasses"} & set(loaded)
