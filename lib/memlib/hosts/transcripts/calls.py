"""A tool call of any host as a turn, less whatever mem itself answered."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from memlib.base.record import Json
from memlib.hosts.touched import PATCHED_FILE, PATH_KEYS
from memlib.hosts.transcripts.types import NOT_RUN, RawTurn
from memlib.hosts.transcripts.values import dumped, mapping, string

_OWN_TOOL = re.compile(r"(?:mcp_+)?mem[_.]")
_SCRIPTS = ("exec", "execute")  # tools whose input is JavaScript that calls other tools
_CALLED_IN_SCRIPT = re.compile(r"""\btools(?:\.|\[["'])([\w.]+)""")
_SHELLS = frozenset(
    "bash shell powershell exec_command shell_command local_shell container.exec "
    "run_shell_command run_terminal_cmd".split()
)
_EDITORS = frozenset(
    "edit multiedit notebookedit write create write_file edit_file replace strreplace "
    "search_replace delete delete_file".split()
)
_COMMAND_START = re.compile(r"""[\n;&|(){}`]|(?:\s-\w{0,3}c|\b(?:cmd|command)"?:)\s*["']""")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|\S)+""")
_BEFORE_PROGRAM = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|!|if|then|else|do|while|until|env|sudo|time|timeout|nice|nohup|command|exec|xargs"
    r"|uvx?|pipx|poetry|tool|run|mem-suite"
)


class Call(NamedTuple):
    turn: RawTurn  # as it stands before the result
    files: Sequence[str]  # changed only if the call succeeds
    muted: bool  # the output would be what mem recalled

    def finished(self, output: str, failed: bool) -> RawTurn:
        turn, shown = self.turn, None if self.muted else output or None
        return RawTurn(*turn[:6], shown, failed, () if failed else self.files, turn.branch)

    def not_run(self, why: str) -> RawTurn:
        """It neither failed nor changed a file."""
        return self.turn._replace(output=f"{NOT_RUN} {why}".strip())


def is_shell(tool: str) -> bool:
    return tool.lower() in _SHELLS


def call_of(
    name: str,
    tool: str,
    given: object,
    time: str | None,
    branch: str | None = None,
    speaker: str | None = None,
) -> Call | None:
    """None for a call of mem's own tools."""
    if _OWN_TOOL.match(tool):
        return None
    kind, arguments, muted = tool.lower(), mapping(given), False
    if kind in _SHELLS:
        text = _command(arguments.get("command") or arguments.get("cmd")) or dumped(given)
        muted = runs_mem(text)
    elif kind in _SCRIPTS:
        text = string(arguments.get("code")) or dumped(given)
        own = [bool(_OWN_TOOL.match(called)) for called in _CALLED_IN_SCRIPT.findall(text)]
        if own and all(own):
            return None
        muted = any(own) or runs_mem(text)
    elif kind.endswith("patch"):
        text = string(arguments.get("patchText") or arguments.get("input")) or dumped(given)
    else:
        text = dumped(given)
    turn = RawTurn(name, "tool", text, time, speaker, tool or None, branch=branch)
    return Call(turn, _changed(kind, arguments, text), muted)


def _command(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def _changed(kind: str, arguments: Json, text: str) -> Sequence[str]:
    if kind in _EDITORS:
        return [path for key in PATH_KEYS if (path := string(arguments.get(key)))][:1]
    if kind.endswith("patch") or (kind in _SHELLS and "apply_patch" in text):
        return list(dict.fromkeys(path.strip() for path in re.findall(PATCHED_FILE, text)))
    return ()


def runs_mem(command: str) -> bool:
    """Whether mem is one of the programs that a shell command starts, rather than only a word in it."""
    if "mem" not in command:
        return False
    for part in _COMMAND_START.split(command):
        if "mem" in part:
            words = (word[0].strip("\"'") for word in _WORD.finditer(part))
            program = next((word for word in words if not _BEFORE_PROGRAM.fullmatch(word)), "")
            if program.rpartition("/")[2] == "mem":
                return True
    return False
