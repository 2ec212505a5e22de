"""The archive as something to search."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from memlib.memories.filters import Filters, placeholders
from memlib.search.corpus import Corpus
from memlib.sessions.reads import FEED, archive_scopes
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

REACH = 2


class Place(NamedTuple):
    """What ranking needs to know of a turn."""

    session: int
    role: str
    speaker: str | None
    time: str
    length: int
    ending: str  # its last character


def turn_corpus(workspace: Workspace, filters: Filters) -> Corpus:
    scopes = archive_scopes(workspace, filters.scopes)
    bindings: dict[str, Any] = {"since": filters.since or "", "until": filters.until or "9"}
    condition = (
        f"t.scope IN {placeholders('scope', scopes, bindings)} AND +t.time BETWEEN :since AND :until"
        " AND +t.session NOT IN (SELECT n FROM sessions WHERE state != 'active')"
    )
    return Corpus(
        workspace.db,
        "turns",
        condition,
        bindings,
        [FEED.collection(scope) for scope in scopes],
        ("text", "output"),
    )


def within(corpus: Corpus, start: str, end: str) -> Corpus:
    bounds = {"since": max(start, corpus.bindings["since"]), "until": min(end, corpus.bindings["until"])}
    [span] = corpus.db.rows(
        "SELECT coalesce(min(t.n), 0), coalesce(max(t.n), 0) FROM sessions s CROSS JOIN turns t ON t.session = s.n"
        " WHERE s.ended >= :since AND s.started <= :until",
        bounds,
    )
    return corpus._replace(bindings=corpus.bindings | bounds, span=span)


def spoken_rows(corpus: Corpus, limit: int) -> list[int]:
    """The latest turns of people and agents, found through their sessions."""
    return corpus.db.column(
        "SELECT t.n FROM (SELECT n FROM sessions WHERE ended >= :since AND started <= :until ORDER BY ended DESC) s"
        f" CROSS JOIN turns t ON t.session = s.n AND (t.role = 'tool') = 0 WHERE {corpus.condition} LIMIT {limit}",
        corpus.bindings,
    )


def places_of(corpus: Corpus, rows: Iterable[int]) -> dict[int, Place]:
    columns = "t.n, t.session, t.role, t.speaker, t.time, length(t.text), substr(t.text, -1)"
    return {row: Place(*rest) for row, *rest in corpus.look_up(columns, "n", list(rows))}


def neighbours_of(corpus: Corpus, rows: Iterable[int]) -> dict[int, tuple[list[int], list[int]]]:
    """The turns before and after each, nearest first. Speech looks past tool calls, and they past speech."""
    side = (
        "(SELECT json_group_array(n) FROM (SELECT n FROM turns WHERE session = t.session"
        " AND (role = 'tool') = (t.role = 'tool') AND n {} t.n ORDER BY n {} LIMIT {}))"
    )
    found = corpus.db.rows(
        f"SELECT t.n, {side.format('<', 'DESC', REACH)}, {side.format('>', 'ASC', REACH)}"
        " FROM json_each(?) j CROSS JOIN turns t ON t.n = j.value",
        (as_list(rows),),
    )
    return {row: (json.loads(before), json.loads(after)) for row, before, after in found}
