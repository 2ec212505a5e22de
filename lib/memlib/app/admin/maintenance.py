"""Looking after the store as a whole: its format, indexes, backups and scopes."""

from __future__ import annotations

from contextlib import suppress

from memlib.base.errors import InvalidInputError, NotFoundError, StorageError
from memlib.base.record import Record
from memlib.code.index.run import rebuild_indexes
from memlib.embed.feed import request_embedding
from memlib.embed.vectors import delete_vector_files
from memlib.facts import table as facts
from memlib.memories import repositories, scopes, table, writes
from memlib.sessions import archive, focus, handoffs
from memlib.store import backups
from memlib.store.restore import Restored, restore_backup
from memlib.store.schema import schema_version
from memlib.store.workspace import Workspace
from memlib.upkeep import outdated_terms
from memlib.upkeep.pitfalls import tables as pitfalls


class Migrated(Record):
    version: int
    previous: int


class Reindexed(Record):
    memories: int
    turns: int
    worktrees: int


class Merged(Record):
    from_: str
    to: str
    memories: int


class Bound(Record):
    scope: str
    previous: str | None


def migrate(workspace: Workspace) -> Migrated:
    """Any command migrates when it opens the database; this one also waits until all is indexed anew."""
    with workspace.db.write():
        version = schema_version(workspace.db)
    while not outdated_terms.run_job(workspace, {}):
        pass
    return Migrated(version=version, previous=workspace.db.migrated_from or version)


def reindex(workspace: Workspace) -> Reindexed:
    """Rebuild all that is derived from the stored texts."""
    worktrees = rebuild_indexes(workspace)
    if not workspace.db.exists:
        return Reindexed(memories=0, turns=0, worktrees=worktrees)
    memories, turns = table.rebuild_index(workspace.db), archive.rebuild_index(workspace.db)
    facts.rebuild_index(workspace.db)
    workspace.db.scrub()
    _embed_afresh(workspace)
    return Reindexed(memories=memories, turns=turns, worktrees=worktrees)


def _embed_afresh(workspace: Workspace) -> None:
    delete_vector_files(workspace)
    request_embedding(workspace)


def back_up(workspace: Workspace) -> backups.Backup:
    if not workspace.db.exists:
        raise NotFoundError(f"there is nothing to back up: {workspace.db.path} does not exist yet")
    return backups.make_backup(workspace.db, "manual")


def restore(workspace: Workspace, name: str | None) -> Restored:
    restored = restore_backup(workspace.db, name)
    with suppress(StorageError):  # the cache may lack the vectors of what has come back
        _embed_afresh(workspace)
    return restored


def _one_scope(workspace: Workspace, name: str) -> str:
    if found := scopes.scopes_to_read(workspace, [name]):
        return found[0]
    raise NotFoundError(f"nothing has been saved in {name}", "`mem scope list` shows the scopes.")


def bind_scope(workspace: Workspace, name: str | None) -> Bound:
    """Say which repository this clone is; with no name, that it is one of its own."""
    checkout, previous = scopes.require_checkout(workspace), scopes.current_repository(workspace)
    scope = _one_scope(workspace, name) if name else None
    if scope and not scope.startswith("repo:"):
        raise InvalidInputError(f"{scope} is not a repository's scope")
    return Bound(scope=repositories.bind(workspace.db, checkout, scope), previous=previous)


def merge_scopes(workspace: Workspace, origin: str, target: str) -> Merged:
    origin, target = _one_scope(workspace, origin), scopes.scope_to_write(workspace, target)
    if origin == target:
        raise InvalidInputError("both names are the same scope")
    with workspace.db.write():
        moved = writes.merge_scopes(workspace, origin, target)
        for owner in (archive, facts, handoffs, focus, pitfalls):
            owner.move_scope(workspace.db, origin, target)
    return Merged(from_=origin, to=target, memories=moved)
