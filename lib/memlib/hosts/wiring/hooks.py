"""mem's entries in a host's lists of hooks: one for each event and program."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import Any

from memlib.base.record import Json, Record
from memlib.hosts import DEFAULT_HOST, tool_hooks
from memlib.hosts.interface import WARM
from memlib.hosts.wiring import json_edit, jsonc, launch, servers
from memlib.hosts.wiring.features import Hook
from memlib.hosts.wiring.part import THEIRS, Marks, Part, claim, digest, is_theirs

_PROGRAM = re.compile(rf"(?<![\w.-])({'|'.join(launch.HOOK_PROGRAMS)}) --host\b")


class _Found(Record):
    key: str
    route: tuple[
        str | int, ...
    ]  # to what is mem's alone: the entry, or one handler in a group that it shares
    entry: Json  # as if it shared nothing
    command: str


def _items(value: Any) -> Iterator[tuple[int, Json]]:
    if isinstance(value, list):
        yield from ((index, item) for index, item in enumerate(value) if isinstance(item, dict))


def _first_word(command: str) -> str:
    try:
        return shlex.split(command)[0]
    except ValueError:
        return ""


def _command_of(handler: Json) -> str:
    """For a hook that calls mem's server, the command that it stands for."""
    if (handler.get("server"), handler.get("tool")) == (servers.NAME, tool_hooks.TOOL):
        return launch.hook_command("mem hook", DEFAULT_HOST)
    return str(handler.get("command"))


def _find(text: str) -> Iterator[_Found]:
    events = jsonc.get(text, ["hooks"])
    for event, entries in events.items() if isinstance(events, dict) else ():
        for index, entry in _items(entries):
            grouped = "hooks" in entry
            for place, handler in _items(entry["hooks"] if grouped else [entry]):
                command = _command_of(handler)
                if program := _PROGRAM.search(re.sub("[\"']", "", command)):
                    inner = ("hooks", place) if grouped and len(entry["hooks"]) > 1 else ()
                    yield _Found(
                        key=f"{event} {program[1]}",
                        route=("hooks", event, index, *inner),
                        entry=entry | {"hooks": [handler]} if grouped else entry,
                        command=command,
                    )


class Hooks(Part):
    """As most hosts list them: in groups that share a matcher."""

    name = "hooks"

    def __init__(self, path: str, host: str, hooks: list[Hook], *, warm: bool = False) -> None:
        super().__init__(path)
        self.wanted: dict[str, tuple[str, Json]] = {}
        self._forms: dict[str, list[Json]] = {}  # all in which a setup, of any release, writes each
        for hook in hooks:
            key = f"{hook.event} {hook.program}"
            command = launch.hook_command(hook.program, host, hook.features)
            cold, warmed = self._entry(hook, command), self._warm_entry(hook, host)
            self.wanted[key] = (hook.event, warmed if warm else cold)
            self._forms[key] = [cold, warmed, self._entry(hook, launch.without_braces(command))]

    def _warm_entry(self, hook: Hook, host: str) -> Json:
        features = (*hook.features, WARM) if hook.is_lookout else hook.features
        entry = self._entry(hook, launch.hook_command(hook.program, host, features))
        if not hook.is_frequent:
            return entry
        call = {"type": tool_hooks.TYPE, "server": servers.NAME, "tool": tool_hooks.TOOL}
        arguments = tool_hooks.arguments_for(host, features)
        return entry | {"hooks": [call | {"input": arguments, "timeout": hook.timeout}]}

    def _entry(self, hook: Hook, command: str) -> Json:
        handler = {"type": "command", "command": command, "timeout": hook.timeout}
        if hook.program == launch.WAITER:
            handler["asyncRewake"] = True
        return ({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [handler]}

    def _surplus(self, text: str, marks: Marks) -> _Found | None:
        """A hook that cannot run, or one as mem wrote it that is no longer wanted or has a twin."""
        found = list(_find(text))
        for each in reversed(found):
            wanted = self.wanted.get(each.key)
            untouched = marks.get(each.key) == digest(each.entry) or (wanted and wanted[1] == each.entry)
            twin = any(other.key == each.key and other is not each for other in found)
            if launch.is_gone(_first_word(each.command)) or (untouched and (twin or not wanted)):
                return each
        return None

    def add(self, text: str, marks: Marks) -> str:
        while surplus := self._surplus(text, marks):
            text = json_edit.delete(text, surplus.route)
        for key, (event, entry) in self.wanted.items():
            found = next((each for each in _find(text) if each.key == key), None)
            if found and found.entry in self._forms[key]:  # a teammate's setup left no mark here
                marks[key] = digest(found.entry)
            if not claim(marks, key, found.entry if found else None, entry) or (
                found and found.entry == entry
            ):
                continue
            if found and "hooks" not in found.route[1:]:  # the whole entry is mem's
                text = json_edit.put(text, found.route, entry)
            else:
                text = json_edit.delete(text, found.route) if found else text
                text = json_edit.append(text, ["hooks", event], entry)
        for each in _find(text):
            marks.setdefault(each.key, THEIRS)
        return text

    def remove(self, text: str, marks: Marks) -> str:
        while self.is_in(text):
            ours = [each for each in _find(text) if not is_theirs(marks, each.key, each.command)]
            if not ours:
                break
            text = json_edit.delete(text, ours[-1].route)
        return text

    def is_in(self, text: str) -> bool:
        return "mem" in text and ("--host" in text or tool_hooks.TYPE in text) and any(_find(text))

    def is_current(self, text: str) -> bool:
        found = {each.key: each.entry for each in _find(text)}
        return all(found.get(key) == entry for key, (_, entry) in self.wanted.items())

    def is_warm(self, text: str) -> bool:
        try:
            return any(tool_hooks.TYPE in str(each.entry) for each in _find(text))
        except ValueError:
            return False

    def is_blank(self, text: str) -> bool:
        return json_edit.holds_only(text, {})


class VersionedHooks(Hooks):
    """As other hosts list them: without groups, in a file that has a version."""

    def _entry(self, hook: Hook, command: str) -> Json:
        return {"command": command, "timeout": hook.timeout} | (
            {"matcher": hook.matcher} if hook.matcher else {}
        )

    def add(self, text: str, marks: Marks) -> str:
        if jsonc.get(text, ["version"]) is None:
            text = json_edit.put(text, ["version"], 1)
        return super().add(text, marks)

    def is_blank(self, text: str) -> bool:
        return json_edit.holds_only(text, {"version": 1})
