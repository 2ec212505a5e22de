"""Reading memories: by id, by filter, and their history."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from memlib.base import times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.memories import sight
from memlib.memories.anchors.status import AnchorReader
from memlib.memories.confidence import posterior_mean
from memlib.memories.model import Memory, Revision, Source
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

MIN_ID_PREFIX = 4
_PLAIN_COLUMNS = (
    "id",
    "revision",
    "scope",
    "kind",
    "text",
    "state",
    "branch",
    "expires",
    "created",
    "updated",
)
_ID = "coalesce(t.stands_for, t.id)"
_SELECT = f"""
SELECT n, stands_for, {", ".join(_PLAIN_COLUMNS)}, pinned, tags, triggers, cues, anchors, source,
    (SELECT json_group_array(json_array(s.n, s.turn)) FROM source_turns s WHERE s.memory = {_ID}),
    (SELECT json_group_array(json_array(time, place, id, weight)) FROM feedback WHERE memory = {_ID} AND weight != 0)
FROM memories t
"""
IN_FORCE = f"t.state = 'active' AND (t.expires IS NULL OR t.expires > :now) AND {sight.SEEN}"


def _source(stored: str) -> Source:
    return Source(**{name: value for name, value in json.loads(stored).items() if name in Source._fields})


def select(
    workspace: Workspace, clauses: str, bindings: dict[str, Any], *, located: bool = True
) -> Iterator[tuple[int, Memory]]:
    """The memories that `clauses` pick, each with its row number. Unless `located`, they come without anchors."""
    anchors = AnchorReader(workspace)
    sight.look_from(workspace)
    for n, stands_for, *plain, pinned, tags, when, asked, about, source, cited, feedback in workspace.db.rows(
        _SELECT + clauses, {"now": times.now()} | bindings
    ):
        fields = dict(zip(_PLAIN_COLUMNS, plain, strict=True))
        if stands_for:  # however its row was picked, it reads as it does here
            from memlib.memories import cues

            seen = sight.seen_truth(workspace.db, stands_for).current
            content = cues.spelt_out(seen["content"])
            fields |= {name: content[name] for name in fields.keys() & content.keys()}
            fields |= {"id": stands_for, "revision": seen["id"], "updated": seen["time"]}
            pinned = content["pinned"]
            tags, when, asked, about = (
                json.dumps(content[name]) for name in ("tags", "when", "cues", "anchors")
            )
        writer = _source(source)
        verdicts = [weight for *_, weight in sorted(json.loads(feedback))]
        yield (
            n,
            Memory(
                **fields,
                pinned=bool(pinned),
                tags=json.loads(tags),
                when=json.loads(when),
                cues=json.loads(asked),
                about=anchors.read(fields["scope"], json.loads(about) if located else [], writer.commit),
                source=writer,
                source_turns=[turn for _, turn in sorted(json.loads(cited))],
                evidence=len(verdicts),
                confidence=posterior_mean(verdicts),
            ),
        )


def by_rows(workspace: Workspace, rows: Sequence[int], *, located: bool = True) -> dict[int, Memory]:
    clauses = "WHERE n IN (SELECT value FROM json_each(:rows))"
    return dict(select(workspace, clauses, {"rows": as_list(rows)}, located=located))


def by_ids(workspace: Workspace, ids: Sequence[str]) -> list[Memory]:
    """In the order given."""
    clauses = "WHERE id IN (SELECT value FROM json_each(:ids))"
    found = {memory.id: memory for _, memory in select(workspace, clauses, {"ids": as_list(ids)})}
    return [found[each] for each in ids if each in found]


def resolve_id(db: Database, name: str) -> str:
    """The id that `name` is, or starts."""
    prefix = str(name).strip().strip("[]#`").lower()
    if re.fullmatch(rf"[a-z0-9]{{{MIN_ID_PREFIX},40}}", prefix):
        found = db.column("SELECT id FROM memories WHERE id >= ?1 AND id < ?1 || '~' LIMIT 6", (prefix,))
        if len(found) == 1:
            return str(found[0])
        if found:
            raise InvalidInputError(f"several ids start with {prefix}", f"Name one of: {', '.join(found)}.")
        if purged := db.value("SELECT time FROM tombstones WHERE id = ?", (prefix,)):
            raise NotFoundError(f"the memory {prefix} was purged on {purged[:10]}")
    raise NotFoundError(f"there is no memory {str(name)[:40]!r}", "Search for it to get its id.")


def get(workspace: Workspace, name: str) -> Memory:
    for _, memory in select(workspace, "WHERE id = :id", {"id": resolve_id(workspace.db, name)}):
        return memory
    raise NotFoundError(f"the memory {name} has just been purged")


def revisions(db: Database, memory_ids: Sequence[str]) -> list[Revision]:
    """All revisions of these memories, oldest first."""
    from memlib.memories import cues

    rows = db.rows(
        "SELECT id, parent, memory, action, time, source, content FROM revisions"
        " WHERE memory IN (SELECT value FROM json_each(?)) ORDER BY time, rowid",
        (as_list(memory_ids),),
    )
    found = []
    for revision, parent, memory_id, action, time, source, stored in rows:
        content = cues.spelt_out(json.loads(stored))
        about = [anchor["target"] for anchor in content.pop("anchors")]
        found.append(
            Revision(
                revision=revision,
                parent=parent,
                id=memory_id,
                action=action,
                time=time,
                source=_source(source),
                about=about,
                **content,
            )
        )
    return found


def count_by(db: Database, column: str, scopes: Sequence[str]) -> dict[str, int]:
    """How many memories there are in each state, or how many active ones of each kind."""
    return dict(
        db.rows(
            f"SELECT {column}, count(*) FROM memories WHERE scope IN (SELECT value FROM json_each(?))"
            f" AND {sight.OWN_ROW} AND (? = 'state' OR state = 'active') GROUP BY 1 ORDER BY 2 DESC",
            (as_list(scopes), column),
        )
    )
