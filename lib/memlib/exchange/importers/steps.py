"""What to do about each item. Deciding only reads, so a dry run reports what a real one would do."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from memlib.base import times
from memlib.base.ids import new_id, text_key
from memlib.base.record import Json
from memlib.base.text import one_line, storable
from memlib.exchange.identities import derived_id
from memlib.exchange.importers import ledger
from memlib.exchange.importers.ledger import Entry
from memlib.exchange.importers.model import Conversation, Haul, Note, StateChange, Triple
from memlib.facts import table as fact_table
from memlib.facts.model import Fact
from memlib.facts.reads import values_of, with_id
from memlib.facts.writes import clean_parts
from memlib.memories import feedback, lineage, table, writes
from memlib.memories.confidence import QUARANTINE, posterior_mean
from memlib.memories.content import Cleaner
from memlib.memories.model import DEFAULTS, Source
from memlib.memories.shortcuts import needs_approval
from memlib.sessions import archive
from memlib.store.workspace import Workspace

MAX_FILES = 5  # a memory that is tied to more would nearly always be stale


class Step(NamedTuple):
    outcome: str  # a field of Tally
    write: Callable[[], Entry] | None = None  # inside a transaction


class Planner:
    """For one scope, as seen from its own checkout if there is one."""

    def __init__(
        self, workspace: Workspace, scope: str, haul: Haul, source: Source, *, anchored: bool
    ) -> None:
        self._workspace, self._db, self._scope, self._haul = workspace, workspace.db, scope, haul
        self._source, self._anchored, self._cleaner = source, anchored, Cleaner(workspace)
        self._planned: set[object] = set()

    def _is_repeat(self, *identity: object) -> bool:
        repeat = identity in self._planned
        self._planned.add(identity)
        return repeat

    def note(self, note: Note, entry: Entry, before: Entry | None) -> Step:
        db = self._db
        moved = before is not None and self._has_moved(before, entry)
        if before and before.digest == entry.digest and not moved:  # only its key or its store is new
            return Step("existing", lambda: entry._replace(target=before.target, revision=before.revision))
        content = self._content(note)
        session = note.session and one_line(storable(note.session), 200)
        source = json.dumps({k: v for k, v in self._source.replace(session=session).fields().items() if v})

        def finish(memory_id: str, *, own: bool) -> Entry:
            self._give_signals(note, entry, memory_id, source)
            return entry._replace(target=memory_id, revision=table.head(db, memory_id)[0] if own else None)

        # With the text, since two stores of one tool may number their items alike.
        derived = derived_id("m", entry.key, note.text)

        def add() -> Entry:
            if lineage.is_known(db, derived):  # another machine imported it
                return entry._replace(target=derived)
            if table.find_same(db, content):  # it gains the tags and triggers, and keeps its kind
                return finish(writes.save(db, content | {"kind": None}, source)[0], own=False)
            memory_id = table.insert(
                db, content, source, action="import", created=note.updated or note.created, memory_id=derived
            )
            table.backdate(db, memory_id, note.created or times.now())
            return finish(memory_id, own=True)

        if not before:
            repeat = self._is_repeat(text_key(content["text"]), content["state"], content["branch"])
            known = repeat or lineage.is_known(db, derived) or table.find_same(db, content)
            if not known:
                self._report_state(note.name, note.state, content["state"])
            return Step("existing" if known else "added", add)
        if not before.revision or ledger.present_revision(db, before.target) != before.revision:
            self._haul.leave(f"{note.name} ({before.target})", "a later change; mem's own version was kept")
            return Step("existing")
        self._report_state(
            f"{note.name} ({before.target})", table.head(db, before.target)[1]["state"], content["state"]
        )

        def update() -> Entry:
            if ledger.present_revision(db, before.target) != before.revision:  # another writer came first
                return before
            changes = {name: value for name, value in content.items() if moved or name != "scope"}
            table.revise(db, before.target, "import", changes, source)
            return finish(before.target, own=True)

        return Step("updated", update)

    def _has_moved(self, before: Entry, entry: Entry) -> bool:
        """Only a move in the other tool counts, so that what `--scope` placed stays where it is."""
        if before.place in (None, entry.place):
            return False
        return ledger.present_scope(self._db, before.target) != self._scope

    def _report_state(self, name: str, before: str, after: str) -> None:
        if before != after:
            change = StateChange(item=one_line(storable(name), 200), before=before, after=after)
            self._haul.state_changes.append(change)

    def _files(self, note: Note) -> list[str] | None:
        """Those of its files that the checkout still has."""
        if not (note.about and self._anchored and (checkout := self._workspace.checkout)):
            return None
        paths = dict.fromkeys(os.path.normpath(os.path.join(checkout.root, each)) for each in note.about)
        found = [path for path in paths if path.startswith(checkout.root + os.sep) and os.path.isfile(path)]
        if not found:
            self._haul.leave(note.name, "the list of its files, none of which is in the checkout")
        return found[:MAX_FILES] or None

    def _content(self, note: Note) -> Json:
        given = {name: getattr(note, name) for name in ("text", "kind", "state", "tags", "when", "branch")}
        content = DEFAULTS | self._cleaner.clean(**given, about=self._files(note)) | {"scope": self._scope}
        if not self._anchored:
            content["anchors"] = []
        if note.state == "active" and posterior_mean([each.weight for each in note.signals]) < QUARANTINE:
            content["state"] = "quarantined"
        if needs_approval(content):
            content["state"] = "proposed"
            self._workspace.warn("a behaviour that excuses a shortcut waits in `mem list --state proposed`")
        return content

    def _give_signals(self, note: Note, entry: Entry, memory_id: str, source: str) -> None:
        seen = Counter[float]()
        for weight, time in note.signals:
            seen[weight] += 1
            event = f"i{ledger.hashed(entry.key, memory_id, weight, seen[weight]) % 16**12:012x}"
            moment = time or note.updated or note.created or times.now()
            feedback.carry_over(self._db, event, memory_id, weight, moment, source)

    def triple(self, triple: Triple, entry: Entry, before: Entry | None) -> Step:
        names = ("subject", "predicate", "object")
        subject, predicate, value = clean_parts(
            self._workspace, **dict(zip(names, triple.parts, strict=True))
        )
        period = triple.valid_from, triple.valid_to
        fact = Fact(
            id=new_id(),
            scope=self._scope,
            subject=subject,
            predicate=predicate,
            object=value,
            valid_from=triple.valid_from,
            valid_to=triple.valid_to,
            created=triple.created,
            source=self._source,
        )

        def twin() -> Fact | None:
            if before:
                return with_id(self._db, before.target)
            same = values_of(self._db, [self._scope], subject, predicate, value)
            return next((each for each in same if each.valid_to == triple.valid_to), None)

        def write() -> Entry:
            merged = (twin() or fact).replace(valid_from=period[0], valid_to=period[1])
            return entry._replace(target=fact_table.merge(self._db, merged).id)

        repeat = self._is_repeat(*map(fact_table.name_key, (subject, predicate, value)), triple.valid_to)
        return Step("updated" if before else "existing" if repeat or twin() else "added", write)

    def conversation(self, conversation: Conversation, entry: Entry, before: Entry | None) -> Step:
        scope = before.target if before else self._scope
        heading = archive.Heading(archive.IMPORT, one_line(storable(conversation.session), 200), scope)
        prepared = archive.prepare(self._workspace, heading, conversation.turns, times.now())

        def write() -> Entry:
            archive.store(self._db, prepared)
            return entry._replace(target=scope)

        return Step("updated" if before else "added", write)
