"""The object that `memlib.open` returns. Each method imports what it needs, so that opening stays cheap."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self, Unpack

from memlib.app.code_api import CodeMethods
from memlib.app.session_api import SessionMethods
from memlib.base import coerce
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.memories import reading
from memlib.memories.filters import FilterOptions, list_memories, read_filters
from memlib.memories.model import Graph, Link, Memory, Purged, Revision, Saved, Scope
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    import io
    from datetime import datetime

    from memlib.app.brief.compose import Brief
    from memlib.app.changes import Changes
    from memlib.app.distilling import Distilled
    from memlib.app.doctor import Finding
    from memlib.app.evaluating import Evaluation
    from memlib.app.status import Context, Stats
    from memlib.app.why import Why
    from memlib.app.worker import Worked
    from memlib.exchange.importing import Imported
    from memlib.memories.by_session import Undone
    from memlib.recall.hits import Hit
    from memlib.sessions.focus import Focus
    from memlib.sessions.handoffs import Handoff
    from memlib.store.activity import Activity

Texts = str | Sequence[str]


def open(cwd: PathLike | None = None, db: PathLike | None = None) -> Mem:
    """mem as seen from the folder `cwd`. Nothing is created until something is saved."""
    return Mem(Workspace(cwd, db))


class Mem(CodeMethods, SessionMethods):
    """Every method raises `MemError` on failure. Use one object in each thread."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    @property
    def warnings(self) -> builtins.list[str]:
        """What the command line would have printed as warnings. Clear the list to start afresh."""
        return self._workspace.warnings

    def add(
        self,
        text: str,
        *,
        scope: str | None = None,
        kind: str | None = None,
        tags: Texts | None = None,
        about: Texts | None = None,
        when: Texts | None = None,
        supersedes: Texts | None = None,
        branch: str | None = None,
        expires: str | datetime | None = None,
        pin: bool = False,
    ) -> Saved:
        """Save a memory, or return the one that already has this text."""
        from memlib.app.saving import after_adding
        from memlib.memories import writing

        fields = self._clean(
            text=coerce.as_text(text, "text"),
            kind=kind,
            tags=tags,
            about=about,
            when=when,
            branch=branch,
            expires=expires,
            pinned=pin,
        )
        memory_id, existing = writing.add(
            self._workspace, fields, scope, coerce.as_texts(supersedes or [], "supersedes")
        )
        memory = self.show(memory_id)
        return Saved(**memory.fields(), existing=existing, similar=after_adding(self._workspace, memory))

    def add_sections(
        self,
        markdown: str,
        *,
        scope: str | None = None,
        tags: Texts | None = None,
        about: Texts | None = None,
        when: Texts | None = None,
        branch: str | None = None,
        expires: str | datetime | None = None,
        pin: bool = False,
    ) -> builtins.list[Saved]:
        """Save a memory for the Summary, and for each item under Conventions, Decisions, Gotchas and Preferences."""
        from memlib.app.saving import after_adding
        from memlib.upkeep.sections import add_sections

        shared = self._clean(tags=tags, about=about, when=when, branch=branch, expires=expires, pinned=pin)
        saved = add_sections(self._workspace, coerce.as_text(markdown, "text"), scope, shared)
        return [
            Saved(**memory.fields(), existing=saved[memory.id], similar=after_adding(self._workspace, memory))
            for memory in map(self.show, saved)
        ]

    def distill(
        self,
        *sessions: str,
        since: str | datetime | None = None,
        limit: int | None = None,
        all_scopes: bool = False,
        dry_run: bool = False,
    ) -> Distilled:
        """Turn captured sessions into memories. What fails is listed in `errors`, and kept for later."""
        from memlib.app.distilling import choose_sessions, distill_now

        filters = read_filters(self._workspace, {"all_scopes": all_scopes, "since": since})
        chosen = choose_sessions(self._workspace, sessions, filters.scopes, filters.since, limit)
        return distill_now(self._workspace, chosen, dry_run=dry_run)

    def confirm(self, id: str) -> Memory:
        """Say that a memory holds: anchor it to the code as it is now, and if it was proposed, make it active."""
        from memlib.upkeep.proposals import confirm

        memory_id = confirm(self._workspace, id)
        return self._change(
            memory_id, "confirm", {"anchors": self._anchors_now(memory_id, {}, keep_explicit=True)}
        )

    def show(self, id: str) -> Memory:
        """The memory with this id, or with the only id that starts so, whatever its scope and state."""
        return reading.get(self._workspace, id)

    def list(
        self, *, state: str = "active", limit: int | None = None, **filters: Unpack[FilterOptions]
    ) -> builtins.list[Memory]:
        """Pinned memories first, then the most recently changed. `state` may also be `expired` or `all`."""
        return list_memories(self._workspace, read_filters(self._workspace, filters), state, limit)

    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        if_revision: str | None = None,
        kind: str | None = None,
        tags: Texts | None = None,
        about: Texts | None = None,
        when: Texts | None = None,
        branch: str | None = None,
        expires: str | datetime | None = None,
        pin: bool | None = None,
    ) -> Memory:
        """Replace the fields given. An empty value clears one. `ConflictError` if `if_revision` is not current."""
        changes = self._clean(
            text=text,
            kind=kind,
            tags=tags,
            about=about,
            when=when,
            branch=branch,
            expires=expires,
            pinned=pin,
        )
        if not changes:
            raise InvalidInputError(
                "nothing to change", "Give new text, or a field such as the kind or tags."
            )
        if about is not None or text is not None:
            changes["anchors"] = self._anchors_now(id, changes, keep_explicit=about is None)
        return self._change(id, "edit", changes, if_revision)

    def forget(self, id: str, *, if_revision: str | None = None) -> Memory:
        """Take a memory out of recall. `restore` undoes it."""
        return self._change(id, "forget", {"state": "forgotten"}, if_revision)

    def restore(self, id: str) -> Memory:
        """Make a forgotten or superseded memory active again."""
        return self._change(id, "restore", {"state": "active"})

    def purge(self, *ids: str) -> builtins.list[Purged]:
        """Erase memories and their history for good, except from backups."""
        from memlib.memories.purging import purge

        return purge(self._workspace, ids)

    def move(self, id: str, to: str, *, if_revision: str | None = None) -> Memory:
        """Move a memory to a scope, or to the repository in a folder."""
        from memlib.memories.scopes import scope_to_write

        memory_id = self.show(id).id
        if not to:
            raise InvalidInputError("name the scope to move it to")
        return self._change(memory_id, "move", {"scope": scope_to_write(self._workspace, to)}, if_revision)

    def link(self, id: str, to: str, kind: str = "related", *, remove: bool = False) -> Link:
        """Link two memories. A `supersedes` link takes `to` out of recall."""
        from memlib.memories import writing

        return writing.link(self._workspace, id, to, kind, remove=remove)

    def feedback(self, id: str, signal: str) -> Memory:
        """Record that a memory proved right (`up`) or wrong (`down`), which moves its confidence."""
        from memlib.memories import writing

        return self.show(writing.give_feedback(self._workspace, id, signal))

    def history(self, id: str) -> builtins.list[Revision]:
        """Its revisions, with those of the memories that it superseded or was superseded by, oldest first."""
        from memlib.memories import links

        return links.history(self._workspace.db, id)

    def graph(self, id: str, depth: int = 2) -> Graph:
        """The memories within `depth` links of this one."""
        from memlib.memories import links

        return links.graph(self._workspace, id, depth)

    def ask(
        self,
        query: str,
        *,
        sources: Texts | None = None,
        limit: int | None = None,
        deep: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> builtins.list[Hit]:
        """Find by meaning and by words, best first. `deep` follows links and reranks, and takes longer."""
        if not query.strip():
            raise InvalidInputError("the query is empty", "Say what to look for, or use `mem list`.")
        [hits] = self.ask_each([query], sources=sources, limit=limit, deep=deep, **filters)
        return self._noted(query, hits)

    def ask_each(
        self,
        queries: Iterable[str],
        *,
        sources: Texts | None = None,
        limit: int | None = None,
        deep: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> Iterator[builtins.list[Hit]]:
        """The hits for each query in turn."""
        from memlib.recall.finding import Finder

        return Finder(self._workspace, filters, sources, limit).ask(queries, deep=deep)

    def search(
        self,
        query: str,
        *,
        regex: bool = False,
        sources: Texts | None = None,
        limit: int | None = None,
        **filters: Unpack[FilterOptions],
    ) -> builtins.list[Hit]:
        """Find by words, substring or typo, or by a regular expression. Loads no model."""
        from memlib.recall.finding import Finder

        return self._noted(query, Finder(self._workspace, filters, sources, limit).search(query, regex=regex))

    def evaluate(self, gold: PathLike, *, k: int = 10) -> Evaluation:
        """Score the best `k` hits of `ask` against a TOML file of queries and what they should find."""
        from memlib.app.evaluating import evaluate

        return evaluate(self._workspace, os.fspath(gold), k)

    def import_jsonl(self, file: PathLike | io.BufferedReader, *, scope: str | None = None) -> Imported:
        """Import a memory from each line. If any line is bad, nothing is imported."""
        from memlib.app.saving import after_changing
        from memlib.exchange.importing import import_memories

        source = os.fspath(file) if isinstance(file, (str, os.PathLike)) else file
        imported = import_memories(self._workspace, source, scope)
        after_changing(self._workspace)
        return imported

    def embed(self) -> Worked:
        """Finish all background work now."""
        from memlib.app.worker import finish_jobs

        return finish_jobs(self._workspace)

    def context(self) -> Context:
        """Which repository, space and database this folder leads to."""
        from memlib.app.status import context

        return context(self._workspace)

    def scopes(self) -> builtins.list[Scope]:
        from memlib.memories.scopes import list_scopes

        return list_scopes(self._workspace)

    def stats(self, *, all_scopes: bool = False) -> Stats:
        from memlib.app.status import stats

        return stats(self._workspace, read_filters(self._workspace, {"all_scopes": all_scopes}).scopes)

    def doctor(self) -> builtins.list[Finding]:
        """Check the installation."""
        from memlib.app.doctor import examine

        return examine(self._workspace)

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

    def log(
        self, *, session: str | None = None, limit: int = 50, all_scopes: bool = False
    ) -> builtins.list[Activity]:
        """The latest queries, injections, saves and feedback, oldest first. `session` may be `last`."""
        from memlib.app.timeline import timeline

        return timeline(
            self._workspace, session, read_filters(self._workspace, {"all_scopes": all_scopes}).scopes, limit
        )

    def forget_session(self, session: str) -> Undone:
        """Forget what a session saved, and put back what it changed."""
        from memlib.app.saving import after_changing
        from memlib.app.timeline import resolve_session
        from memlib.memories.by_session import undo_session

        undone = undo_session(self._workspace, resolve_session(self._workspace, session))
        after_changing(self._workspace)
        return undone

    def _noted(self, query: str, hits: builtins.list[Hit]) -> builtins.list[Hit]:
        from memlib.app.timeline import note_query

        note_query(self._workspace, query, [hit.id for hit in hits])
        return hits

    def _anchors_now(self, id: str, changes: Json, *, keep_explicit: bool) -> builtins.list[Json]:
        from memlib.memories.anchoring import Anchorer

        given = [] if keep_explicit else [each for each in changes["anchors"] if not each.get("auto")]
        return Anchorer(self._workspace).renewed(
            self.show(id), changes.get("text"), None if keep_explicit else given
        )

    def changes(self, revision: str | None = None) -> Changes:
        """The symbols that differ from HEAD or `revision`, their callers, and the memories that they put in doubt."""
        from memlib.app.changes import changes_since

        return changes_since(self._workspace, revision)

    def why(self, place: str) -> Why:
        """The conversations, memories and commits behind `PATH` or `PATH:LINE`."""
        from memlib.app.why import why

        return why(self._workspace, place)

    def _clean(self, **given: object) -> Json:
        from memlib.memories.content import Cleaner

        return Cleaner(self._workspace).clean(**given)

    def _change(self, id: str, action: str, changes: Json, if_revision: str | None = None) -> Memory:
        from memlib.app.saving import after_changing
        from memlib.memories import writing

        memory = self.show(writing.change(self._workspace, id, action, changes, if_revision))
        after_changing(self._workspace)
        return memory
