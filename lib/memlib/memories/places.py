"""The scopes by name, without counting their memories."""

from __future__ import annotations

from typing import NamedTuple

from memlib.store.workspace import Workspace


class Place(NamedTuple):
    id: str
    name: str
    path: str | None


def places(workspace: Workspace) -> dict[str, Place]:
    rows = workspace.db.rows("SELECT id, name, path FROM scopes WHERE merged_into IS NULL ORDER BY name")
    return {row[0]: Place(*row) for row in rows}
