"""The part of `Mem` that deals with conversations, and what mem tells them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Unpack

from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.base.errors import InvalidInputError
from memlib.memories.filters import FilterOptions, read_filters
from memlib.memories.model import Scope
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    import io
    from datetime import datetime

    from memlib.app.admin.redact import Redacted, Scanned
    from memlib.app.admin.status import Context
    from memlib.app.brief.compose import Brief
    from memlib.app.sessions.injections import Injection
    from memlib.app.sessions.pages import TranscriptPage
    from memlib.app.sessions.pitfalls import Pitfall
    from memlib.recall.hits import TurnHit
    from memlib.sessions.focus import Focus
    from memlib.sessions.model import Handoff, Session, Synced, Turn
    from memlib.store.activity import Activity


class SessionMethods:
    _workspace: Workspace

    def session_list(
        self,
        *,
        host: str | None = None,
        forgotten: bool = False,
        limit: int | None = None,
        offset: int = 0,
        **filters: Unpack[FilterOptions],
    ) -> list[Session]:
        """Conversations in the archive, the latest first."""
        from memlib.app.sessions.capture import source_name
        from memlib.sessions.reads import archive_scopes, list_sessions

        read = read_filters(self._workspace, filters)
        offset = coerce.as_count(offset, "offset")
        return list_sessions(
            self._workspace.db,
            archive_scopes(self._workspace, read.scopes),
            None if limit is None else offset + limit,
            since=read.since,
            until=read.until,
            host=source_name(host) if host and host != "import" else host,
            state="forgotten" if forgotten else "active",
        )[offset:]

    def session_transcript(self, session: str = "last") -> Iterator[Turn]:
        """Every turn of a conversation, in order."""
        from memlib.sessions.reads import find_session, turns_of

        return (turn for _, turn in turns_of(self._workspace.db, find_session(self._workspace, session)[0]))

    def session_page(self, session: str = "last", *, start: str = "", limit: int = 100) -> TranscriptPage:
        """Some turns of a conversation, with what mem injected among them. `start` is a turn's id, or `end`."""
        from memlib.app.sessions.pages import page_of

        return page_of(self._workspace, session, start, coerce.as_count(limit, "limit"))

    def session_around(self, turn: str, *, limit: int = 100) -> TranscriptPage:
        """The page that begins shortly before a turn, in whichever conversation holds it."""
        from memlib.app.sessions.pages import page_around

        return page_around(self._workspace, turn, coerce.as_count(limit, "limit"))

    def preview(self, prompt: str) -> list[Injection]:
        """What a new session would be given for this prompt, besides its brief. Nothing is recorded."""
        from memlib.app.sessions.preview import preview

        return preview(self._workspace, coerce.as_text(prompt, "prompt"))

    def irrelevant(self, injection: int, id: str, *, undo: bool = False) -> None:
        """Keep a memory out of situations like that of this injection, or a passage from being quoted."""
        from memlib.app.sessions.injections import set_irrelevant

        set_irrelevant(self._workspace, coerce.as_count(injection, "injection"), id, not undo)

    def session_search(
        self, query: str, *, regex: bool = False, limit: int = 50, **filters: Unpack[FilterOptions]
    ) -> list[TurnHit]:
        """The latest turns that hold a substring or match a pattern, tool calls and their output included."""
        from memlib.recall.turn_search import grep_turns

        if not query:
            raise InvalidInputError("the query is empty", "Say what to look for.")
        return grep_turns(
            self._workspace,
            read_filters(self._workspace, filters),
            query,
            regex,
            coerce.as_count(limit, "limit"),
        )

    def session_sync(
        self,
        sources: str | Sequence[str] = (),
        *,
        all_projects: bool = False,
        since: str | datetime | None = None,
        limit: int | None = None,
        dry_run: bool = False,
    ) -> Synced:
        """Read the conversations that hosts have kept on this machine."""
        from memlib.app.sessions.capture import sync

        hosts = coerce.as_texts(sources, "from")
        return sync(
            self._workspace, hosts, all_projects=all_projects, since=since, limit=limit, dry_run=dry_run
        )

    def session_import(
        self, file: PathLike | io.BufferedReader, *, source: str | None = None, scope: str | None = None
    ) -> Synced:
        """Import neutral JSON Lines, or with `source` a host's own file or data export."""
        from memlib.app.sessions.capture import import_transcripts, source_of_export
        from memlib.exchange.turn_import import import_turns
        from memlib.history.requests import request_history
        from memlib.upkeep.pitfalls.requests import request_mining

        given = os.fspath(file) if isinstance(file, (str, os.PathLike)) else file
        if isinstance(given, str):
            source = source or source_of_export(given)
            if source:
                return import_transcripts(self._workspace, source, given, scope)
        if source:
            raise InvalidInputError("a host's own format must be in a file, not on standard input")
        imported = import_turns(self._workspace, given, scope)
        request_history(self._workspace)
        request_mining(self._workspace)
        return imported

    def session_save(self, session: str | None = None) -> Synced:
        """Capture a running session now; by default the caller's own, or the latest here."""
        from memlib.app.sessions.capture import save_session

        return save_session(self._workspace, session)

    def session_forget(self, session: str, *, purge: bool = False) -> Session:
        """Take a conversation out of search, or with `purge` erase it."""
        return self._set_state(session, "purged" if purge else "forgotten")

    def session_restore(self, session: str) -> Session:
        return self._set_state(session, "active")

    def _set_state(self, session: str, state: str) -> Session:
        from memlib.gate import overrides, workflows
        from memlib.history.run import forget_sessions
        from memlib.sessions.forget import set_state
        from memlib.sessions.reads import find_session
        from memlib.upkeep.distill.summaries import follow_session
        from memlib.upkeep.pitfalls.run import settle_now

        row, found = find_session(self._workspace, session)
        if state == "purged":
            for owner in (overrides, workflows):
                owner.erase_session(self._workspace.db, found.id)
        changed = set_state(self._workspace, session, state)
        follow_session(self._workspace, row)
        settle_now(self._workspace)
        if state == "purged":
            forget_sessions(self._workspace)
        return changed

    def pitfalls(
        self,
        *,
        everything: bool = False,
        learn: bool = True,
        scope: Texts | None = None,
        all_scopes: bool = False,
    ) -> list[Pitfall]:
        """Commands that keep failing, each with its record. `everything` adds the retired and forgotten ones.

        Without `learn`, conversations that the worker has yet to read are left to it, and nothing is written.
        """
        from memlib.app.sessions.pitfalls import list_pitfalls

        scopes = read_filters(self._workspace, {"scope": scope, "all_scopes": all_scopes}).scopes
        return list_pitfalls(self._workspace, scopes, everything=everything, learn=learn)

    def redact(self, secret: str) -> Redacted:
        """Remove a string from everything that is stored, backups included, and keep it out from now on."""
        from memlib.app.admin.redact import redact_everywhere

        return redact_everywhere(self._workspace, secret)

    def redact_scan(self, *, remove: bool = False) -> Scanned:
        """Find the secrets that today's rules would have kept out of the store, and with `remove` erase them."""
        from memlib.app.admin.redact import scan

        return scan(self._workspace, remove=remove)

    def context(self) -> Context:
        """Which repository, space and database this folder leads to."""
        from memlib.app.admin.status import context

        return context(self._workspace)

    def scopes(self) -> list[Scope]:
        from memlib.memories.scopes import list_scopes

        return list_scopes(self._workspace)

    def brief(self) -> Brief:
        """What an agent is told at the start of a session here."""
        from memlib.app.brief.compose import compose_brief

        return compose_brief(self._workspace)

    def handoff(
        self,
        text: str | None = None,
        *,
        goal: str | None = None,
        state: str | None = None,
        decisions: Texts | None = None,
        files: Texts | None = None,
        next: Texts | None = None,
    ) -> Handoff | None:
        """Save a handoff for this worktree and branch. With nothing given, return the current one, if any."""
        from memlib.sessions import handoffs

        fields = {"goal": goal, "state": state, "decisions": decisions, "files": files, "next": next}
        if all(value is None for value in (text, *fields.values())):
            return handoffs.current(self._workspace)
        return handoffs.save(self._workspace, text, fields)

    def focus(
        self,
        *,
        add: Texts | None = None,
        done: Texts | None = None,
        replace: Texts | None = None,
        scope: str | None = None,
    ) -> Focus:
        """Priorities and recent activity, after any changes given. `replace=[]` clears the priorities."""
        from memlib.sessions import focus

        focus.change(self._workspace, add=add, done=done, replace=replace, scope=scope)
        return focus.show(self._workspace, scope)

    def log(self, *, session: str | None = None, limit: int = 50, all_scopes: bool = False) -> list[Activity]:
        """The latest queries, injections, saves and feedback, oldest first. `session` may be `last`."""
        from memlib.app.sessions.log import timeline

        return timeline(
            self._workspace, session, read_filters(self._workspace, {"all_scopes": all_scopes}).scopes, limit
        )
