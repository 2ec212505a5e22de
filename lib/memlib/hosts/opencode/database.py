"""OpenCode's SQLite database. 2.x keeps the tables of 1.x, and copies their sessions under the same ids."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import apsw

from memlib.hosts.opencode.messages import Message, session_of
from memlib.hosts.transcripts.parser import digest
from memlib.hosts.transcripts.places import MAX_RECORD_BYTES, cannot_read
from memlib.hosts.transcripts.types import Transcript
from memlib.hosts.transcripts.values import parsed, seconds, string

_BUSY_MILLISECONDS = 2_000
# As bytes, so that bad UTF-8 does not raise.
_DATA = f"iif(octet_length(data) <= {MAX_RECORD_BYTES}, CAST(data AS BLOB), NULL)"


class _Layout(NamedTuple):
    sessions: str
    messages: str
    position: str
    kind: str


_V2 = _Layout("session_v2", "session_message", "seq", "CAST(type AS BLOB)")
_V1 = _Layout("session", "message", "time_created", "NULL")


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else ""


class Database:
    def __init__(self, path: str, connection: apsw.Connection) -> None:
        self._path, self._connection = path, connection
        tables = {name for (name,) in self._rows("SELECT name FROM sqlite_master WHERE type = 'table'")}
        self._layouts = [layout for layout in (_V2, _V1) if layout.sessions in tables]
        if not self._layouts:
            raise cannot_read(path, "it has none of OpenCode's session tables")

    def _rows(self, sql: str, *bindings: Any) -> Iterator[Any]:
        return self._connection.execute(sql, bindings)

    def sessions(self, root: str | None = None) -> Iterator[Transcript]:
        """All of them, or one and those that it started."""
        seen = set()
        for layout in self._layouts:
            columns = ", ".join(f"CAST({name} AS BLOB)" for name in ("id", "directory", "parent_id", "title"))
            sql = f"SELECT {columns}, time_updated FROM {layout.sessions}"
            family = (
                f"WITH family(id) AS (SELECT ? UNION SELECT s.id FROM {layout.sessions} s"
                f" JOIN family ON s.parent_id = family.id) {sql} WHERE id IN family"
            )
            for *texts, updated in self._rows(sql) if root is None else self._rows(family, root):
                session, cwd, parent, title = map(_text, texts)
                if session not in seen:
                    seen.add(session)
                    version = digest(repr((layout.sessions, updated, self._latest(layout, session))))
                    yield session_of(self._path, session, cwd, seconds(updated) or 0, version, parent, title)

    def _latest(self, layout: _Layout, session: str) -> list[Any]:
        """A session's own time does not follow every change to its last messages."""
        parts = "(SELECT total(time_updated) FROM part WHERE message_id = m.id)" if layout is _V1 else "0"
        sql = f"SELECT rowid, time_updated, {parts} FROM {layout.messages} m WHERE session_id = ?"
        return list(self._rows(f"{sql} ORDER BY {layout.position} DESC LIMIT 4", session))

    def messages(self, session: str, after: tuple[int, str] | None) -> Iterator[Message]:
        """From the beginning, if the message that `after` names is no longer in its place."""
        holding = (
            one
            for one in self._layouts
            if list(self._rows(f"SELECT 1 FROM {one.sessions} WHERE id = ?", session))
        )
        if not (layout := next(holding, None)):
            return
        table, position = layout.messages, layout.position
        if not (after and list(self._rows(f"SELECT 1 FROM {table} WHERE {position} = ? AND id = ?", *after))):
            after = (-1, "")
        for name, at, kind, source in self._rows(
            f"SELECT CAST(id AS BLOB), CAST({position} AS INTEGER), {layout.kind}, {_DATA} FROM {table}"
            f" WHERE session_id = ?1 AND {position} >= ?2 AND ({position} > ?2 OR id > ?3) ORDER BY {position}, id",
            session,
            *after,
        ):
            name, data, size, parts = _text(name), parsed(source) or {}, len(source or b""), None
            if layout is _V1:
                sources = [
                    part
                    for (part,) in self._rows(
                        f"SELECT {_DATA} FROM part WHERE message_id = ? ORDER BY id", name
                    )
                ]
                parts, size = (
                    [parsed(part) or {} for part in sources],
                    size + sum(len(part or b"") for part in sources),
                )
            yield Message(name, at, _text(kind) or string(data.get("role")), data, parts, size)


@contextmanager
def database(path: str) -> Iterator[Database]:
    try:
        connection = apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)
        with closing(connection):
            connection.set_busy_timeout(_BUSY_MILLISECONDS)
            yield Database(path, connection)
    except (apsw.Error, UnicodeError) as error:
        raise cannot_read(path, error) from error
