"""Whether a step that worked is a changed form of one that failed, and which form was then at fault."""

from __future__ import annotations

import os
from difflib import SequenceMatcher
from typing import NamedTuple

from memlib.upkeep.pitfalls.errors import FLAG, FOLDER, OTHER, SCRIPT, SUBCOMMAND, TOOL, Error
from memlib.upkeep.pitfalls.forms import NUMBER, Form, has_word, is_flag, shape
from memlib.upkeep.pitfalls.programs import (
    RUNNERS,
    VIEWERS,
    WITHOUT_SUBCOMMANDS,
    are_rival_managers,
    head_of,
    is_script,
    only_looks,
)
from memlib.upkeep.pitfalls.steps import Step, is_bare

SHARED = 0.5  # of the failed step's arguments, for another program to be doing the same work
MISSPELT, ALIKE = 0.8, 0.6  # how alike two words are
MAX_CHANGED_WORDS = 4
MAX_WORD_CHARACTERS = 80
_SHELL_MARKS = "*?[(!$`{#^"
_INSTALLING = frozenset("install add i show list info search get".split())
# With these a check passes because it does less, or mends what it found.
_EASING = frozenset("-k -t -run -u --lf --grep --fix --write --update-snapshot --updateSnapshot".split())


class Change(NamedTuple):
    forms: list[Form]  # the most general first
    added: str = ""  # a word whose presence makes the form work
    is_guess: bool = False  # it may be chance or a slip, until a second conversation does the same


def change_between(failed: Step, worked: Step, error: Error) -> Change | None:
    if (only_looks(worked) and not only_looks(failed)) or (
        worked.program in VIEWERS and failed.program not in VIEWERS
    ):
        return None
    if error.cause == TOOL:
        return _of_tool(failed, worked)
    if error.cause in (SUBCOMMAND, SCRIPT):
        return _of_subcommand(failed, worked, error.culprit)
    if error.cause == FLAG:
        return _of_flag(failed, worked, error.culprit)
    if quoting := _of_quoting(failed, worked):
        return quoting
    if failed.program != worked.program:
        return _of_program(failed, worked, error)
    return _of_arguments(failed, worked, error)


def blamed_forms(step: Step, error: Error) -> list[Form]:
    """For a step that works unchanged once something else has been done."""
    if error.cause == TOOL:
        return [Form(step.program)]
    if error.cause in (SUBCOMMAND, SCRIPT):
        return [_up_to(step, error.culprit)]
    head = head_of(step.words)
    if error.cause == FLAG:
        return [Form(" ".join(head), error.culprit)]
    # Some of its uses may be sound, so each narrower form gets a record of its own.
    forms = [Form(" ".join(head[:-1]))] if is_script(head[-1]) and head[1:] else []
    operands = [shape(word) for word in step.words[len(head) :] if "/" in word and is_plain(word)]
    return [*forms, Form(" ".join(head)), *(Form(" ".join(head), each) for each in operands[:1])]


def is_plain(word: str) -> bool:
    return len(word) <= MAX_WORD_CHARACTERS and len(word.split()) == 1 and not {*word} & {*"`$"}


def _up_to(step: Step, culprit: str) -> Form:
    words = step.words[: step.words.index(culprit, 1) + 1]
    return Form(step.program, culprit) if any(map(is_flag, {*words} - {"-m"})) else Form(" ".join(words))


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:MAX_WORD_CHARACTERS], other[:MAX_WORD_CHARACTERS]).ratio()


def _is_slip(wrong: str, right: str) -> bool:
    """`gti` for `git` is one. `python` for `python3` and `npm` for `pnpm` are not."""
    if wrong == right or right.rstrip("0123456789.") == wrong or right.endswith(wrong):
        return False
    return sorted(wrong) == sorted(right) or (
        abs(len(wrong) - len(right)) <= 1 and _likeness(wrong, right) >= MISSPELT
    )


def _operands(words: tuple[str, ...]) -> set[str]:
    return {shape(word) for word in words if not is_flag(word)}


def _share(wanted: set[str], step: Step) -> float:
    return len(wanted & set(map(shape, step.words))) / len(wanted) if wanted else 0.0


def _runs_the_same(failed: Step, worked: Step) -> bool:
    """Through a wrapper, or by another path."""
    name = failed.program.rpartition("/")[2]
    names = [word.rpartition("/")[2] for word in worked.words]
    if name not in names or _INSTALLING.intersection(worked.words[: names.index(name)]):
        return False
    at = names.index(name)
    return at == 0 or worked.words[at - 1] in RUNNERS or worked.words[at + 1 :] == failed.words[1:]


def _takes_over(failed: Step, worked: Step) -> bool:
    """Whether another program does the same work."""
    if are_rival_managers(failed.program, worked.program):
        verbs = [{*step.words[1:3]} or {"install"} for step in (failed, worked)]
        if all(each & {"install", "add", "i", "ci", "sync"} for each in verbs):
            return True
    wanted = _operands(failed.words[1:]) - RUNNERS or set(map(shape, failed.words[1:]))
    return _share(wanted, worked) >= SHARED and not (_INSTALLING & {*worked.words[1:2]}) - {*failed.words}


def _of_tool(failed: Step, worked: Step) -> Change | None:
    if worked.program == failed.program:
        return None
    is_namesake = worked.program.rstrip("0123456789.") == failed.program or (
        "-".join(worked.words[:2]) == failed.program
    )
    is_slip = _is_slip(failed.program, worked.program)
    if is_namesake or is_slip or _runs_the_same(failed, worked) or _takes_over(failed, worked):
        return Change([Form(failed.program)], is_guess=is_slip)
    return None


def _of_subcommand(failed: Step, worked: Step, culprit: str) -> Change | None:
    form = _up_to(failed, culprit)
    if form.fits(worked):
        added = _added_word(failed, worked)
        return Change([form], added) if added else None
    new = [word for word in worked.words[:5] if word not in failed.words and not is_flag(word)]
    if any(_is_slip(culprit, word) for word in new):
        return Change([form], is_guess=True)
    stem = culprit.partition(":")[0]
    is_akin = any(
        stem in word or (word[2:] and word in stem) or _likeness(stem, word) >= ALIKE for word in new
    )
    if culprit in worked.words[:5] or f"{failed.program}-{culprit}" == worked.program:
        return Change([form])
    if is_akin and not _INSTALLING.intersection(new):
        return Change([form])
    return Change([form], is_guess=True) if new and worked.program == failed.program else None


def _of_flag(failed: Step, worked: Step, culprit: str) -> Change | None:
    head = head_of(failed.words)
    form, operands = Form(" ".join(head), culprit), _operands(failed.words[len(head) :])
    if form.fits(worked):
        return None
    if worked.words[: len(head)] != head:
        is_same_work = _runs_the_same(failed, worked) and has_word(worked, culprit)
        is_other_tool = worked.program != failed.program and _takes_over(failed, worked)
        if is_same_work or (is_other_tool and (worked.program not in VIEWERS or has_word(worked, culprit))):
            return Change([form], is_guess=not is_same_work)
        return None
    if failed.program not in WITHOUT_SUBCOMMANDS and not head[1:]:  # its subcommand may come after an option
        names = [word for word in failed.words[1:] if word.isalpha() and word.islower()]
        if names and names[0] not in worked.words:
            return None
    if operands and _share(operands, worked) < SHARED and worked.before != "|":
        return Change([form], is_guess=True) if _new_flags(failed, worked) else None
    is_slip = culprit.startswith("--") and any(_is_slip(culprit, new) for new in _new_flags(failed, worked))
    return Change([form], is_guess=is_slip)


def _of_quoting(failed: Step, worked: Step) -> Change | None:
    if failed.program != worked.program:
        return None
    for word, typed in zip(failed.words[1:], failed.typed[1:], strict=True):
        twins = [
            text for plain, text in zip(worked.words, worked.typed, strict=True) if plain.startswith(word)
        ]
        for mark in _SHELL_MARKS:
            if twins and is_bare(mark, typed) and not is_bare(mark, twins[0]):
                flag = shape(word) if is_flag(word) and "=" in word else ""
                return Change([Form(" ".join(head_of(failed.words)), flag, mark)])
    return None


def _of_program(failed: Step, worked: Step, error: Error) -> Change | None:
    is_wrapped = _runs_the_same(failed, worked) and _share(
        _operands(head_of(failed.words)[1:]) or {shape(worked.program)}, worked
    )
    is_moved = os.path.basename(failed.program) == os.path.basename(worked.program)
    is_unwrapped = failed.words[-len(worked.words) :] == worked.words
    is_rival = are_rival_managers(failed.program, worked.program)
    if failed.program in VIEWERS and error.cause in (FOLDER, OTHER):
        return None
    if is_wrapped or is_unwrapped or (is_moved and not failed.words[1:]) or _takes_over(failed, worked):
        is_usual = is_rival or (is_wrapped and not RUNNERS.isdisjoint(worked.words[1:3]))
        return Change(blamed_forms(failed, error), is_guess=error.cause == OTHER and not is_usual)
    return None


def _new_flags(one: Step, other: Step) -> list[str]:
    """Those that only the other has."""
    return [shape(word) for word in other.words[1:] if is_flag(word) and not has_word(one, shape(word))]


def _added_word(failed: Step, worked: Step) -> str:
    """The variable or flag that is new, if the rest is the same work."""
    if _share(_operands(failed.words), worked) < 1 or _EASING.intersection(_new_flags(failed, worked)):
        return ""
    names = (each.partition("=")[0] + "=" for each in worked.variables)
    new = [name for name in names if not has_word(failed, name)] + _new_flags(failed, worked)
    return next((word for word in new if word != "--"), "")


def _of_arguments(failed: Step, worked: Step, error: Error) -> Change | None:
    """The same program, and an error that names no word."""
    head, is_guess = head_of(failed.words), error.cause == OTHER
    old, new = list(map(shape, failed.words)), list(map(shape, worked.words))
    gone, come = [word for word in old if word not in new], [word for word in new if word not in old]
    name = " ".join(head)
    # An address is wrong whatever the options beside it.
    for wrong in (word for word in gone if "/" in word and is_plain(word) and not is_flag(word)):
        if worked.words[: len(head)] == head and any(_is_other_way_to(wrong, right) for right in come):
            return Change([Form(name, wrong)], is_guess=True)
    if len(gone) + len(come) > MAX_CHANGED_WORDS:
        return None
    if gone:
        return _of_replaced(failed, worked, error, gone, come)
    if added := _added_word(failed, worked):
        return Change(blamed_forms(failed, error), added, is_guess)
    if len(come) != 1 or not is_plain(come[0]):
        return None
    previous = new[new.index(come[0]) - 1]
    if (come[0] in RUNNERS or new[1] == come[0]) and worked.words[: len(head)] != head:
        return Change([Form(name)], is_guess=is_guess)
    return Change([Form(name, previous)], come[0], is_guess=True) if is_flag(previous) else None


def _of_replaced(failed: Step, worked: Step, error: Error, gone: list[str], come: list[str]) -> Change | None:
    """`gone` and `come` are the shapes of the words that differ."""
    head, wrong = head_of(failed.words), gone[0]
    name, is_same_work = " ".join(head), worked.words[: len(head)] == head
    if is_flag(wrong):
        return (
            Change([Form(name, wrong)], is_guess=True) if is_same_work and _EASING.isdisjoint(come) else None
        )
    if len(gone) != 1 or len(come) != 1:
        return None
    form = Form(name) if wrong in head else Form(name, wrong)
    if wrong == os.path.basename(come[0]):  # it lies in another folder
        return Change([form], is_guess=error.cause == OTHER)
    is_misnamed = is_same_work and wrong in error.line and _likeness(wrong, come[0]) >= MISSPELT
    return Change([form], is_guess=True) if is_misnamed else None


def _is_other_way_to(wrong: str, right: str) -> bool:
    """The same thing at another address, as opposed to another thing in the same place."""
    ours, theirs = wrong.split("/"), right.split("/")
    if ours[:-1] == theirs[:-1]:
        return False
    if NUMBER in ours and ours[:-1] == theirs:  # the list that it is in
        return True
    return ours[-1] == theirs[-1] and len({*ours} & {*theirs}) >= len({*ours}) * SHARED
