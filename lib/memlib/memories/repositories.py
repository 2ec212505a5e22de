"""Which repository a checkout is.

A clone is known by the marker in its git folder. A clone without one is matched by its remote, and
failing that by its first commit, unless the two remotes say that they are different projects.
"""

from __future__ import annotations

import os

from memlib.base import times
from memlib.base.git import Checkout, find_checkout
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.store.database import Database


def _scope_with(db: Database, kind: str, value: str | None) -> str | None:
    scope: str | None = db.value(
        "SELECT scope FROM repository_keys JOIN scopes ON id = scope WHERE kind = ? AND value = ? ORDER BY created",
        (kind, value),
    )
    return scope


def _clone_key(checkout: Checkout) -> str:
    return checkout.marker() or checkout.common_dir  # the path serves where no marker can be written


def remotes_of(db: Database, scope: str) -> list[str]:
    return db.column("SELECT value FROM repository_keys WHERE kind = 'remote' AND scope = ?", (scope,))


def identify(db: Database, checkout: Checkout) -> str | None:
    """The checkout's scope, if it has one. Changes nothing."""
    if scope := _scope_with(db, "clone", _clone_key(checkout)):
        return scope
    if not db.value("SELECT 1 FROM repository_keys"):
        return None
    remote = checkout.remote()
    return (_by_remote(db, remote) if remote else None) or _by_root_commit(db, checkout, remote)


def _by_remote(db: Database, remote: str) -> str | None:
    if scope := _scope_with(db, "remote", remote):
        return scope
    origin = _checkout_at(remote)
    if origin and (scope := _scope_with(db, "clone", _clone_key(origin))):
        return scope
    # A known clone may have gained this remote since mem last wrote there.
    without_remote = (
        "SELECT path FROM scopes WHERE id NOT IN (SELECT scope FROM repository_keys WHERE kind = 'remote')"
    )
    for known in filter(None, map(_checkout_at, db.column(without_remote))):
        if known.remote() == remote:
            return _scope_with(db, "clone", _clone_key(known))
    return None


def _by_root_commit(db: Database, checkout: Checkout, remote: str | None) -> str | None:
    known = db.rows(
        "SELECT value, id, path FROM repository_keys JOIN scopes ON id = scope WHERE kind = 'root'"
    )
    present = checkout.commits_present([root for root, _, _ in known]) if known else []
    for scope, path in [(scope, path) for root, scope, path in known if root in present]:
        theirs = remotes_of(db, scope)
        if remote and not os.path.isabs(remote) and not all(map(os.path.isabs, theirs)):
            continue  # a fork, or two projects from one template
        if remote or theirs or not _checkout_at(path):  # else neither was cloned: they only began alike
            return str(scope)
    return None


def last_seen_around(db: Database, folder: str | None) -> str | None:
    """The repository that was last seen at or above a folder which has since gone."""
    scope: str | None = db.value(
        "SELECT coalesce(merged_into, id) FROM scopes WHERE instr(? || '/', path || '/') = 1"
        " ORDER BY length(path) DESC",
        (folder,),
    )
    return scope


def _checkout_at(path: str | None) -> Checkout | None:
    checkout = find_checkout(path) if path and os.path.isabs(path) else None
    return checkout if checkout and checkout.root == path else None


def register(db: Database, checkout: Checkout, scope: str | None = None) -> str:
    """The checkout's scope, created if need be, with all that now identifies it recorded."""
    scope = scope or identify(db, checkout)
    checkout.mark()
    has_root = db.value("SELECT 1 FROM repository_keys WHERE kind = 'root' AND scope = ?", (scope,))
    keys = {
        "clone": _clone_key(checkout),
        "remote": checkout.remote(),
        "root": None if has_root else checkout.root_commit(),
    }
    main = os.path.dirname(checkout.common_dir) if checkout.common_dir.endswith("/.git") else checkout.root
    with db.write():
        # Another process may have registered it since the look-up above.
        scope = scope or _scope_with(db, "clone", keys["clone"]) or _scope_with(db, "remote", keys["remote"])
        scope = scope or f"repo:{new_id()}"
        db.run(
            "INSERT INTO scopes (id, name, path, created) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET path = excluded.path WHERE path IS NOT excluded.path",
            (scope, _storable(checkout.name), _storable(main), times.now()),
        )
        db.run_many(
            "INSERT OR IGNORE INTO repository_keys VALUES (?, ?, ?)",
            [(kind, value, scope) for kind, value in keys.items() if value],
        )
    return scope


def _storable(path: str) -> str:
    return path.encode(errors="replace").decode()


def bind(db: Database, checkout: Checkout, scope: str | None) -> str:
    """Make this clone part of `scope`, or of a new one. Later clones of its remote follow it to `scope`."""
    checkout.unmark()  # a copied folder shares its marker with the original
    remote = checkout.remote()
    with db.write():
        db.run("DELETE FROM repository_keys WHERE kind = 'clone' AND value = ?", (_clone_key(checkout),))
        if scope:
            db.run("DELETE FROM repository_keys WHERE kind = 'remote' AND value = ?", (remote,))
    return register(db, checkout, scope or f"repo:{new_id()}")


def merge_identity(db: Database, source: str, target: str) -> None:
    with db.write():
        db.run("UPDATE OR REPLACE repository_keys SET scope = ? WHERE scope = ?", (target, source))
        db.run("UPDATE scopes SET merged_into = ?1 WHERE id = ?2 OR merged_into = ?2", (target, source))


def adopt(db: Database, theirs: Json, ours: str | None) -> str:
    """Note another store's repository: as another name for `ours`, or else as a new one."""
    db.run(
        "INSERT OR IGNORE INTO scopes (id, name, merged_into, created) VALUES (?, ?, ?, ?)",
        (theirs["id"], theirs["name"], ours, times.now()),
    )
    scope = str(ours or theirs["id"])
    db.run_many(
        "INSERT OR IGNORE INTO repository_keys VALUES (?, ?, ?)",
        [(kind, value, scope) for kind in ("remote", "root") for value in theirs[kind + "s"]],
    )
    return scope
