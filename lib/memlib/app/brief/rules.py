"""The sections on the gate's rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from memlib.app.brief.section import Item, Situation
from memlib.base.errors import MemError
from memlib.base.text import count, one_line
from memlib.gate.presence import is_in_use
from memlib.gate.rules import survey
from memlib.gate.rules.model import ACTIONS, BUILT_IN, REPOSITORY, USER, Rule, conditions

MAX_LISTED = 10  # of a layer; the gate gives the others when they match
MESSAGE_CHARACTERS, CONDITION_CHARACTERS = 160, 80


def _listed(rules: list[Rule], layer: str, rank: float) -> Iterator[Item]:
    rules = sorted(
        (rule for rule in rules if rule.layer == layer), key=lambda rule: ACTIONS.index(rule.action)
    )
    for place, rule in enumerate(rules[:MAX_LISTED]):
        when = one_line(", ".join(f"{k} {v}" for k, v in conditions(rule).items()), CONDITION_CHARACTERS)
        action = f"workflow {rule.workflow}" if rule.action == "workflow" else rule.action
        line = f"- {rule.id} ({action}; {when}): {one_line(rule.message, MESSAGE_CHARACTERS)}"
        yield Item(line, rank - place / MAX_LISTED)
    if len(rules) > MAX_LISTED:
        yield Item(f"({len(rules) - MAX_LISTED} more in `mem rule list`)", rank - 1)


@lru_cache(maxsize=1)  # for both sections
def _in_force(here: Situation) -> tuple[list[Rule], list[MemError]]:
    rules, problems = ([], []) if here.workspace.config.text("gate.mode") == "off" else survey(here.workspace)
    return [rule for rule in rules if rule.enabled], problems


def own(here: Situation) -> Iterator[Item]:
    """The user's and the built-in ones. A problem may quote the repository, so it is only counted."""
    rules, problems = _in_force(here)
    if problems:
        yield Item(
            f"The rules have {count(len(problems), 'mistake')}. Tell the user to run `mem doctor`.", 94
        )
    yield from _listed(rules, USER, 68)
    if (names := [rule.id for rule in rules if rule.layer == BUILT_IN]) and is_in_use(here.workspace):
        yield Item(f"- The gate stops these for the user: {', '.join(names)}.", 30)


def of_repository(here: Situation) -> Iterator[Item]:
    return _listed(_in_force(here)[0], REPOSITORY, 58)
