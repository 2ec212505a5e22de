"""Bringing memories into line with what a source lists."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from memlib.base.errors import MemError, StorageError
from memlib.base.ids import text_key
from memlib.base.progress import progress_bar
from memlib.base.record import Json
from memlib.base.text import MARKER, storable
from memlib.exchange.domain import ledger
from memlib.exchange.domain.ledger import Entry
from memlib.exchange.domain.model import DomainSynced, Item, Listing, Rule
from memlib.exchange.identities import derived_id, portable_name
from memlib.memories import lineage, table, writes
from memlib.memories.content import Cleaner
from memlib.memories.model import DEFAULTS
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

BATCH = 100  # rules to a transaction, so that an interrupted sync keeps most of its work
FAILURES_IN_A_ROW = 5
_SERVICE_DOWN = ("unavailable", "unauthorized")


class _Change(NamedTuple):
    entry: Entry  # a new rule's names no memory yet
    fields: Json  # none if the rule says what it did


def _hash(text: str) -> int:
    return text_key(ascii(text))


class Sync:
    def __init__(self, workspace: Workspace, scope: str, listing: Listing) -> None:
        self._workspace, self._db, self._scope, self._listing = workspace, workspace.db, scope, listing
        self._cleaner, self._redactor = Cleaner(workspace), Redactor(workspace.db)
        self._known = ledger.entries(self._db, scope, listing.origin)
        self._portable_name = portable_name(self._db, scope)
        self._items = self._distinct_items()
        self._counts = Counter(skipped=listing.skipped)
        # Memories that a listed rule has, and no other may take over.
        self._taken = {entry.memory for key, entry in self._known.items() if key in self._items}

    def run(self, *, full: bool) -> DomainSynced:
        with self._db.holding_worker():
            return self._run(full)

    def _run(self, full: bool) -> DomainSynced:
        listing, changes, failures = self._listing, list[_Change](), 0
        with progress_bar("Syncing", len(self._items), "rules") as advance:
            for key, item in self._items.items():
                try:
                    changes += filter(None, [self._examine(key, item, full)])
                    failures = 0
                except StorageError:
                    raise
                except MemError as error:
                    listing.reject(item.place, item.name, f"{item.name}: {error}")
                    failures = failures + 1 if error.code == "service" else 0
                    if error.code in _SERVICE_DOWN or failures == FAILURES_IN_A_ROW:
                        listing.fall_short(listing.origin, "the sync stopped there; the next one goes on")
                        break
                if len(changes) == BATCH:
                    self._apply(changes)
                    changes = []
                advance(1)
        self._apply(changes)
        if listing.complete:
            self._retire_the_rest()
        return DomainSynced(
            origin=listing.origin, complete=listing.complete, problems=listing.problems, **self._counts
        )

    def _distinct_items(self) -> dict[int, Item]:
        """Of two files with one id, the one that was synced before keeps it."""
        places = {(entry.key, entry.place) for entry in self._known.values()}
        items: dict[int, Item] = {}
        for item in sorted(
            self._listing.items, key=lambda it: (_hash(it.key), _hash(it.place)) not in places
        ):
            first = items.setdefault(_hash(item.key), item)
            if first.place != item.place:
                self._listing.reject(item.place, item.name, f"{item.name}: {first.name} has the same id")
        return items

    def _examine(self, key: int, item: Item, full: bool) -> _Change | None:
        before = self._known.get(key)
        version = _hash(item.version) if item.version else None
        if before and version and version == before.version and not (full or before.retired_from):
            self._counts["unchanged"] += 1
            return None
        rule = item.read()
        if not (before or rule.title.strip() or rule.body.strip()):
            self._counts["skipped"] += 1
            return None
        entry = Entry(
            memory=before.memory if before else "",
            key=key,
            place=_hash(item.place),
            digest=_hash(repr(tuple(rule._replace(uri="")))),
            version=version,
            uri=self._redactor.redact(storable(rule.uri))[0],
        )
        if entry == before:
            self._counts["unchanged"] += 1
            return None
        return _Change(entry, {} if before and before.digest == entry.digest else self._fields(rule))

    def _fields(self, rule: Rule) -> Json:
        text = "\n\n".join(filter(None, [rule.title.strip(), rule.body.strip()]))
        tags = [tag for tag in (rule.context, rule.kind, *rule.tags) if tag]
        fields = self._cleaner.clean(text=text, kind="domain", tags=tags, when=rule.when, about=rule.about)
        if fields["text"].count(MARKER) > text.count(MARKER):
            self._counts["redacted"] += 1
        if not self._scope.startswith("repo:") and rule.about is None:
            fields.pop("anchors", None)  # a word that happens to name something in this repository
        return fields

    def _apply(self, changes: list[_Change]) -> None:
        if not changes:
            return
        with writes.changing(self._workspace) as source:
            for change in changes:
                self._counts[(self._update if change.entry.memory else self._create)(change, source)] += 1

    def _record(self, entry: Entry) -> None:
        ledger.record(self._db, self._scope, self._listing.origin, entry)

    def _create(self, change: _Change, source: str) -> str:
        """A rule that was moved, renamed or imported takes over the memory that already says it."""
        content = DEFAULTS | change.fields | {"scope": self._scope}
        twin = table.find_same(self._db, content)
        derived = derived_id("d", self._portable_name, self._listing.origin, change.entry.key)
        free = not lineage.is_known(self._db, derived)
        if not (free or derived in self._taken or ledger.has(self._db, derived)):  # another machine synced it
            self._taken.add(derived)
            return self._update(change._replace(entry=change.entry._replace(memory=derived)), source)
        if twin and twin not in self._taken and table.head(self._db, twin)[1]["kind"] == "domain":
            table.revise(
                self._db, twin, "sync", _merged(table.head(self._db, twin)[1], change.fields), source
            )
            memory_id, outcome = twin, "unchanged"
        else:
            new = derived if free else None
            memory_id, outcome = (
                table.insert(self._db, content, source, action="sync", memory_id=new),
                "created",
            )
        self._taken.add(memory_id)
        self._record(change.entry._replace(memory=memory_id))
        return outcome

    def _update(self, change: _Change, source: str) -> str:
        """The state is the user's: a sync undoes only its own retiring."""
        entry, outcome = change.entry, "unchanged"
        if state := ledger.state_of(self._db, entry.memory):
            _, before = table.head(self._db, entry.memory)
            fields = _merged(before, change.fields)
            retired_from = self._known.get(entry.key, entry).retired_from
            if retired_from and state == "forgotten":
                fields["state"] = retired_from
            after = before | fields
            table.revise(self._db, entry.memory, "sync", fields, source)
            if after != before:
                outcome = "updated" if after["state"] == state else "restored"
        self._record(entry)
        return outcome

    def _retire_the_rest(self) -> None:
        unreadable = set(map(_hash, self._listing.unreadable))
        gone = [
            entry
            for entry in self._known.values()
            if not (entry.memory in self._taken or entry.place in unreadable or entry.retired_from)
        ]
        if not gone:
            return
        with writes.changing(self._workspace) as source:
            for entry in gone:
                state = ledger.state_of(self._db, entry.memory) or "forgotten"
                if state in ("active", "proposed"):
                    table.revise(self._db, entry.memory, "retire", {"state": "forgotten"}, source)
                    self._counts["retired"] += 1
                self._record(entry._replace(retired_from=state))


def _merged(before: Json, fields: Json) -> Json:
    """`fields`, with the anchors that the user set, unless the rule names its own."""
    if not fields or any(not anchor.get("auto") for anchor in fields.get("anchors", [])):
        return dict(fields)
    explicit = [anchor for anchor in before["anchors"] if not anchor.get("auto")]
    anchors = {anchor["target"]: anchor for anchor in [*fields.get("anchors", []), *explicit]}
    return fields | {"anchors": list(anchors.values())}
