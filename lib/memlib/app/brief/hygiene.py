"""The line on hygiene, when that is due."""

from __future__ import annotations

from collections.abc import Iterator

from memlib.app.brief.section import Item, Situation
from memlib.upkeep import checkups


def reminder(here: Situation) -> Iterator[Item]:
    if summary := checkups.due(here.workspace, here.scopes):
        yield Item(f"Upkeep is due: {summary}. Offer to go through `mem hygiene` at a quiet moment.", 55)
