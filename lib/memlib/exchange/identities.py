"""Repositories across stores. Each store has its own id for one, so they are matched by remote and first commit."""

from __future__ import annotations

import os

from memlib.base.git import find_checkout
from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.memories.repositories import own_remote
from memlib.store.database import Database


def scope_record(db: Database, scope: str) -> Json:
    [(name, path)] = db.rows("SELECT name, path FROM scopes WHERE id = ?", (scope,))
    sql = "SELECT value FROM repository_keys WHERE kind = ? AND scope = ? ORDER BY value"
    remotes, roots = db.column(sql, ("remote", scope)), db.column(sql, ("root", scope))
    path = None if db.served else path
    # It may have gained its first commit or its remote since mem last wrote there.
    if not (remotes and roots) and path and (checkout := find_checkout(path)) and checkout.root == path:
        remotes, roots = remotes or [own_remote(checkout)], roots or [checkout.root_commit()]
    remotes = [remote for remote in remotes if remote and not os.path.isabs(remote)]
    return {
        "type": "scope",
        "id": scope,
        "name": name,
        "remotes": remotes,
        "roots": list(filter(None, roots)),
    }


def known_as(db: Database, scope: str) -> str | None:
    known: str | None = db.value("SELECT coalesce(merged_into, id) FROM scopes WHERE id = ?", (scope,))
    return known


def match(db: Database, theirs: Json) -> str | None:
    """The repository here that a scope record describes. A fork has the same first commit, but another remote."""
    sql = "SELECT id FROM scopes WHERE id GLOB 'repo:*' AND merged_into IS NULL ORDER BY created, id"
    ours = [scope_record(db, scope) for scope in db.column(sql)]
    same = [each for each in ours if set(each["remotes"]) & set(theirs["remotes"])] or [
        each for each in ours if set(each["roots"]) & set(theirs["roots"]) and _may_be_one(each, theirs)
    ]
    return str(same[0]["id"]) if same else None


def _may_be_one(ours: Json, theirs: Json) -> bool:
    """Projects from one template share their first commit, so where only one has a remote, the names must agree."""
    if ours["remotes"] and theirs["remotes"]:
        return False
    return not (ours["remotes"] or theirs["remotes"]) or bool(ours["name"].lower() == theirs["name"].lower())


def portable_name(db: Database, scope: str) -> str:
    """A name for the scope that other machines are likely to arrive at too."""
    if not scope.startswith("repo:"):
        return scope
    record = scope_record(db, scope)
    return str([*record["remotes"], *record["roots"], scope][0])


def derived_id(letter: str, *parts: object) -> str:
    """For a memory that several machines may each make from one source. It is longer than a random id."""
    return f"{letter}{text_key(ascii(parts)) % 16**11:011x}"
