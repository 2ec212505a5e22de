"""Finding, in one conversation, what worked after a call had failed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memlib.upkeep.pitfalls import errors
from memlib.upkeep.pitfalls.calls import Call
from memlib.upkeep.pitfalls.changes import Change, blamed_forms, change_between, is_plain
from memlib.upkeep.pitfalls.errors import Error
from memlib.upkeep.pitfalls.forms import Form, is_flag, shape
from memlib.upkeep.pitfalls.programs import SETTING_THE_SHELL, VIEWERS, head_of, is_script, only_looks
from memlib.upkeep.pitfalls.quotes import quotation
from memlib.upkeep.pitfalls.risks import is_risky
from memlib.upkeep.pitfalls.steps import Step

WINDOW = 10  # how many calls after a failure its fix may come
GUESS_WINDOW = 4
MAX_SUSPECTS = 4  # steps of a call whose error names none
MAX_DROPPED_FLAGS = 2
MAX_SHOWN_WORDS = 14
GAP = "…"
_STARTING = re.compile(
    r"\b(?:up|start|restart|serve|runserver|dev|launch|daemon\w*|\w+-server|docker run|open -a)\b"
)
_SETTING_UP = re.compile(
    r"\b(?:install|ci|sync|build|generate|codegen|migrate|activate|use|trust|init|setup|bootstrap|tidy|chmod)\b"
)
_PROSE = (".md", ".rst", ".adoc")
_CONFIGURATION = re.compile(r"(?:^|/)[^./]*$|(?:^|/)\.|\.(?:json|toml|ya?ml|ini|cfg|sh|mk|lock)$|config")
_CHANGING_FILES = re.compile(
    r"(?:g?sed|perl) .*-p?i|(?:patch|tee|mv|cp|touch) |git (?:apply|checkout|stash|pull|restore)"
)


class Fix(NamedTuple):
    turn: str  # the call that failed
    fixed_by: str
    error: str  # as it may be quoted
    wording: str  # what was run, in backticks
    gist: str  # what was new in it, by which two fixes are the same
    added: str  # a word whose presence makes the form work
    preparation: str  # the start of a command after which it works
    is_guess: bool
    is_risky: bool
    is_portable: bool  # it needs nothing of the project


class Found(NamedTuple):
    form: Form
    cause: str
    fix: Fix


def fixes_in(calls: Sequence[Call], root: str | None) -> Iterator[Found]:
    """`root` is the conversation's worktree."""
    for at, call in enumerate(calls):
        error = call.error
        if not error or error.cause in (errors.FINDINGS, errors.MISHAP):
            continue
        for suspect in [error.step] if error.culprit else call.main_steps()[-MAX_SUSPECTS:][::-1]:
            if found := _Search(call, call.steps[suspect], error, root).through(
                calls[at + 1 : at + 1 + WINDOW]
            ):
                yield from found
                break


class _Search:
    def __init__(self, call: Call, step: Step, error: Error, root: str | None) -> None:
        self._call, self._step, self._error, self._root = call, step, error, root

    def through(self, later: Sequence[Call]) -> list[Found]:
        if self._only_missed_a_file():
            return []
        guessed: list[Found] = []
        tried: set[tuple[str, ...]] = set()  # those that got past the error before any edit
        is_edited = False
        for distance, call in enumerate(later):
            is_edited = is_edited or any(map(self._may_explain, call.files))
            for at, step in enumerate(call.steps):
                is_edited = is_edited or self._edits(step)
                if call.got_going(at) and not is_edited:
                    tried.add(step.words)
                if (is_edited and step.words not in tried) or not call.has_worked(at):
                    continue
                found = self._compared(call, at, later[:distance])
                if found and not found[0].fix.is_guess:
                    return found
                if step.words == self._step.words:
                    return found  # it works as it was
                if not guessed and distance < GUESS_WINDOW:
                    guessed = found
        return guessed

    def _only_missed_a_file(self) -> bool:
        """In looking around. With `-i`, a `sed` may have taken its script for the file."""
        is_looking = self._step.program in VIEWERS and self._step.words[:2] != ("sed", "-i")
        return is_looking and not self._error.culprit and "no such file" in self._error.line.lower()

    def _compared(self, call: Call, at: int, between: Sequence[Call]) -> list[Found]:
        step = call.steps[at]
        change = change_between(self._step, step, self._error)
        is_same_work = head_of(step.words) == head_of(self._step.words) and step.program not in VIEWERS
        # A flag that came with a preparation is rarely what helped.
        found = self._prepared(call, at, between) if is_same_work and (not change or change.added) else []
        if not change or (found and not found[0].fix.is_guess):
            return found
        return self._found(change, call, step)

    def _may_explain(self, path: str) -> bool:
        """No edit of the code gives a machine a tool, or a tool a flag."""
        if self._error.cause not in errors.OF_THE_MACHINE:
            return not path.endswith(_PROSE)
        names = {os.path.basename(word) for word in head_of(self._step.words)}
        is_run = os.path.basename(path) in names and self._error.cause != errors.TOOL
        return is_run or "/" in self._step.program or bool(_CONFIGURATION.search(path))

    def _edits(self, step: Step) -> bool:
        if step.program == self._step.program and head_of(step.words) == head_of(self._step.words):
            return False
        written = [each.lstrip(">") for each in step.redirections if each.startswith(">")]
        paths = [
            path for path in written if not path.startswith(("/dev/", "/tmp/", "&")) and ".log" not in path
        ]
        if step.before != "|" and _CHANGING_FILES.match(" ".join(step.words)):
            paths.append(step.words[-1])
        return any(map(self._may_explain, paths))

    def _prepared(self, call: Call, at: int, between: Sequence[Call]) -> list[Found]:
        """The same work, after something else was done: in its own call, or else in one before it."""
        cause, known = self._error.cause, {step.words for step in self._call.steps}
        if cause == errors.QUOTING or (cause == errors.FLAG and call.steps[at].words != self._step.words):
            return []
        earlier = [(each, step) for each in between if not each.failed for step in each.steps]
        steps = [
            (each, step)
            for each, step in [*earlier, *((call, step) for step in call.steps[:at])][::-1]
            if step.words not in known and step.program not in VIEWERS and not only_looks(step)
        ]
        ranked = [(self._fitness(step, inline=each is call), each, step) for each, step in steps]
        fitness, source, first = max(ranked, key=lambda each: each[0], default=(0, call, self._step))
        if not fitness:
            return []
        change = Change(blamed_forms(self._step, self._error), is_guess=fitness == 1)
        return self._found(change, call, call.steps[at], (source, first))

    def _fitness(self, step: Step, *, inline: bool) -> int:
        """As a preparation: 2 if it answers the error, 1 if it may, and 0 if not."""
        cause, text = self._error.cause, " ".join(step.words)
        if step.program in ("cd", "pushd"):
            # Going back to the root mends a shell that had strayed, and going outside is other work.
            if not step.words[1:] or self._from_root(step.words[1]).startswith(("/", "~", "$", "-", "..")):
                return 0
            if self._from_root(step.words[1]) == ".":
                return 0
            return 2 if cause in (errors.FOLDER, errors.SCRIPT, errors.TOOL, errors.ENVIRONMENT) else 1
        if cause == errors.SERVICE:
            return 2 if _STARTING.search(text) or step.after == "&" else 1
        if step.program in SETTING_THE_SHELL or (
            inline and _SETTING_UP.search(text) and "install" not in text
        ):
            return 1 if cause == errors.OTHER else 2
        return 1 if _SETTING_UP.search(text) or _STARTING.search(text) else 0

    def _from_root(self, word: str) -> str:
        if self._root and f"{word}/".startswith(f"{self._root}/"):
            return os.path.relpath(word, self._root)
        return word

    def _found(
        self, change: Change, call: Call, step: Step, first: tuple[Call, Step] | None = None
    ) -> list[Found]:
        failed, error = self._step, self._error
        old = set(map(shape, failed.words))
        new = [shape(self._from_root(word)) for word in step.words if shape(word) not in old]
        head = head_of(step.words)
        gist = [word for word in new if is_flag(word) or word in map(shape, head)] or new[:1]
        others = [
            each for each in call.steps if each.words not in {known.words for known in self._call.steps}
        ]
        preparation = opening = ""
        if first:
            source, before = first
            others += source.steps
            words = before.words[:2] if before.program in SETTING_THE_SHELL else head_of(before.words)
            preparation = " ".join(self._from_root(word).partition("=")[0] for word in words)
            opening = self._shown_whole(before) + (
                " && " if source is call and before.after == "&&" else "`, then `"
            )
        is_wrapped = failed.program in step.words[1:] and step.words[1] != "-m"
        is_local = any(
            "/" in word and not word.startswith("/usr/") for word in (failed.program, step.program)
        )
        runs_script = error.cause != errors.TOOL and any(map(is_script, head_of(failed.words)[1:]))
        return [
            Found(
                form,
                errors.QUOTING if form.bare else error.cause,
                Fix(
                    turn=self._call.id,
                    fixed_by=call.id,
                    error=quotation(error, [*form.command.split(), *head[:2]]),
                    wording=f"`{opening}{self._shown(step, form, change)}`",
                    gist=preparation or change.added or " ".join(filter(is_plain, gist)),
                    added=change.added,
                    preparation=preparation,
                    is_guess=change.is_guess,
                    is_risky=is_risky(failed, step, others, error.culprit),
                    is_portable=not (first or change.added or is_wrapped or is_local or runs_script),
                ),
            )
            for form in change.forms
            if all(map(is_plain, form.command.split())) and form.fits(failed)
        ]

    def _shown_whole(self, step: Step) -> str:
        words = [self._from_root(word) if is_plain(word) else GAP for word in (*step.variables, *step.typed)]
        return _joined(words) + (" &" if step.after == "&" else "")

    def _shown(self, step: Step, form: Form, change: Change) -> str:
        """With a gap for whatever belongs only to that day's task."""
        failed, head = self._step, head_of(step.words)
        shown = [each if is_plain(each) else f"{each.partition('=')[0]}={GAP}" for each in step.variables]
        old = set(map(shape, failed.words))
        # Where other flags went as well, the task had moved on, and the new ones are no part of the fix.
        dropped = {word for word in old if is_flag(word)} - set(map(shape, step.words))
        if self._error.cause == errors.FLAG and len(dropped) > MAX_DROPPED_FLAGS:
            return _joined([*shown, *head, GAP])
        for at, (word, typed) in enumerate(zip(step.words, step.typed, strict=True)):
            previous = step.words[at - 1]
            if not is_plain(typed):
                shown.append(f"{shape(word)}={GAP}" if is_flag(word) and is_plain(shape(word)) else GAP)
            elif at == 0 or shape(word) in form.command.split() or word in form.command.split():
                shown.append(self._from_root(typed))
            elif typed in failed.typed:
                is_name = at < len(head) and not is_script(word)
                shown.append(typed if is_name or is_flag(word) else GAP)
            elif "/" in form.detail and "/" in word:
                shown.append(shape(self._from_root(word)))
            else:
                is_value = is_flag(previous) and (shape(previous) not in old or shape(word) == change.added)
                is_the_point = (
                    at < len(head) or is_flag(word) or is_value or form.bare or not self._error.culprit
                )
                is_task = self._error.cause in (errors.SCRIPT, errors.SUBCOMMAND)
                shown.append(self._from_root(typed) if is_the_point or is_task else GAP)
        return _joined(shown)


def _joined(words: list[str]) -> str:
    words = [word for word, run in groupby(words) for word in ([word] if word == GAP else run)]
    return " ".join(words if len(words) <= MAX_SHOWN_WORDS else [*words[:MAX_SHOWN_WORDS], GAP])
