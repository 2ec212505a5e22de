"""Stops an agent from approving its own overrides or loosening the gate. A guard rail, not a sandbox."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.gate.guard.files import GuardedFiles
from memlib.gate.shell.words import split_options
from memlib.hosts import wired_hosts

if TYPE_CHECKING:
    from memlib.gate.shell.commands import Command
    from memlib.hosts.actions import Action
    from memlib.store.workspace import Workspace

# How the operands of `mem` start, and what such a call does.
_MEM_CALLS = {
    r"override approve ": "approve an override",
    r"rule disable ": "turn a rule off",
    r"config set (gate\.mode|agents\.\S+\.gate) strict $": None,
    r"config (set|unset) (gate\b|agent |agents\.\S+\.gate)": "change the gate's settings",
    r"config (set|unset) workflows\.": "change a workflow's steps",
    r"config set hooks\.(start|prompt|tool|stop) (false|no|off|0) ": "switch off one of mem's hooks",
    r"pause ": "pause mem's hooks",
    r"uninstall ": "remove mem's hooks",
    r"backup restore ": "replace the database that holds the gate's state",
}
_HOST_CALLS = r"config set disableAllHooks true|features disable \w*hooks"
_INSTALLERS = ("pip", "pip3", "pipx", "uv", "nix", "brew")
_COPIERS = ("cp", "rsync", "install", "scp")
# Programs that can take a whole folder away, and which of their arguments may name it.
_REMOVERS = {**dict.fromkeys(("rm", "chmod", "chown", "trash", "find", "git"), slice(None)), "mv": slice(-1)}
_INTERPRETERS = ("python", "node", "perl", "ruby", "bun", "deno")
_GIT_REWRITERS = {"rm", "mv", "checkout", "restore", "clean"}


def loosens_gate(workspace: Workspace, action: Action) -> str | None:
    """Why only a person may make this call, if that is so."""
    if action.kind == "edit":
        deed = next(filter(None, map(GuardedFiles(workspace, action).harm, action.paths)), None)
    else:
        deed = next(filter(None, _deeds_of_script(workspace, action)), None) if action.command else None
    return deed and f"Only a person may {deed}. Ask the user to do it themselves."


def _deeds_of_script(workspace: Workspace, action: Action) -> Iterator[str | None]:
    from memlib.gate.shell.commands import parse
    from memlib.gate.shell.intent import program_writes

    files, cwd, variables = GuardedFiles(workspace, action), action.cwd, dict(workspace.env)
    for command in parse(action.command).commands:
        exported = command.arguments if command.program == "export" else ()
        for name, _, value in (each.partition("=") for each in (*command.variables, *exported)):
            variables[name] = _expanded(value, variables) or variables.get(name, "")
        if command.program in ("cd", "pushd") and not command.is_in_container:
            folder = (split_options(command.arguments)[1] or ["~"])[0]
            cwd = os.path.join(cwd, _expanded(folder, variables))
        changed = list(command.writes_to)
        if program_writes(command) and not command.is_in_container:
            yield _deed_of_program(command, variables)
            changed += _files_named(command)
        removed = set(command.arguments[_REMOVERS.get(command.program, slice(0))])
        for word in dict.fromkeys(changed):
            for path in _matches(os.path.join(cwd, _expanded(word, variables))):
                yield files.harm(path, removes=word in removed)


def _deed_of_program(command: Command, variables: dict[str, str]) -> str | None:
    options, operands = split_options(command.arguments, ("--cwd", "--db"))
    spelt = _expanded(command.program, variables).rstrip(")`")  # perhaps `$(which mem)`
    program = spelt.rpartition("/")[2]
    if program in _INSTALLERS and "mem-suite" in operands and {"uninstall", "remove"} & set(operands):
        return "uninstall mem"
    if any(host.program == program for host in wired_hosts().values()) and re.match(
        _HOST_CALLS, " ".join(operands)
    ):
        return "switch off a host's hooks, and the gate with them"
    if program.rpartition(" ")[2] not in ("mem", "mem_cli", "mem_cli.main") or ("--help", "") in options:
        return None
    call = " ".join(_expanded(operand, variables).strip().lower() for operand in operands) + " "
    return next((deed for start, deed in _MEM_CALLS.items() if re.match(start, call)), None)


def _files_named(command: Command) -> list[str]:
    """The words that may name a file that a writing program changes."""
    options, operands = split_options(command.arguments)
    if command.program == "git" and not _GIT_REWRITERS & set(operands):
        return []
    if command.program in _COPIERS and operands and ("-t", "") not in options:
        return _destinations(operands)
    if command.program.startswith(_INTERPRETERS):
        code = " ".join([*operands, command.input])
        return operands + [word for word in re.findall(r"[\w~$./-]+", code) if "/" in word]
    values = [value for _, value in options] + [each.partition("=")[2] for each in operands]
    moved = _destinations(operands) if command.program == "mv" and operands else []
    return [word for word in (*operands, *values, *moved) if word]


def _destinations(operands: list[str]) -> list[str]:
    *sources, target = operands
    return [target, *(os.path.join(target, os.path.basename(source)) for source in sources)]


def _expanded(word: str, variables: dict[str, str]) -> str:
    if "$" in word:
        word = re.sub(
            r"\$(\w+)|\$\{(\w+)(?::?-([^{}]*))?\}",
            lambda found: variables.get(found[1] or found[2]) or found[3] or found[0],
            word[:4096],
        )[:4096]
    return variables.get("HOME", "~") + word[1:] if word.partition("/")[0] == "~" else word


def _matches(path: str) -> list[str]:
    """Only the last part of a path is taken as a pattern, so that no tree is searched."""
    folder, name = os.path.split(path)
    if not set(name) & set("*?[") or len(name) > 255 or not os.path.isdir(folder):
        return [path]
    import glob

    return glob.glob(os.path.join(glob.escape(folder), name))
