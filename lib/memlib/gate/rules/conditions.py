"""Whether a tool call meets a rule's conditions on tool, path and command."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from memlib.base.files import real_path
from memlib.gate.rules.calls import Call, resolve, split_flags
from memlib.gate.rules.model import Rule
from memlib.hosts.actions import Action

_CHANGE_ALL = frozenset("rm rmdir unlink shred mv tee touch truncate mkdir chmod chown patch".split())
_CHANGE_LAST = frozenset("cp ln install rsync".split())
_CHANGE_IN_PLACE = frozenset("sed gsed perl ruby yq".split())
_KIND_OF_TOOL = {"bash": "shell", "write": "edit"}  # so that one host's names hold in the others


def texts_if_met(rule: Rule, action: Action, calls: Sequence[Call], root: str) -> list[str]:
    """The texts in which to look for the rule's `content`. There are none if another condition fails."""
    tools = [_KIND_OF_TOOL.get(tool.lower(), tool.lower()) for tool in rule.tool]
    named = any(fnmatchcase(name, tool) for tool in tools for name in (action.kind, action.tool.lower()))
    if action.kind != "shell":
        concerned = (named if tools else action.kind == "edit") and not rule.command
        return [action.content] if concerned and _paths_match(rule, action.paths, root) else []
    if named and not (rule.path or rule.command):
        return [action.command]
    # The shell is another way to edit and read files.
    if tools and not named and not (rule.path and {"edit", "read"} & set(tools)):
        return []
    return list(_shell_texts(rule, calls, root, any_mention=bool(rule.command) or "read" in tools))


def _shell_texts(rule: Rule, calls: Sequence[Call], root: str, *, any_mention: bool) -> Iterator[str]:
    for call in calls:
        command = call.command
        if rule.command and not any(_command_matches(pattern, call) for pattern in rule.command):
            continue
        files = [*command.writes_to, *(command.arguments if any_mention else _changed(call))]
        paths = [resolve(file, call.folder) for file in files if not file.startswith("/dev/")]
        if (paths or rule.command) and _paths_match(rule, paths, root):
            says = rule.command or command.program in ("echo", "printf", *_CHANGE_IN_PLACE)
            yield "\n".join(filter(None, [" ".join(command.arguments) if says else "", command.input]))


def _changed(call: Call) -> list[str]:
    """The arguments that name files which the command is known to change."""
    program = call.command.program
    options, operands = split_flags(call.command.arguments)
    if program in _CHANGE_ALL or (program in _CHANGE_IN_PLACE and {"-i", "--in-place"} & set(options)):
        return operands
    if program == "git" and operands[:1] in (["rm"], ["mv"], ["restore"]):
        return operands[1:]
    if program == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    return operands[-1:] if program in _CHANGE_LAST else []


def _command_matches(pattern: str, call: Call) -> bool:
    """The program, then its operands in order and its options in any, with others allowed between."""
    program, *words = pattern.split()
    if not fnmatchcase(call.command.program, os.path.basename(program)):
        return False
    arguments = call.command.arguments
    options = {*split_flags(arguments)[0], *(word for word in arguments if word.startswith("-"))}
    remaining = iter(arguments)
    for word in (word.strip("\"'") for word in words):
        if not word.startswith("-"):
            if word != "*" and not any(fnmatchcase(argument, word) for argument in remaining):
                return False
        elif not any(fnmatchcase(option, word) for option in options) and (
            word.startswith("--") or not options.issuperset(split_flags([word])[0])
        ):
            return False
    return True


def _paths_match(rule: Rule, paths: Sequence[str], root: str) -> bool:
    if not rule.path:
        return True
    spellings = {each for path in paths if os.path.isabs(path) for each in (path, real_path(path))}
    return any(_path_matches(pattern, path, root) for pattern in rule.path for path in spellings)


def _path_matches(pattern: str, path: str, root: str) -> bool:
    """As in .gitignore: a bare name matches at any depth, and a folder covers what is in it."""
    pattern = os.path.expanduser(pattern.replace("\\", "/"))
    if os.path.isabs(pattern) and _glob_covers(pattern, path):
        return True
    within = os.path.join(root, "")
    if "/" not in pattern.rstrip("/"):
        return _glob_covers(
            f"**/{pattern}", path[len(within) :] if path.startswith(within) else os.path.basename(path)
        )
    return path.startswith(within) and _glob_covers(pattern, path[len(within) :])


def _glob_covers(pattern: str, path: str) -> bool:
    names = path.strip("/").split("/")
    reached = {0}  # how many of the names the pattern so far can stand for
    for part in pattern.split("/"):
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        elif part not in ("", "."):
            reached = {
                n + 1 for n in reached if n < len(names) and (names[n] == part or fnmatchcase(names[n], part))
            }
    return bool(reached)
