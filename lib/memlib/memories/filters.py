"""Narrowing a list or a search."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from memlib.base import coerce, times
from memlib.base.text import choice
from memlib.memories import cues, reads, sight
from memlib.memories.model import STATES, Memory
from memlib.memories.scopes import scopes_to_read
from memlib.memories.table import FEED
from memlib.search.corpus import Corpus
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from datetime import datetime

LISTABLE_STATES = (*STATES, "expired", "all")


class FilterOptions(TypedDict, total=False):
    """The keyword arguments that `list`, `ask` and `search` share."""

    scope: str | Sequence[str] | None
    all_scopes: bool
    kind: str | Sequence[str] | None
    tags: str | Sequence[str] | None
    since: str | datetime | None
    until: str | datetime | None


class Filters(NamedTuple):
    scopes: list[str]
    kinds: Sequence[str] = ()  # any of them
    tags: Sequence[str] = ()  # all of them
    since: str | None = None
    until: str | None = None


def read_filters(workspace: Workspace, options: FilterOptions) -> Filters:
    if unknown := options.keys() - FilterOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword arguments: {', '.join(sorted(unknown))}")
    names = coerce.as_texts(options.get("scope") or [], "scope")
    filters = Filters(scopes_to_read(workspace, names, everywhere=options.get("all_scopes", False)))
    kinds, tags, since, until = (
        options.get("kind"),
        options.get("tags"),
        options.get("since"),
        options.get("until"),
    )
    if not (kinds or tags or since or until):
        return filters
    from memlib.base.dates import parse_time
    from memlib.memories.content import clean_kind, split_tags

    return filters._replace(
        kinds=[clean_kind(kind) for each in coerce.as_texts(kinds or [], "kind") for kind in each.split(",")],
        tags=split_tags(tags or []),
        since=parse_time(since) if since else None,
        until=parse_time(until, end_of_day=True) if until else None,
    )


def placeholders(name: str, values: Sequence[str], bindings: dict[str, Any]) -> str:
    """`(:name0, :name1)`, with the values added to `bindings`."""
    bindings |= {f"{name}{index}": value for index, value in enumerate(values)}
    return "(" + ", ".join(f":{name}{index}" for index in range(len(values))) + ")"


def memory_corpus(workspace: Workspace, filters: Filters, state: str = "active") -> Corpus:
    bindings: dict[str, Any] = {
        "now": times.now(),
        "state": state,
        "since": filters.since,
        "until": filters.until,
    }
    by_state = {"expired": "t.state = 'active' AND t.expires <= :now", "all": "1"}
    sight.look_from(workspace)
    # The + keeps SQLite from walking a whole scope where it could look up a few rows.
    tests = [
        f"+t.scope IN {placeholders('scope', filters.scopes, bindings)}",
        reads.IN_FORCE
        if state == "active"
        else f"{by_state.get(state, 't.state = :state')} AND {sight.SEEN}",
    ]
    if filters.kinds:
        tests.append(f"t.kind IN {placeholders('kind', filters.kinds, bindings)}")
    if filters.tags:
        bindings["tags"] = as_list(filters.tags)
        # Much quicker than reading each row's JSON. A tag with other signs may be escaped there.
        if plain := next((tag for tag in filters.tags if tag.isascii() and tag.isalnum()), None):
            bindings["plain_tag"] = plain
            tests.append("instr(t.tags, :plain_tag)")
        tests.append(
            "NOT EXISTS (SELECT value FROM json_each(:tags) EXCEPT SELECT value FROM json_each(t.tags))"
        )
    if filters.since:
        tests.append("t.updated >= :since")
    if filters.until:
        tests.append("t.updated <= :until")
    collections = [feed.collection(scope) for feed in (FEED, cues.FEED) for scope in filters.scopes]
    return Corpus(
        workspace.db,
        "memories",
        " AND ".join(tests),
        bindings,
        collections,
        key_columns=("search_key", "unlearned_key"),
    )


def list_memories(workspace: Workspace, filters: Filters, state: str, limit: int | None) -> list[Memory]:
    """Pinned memories first, then the most recently changed."""
    corpus = memory_corpus(workspace, filters, choice(state, LISTABLE_STATES, "state"))
    clauses = f"WHERE {corpus.condition} ORDER BY pinned DESC, updated DESC, sequence DESC LIMIT :limit"
    return [
        memory
        for _, memory in reads.select(
            workspace, clauses, corpus.bindings | {"limit": -1 if limit is None else limit}
        )
    ]
