"""Syncing the Markdown mirrors that apply here: on request, at a session's start, and as a job."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from memlib.base import files
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.record import Json
from memlib.base.text import count, one_line
from memlib.exchange.mirror import Mirrored, tables
from memlib.exchange.mirror.folder import Mirror, of_user, of_worktree, shared_folder
from memlib.exchange.mirror.scan import Scan
from memlib.exchange.mirror.waiting import clone_of
from memlib.memories import sight
from memlib.memories.scopes import USER, current_repository, require_checkout, scope_to_write
from memlib.store import jobs
from memlib.store.database import Database
from memlib.store.workspace import Workspace

FILES_IN_A_HOOK = 30  # more changed files than this are left to the worker
FORGOTTEN_QUOTED, FORGOTTEN_NAMED = 3, 30


@contextmanager
def _lock(workspace: Workspace, *, wait: bool = True) -> Iterator[bool]:
    after_save, workspace.after_save = workspace.after_save, None  # which would wait for this same lock
    try:
        with workspace.db.holding_worker(), files.lock(workspace.db.path + ".mirror.lock", wait=wait) as held:
            yield held
    finally:
        workspace.after_save = after_save


def is_mirrored(workspace: Workspace) -> bool:
    return not tables.opted_in(workspace.db).keys().isdisjoint((USER, clone_of(workspace)))


def _mirrors(workspace: Workspace, only: str | None = None) -> list[Mirror]:
    db, found = workspace.db, []
    sight.look_from(workspace)
    for owner, (folder, everything) in tables.opted_in(db).items():
        if owner != (only or owner):
            continue
        if owner == clone_of(workspace):
            scope = current_repository(workspace) or scope_to_write(workspace, "repo")
            found.append(of_worktree(db, require_checkout(workspace), scope, everything=everything))
        elif folder and os.path.isdir(folder):
            found.append(of_user(db, folder))
        elif folder and not workspace.in_hook:
            workspace.warn(f"{folder} is not there, so personal memories were not synced")
    return found


def _read(workspace: Workspace, mirror: Mirror, scan: Scan) -> None:
    if not scan.is_idle:
        from memlib.exchange.mirror.reader import Reader

        Reader(workspace, mirror).read(scan)


def sync(workspace: Workspace, *, write: bool = True, only: str | None = None) -> list[Mirrored]:
    from memlib.exchange.mirror.writer import write_changes

    if not is_mirrored(workspace):
        return []
    with _lock(workspace):
        mirrors = _mirrors(workspace, only)
        for mirror in mirrors:
            _read(workspace, mirror, Scan(mirror))
            if write:
                _follow_moves_of_the_unshared(workspace, mirror)
                write_changes(mirror)
                _name_unshared_successors(workspace, mirror)
    return [mirror.done for mirror in mirrors]


def write_saved(workspace: Workspace, sequence: int) -> None:
    """Write out what changed after `sequence`, where every memory is to have a file. The save is safe by now."""
    from memlib.exchange.mirror.writer import write_changes

    db = workspace.db
    try:
        with _lock(workspace):
            for mirror in _mirrors(workspace):
                if not mirror.everything or not (ids := tables.changed_since(db, mirror.scope, sequence)):
                    continue
                if any(tables.entry_elsewhere(db, each) for each in ids):  # its file may have news
                    _read(workspace, mirror, Scan(mirror))
                write_changes(mirror, ids)
                for problem in mirror.done.problems[:1]:
                    workspace.warn(problem)
                if mirror.done.forgotten:
                    workspace.warn(forgotten_notice(db, mirror.done.forgotten))
    except (MemError, OSError) as error:
        workspace.warn(f"saved, but not written to a file: {error}")


def forgotten_notice(db: Database, ids: list[str]) -> str:
    heads = tables.heads(db, ids[:FORGOTTEN_QUOTED])
    quoted = [f'"{one_line(content["text"], 60)}" [{each}]' for each, (_, content) in heads.items()]
    more = f" and {len(ids) - len(quoted)} more" if len(ids) > len(quoted) else ""
    undo = f"`mem restore {' '.join(ids)}`"
    if len(ids) > FORGOTTEN_NAMED:
        undo = "`mem restore ID`, with the ids from `mem list --state forgotten`"
    what = count(len(ids), "memory whose file is", "memories whose files are")
    return f"forgot {what} gone: {', '.join(quoted)}{more}. To undo it, run {undo}"


def _follow_moves_of_the_unshared(workspace: Workspace, mirror: Mirror) -> None:
    if not mirror.everything or mirror.scope == USER:
        return
    if ids := tables.never_written(workspace.db, mirror.scope):
        from memlib.memories.anchors.moves import note_moves

        note_moves(workspace, ids)


def _name_unshared_successors(workspace: Workspace, mirror: Mirror) -> None:
    """Else the team would lose a memory and never get its correction."""
    from memlib.memories.links import links_of

    paths = set(mirror.done.written)
    written = [entry.memory for entry in mirror.entries.values() if entry.path in paths]
    for link in links_of(workspace.db, written, "supersedes"):
        if link.from_ not in mirror.entries:
            workspace.warn(
                f"{link.to} is superseded by a memory that is not shared. Run `mem share {link.from_}`"
            )


def init_clone(workspace: Workspace, *, everything: bool) -> Mirrored:
    shared_folder(require_checkout(workspace))
    scope_to_write(workspace, "repo")  # which gives the clone its marker
    tables.opt_in(workspace.db, clone_of(workspace), None, everything=everything)
    return sync(workspace, write=everything, only=clone_of(workspace))[0]


def init_user(workspace: Workspace, folder: str) -> Mirrored:
    folder = os.path.realpath(os.path.join(workspace.cwd, os.path.expanduser(folder)))
    if "/.mem/memories/" in f"{folder}/":
        raise InvalidInputError("personal memories cannot go where a team's do", "Name another folder.")
    files.make_private_folder(folder)
    if not os.path.isdir(folder):
        raise NotFoundError(f"{folder} is not a folder")
    tables.opt_in(workspace.db, USER, folder, everything=True)
    return sync(workspace, only=USER)[0]


def opt_out(workspace: Workspace, *, personal: bool) -> None:
    if not personal:
        require_checkout(workspace)
    tables.opt_out(workspace.db, USER if personal else clone_of(workspace))


def share(workspace: Workspace, names: Sequence[str]) -> Mirrored:
    from memlib.exchange.mirror.writer import publish
    from memlib.memories.anchors.moves import note_moves
    from memlib.memories.reads import resolve_id

    db, checkout = workspace.db, require_checkout(workspace)
    ids = list(dict.fromkeys(resolve_id(db, name) for name in names))
    scope = scope_to_write(workspace, "repo")
    sight.look_from(workspace)
    for memory_id, (_, content) in tables.heads(db, ids).items():
        if content["scope"] != scope:
            raise InvalidInputError(
                f"{memory_id} is not this repository's, so it cannot be shared here",
                f"If the team should have it, run `mem move {memory_id} --to repo` first.",
            )
        if content["state"] == "forgotten":
            raise InvalidInputError(f"{memory_id} is forgotten", f"Run `mem restore {memory_id}` first.")
    with _lock(workspace):
        mirror = of_worktree(db, checkout, scope, everything=False)
        if clone_of(workspace) in tables.opted_in(db):
            _read(workspace, mirror, Scan(mirror))
        else:
            workspace.warn(
                "this clone does not read shared memories, or keep them up to date, until `mem sync init`"
            )
        note_moves(workspace, ids)
        publish(mirror, ids)
    return mirror.done


def unshare(workspace: Workspace, paths: Sequence[str]) -> Mirrored:
    from memlib.exchange.mirror.writer import withdraw

    checkout, scope = require_checkout(workspace), scope_to_write(workspace, "repo")
    with _lock(workspace):
        mirror = of_worktree(workspace.db, checkout, scope, everything=False)
        withdraw(mirror, set(paths))
    return mirror.done


def read_at_start(workspace: Workspace) -> list[Mirrored]:
    """Read a few changed files now, so that the brief has them. Anything slower becomes a job."""
    done = []
    with _lock(workspace, wait=False) as held:
        later = not held
        for mirror in _mirrors(workspace) if held else []:
            if (scan := Scan(mirror)).differences > FILES_IN_A_HOOK:
                later = True
            else:
                _read(workspace, mirror, scan)
                done.append(mirror.done)
                later = later or bool(_without_files(mirror))
    if later:
        request_reading(workspace)
    return done


def _without_files(mirror: Mirror) -> list[str]:
    """Those that were saved in the background, or from another folder."""
    return tables.never_written(mirror.db, mirror.scope) if mirror.everything else []


def request_reading(workspace: Workspace) -> None:
    folder = workspace.checkout.root if workspace.checkout else workspace.cwd
    jobs.enqueue(workspace.db, "mirror", workspace.job_settings() | {"folder": folder})


def run_job(workspace: Workspace, settings: Json) -> bool:
    if os.path.isdir(settings["folder"]):
        from memlib.exchange.mirror.writer import write_changes

        here = workspace.for_job(settings).moved_to(settings["folder"])
        with _lock(here):
            for mirror in _mirrors(here):
                _read(here, mirror, Scan(mirror))
                write_changes(mirror, _without_files(mirror))
                tables.note_untold(here.db, mirror.done.forgotten)
    return True
