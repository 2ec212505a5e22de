"""Knowing a note again whose key has changed, as it does when the note is moved, renamed or reworded."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from memlib.exchange.importers import ledger
from memlib.exchange.importers.ledger import Entry
from memlib.exchange.importers.model import Note
from memlib.memories import table
from memlib.store.database import Database

REWORDED = 0.6  # the share of their words that two wordings of one note have in common, at least


class Newcomer(NamedTuple):
    """A note whose key no earlier import saw."""

    entry: Entry
    note: Note
    scope: str | None  # where it would go

    def is_near(self, before: Entry, scope: str | None) -> bool:
        return before.place == self.entry.place or scope == self.scope


def trace(db: Database, new: list[Newcomer], present: list[Entry], stores: set[int]) -> dict[Entry, Entry]:
    """The earlier entry of each newcomer that has one. `stores` were read, and hold `present` besides."""
    if not new:
        return {}
    targets = {each.target for each in present}
    absent = [each for each in ledger.of_notes(db) if each.target not in targets]
    found = _unchanged(db, new, absent, stores)
    stores = stores | {before.store for before in found.values() if before.store}  # a whole store has moved
    taken = {before.target for before in found.values()}
    gone = [each for each in absent if each.store in stores and each.target not in taken]
    return found | _reworded(db, [each for each in new if each.entry not in found], gone)


def _unchanged(
    db: Database, new: list[Newcomer], absent: list[Entry], stores: set[int]
) -> dict[Entry, Entry]:
    alike = defaultdict(list)
    for before in absent:
        alike[before.digest].append(before)
    found = {}
    for each in new:
        for before in alike[each.entry.digest]:
            # In a store that was not read it may still stand, and another project may well say the same.
            if before.store in stores or each.is_near(before, ledger.present_scope(db, before.target)):
                found[each.entry] = before
                alike[before.digest].remove(before)
                break
    return found


def _reworded(db: Database, new: list[Newcomer], gone: list[Entry]) -> dict[Entry, Entry]:
    """The most alike are paired first."""
    wordings = [(each, _words(each.note.text)) for each in new]
    pairs = []
    for before in gone:
        if not ledger.present_revision(db, before.target):
            continue
        content = table.head(db, before.target)[1]
        theirs = _words(content["text"])
        for each, ours in wordings:
            if each.note.kind == content["kind"] and each.is_near(before, content["scope"]):
                shared = 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
                pairs += [(shared, each.entry, before)] if shared >= REWORDED else []
    found, taken = {}, set()
    for _, entry, before in sorted(pairs, key=lambda pair: -pair[0]):
        if entry not in found and before.target not in taken:
            found[entry] = before
            taken.add(before.target)
    return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
