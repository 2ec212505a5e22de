"""thr: one SQLite file of short texts."""

from __future__ import annotations

import os
import re

from memlib.base.errors import InvalidInputError
from memlib.base.git import canonical_remote
from memlib.exchange.importers.model import EVERYWHERE, Haul, Note, Place
from memlib.exchange.importers.tables import Tables, number, opened
from memlib.exchange.importers.values import epoch
from memlib.store.workspace import Workspace

_NEWEST_FORMAT = 2


def read(workspace: Workspace, path: str | None, haul: Haul) -> None:
    path = path or os.path.expanduser(workspace.env.get("THR_DB") or "~/.thr/thr.db")
    path = os.path.join(path, "thr.db") if os.path.isdir(path) else path
    with opened(path) as tables:
        if any(number(row["version"]) > _NEWEST_FORMAT for row in tables.rows("database_format", "version")):
            raise InvalidInputError(f"{path} is in a newer format than {_NEWEST_FORMAT}", "Upgrade mem.")
        table = next((name for name in ("scoped_memories", "memories") if name in tables.names), None)
        if not table or (table == "memories" and "revisions" in tables.names):  # the latter is mem's own
            raise InvalidInputError(f"{path} is not a thr database")
        haul.begin(path)
        places = _places(tables) | {"user": EVERYWHERE, "": EVERYWHERE}
        for row in tables.rows(table, "id text scope_id created_at updated_at"):
            name = f"memory {row['id']}"
            with haul.trying(name):
                place = places.get(row["scope_id"]) or Place(row["scope_id"])
                created, updated = epoch(row["created_at"], 1e3), epoch(row["updated_at"], 1e3)
                key = f"{row['id']} {row['created_at']}"
                haul.items.append(Note(place, key, name, row["text"], created=created, updated=updated))


def _places(tables: Tables) -> dict[str, Place]:
    columns = "scope_id common_dir worktree_root canonical_remote active"
    rows = [*tables.rows("repository_bindings", columns), *tables.rows("repository_remote_aliases", columns)]
    places = {}
    for scope in tables.rows("scopes", "id label"):
        own = [row for row in rows if row["scope_id"] == scope["id"] and row["active"] == "1"]
        folders = [path for row in own for path in (row["worktree_root"], row["common_dir"]) if path]
        remotes = [_remote(row["canonical_remote"]) for row in own if row["canonical_remote"]]
        name = f"{scope['label']} ({scope['id']})"
        places[scope["id"]] = Place(name, tuple(folders), tuple(dict.fromkeys(remotes)))
    return places


def _remote(theirs: str) -> str:
    return canonical_remote(f"https://{theirs}" if re.match(r"\w[\w.-]*/", theirs) else theirs, "/")
