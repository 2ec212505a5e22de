"""A new client of a server finds nothing only because it has not synced yet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from memlib.base.errors import MemError
from memlib.memories.model import Memory
from memlib.store.workspace import Workspace

Found = TypeVar("Found")


def synced_if_new(workspace: Workspace, look: Callable[[], Sequence[Found]]) -> Sequence[Found]:
    """What `look` finds; if that is no memory and the store has never synced, what it finds after a sync."""
    found = look()
    if not workspace.syncs or any(isinstance(each, Memory) for each in found):
        return found
    from memlib.app.admin.redact import carry_out_received
    from memlib.exchange.remote.sync import awaited_server, sync_now

    try:
        if not (url := awaited_server(workspace)):
            return found
        workspace.warn(f"this store has not synced with {url} yet, so it syncs now")
        sync_now(workspace, carry_out_received)
    except MemError as error:  # what is here can still be read
        workspace.warn(f"could not sync: {error}")
        return found
    return look()
