"""Capture as users and hooks ask for it: one session, or everything that the hosts have kept."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memlib.base import times
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.progress import progress_bar
from memlib.base.record import Json
from memlib.base.text import choice
from memlib.history.requests import request_history
from memlib.hosts import HOSTS, SOURCES, get_host
from memlib.hosts.transcripts.places import UNREADABLE
from memlib.hosts.transcripts.readers import reader_for
from memlib.hosts.transcripts.types import Transcript
from memlib.memories import repositories, scopes
from memlib.sessions import capture
from memlib.sessions.capture import Capture
from memlib.sessions.model import Synced
from memlib.store import jobs, visits
from memlib.store.workspace import Workspace
from memlib.upkeep.pitfalls.requests import request_mining

if TYPE_CHECKING:
    from datetime import datetime


def source_name(text: str) -> str:
    name = text.strip().lower().removesuffix("-code").removesuffix("-cli")
    return choice(name.replace(".", "").replace("-", ""), SOURCES, "source of conversations")


def source_of_export(path: str) -> str | None:
    """Several sources give their exports the same name, so the content decides."""
    named = [name for name in SOURCES if path.lower().endswith(get_host(name).export_endings)]
    for name in named:
        if any(not each.damaged for each in reader_for(name).at(os.path.abspath(path))):
            return name
    return named[0] if named else None


def _of_session(host: str, session: str, path: str | None, cwd: str | None, env: Json) -> list[Transcript]:
    return [each._replace(cwd=each.cwd or cwd) for each in reader_for(host).of_session(session, path, env)]


def run_capture_job(workspace: Workspace, settings: Json) -> bool:
    """One batch of the session that a hook named. Returns whether it has all been read."""
    from memlib.recall.learning import learn_from
    from memlib.upkeep.distill.run import after_capture

    workspace = workspace.moved_to("/").for_job(settings["embedding"])
    transcripts = _of_session(
        settings["host"], settings["session"], settings["path"], settings["cwd"], settings["env"]
    )
    captures = [
        each for each in (Capture(workspace, transcript) for transcript in transcripts) if each.allowed
    ]
    if not all(each.step().done for each in captures):
        return False
    for each in captures:
        if not each.transcript.parent and (row := each.session_row):
            learn_from(each.workspace, row)
            after_capture(each.workspace, row, settings["ended"])
            request_history(each.workspace)
    request_mining(workspace)
    return True


def save_session(workspace: Workspace, name: str | None) -> Synced:
    """Capture a running session now, without waiting for its turn to end."""
    from memlib.app.sessions.log import LAST, resolve_session

    try:
        session = resolve_session(workspace, name or LAST)
    except NotFoundError:
        if not name or name == LAST:
            raise
        session = name  # one that no hook has seen
    host, path = visits.transcript_of(workspace.db, session) or (workspace.host if not name else None, None)
    folder = visits.folder_of(workspace.db, session)
    found = [
        each
        for known in ([host] if host else HOSTS)
        for each in _of_session(known, session, path, folder, dict(workspace.env))
    ]
    if not found:
        raise NotFoundError(f"no host has a transcript of the session {session[:80]!r}")
    captures = [Capture(workspace, each) for each in found]
    done = _take_in(workspace, captures)
    unread = dict(capture.unread_transcripts(workspace.db))
    if found[0].path in unread:
        raise MemError(f"{found[0].path}: {unread[found[0].path]}", code=UNREADABLE)
    return done


def import_transcripts(workspace: Workspace, source: str, path: str, scope: str | None) -> Synced:
    """A host's file, or an export, that the user names. It lands in the current scope."""
    if not os.path.exists(path):
        raise NotFoundError(f"there is no file {path}")
    found = list(reader_for(source_name(source)).at(os.path.abspath(path)))
    nothing = InvalidInputError(
        f"{path} holds no conversation in the format of {source}", "If it has another, name that with --from."
    )
    if not found:
        raise nothing
    target = scopes.scope_to_write(workspace, scope)
    captures = [Capture(workspace, each, target) for each in found]
    capture.forget_problems(workspace.db, found)
    done = _take_in(workspace, captures, asked_for=True)
    if not any(each.session_row for each in captures):
        raise nothing
    return done


def sync(
    workspace: Workspace,
    sources: Sequence[str] = (),
    *,
    all_projects: bool = False,
    since: str | datetime | None = None,
    limit: int | None = None,
    dry_run: bool = False,
) -> Synced:
    """Read what the hosts have kept of this project, or of all, newest first."""
    from memlib.base.dates import parse_time

    names = [source_name(name) for name in sources]
    for name in names:
        host = get_host(name)
        if host.export_endings:
            raise InvalidInputError(
                f"{host.title} keeps nothing on this machine",
                f"Run `mem session import --from {name} EXPORT.zip`.",
            )
    start, here = parse_time(since) if since else "", _Project(workspace)
    waiting = [
        Capture(workspace, each)
        for each in sorted(_discover(workspace, names or SOURCES), key=lambda each: -each.modified)
        if times.iso(each.modified) >= start
        and (all_projects or here.holds(each))
        and not capture.is_up_to_date(workspace.db, each)
    ]
    return _take_in(workspace, waiting, limit=limit, dry_run=dry_run)


def _discover(workspace: Workspace, names: Sequence[str]) -> Iterator[Transcript]:
    for name in names:
        try:
            yield from reader_for(name).discover(workspace.env)
        except MemError as error:
            workspace.warn(f"{name}: {error}")


class _Project:
    """Tells whether a conversation was held in this repository: any worktree or known clone of it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._scope = workspace, scopes.current_repository(workspace)
        self._verdicts: dict[str | None, bool] = {}

    def holds(self, transcript: Transcript) -> bool:
        if transcript.cwd not in self._verdicts:
            self._verdicts[transcript.cwd] = self._judge(transcript)
        return self._verdicts[transcript.cwd]

    def _judge(self, transcript: Transcript) -> bool:
        ours, theirs = self._workspace.checkout, capture.checkout_of(transcript)
        if not ours:
            return not theirs and f"{transcript.cwd}/".startswith(os.path.join(self._workspace.cwd, ""))
        if not theirs:
            return (
                bool(self._scope)
                and repositories.last_seen_around(self._workspace.db, transcript.cwd) == self._scope
            )
        return theirs.common_dir == ours.common_dir or (
            bool(self._scope) and repositories.identify(self._workspace.db, theirs) == self._scope
        )


def _may_capture(workspace: Workspace, each: Capture) -> bool:
    try:
        return each.allowed
    except InvalidInputError as error:  # one repository's broken settings must not stop the rest
        workspace.warn(str(error))
        return False


def _take_in(
    workspace: Workspace,
    captures: list[Capture],
    *,
    limit: int | None = None,
    dry_run: bool = False,
    asked_for: bool = False,
) -> Synced:
    allowed = [each for each in captures if asked_for or _may_capture(workspace, each)]
    excluded, allowed = len(captures) - len(allowed), allowed[:limit]
    paths = list(dict.fromkeys(each.transcript.path for each in allowed))
    added, unread = 0, []
    if allowed and not dry_run:
        with workspace.db.holding_worker(), progress_bar("Reading", len(allowed), "sessions") as advance:
            for each in allowed:
                while not (progress := each.step()).done:
                    added += progress.added
                added += progress.added
                advance(1)
        jobs.enqueue_daily(workspace.db, workspace.config)
        request_history(workspace)
        request_mining(workspace)
        problems = dict(capture.unread_transcripts(workspace.db))
        unread = [path for path in paths if path in problems]
    return Synced(
        sessions=len(allowed), turns=added, excluded=excluded, paths=paths, dry_run=dry_run, unread=unread
    )
