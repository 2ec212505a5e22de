"""What both ends of a sync do: list their changes, and merge the other's."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.exchange import records
from memlib.exchange.merge import merge
from memlib.memories.scopes import scopes_to_read
from memlib.sessions.reads import UNFILED
from memlib.store.workspace import Workspace


def changed_records(workspace: Workspace, since: Any, *, sessions: bool) -> Iterator[Json]:
    scopes = list(dict.fromkeys([*scopes_to_read(workspace, everywhere=True), UNFILED]))
    return records.export(workspace, scopes, sessions=sessions, since=since)


def merge_lines(workspace: Workspace, lines: Iterable[str] | Iterable[bytes]) -> int:
    """How many records were news."""
    merged = merge(workspace, map(_parsed, lines))
    return merged.added + merged.updated + merged.purged + merged.others


def _parsed(line: str | bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise InvalidInputError("the records that were sent are not JSON Lines") from None
