"""The store as a stream of records, which `merging.merge` reads. docs/remote.md describes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.record import Json
from memlib.base.text import one_line, printable
from memlib.exchange import conversations, identities, rows
from memlib.exchange.cursors import Changes, Cursor, cursor
from memlib.exchange.validation import SHOWN
from memlib.memories import cues, lineage, sight
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

__all__ = ["Cursor", "cursor", "export", "memory_record"]
_AMONG = "IN (SELECT value FROM json_each(:scopes))"


def memory_record(db: Database, memory_id: str) -> Json:
    if not (history := lineage.in_order(lineage.stored(db, memory_id))):
        raise NotFoundError(f"there is no memory {memory_id}")
    current = history[-1]
    events = rows.select(db, rows.FEEDBACK, "memory = ?", (memory_id,))
    return {
        "type": "memory",
        "id": memory_id,
        "revision": current["id"],
        **{name: cues.spelt_out(current["content"])[name] for name in ("scope", *SHOWN)},
        "revisions": history,
        "feedback": [{name: event[name] for name in event if name != "memory"} for event in events],
    }


def export(
    workspace: Workspace,
    scopes: Sequence[str],
    *,
    sessions: bool = False,
    since: Cursor | None = None,
    refused: list[str] | None = None,
) -> Iterator[Json]:
    """Each repository is described before the first record that names it.

    With `refused`, a memory that cannot be read is named there, and the rest go on.
    """
    db, described = workspace.db, set()
    for record in _records(db, scopes, Changes(db, since), refused, sessions=sessions):
        for holder in scope_holders(record):
            if (scope := holder["scope"]).startswith("repo:") and scope not in described:
                described.add(scope)
                yield identities.scope_record(db, identities.known_as(db, scope) or scope) | {"id": scope}
        yield record


def refusal(record: object, reason: str) -> str:
    """Names a record that had to be left out, however malformed it is."""
    fields = record if isinstance(record, dict) else {}
    names = [
        str(fields[name]) for name in ("type", "id", "origin", "lower", "session", "turn") if name in fields
    ]
    return printable(f"{one_line(' '.join(names), 120) or 'a record'}: {one_line(reason, 300)}")


def scope_holders(record: Json) -> list[Json]:
    """The parts of a record that name a scope."""
    if record["type"] == "memory":
        return [revision["content"] for revision in record["revisions"]]
    return [record] if "scope" in record else []


def _records(
    db: Database, scopes: Sequence[str], changes: Changes, refused: list[str] | None, *, sessions: bool
) -> Iterator[Json]:
    among = {"scopes": as_list(scopes)}
    for memory_id in db.column(
        f"SELECT id FROM memories WHERE scope {_AMONG} AND {sight.OWN_ROW} AND (sequence > :sequence"
        f" OR id IN (SELECT memory FROM feedback t WHERE {changes.test(rows.FEEDBACK)})) ORDER BY n",
        among | {"sequence": changes.sequence},
    ):
        try:
            yield memory_record(db, memory_id)
        except NotFoundError:  # purged meanwhile
            continue
        except (InvalidInputError, ValueError, LookupError, TypeError) as error:
            if refused is None:
                raise
            refused.append(refusal({"type": "memory", "id": memory_id}, f"its history is damaged ({error})"))
    for kind, table in rows.TABLES.items():
        test = " AND ".join([changes.test(table), *(f"{scope} {_AMONG}" for scope in table.scopes)])
        for row in rows.select(db, table, test, among):
            yield {"type": kind} | row
    if sessions:
        yield from conversations.export(db, scopes, changes)
