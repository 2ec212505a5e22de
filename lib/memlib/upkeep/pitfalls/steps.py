"""The simple commands of a shell call, as they were typed.

The gate's parser looks through wrappers and quotes, and needs valid shell. Here those are often the mistake.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

MAX_CHARACTERS = 4_000  # without here-documents. A longer call is a script, and is not read
_HERE_DOCUMENT = r"""(?s)(?<!<)<<-?[ \t]*['"\\]?(\w+)['"]?([^\n]*+)(?:.*?\n[ \t]*\1\b|.*)"""
_SINGLE_QUOTED, _DOUBLE_QUOTED = r"'[^']*+'|\\.", r'"(?:\\.|[^"\\])*+"'
_QUOTED = re.compile(f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}", re.DOTALL)
_TOKEN = re.compile(
    r"\#[^\n]*|([\d&]?(?:>>?|<{1,3})(?:&[\d-])?)|(&&|\|\||[|;&\n])"
    rf"|((?:{_QUOTED.pattern}|\$\((?:[^()]|\([^()]*+\))*+\)|[^\s;&|<>])++)",
    re.DOTALL,
)
_BEFORE_PROGRAM = frozenset("if then elif else while until do ! { ( time command env nohup exec".split())
_NO_PROGRAM = frozenset("for case fi done esac } ) [ [[".split())
_EXPANDED_IN_DOUBLE_QUOTES = "!$`"


class Step(NamedTuple):
    words: tuple[str, ...]  # the program and its arguments, without quotes
    typed: tuple[str, ...]  # the same, with them
    variables: tuple[str, ...]  # NAME=value before it
    redirections: tuple[str, ...]  # such as `2>&1` or `>out.txt`
    before: str  # the operators on its two sides; empty at the call's ends
    after: str

    @property
    def program(self) -> str:
        return self.words[0]


@lru_cache(maxsize=1_024)
def steps_of(command: str) -> tuple[Step, ...]:
    if "<<" in command:
        command = re.sub(_HERE_DOCUMENT, r"\2", command)
    if len(command) > MAX_CHARACTERS:
        return ()
    steps: list[Step] = []
    typed: list[str] = []
    redirections: list[str] = []
    before, needs_target = "", False
    for redirection, operator, word in [*_TOKEN.findall(command.replace("\\\n", " ")), ("", ";", "")]:
        if redirection:
            redirections.append(redirection)
            needs_target = "&" not in redirection[1:]
        elif word and needs_target:
            redirections[-1] += word
            needs_target = False
        elif word:
            typed.append(word)
        elif operator and typed:
            if step := _step(typed, redirections, before, operator):
                steps.append(step)
            typed, redirections, before = [], [], operator
    if steps and steps[-1].after in (";", "\n"):
        steps[-1] = steps[-1]._replace(after="")
    return tuple(steps)


def _step(typed: list[str], redirections: list[str], before: str, after: str) -> Step | None:
    typed[0] = typed[0].lstrip("(") or "("
    if typed[-1].endswith(")") and "(" not in typed[-1]:  # a subshell's end
        typed[-1] = typed[-1].rstrip(")")
    words = [word for word in typed if word]
    variables = []
    while words and (words[0] in _BEFORE_PROGRAM or re.match(r"\w+=", words[0])):
        word = words.pop(0)
        if "=" in word:
            variables.append(word)
    if not words or words[0] in _NO_PROGRAM or words[0].startswith("-"):
        return None
    plain = tuple(_QUOTED.sub(_inside, word) for word in words)
    return Step(plain, tuple(words), tuple(variables), tuple(redirections), before, after)


def _inside(quoted: re.Match[str]) -> str:
    return quoted[0][1:] if quoted[0].startswith("\\") else quoted[0][1:-1]


def in_usual_environment(steps: tuple[Step, ...], at: int) -> bool:
    """Whether no step before this one may have changed which programs are found."""
    return not any(
        step.program in ("source", ".", "eval") or step.words[1:2] in (("activate",), ("use",))
        for step in steps[:at]
    ) and not any(
        word.startswith("PATH=") for step in steps[: at + 1] for word in (*step.variables, *step.words)
    )


def is_bare(mark: str, typed: str) -> bool:
    """Whether the shell would act on this character of a word."""

    def exposed(quoted: re.Match[str]) -> str:
        is_open = quoted[0].startswith('"') and mark in _EXPANDED_IN_DOUBLE_QUOTES
        return re.sub(r"\\.", "", quoted[0]) if is_open else ""

    return mark in typed and mark in _QUOTED.sub(exposed, typed)
