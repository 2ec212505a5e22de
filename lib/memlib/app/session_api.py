"""The part of `Mem` that deals with conversations."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Unpack

from memlib.base import coerce
from memlib.base.errors import InvalidInputError
from memlib.memories.filters import FilterOptions, read_filters
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    import io
    from datetime import datetime

    from memlib.app.redacting import Redacted
    from memlib.recall.hits import TurnHit
    from memlib.sessions.model import Session, Synced, Turn


class SessionMethods:
    _workspace: Workspace

    def session_list(
        self,
        *,
        host: str | None = None,
        forgotten: bool = False,
        limit: int | None = None,
        **filters: Unpack[FilterOptions],
    ) -> list[Session]:
        """Conversations in the archive, the latest first."""
        from memlib.app.capturing import source_name
        from memlib.sessions.reading import archive_scopes, list_sessions

        read = read_filters(self._workspace, filters)
        return list_sessions(
            self._workspace.db,
            archive_scopes(self._workspace, read.scopes),
            limit,
            since=read.since,
            until=read.until,
            host=source_name(host) if host and host != "import" else host,
            state="forgotten" if forgotten else "active",
        )

    def session_transcript(self, session: str = "last") -> Iterator[Turn]:
        """Every turn of a conversation, in order."""
        from memlib.sessions.reading import find_session, turns_of

        return (turn for _, turn in turns_of(self._workspace.db, find_session(self._workspace, session)[0]))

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
        from memlib.app.capturing import sync

        hosts = coerce.as_texts(sources, "from")
        return sync(
            self._workspace, hosts, all_projects=all_projects, since=since, limit=limit, dry_run=dry_run
        )

    def session_import(
        self, file: PathLike | io.BufferedReader, *, source: str | None = None, scope: str | None = None
    ) -> Synced:
        """Import neutral JSON Lines, or with `source` a host's own file or a ChatGPT export."""
        from memlib.app.capturing import import_transcripts
        from memlib.app.saving import after_changing
        from memlib.exchange.turns import import_turns

        given = os.fspath(file) if isinstance(file, (str, os.PathLike)) else file
        if isinstance(given, str) and (source or given.endswith((".zip", "conversations.json"))):
            return import_transcripts(self._workspace, source or "chatgpt", given, scope)
        if source:
            raise InvalidInputError("a host's own format must be in a file, not on standard input")
        imported = import_turns(self._workspace, given, scope)
        after_changing(self._workspace)
        return imported

    def session_save(self, session: str | None = None) -> Synced:
        """Capture a running session now; by default the caller's own, or the latest here."""
        from memlib.app.capturing import save_session

        return save_session(self._workspace, session)

    def session_forget(self, session: str, *, purge: bool = False) -> Session:
        """Take a conversation out of search, or with `purge` erase it."""
        return self._set_state(session, "purged" if purge else "forgotten")

    def session_restore(self, session: str) -> Session:
        return self._set_state(session, "active")

    def _set_state(self, session: str, state: str) -> Session:
        from memlib.gate import overrides, workflows
        from memlib.sessions.forgetting import set_state
        from memlib.sessions.reading import find_session
        from memlib.upkeep.summaries import follow_session

        row, found = find_session(self._workspace, session)
        if state == "purged":
            for owner in (overrides, workflows):
                owner.erase_session(self._workspace.db, found.id)
        changed = set_state(self._workspace, session, state)
        follow_session(self._workspace, row)
        return changed

    def redact(self, secret: str) -> Redacted:
        """Remove a string from everything that is stored, backups included, and keep it out from now on."""
        from memlib.app.redacting import redact_everywhere

        return redact_everywhere(self._workspace, secret)
