"""The one merge. Records give the same store in any order, however often they come."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import groupby, islice
from typing import IO

from memlib.base import files
from memlib.base.errors import InvalidInputError
from memlib.base.ids import text_key
from memlib.base.record import Json, Record
from memlib.embed.feed import request_embedding
from memlib.embed.vectors import erase_vectors
from memlib.exchange import conversations, identities, rows
from memlib.exchange.jsonl import at_line
from memlib.exchange.records import refusal, scope_holders
from memlib.exchange.validation import Checker
from memlib.facts import table as fact_table
from memlib.facts.model import Fact, statement
from memlib.memories import cues, lineage, purge, repositories, table, truths
from memlib.memories.model import Source
from memlib.memories.scopes import current_repository, scope_to_write
from memlib.memories.shortcuts import newly_excuses
from memlib.store.connection import ConstraintError
from memlib.store.workspace import Workspace

TURNS_AT_ONCE = 100
# What a record refers to is stored before it. The other types come last.
_STAGES = {"tombstone": 0, "session": 0, "memory": 1, "turn": 2}
_LAST_STAGE = 3


class Merged(Record):
    added: int = 0  # this and the next three count memories
    existing: int = 0
    updated: int = 0
    purged: int = 0
    others: int = 0  # links, facts, turns and the rest that were new or changed
    skipped: int = 0  # records of what was purged, is not here, or is out of scope


def merge(
    workspace: Workspace,
    records: Iterable[Json],
    *,
    only_scope: str | None = None,
    refused: list[str] | None = None,
) -> Merged:
    """All of the records, or none; but with `refused`, the bad ones are named there and the rest are stored.

    With `only_scope`, nothing outside that scope is touched.
    """
    with staging(workspace, only_scope, refused) as staged:
        for record in records:
            staged.add(record)
        if staged.total:
            with workspace.db.write():
                staged.store()
            staged.erase()
        return Merged(**staged.counts)


@contextmanager
def staging(
    workspace: Workspace, only_scope: str | None = None, refused: list[str] | None = None
) -> Iterator[Staged]:
    with ExitStack() as stack:
        yield Staged(workspace, only_scope, stack, refused)


class Staged:
    """Checked records wait in scratch files, so that a slow source never holds the database's lock."""

    def __init__(
        self, workspace: Workspace, only_scope: str | None, stack: ExitStack, refused: list[str] | None
    ) -> None:
        self._workspace, self._db, self._only, self._stack = workspace, workspace.db, only_scope, stack
        self._checker, self._refused = Checker(workspace), refused
        self._stages: dict[int, IO[str]] = {}
        self._purged: list[Json] = []
        self._purged_sessions: list[Json] = []
        self._redacted: set[int] = set()  # the keys of texts that another store has redacted
        self.repositories: dict[str, Json] = {}
        self.scopes: dict[str, str] = {}  # what each is called here; empty until that is known
        self.shortcuts: set[str] = set()  # the memories that came to excuse one
        self.counts: Counter[str] = Counter()
        self.total = 0

    def add(self, given: object, line: tuple[str, int] | None = None) -> None:
        """`line` is the file and the number to name, should the record not fit what is stored."""
        try:
            record = self._checker.check(given)
        except InvalidInputError as error:
            if self._refused is None:
                raise
            if not (isinstance(given, dict) and given.get("type") == "scope"):  # the records in it are named
                self._refused.append(refusal(given, error.message))
            return
        if record["type"] == "scope":
            self.repositories[record["id"]] = record
            return
        for holder in scope_holders(record):
            self.scopes.setdefault(holder["scope"], "")
        if (stage := _STAGES.get(record["type"], _LAST_STAGE)) not in self._stages:
            self._stages[stage] = self._stack.enter_context(files.scratch_file(self._db.path))
        self._stages[stage].write(json.dumps(record | {"line": line}) + "\n")
        self.total += 1

    @property
    def doomed(self) -> list[str]:
        """After `store`: the memories and sessions that `erase` will purge."""
        return [each["id"] for each in self._purged] + [each["session"] for each in self._purged_sessions]

    def store(self) -> None:
        """Call it inside a transaction, and `erase` after that."""
        self.scopes = {scope: ours or self._place(scope) for scope, ours in sorted(self.scopes.items())}
        if self.repositories and not self._only and current_repository(self._workspace):
            scope_to_write(self._workspace, "repo")  # notes its folder, which handoffs need
        for stage, file in sorted(self._stages.items()):
            file.seek(0)
            records = filter(None, map(self._placed, map(json.loads, file)))
            if stage == _STAGES["turn"]:
                self._turns(records)
                continue
            for record in records:
                join = {"memory": self._memory, "session": self._session}.get(record["type"], self._row)
                with self._apart(record):
                    if outcome := join(dict(record)):
                        self.counts[outcome] += 1
        if self.counts.keys() - {"existing", "skipped"}:
            request_embedding(self._workspace)

    def erase(self) -> None:
        """Erasing rewrites the file, which no transaction can. If it is cut short, the next merge ends it."""
        if self._purged:
            purge.purge(self._workspace, [each["id"] for each in self._purged])
            with self._db.write():
                for tombstone in self._purged:  # with the time of the first purge
                    rows.put(self._db, rows.TABLES["tombstone"], tombstone)
        for session in self._purged_sessions:
            conversations.purge(self._workspace, session)
        if self._redacted and not self._db.raw.in_transaction:
            for index in ("memories_fts", "facts_fts", "turns_fts"):
                self._db.compact_index(index)
            self._db.scrub()
            erase_vectors(self._workspace, self._redacted | cues.outdated_keys(self._db))

    @contextmanager
    def _apart(self, record: Json) -> Iterator[None]:
        """Where records may be refused, one that fails leaves nothing behind and stops no other."""
        line = record.pop("line")
        if self._refused is None:
            with at_line(*line) if line else nullcontext():
                yield
            return
        try:
            with self._db.savepoint():
                yield
        except (InvalidInputError, ConstraintError) as error:
            self._refused.append(refusal(record, error.message))

    def _place(self, scope: str) -> str:
        if known := identities.known_as(self._db, scope):
            return known
        theirs = self.repositories.get(scope)
        if self._only:
            return (theirs and identities.match(self._db, theirs)) or ""
        if not scope.startswith("repo:"):
            return scope_to_write(self._workspace, scope)
        if not theirs and self._refused is not None:
            return ""
        if not theirs:
            raise InvalidInputError(
                f"no record says which repository {scope} is",
                "Keep the export's `scope` lines, or pass --scope. Nothing was imported.",
            )
        return repositories.adopt(self._db, theirs, identities.match(self._db, theirs))

    def _placed(self, record: Json) -> Json | None:
        for holder in scope_holders(record):
            if self._refused is not None and not self._only and not self.scopes[holder["scope"]]:
                self._refused.append(refusal(record, f"no record says which repository {holder['scope']} is"))
                return None
            holder["scope"] = self.scopes[holder["scope"]]
        return record

    def _barred(self, *scopes: str | None) -> bool:
        return any(not scope or (self._only and scope != self._only) for scope in scopes)

    def _memory(self, record: Json) -> str:
        db, memory_id = self._db, record["id"]
        if lineage.is_purged(db, memory_id):
            return "skipped"
        ours = lineage.stored(db, memory_id)
        joined = dict(ours)
        for theirs in record["revisions"]:
            known = joined.get(theirs["id"], theirs)
            # A revision that came by way of release 0.1.0 has lost its cues.
            content = theirs["content"] | rows.most_redacted(known["content"], theirs["content"])
            joined[theirs["id"]] = known | {"content": content}
        history = lineage.in_order(joined)
        if not record["knows_cues"]:
            cues.inherit(history, joined.keys() - ours.keys())
        if self._barred(*(each["content"]["scope"] for each in [history[-1], *lineage.in_order(ours)[-1:]])):
            return "skipped"
        changed = {name for name, revision in joined.items() if revision != ours.get(name)}
        for name in changed:
            joined[name]["content"]["scope"] = joined[name]["content"]["scope"] or self._only
            if name in ours:
                self._redacted.update(
                    map(text_key, [ours[name]["content"]["text"], *ours[name]["content"]["when"]])
                )
        if changed:
            before = [each.current["content"] for each in truths.live(lineage.in_order(ours))] if ours else []
            for truth in truths.live(history):
                if all(newly_excuses(truth.current["content"], each) for each in [None, *before]):
                    self.shortcuts.add(memory_id)
            table.graft(db, memory_id, history, changed)
        events = [each for each in record["feedback"] if not rows.find(db, rows.FEEDBACK, each)]
        for event in events:
            rows.put(db, rows.FEEDBACK, event | {"memory": memory_id})
        return "added" if not ours else "updated" if changed or events else "existing"

    def _row(self, record: Json) -> str | None:
        db, kind = self._db, record.pop("type")
        shape = rows.TABLES[kind]
        ours = rows.find(db, shape, record)
        joined = rows.JOINS[kind](rows.most_redacted(ours, record), record) if ours else record
        if kind == "tombstone":
            scope = db.value("SELECT scope FROM memories WHERE id = ?", (record["id"],))
            if self._only and scope != self._only:
                return None if ours else "skipped"
            if scope:
                rows.put(db, shape, joined)
                self._purged.append(joined)
                return None if ours else "purged"
        elif self._barred(*rows.scopes_of(db, shape, record), *rows.scopes_of(db, shape, ours or record)):
            return "skipped"
        if joined == ours:
            return None
        redacted = ours is not None and rows.most_redacted(ours, record) != ours
        if ours and redacted:
            self._redacted.add(text_key(statement(Fact(**ours)) if kind == "fact" else ""))
        if kind == "handoff" and not ours and not os.path.isdir(joined["worktree"]):
            here = db.value("SELECT path FROM scopes WHERE id = ?", (joined["scope"],))
            joined["worktree"] = here or joined["worktree"]
        if kind == "fact":
            self._fact(joined, redacted=redacted)
        else:
            rows.put(db, shape, joined)
        return "others"

    def _fact(self, fact: Json, *, redacted: bool) -> None:
        fact_table.merge(self._db, Fact(**fact).replace(source=Source(**fact["source"])))
        if redacted:
            fact_table.reword(self._db, fact)

    def _session(self, record: Json) -> str | None:
        scope, state = conversations.stored(self._db, record) or (record["scope"], record["state"])
        if self._barred(scope, record["scope"]):
            return "skipped"
        if record["state"] == "purged" != state:
            self._purged_sessions.append(record)
        return "others" if conversations.merge_session(self._db, record) else None

    def _turns(self, records: Iterator[Json]) -> None:
        for _, run in groupby(records, key=lambda turn: (turn["host"], turn["session"], turn["scope"])):
            while batch := list(islice(run, TURNS_AT_ONCE)):
                scope, state = conversations.stored(self._db, batch[0]) or (batch[0]["scope"], "active")
                if state == "purged" or self._barred(scope, batch[0]["scope"]):
                    self.counts["skipped"] += len(batch)
                    continue
                with self._apart(batch[0]):
                    if added := conversations.merge_turns(self._workspace, batch, self._redacted):
                        self.counts["others"] += added
