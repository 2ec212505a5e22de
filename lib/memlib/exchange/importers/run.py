"""One import: read the other tool's store, place its scopes, and save what is new."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from importlib import import_module

from memlib.base import files
from memlib.base.progress import progress_bar
from memlib.base.text import choice, storable
from memlib.exchange.importers import ledger
from memlib.exchange.importers.ledger import Entry
from memlib.exchange.importers.model import (
    Conversation,
    Haul,
    Item,
    MovedIn,
    Note,
    Place,
    Tally,
    Triple,
)
from memlib.exchange.importers.placement import Destination, Placer
from memlib.exchange.importers.steps import Planner, Step
from memlib.exchange.importers.systems import SYSTEMS
from memlib.exchange.importers.tracing import Newcomer, trace
from memlib.memories import links, writes
from memlib.memories.model import Link, Source
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace
from memlib.upkeep.pairs import verdicts

BATCH = 200  # items to a transaction
_Work = tuple[Item, Entry, Entry | None]  # with the entry that it has now, and the one that it had
_UNPLACED = (
    "no one repository here is {}. Run the import again inside it, or with --scope for all that is left"
)


def move_in(
    workspace: Workspace, system: str, path: str | None, scope: str | None, *, dry_run: bool
) -> MovedIn:
    system, haul = choice(system, tuple(SYSTEMS), "tool that mem can import from"), Haul()
    placer = Placer(workspace, scope)
    import_module(f"{__package__}.{SYSTEMS[system]}").read(
        workspace, path and os.path.abspath(os.path.join(workspace.cwd, os.path.expanduser(path))), haul
    )
    move = _Move(workspace, system, haul, placer, dry_run)
    lock = nullcontext() if dry_run else files.lock(workspace.db.path + ".import.lock")
    with workspace.db.holding_worker(), lock:
        move.run()
    redactor = Redactor(workspace.db)
    return MovedIn(
        system=system,
        stores=list(map(storable, haul.stores)),
        dry_run=dry_run,
        scopes=move.scopes,
        memories=Tally(**move.counts[Note]),
        facts=Tally(**move.counts[Triple]),
        conversations=Tally(**move.counts[Conversation]),
        left_behind=[
            left.replace(items=[redactor.redact(item)[0] for item in left.items])
            for left in haul.left_behind()
        ],
        state_changes=[each.replace(item=redactor.redact(each.item)[0]) for each in haul.state_changes],
    )


def _digest(item: Item) -> int:
    """What stores hold from release 0.1 must still match, so a note without files is hashed without that field."""
    if not isinstance(item, Note):
        return ledger.hashed(*item[3:])
    # A note's dates may be only its file's, which change with any other entry in it.
    return ledger.hashed(*item._replace(created=None, updated=None)[3 : None if item.about else -1])


class _Move:
    def __init__(self, workspace: Workspace, system: str, haul: Haul, placer: Placer, dry_run: bool) -> None:
        self._workspace, self._db, self._system = workspace, workspace.db, system
        self._haul, self._placer, self._dry_run = haul, placer, dry_run
        self._find = cache(placer.find)
        self._planners: dict[Destination, Planner] = {}
        self.scopes: dict[str, str] = {}
        self.counts: defaultdict[type, Counter[str]] = defaultdict(Counter)

    def run(self) -> None:
        pending = self._pending()
        with progress_bar("Importing", sum(map(len, pending.values())), "items") as advance:
            for place, items in pending.items():
                if not (destination := self._find(place)):
                    for item, entry, before in items:
                        if before and before.digest == entry.digest and before.place in (None, entry.place):
                            self.counts[type(item)]["existing"] += 1
                        else:
                            self._haul.leave(item.name, _UNPLACED.format(place.name))
                    continue
                self.scopes[storable(place.name)] = destination.label
                for start in range(0, len(items), BATCH):
                    self._save(self._planner(destination), batch := items[start : start + BATCH])
                    advance(len(batch))
        if not self._dry_run:
            self._join_pairs()

    def _pending(self) -> dict[Place, list[_Work]]:
        """What is new or has changed since the last import, by place."""
        work = [(item, entry, ledger.find(self._db, entry.key)) for item, entry in self._entries()]
        new = [
            Newcomer(entry, item, destination.scope)
            for item, entry, before in work
            if isinstance(item, Note) and not before and (destination := self._find(item.place))
        ]
        stores = {self._store(path) for path in self._haul.stores}
        traced = trace(self._db, new, [before for _, _, before in work if before], stores)
        pending = defaultdict(list)
        for item, entry, before in work:
            if before and before._replace(target="", revision=None) == entry:
                self.counts[type(item)]["existing"] += 1
            else:
                pending[item.place].append((item, entry, before or traced.get(entry)))
        return pending

    def _entries(self) -> Iterator[tuple[Item, Entry]]:
        seen = Counter[str]()
        for path, items in self._haul.stores.items():
            store = self._store(path)
            for item in items:
                seen[item.key] += 1  # two entries may have one title
                entry = Entry(self._key(item.key, seen[item.key]), _digest(item))
                if isinstance(item, Note):
                    entry = entry._replace(store=store, place=ledger.hashed(self._system, item.place.name))
                yield item, entry

    def _store(self, path: str) -> int:
        return ledger.hashed(self._system, os.path.realpath(path))

    def _key(self, key: str, occurrence: int = 1) -> int:
        return ledger.hashed(self._system, key, occurrence)

    def _planner(self, destination: Destination) -> Planner:
        if destination not in self._planners:
            checkout, workspace = destination.checkout, self._workspace
            self._planners[destination] = Planner(
                workspace.moved_to(checkout.root) if checkout else workspace,
                destination.scope or "" if self._dry_run else self._placer.create(destination),
                self._haul,
                Source(author=workspace.author, agent=self._system),
                anchored=bool(checkout),
            )
        return self._planners[destination]

    def _save(self, planner: Planner, batch: list[_Work]) -> None:
        steps: list[tuple[Step, Entry | None]] = []
        for item, entry, before in batch:
            with self._haul.trying(item.name):
                if isinstance(item, Note):
                    step = planner.note(item, entry, before)
                elif isinstance(item, Triple):
                    step = planner.triple(item, entry, before)
                else:
                    step = planner.conversation(item, entry, before)
                self.counts[type(item)][step.outcome] += 1
                steps.append((step, before))
        if not self._dry_run:
            with writes.changing(self._workspace):
                for step, before in steps:
                    if step.write:
                        written = step.write()
                        if before and before.store == written.store:  # another store may still have it
                            ledger.remove(self._db, before)
                        ledger.record(self._db, written)

    def _join_pairs(self) -> None:
        for pair in self._haul.pairs:
            key = ledger.hashed(self._system, *pair)
            ends = [ledger.find(self._db, self._key(end)) for end in (pair.first, pair.second)]
            ids = [end.target for end in ends if end and ledger.present_revision(self._db, end.target)]
            if len(set(ids)) == 2 and not ledger.find(self._db, key):
                if pair.verdict:
                    verdicts.give(self._workspace, ids[0], ids[1], pair.verdict)
                with self._db.write():
                    if not pair.verdict:
                        links.set_link(self._db, Link(from_=ids[0], to=ids[1], kind="related"))
                    ledger.record(self._db, Entry(key, 0))
