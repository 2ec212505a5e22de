"""What both ends of a sync do: list their changes, and merge the other's."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from memlib.base.record import Json
from memlib.exchange import records
from memlib.exchange.merge import merge
from memlib.memories.scopes import scopes_to_read
from memlib.sessions.reads import UNFILED
from memlib.store.workspace import Workspace


def changed_records(
    workspace: Workspace, since: Any, refused: list[str], *, sessions: bool
) -> Iterator[Json]:
    scopes = list(dict.fromkeys([*scopes_to_read(workspace, everywhere=True), UNFILED]))
    return records.export(workspace, scopes, sessions=sessions, since=since, refused=refused)


def merge_lines(workspace: Workspace, lines: Iterable[str] | Iterable[bytes], refused: list[str]) -> int:
    """How many records were news. The bad ones are named in `refused`, and hold up no other."""
    merged = merge(workspace, map(parsed, lines), refused=refused)
    return merged.added + merged.updated + merged.purged + merged.others


def parsed(line: str | bytes) -> Any:
    """None if it is not JSON, which the merge then refuses."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
