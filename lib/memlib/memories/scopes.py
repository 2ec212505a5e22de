"""Which scopes a read covers, and where a write goes."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memlib.base import times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.git import Checkout, find_checkout
from memlib.base.record import Json
from memlib.base.settings import space_name
from memlib.memories import repositories
from memlib.memories.model import Scope
from memlib.store.workspace import Workspace

USER = "user"
_HINT = "Use `user`, `repo`, `space:NAME`, a repository's folder, or an id from `mem scope list`."


def space_id(name: str) -> str:
    return f"space:{space_name(name)}"


def active_space(workspace: Workspace) -> str | None:
    name = workspace.config.text("space")
    return space_id(name) if name and name.lower() != "none" else None


def space_defaults(workspace: Workspace) -> Json:
    """The `limit`, `in` and `kind` that the active space sets for a search."""
    if not (space := active_space(workspace)):
        return {}
    name = space.removeprefix("space:")
    return {
        field: value
        for field in ("limit", "in", "kind")
        if (value := workspace.config.named("spaces", name, field))
    }


def current_repository(workspace: Workspace) -> str | None:
    return repositories.identify(workspace.db, workspace.checkout) if workspace.checkout else None


def visible_scopes(workspace: Workspace) -> list[str]:
    if workspace.db.served:
        return sorted(scopes_to_read(workspace, everywhere=True), reverse=True)  # the user's comes first
    return [scope for scope in (active_space(workspace), current_repository(workspace), USER) if scope]


def require_checkout(workspace: Workspace) -> Checkout:
    if workspace.checkout:
        return workspace.checkout
    if workspace.db.served:
        hint = "Give the `scope`: user, repo:NAME or space:NAME."
        raise InvalidInputError("a server cannot tell which repository is meant", hint, code="no_scope")
    raise InvalidInputError(
        f"{workspace.cwd} is not in a git repository",
        "Use `--scope user` for what holds everywhere, or `--scope space:NAME`.",
        code="no_scope",
    )


def _interpret(workspace: Workspace, name: str) -> str | Checkout:
    word = name.strip().lower()
    if word == USER:
        return USER
    if word == "repo":
        return require_checkout(workspace)
    if word == "space" and (space := active_space(workspace)):
        return space
    if word.startswith("space:"):
        return space_id(word)
    if word.startswith("repo:"):
        return _known_repository(workspace, word)
    folder = os.path.join(workspace.cwd, os.path.expanduser(name))
    spelt_as_path = "/" in name or name in (".", "..") or os.path.exists(os.path.join(folder, ".git"))
    if spelt_as_path and os.path.isdir(folder) and (checkout := find_checkout(folder)):
        return checkout
    raise InvalidInputError(f"{name[:200]!r} is not a scope", _HINT)


def _known_repository(workspace: Workspace, word: str) -> str:
    found = workspace.db.column(
        "SELECT DISTINCT coalesce(merged_into, id) FROM scopes"
        " WHERE id = ?1 OR (id GLOB 'repo:*' AND 'repo:' || lower(name) = ?1)",
        (word,),
    )
    if len(found) > 1:
        raise InvalidInputError(
            f"several repositories are called {word[5:]}", f"Name one of: {', '.join(found)}."
        )
    if not found:
        raise NotFoundError(f"there is no scope {word[:200]}", "`mem scope list` shows them.")
    return str(found[0])


def scopes_to_read(workspace: Workspace, names: Sequence[str] = (), *, everywhere: bool = False) -> list[str]:
    if everywhere:
        return workspace.db.column("SELECT id FROM scopes WHERE merged_into IS NULL")
    if not names:
        return visible_scopes(workspace)
    meant = [_interpret(workspace, name) for name in names]
    found = [each if isinstance(each, str) else repositories.identify(workspace.db, each) for each in meant]
    return list(dict.fromkeys(filter(None, found)))


def scope_to_write(workspace: Workspace, name: str | None = None) -> str:
    """The named scope, else the active space, else this repository. It is created if need be."""
    meant = _interpret(workspace, name) if name else active_space(workspace) or require_checkout(workspace)
    if isinstance(meant, Checkout):
        return repositories.register(workspace.db, meant)
    if meant.startswith("space:"):
        with workspace.db.write():
            workspace.db.run(
                "INSERT OR IGNORE INTO scopes (id, name, created) VALUES (?, ?, ?)",
                (meant, meant.removeprefix("space:"), times.now()),
            )
    return meant


def scope_labels(workspace: Workspace) -> dict[str, str]:
    """What to call each scope for a person: `repo:shop` rather than its id."""
    return dict(workspace.db.rows("SELECT id, iif(id GLOB 'repo:*', 'repo:' || name, id) FROM scopes"))


def list_scopes(workspace: Workspace) -> list[Scope]:
    visible = visible_scopes(workspace)
    rows = workspace.db.rows(
        "SELECT id, name, path, (SELECT count(*) FROM memories WHERE scope = scopes.id AND state = 'active'"
        " AND id = coalesce(stands_for, id))"
        " FROM scopes WHERE merged_into IS NULL ORDER BY id != 'user', id GLOB 'space:*', name"
    )
    return [
        Scope(
            id=scope,
            name=name,
            path=path,
            remotes=repositories.remotes_of(workspace.db, scope),
            memories=memories,
            current=scope in visible,
        )
        for scope, name, path, memories in rows
    ]
