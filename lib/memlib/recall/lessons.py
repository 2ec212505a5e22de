"""The lessons that a tool call sets off. It runs on every call, so it loads no model."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from memlib.base import times
from memlib.hosts.actions import Action
from memlib.memories import irrelevance, reads, sight, triggers
from memlib.memories.anchors.status import looks_like_path
from memlib.memories.model import PITFALL_MINER, Memory
from memlib.memories.scopes import visible_scopes
from memlib.memories.standing import ON_THIS_BRANCH
from memlib.memories.trigger_words import key_words
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

MAX_LESSONS = 3
MAX_CANDIDATES = 50
END_CHARACTERS = 20_000  # how much is read from each end of an output
MAX_ERROR_LINES = 60
ENOUGH = 2 / 3  # of a trigger's words
_ERROR = (
    r"error|exception|warning|fatal|panic|fail|denied|refused|cannot|can't|unable|timed out|not found|no such"
)
_OF_ANY_ERROR = {"fail", "error"}
_OF_EDITING = r"(?i)\s*(?:when |before |after )?(?:edit|writ|chang|modif|touch)"
_OF_RUNNING = r"(?i)\s*(?:when |before |after )?(?:run|execut)"


class Firing(NamedTuple):
    memory: Memory
    trigger: str
    situation: str  # the path, command or line that matched


def lessons_for(workspace: Workspace, action: Action, output: str = "") -> list[Memory]:
    """Before a call. A pitfall's `command:` also fits some sound calls, so it waits for its error."""
    firings = firings_for(workspace, action, output)
    return [firing.memory for firing in firings if not is_mined(firing.memory)][:MAX_LESSONS]


def is_mined(memory: Memory) -> bool:
    return memory.source.agent == PITFALL_MINER


def is_borne_out(firing: Firing, command: str, failed: bool | None) -> bool:
    """After a call. A pitfall needs its error, and from its own program unless the error names that."""
    if not is_mined(firing.memory):
        return True
    channels = [triggers.split_channel(each) for each in firing.memory.when]
    channel, text = triggers.split_channel(firing.trigger)
    if channel == "command":
        return bool(failed) and all(name != "error" for name, _ in channels)
    programs = [words.split()[0] for name, words in channels if name == "command" and words]
    return not programs or any(each in command or (failed and each in text) for each in programs)


def firings_for(workspace: Workspace, action: Action, output: str = "") -> list[Firing]:
    """The most trusted first."""
    db, checkout = workspace.db, workspace.checkout
    if action.kind == "own" or not triggers.exist(db):
        return []
    call = _Call(action, output, checkout.root if checkout else action.cwd)
    sight.look_from(workspace)
    lessons = triggers.of_memories(
        db,
        f"t.kind = 'lesson' AND t.scope IN (SELECT value FROM json_each(:scopes)) AND {reads.IN_FORCE}"
        f" AND {ON_THIS_BRANCH}",
        {
            "scopes": as_list(visible_scopes(workspace)),
            "branch": checkout.branch() if checkout else None,
            "now": times.now(),
        },
    )
    matches = [(each, found) for each in lessons for found in call.matching(each)][-MAX_CANDIDATES:]
    memories = reads.by_rows(workspace, [trigger.row for trigger, _ in matches]) if matches else {}
    firings = {
        memory.id: Firing(memory, trigger.text, situation)
        for trigger, situation in matches
        # Output that names a lesson is mem's own, and holds the trigger without the error having happened.
        if (memory := memories.get(trigger.row))
        and memory.id not in call.output
        and not irrelevance.rules_out(db, memory, situation)
    }
    return sorted(firings.values(), key=lambda firing: -firing.memory.confidence)


def _covers(words: set[str], wanted: list[str]) -> bool:
    return bool(wanted) and len(words.intersection(wanted)) >= ENOUGH * len(wanted)


def _is_at(path: str, pattern: str) -> bool:
    """A pattern holds at any depth, and a folder for all that is in it."""
    pattern = pattern.removeprefix("./").strip("/").lower()
    if not all(piece in path.lower() for piece in re.split(r"[*?/]|\[.*?\]", pattern)):
        return False  # sooner than compiling the pattern
    return path.lower() == pattern or any(
        fnmatchcase(f"/{path.lower()}/", f"*/{each}/*") for each in {pattern, pattern.replace("**/", "")}
    )


class _Call:
    def __init__(self, action: Action, output: str, root: str) -> None:
        self._action = action
        self._paths = {
            (path := os.path.relpath(os.path.realpath(each), root)): key_words(path) for each in action.paths
        }
        long = len(output) > 2 * END_CHARACTERS
        self.output = f"{output[:END_CHARACTERS]}\n{output[-END_CHARACTERS:]}" if long else output
        self._lines = [" ".join(line.split()) for line in self.output.lower().splitlines()]
        self._flat = "\n".join(self._lines)
        errors = list(dict.fromkeys(line for line in self._lines if re.search(_ERROR, line)))
        self._errors = {
            line: key_words(line) for line in errors[: MAX_ERROR_LINES // 2] + errors[-MAX_ERROR_LINES // 2 :]
        }
        self._typed = key_words(action.command)
        self._everything = self._typed.union(*self._paths.values(), *self._errors.values())

    def matching(self, trigger: triggers.Trigger) -> list[str]:
        """The paths, commands and lines of output that it matches."""
        channel, text = triggers.split_channel(trigger.text)
        words = trigger.words.split()
        if channel == "file":
            return [path for path in self._paths if _is_at(path, text)]
        if channel == "command":
            return self._running(text)
        if channel == "error":
            return self._printing(text) or self._failing(words)
        quoted = text.split("`")[1::2]
        if not quoted and self._everything.isdisjoint(words):
            return []
        found = [
            each for piece in quoted for each in self._running(piece) + self._printing(piece, errors=True)
        ]
        # Matches are rare, so the trigger's phrasing is looked at only for them.
        if (paths := self._touching(text, words)) and not re.match(_OF_RUNNING, text):
            found += paths
        if (deeds := self._doing(words) + self._failing(words)) and not re.match(_OF_EDITING, text):
            found += deeds
        return found

    def _touching(self, text: str, wanted: list[str]) -> list[str]:
        if not self._paths:
            return []
        pieces = (word.rstrip(".") for word in re.findall(r"[^\s`,;]+", text))
        named = [piece for piece in pieces if looks_like_path(piece)]
        if self._action.kind == "edit" and not named:
            return [path for path, parts in self._paths.items() if _covers(parts, wanted)]
        return [path for path in self._paths if any(_is_at(path, each) for each in named)]

    @cached_property
    def _commands(self) -> list[list[str]]:
        """The words of each command that would run. An argument with a space in it is text."""
        from memlib.gate.shell.commands import parse

        return [
            [each.program, *(word for word in each.arguments if len(word.split()) == 1)]
            for each in parse(self._action.command).commands
        ]

    @cached_property
    def _writes(self) -> bool:
        from memlib.gate.shell.commands import parse
        from memlib.gate.shell.intent import is_write

        return is_write(parse(self._action.command))

    def _running(self, pattern: str) -> list[str]:
        """The commands that have this program, and these arguments among their own."""
        program, *arguments = pattern.split() or [""]
        program = os.path.basename(program)
        if not program or program not in self._action.command:
            return []
        return [
            " ".join(words)
            for words in self._commands
            if (words[0] == program or (words[1:3] == ["-m", program]) or words[1:3] == ["run", program])
            and all(any(fnmatchcase(word, wanted) for word in words[1:]) for wanted in arguments)
        ]

    def _doing(self, wanted: list[str]) -> list[str]:
        """Reading about a thing, as in `cat deploy.sh`, is not doing it."""
        if not _covers(self._typed, wanted):
            return []
        return [
            " ".join(words)
            for words in self._commands
            if words[0] != "mem"
            and _covers(key_words(" ".join(words)), wanted)
            and (key_words(words[0]).intersection(wanted) or self._writes)
        ]

    def _printing(self, text: str, *, errors: bool = False) -> list[str]:
        wanted = " ".join(text.lower().split())
        lines = (self._errors if errors else self._lines) if wanted and wanted in self._flat else ()
        return [line for line in lines if wanted in line][:1]

    def _failing(self, wanted: list[str]) -> list[str]:
        """All of the words must be there, as error messages have much in common."""
        if not self._errors or not self._everything.issuperset(needed := set(wanted) - _OF_ANY_ERROR):
            return []
        lines = (line for line, words in self._errors.items() if not words.isdisjoint(wanted))
        return [line for line in lines if needed <= self._errors[line] | self._typed][:1]
