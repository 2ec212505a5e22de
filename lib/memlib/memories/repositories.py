"""Which repository a checkout is.

A clone is known by the marker in its git folder. A clone without one is matched by its remote. A first commit
proves little, since projects from one template share it: it only finds a repository that has no other sign left.
"""

from __future__ import annotations

import os

from memlib.base import times
from memlib.base.git import Checkout, find_checkout
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.store.database import Database

MAX_LOOKED_AT = 4  # of the known clones that may have gained a remote
_BORROWED_FROM = ("template", "upstream")  # what people rename `origin` to, on making a project their own
_NO_REMOTE = "id NOT IN (SELECT scope FROM repository_keys WHERE kind = 'remote')"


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
    remote = own_remote(checkout)
    if remote and (scope := _by_remote(db, remote)):
        return scope
    root = _root_if_known(db, checkout, remote)
    if remote and (scope := _by_gained_remote(db, checkout, remote, root)):
        return scope
    return _by_root_commit(db, checkout, remote, root)


def _root_if_known(db: Database, checkout: Checkout, remote: str | None) -> str | None:
    """Finding the first commit walks the whole history, so git is first asked whether it could be of use."""
    roots = db.column(
        "SELECT DISTINCT value FROM repository_keys JOIN scopes ON id = scope"
        f" WHERE kind = 'root' AND (path = ? OR {_NO_REMOTE})",
        (remote,),
    )
    present = checkout.git("cat-file", "--batch-check", stdin="\n".join(roots)) if roots else None
    return checkout.root_commit() if " commit " in (present or "") else None


def own_remote(checkout: Checkout) -> str | None:
    """Its remote, unless that is another project's, from which it only began or fetched."""
    if not (remote := checkout.named_remote()):
        return None
    name, address = remote
    if name == "origin":
        return address
    if name in _BORROWED_FROM:
        return None
    fetched = checkout.git("rev-list", "--first-parent", "--max-parents=0", f"--remotes={name}/*", "--")
    return address if not fetched or checkout.root_commit() in fetched.split() else None


def _is_local(remote: str | None) -> bool:
    return bool(remote and os.path.isabs(remote))


def _by_remote(db: Database, remote: str) -> str | None:
    if scope := _holder_of(db, remote):
        return scope
    if not (origin := _checkout_at(remote)):
        return None
    return _scope_with(db, "clone", _clone_key(origin)) or _holder_of(db, own_remote(origin))


def _holder_of(db: Database, remote: str | None) -> str | None:
    scope = _scope_with(db, "remote", remote)
    return None if not scope or _has_left(db, scope, remote) else scope


def _has_left(db: Database, scope: str, remote: str | None) -> bool:
    """Whether its only clone has another remote by now, as a project has once it outgrows its template."""
    clones = db.column("SELECT value FROM repository_keys WHERE kind = 'clone' AND scope = ?", (scope,))
    known = _checkout_at(db.value("SELECT path FROM scopes WHERE id = ?", (scope,)))
    return bool(known and clones == [_clone_key(known)] and own_remote(known) != remote)


def _by_gained_remote(db: Database, checkout: Checkout, remote: str, root: str | None) -> str | None:
    """A known clone may have gained this remote since mem last wrote there. Only the likeliest are asked."""
    likeliest = db.column(
        "SELECT path FROM scopes LEFT JOIN repository_keys ON scope = id AND kind = 'root'"
        f" WHERE path IS NOT NULL AND merged_into IS NULL AND {_NO_REMOTE} AND (value IS NULL OR value = ?1)"
        " ORDER BY lower(name) IN (?2, ?3) DESC, value IS NULL, created DESC LIMIT ?4",
        (root, *_names(checkout, remote), MAX_LOOKED_AT),
    )
    for known in filter(None, map(_checkout_at, likeliest)):
        if own_remote(known) == remote:
            return _scope_with(db, "clone", _clone_key(known))
    return None


def _names(checkout: Checkout, remote: str) -> tuple[str, str]:
    return _storable(checkout.name).lower(), os.path.basename(remote).removesuffix(".git").lower()


def _by_root_commit(db: Database, checkout: Checkout, remote: str | None, root: str | None) -> str | None:
    """The repository that this was cloned from, or one with no remote, if its folder is gone or elsewhere."""
    known = db.rows(
        f"SELECT id, name, path FROM repository_keys JOIN scopes ON id = scope WHERE kind = 'root' AND value = ?"
        f" AND (path = ? OR {_NO_REMOTE}) ORDER BY created",
        (root, remote),
    )
    for scope, name, path in known:
        is_named_alike = not remote or _is_local(remote) or name.lower() in _names(checkout, remote)
        # A clone of a folder that is still here would have been found through that folder.
        if is_named_alike and not _checkout_at(path) and not (path and _checkout_at(remote)):
            return str(scope)
    return None


def last_seen_around(db: Database, folder: str | None) -> str | None:
    """The repository that was last seen at or above a folder which has since gone."""
    scope: str | None = db.value(
        "SELECT coalesce(merged_into, id) FROM scopes JOIN"
        " (SELECT id, path AS place FROM scopes UNION ALL SELECT scope, path FROM worktrees) USING (id)"
        " WHERE instr(? || '/', place || '/') = 1 ORDER BY length(place) DESC",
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
        "remote": own_remote(checkout),
        "root": None if has_root else checkout.root_commit(),
    }
    former = None if scope else _scope_with(db, "remote", keys["remote"])
    has_left = bool(former and _has_left(db, former, keys["remote"]))
    main = os.path.dirname(checkout.common_dir) if checkout.common_dir.endswith("/.git") else checkout.root
    with db.write():
        if has_left:
            db.run(
                "DELETE FROM repository_keys WHERE kind = 'remote' AND value = ? AND scope = ?",
                (keys["remote"], former),
            )
        # Another process may have registered it since the look-up above.
        scope = scope or _scope_with(db, "clone", keys["clone"]) or _scope_with(db, "remote", keys["remote"])
        scope = scope or f"repo:{new_id()}"
        db.run(
            "INSERT INTO scopes (id, name, path, created) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET path = excluded.path WHERE path IS NOT excluded.path",
            (scope, _storable(checkout.name), _storable(main), times.now()),
        )
        if checkout.root != main:
            db.run(
                "INSERT INTO worktrees VALUES (?1, ?2) ON CONFLICT DO UPDATE SET scope = ?2 WHERE scope != ?2",
                (_storable(checkout.root), scope),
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
    remote = own_remote(checkout)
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
