"""One import: read the other tool's store, place its scopes, and save what is new."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from contextlib import nullcontext

from memlib.base import files
from memlib.base.progress import progress_bar
from memlib.base.text import choice, storable
from memlib.exchange.importers import claude_memory, ledger, thatch, thehook, thoth, thr
from memlib.exchange.importers.ledger import Entry
from memlib.exchange.importers.model import (
    SYSTEMS,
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
from memlib.memories import links, writes
from memlib.memories.model import Link, Source
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace
from memlib.upkeep.pairs import verdicts

BATCH = 200  # items to a transaction
_READERS = dict(
    zip(SYSTEMS, (thatch.read, thoth.read, thr.read, thehook.read, claude_memory.read), strict=True)
)
_UNPLACED = (
    "no one repository here is {}. Run the import again inside it, or with --scope for all that is left"
)


def move_in(
    workspace: Workspace, system: str, path: str | None, scope: str | None, *, dry_run: bool
) -> MovedIn:
    system, haul = choice(system, SYSTEMS, "tool that mem can import from"), Haul()
    placer = Placer(workspace, scope)
    _READERS[system](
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
    )


class _Move:
    def __init__(self, workspace: Workspace, system: str, haul: Haul, placer: Placer, dry_run: bool) -> None:
        self._workspace, self._db, self._system = workspace, workspace.db, system
        self._haul, self._placer, self._dry_run = haul, placer, dry_run
        self._planners: dict[Destination, Planner] = {}
        self.scopes: dict[str, str] = {}
        self.counts: defaultdict[type, Counter[str]] = defaultdict(Counter)

    def run(self) -> None:
        pending = self._pending()
        with progress_bar("Importing", sum(map(len, pending.values())), "items") as advance:
            for place, items in pending.items():
                if not (destination := self._placer.find(place)):
                    for item, _, _ in items:
                        self._haul.leave(item.name, _UNPLACED.format(place.name))
                    continue
                self.scopes[storable(place.name)] = destination.label
                for start in range(0, len(items), BATCH):
                    self._save(self._planner(destination), batch := items[start : start + BATCH])
                    advance(len(batch))
        if not self._dry_run:
            self._join_pairs()

    def _pending(self) -> dict[Place, list[tuple[Item, Entry, Entry | None]]]:
        """What is new or has changed since the last import, by place."""
        pending, seen = defaultdict(list), Counter[str]()
        for item in self._haul.items:
            seen[item.key] += 1  # two entries may have one title
            # A note's dates may be only its file's, which change with any other entry in it.
            said = item._replace(created=None, updated=None) if isinstance(item, Note) else item
            entry = Entry(self._key(item.key, seen[item.key]), ledger.hashed(*said[3:]))
            before = ledger.find(self._db, entry.key)
            if before and before.digest == entry.digest:
                self.counts[type(item)]["existing"] += 1
            else:
                pending[item.place].append((item, entry, before))
        return pending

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

    def _save(self, planner: Planner, batch: list[tuple[Item, Entry, Entry | None]]) -> None:
        steps: list[Step] = []
        for item, entry, before in batch:
            with self._haul.trying(item.name):
                if isinstance(item, Note):
                    steps.append(planner.note(item, entry, before))
                elif isinstance(item, Triple):
                    steps.append(planner.triple(item, entry, before))
                else:
                    steps.append(planner.conversation(item, entry, before))
                self.counts[type(item)][steps[-1].outcome] += 1
        if not self._dry_run:
            with writes.changing(self._workspace):
                for step in steps:
                    if step.write:
                        ledger.record(self._db, step.write())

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
