"""The object that `memlib.open` returns. Each method imports what it needs, so that opening stays cheap."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Self, Unpack

from memlib.app.chat_api import ChatMethods
from memlib.app.code_api import CodeMethods
from memlib.app.context_api import ContextMethods
from memlib.app.discipline_api import DisciplineMethods
from memlib.app.domain_api import DomainMethods
from memlib.app.exchange_api import ExchangeMethods
from memlib.app.facts_api import FactMethods
from memlib.app.finding_api import FindingMethods
from memlib.app.hygiene_api import HygieneMethods
from memlib.app.moving_api import MovingMethods
from memlib.app.rule_api import RuleMethods
from memlib.app.session_api import SessionMethods
from memlib.app.team_api import TeamMethods
from memlib.app.upkeep_api import UpkeepMethods
from memlib.app.watch_api import WatchMethods
from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.memories import reading
from memlib.memories.filters import FilterOptions, list_memories, read_filters
from memlib.memories.model import Graph, Link, Memory, Purged, Revision, Saved
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    from datetime import datetime


def open(cwd: PathLike | None = None, db: PathLike | None = None) -> Mem:
    """mem as seen from the folder `cwd`. Nothing is created until something is saved."""
    return Mem(Workspace(cwd, db))


class Mem(
    ChatMethods,
    CodeMethods,
    ContextMethods,
    DisciplineMethods,
    DomainMethods,
    ExchangeMethods,
    FactMethods,
    FindingMethods,
    HygieneMethods,
    MovingMethods,
    RuleMethods,
    SessionMethods,
    TeamMethods,
    UpkeepMethods,
    WatchMethods,
):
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

    def confirm(self, id: str) -> Memory:
        """Say that a memory holds: anchor it to the code as it is now, and if it was proposed, make it active."""
        from memlib.exchange.mirror.tables import rewrite_at_next_sync
        from memlib.upkeep.proposals import confirm

        memory_id = confirm(self._workspace, id)
        rewrite_at_next_sync(self._workspace.db, memory_id)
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
        """Make a forgotten, superseded or quarantined memory active again."""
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

    def feedback(self, id: str, signal: str, *, here: str | None = None) -> Memory:
        """`up`, `down` and `weak-down` move its confidence. `irrelevant` keeps it out of situations like `here`."""
        from memlib.memories import feedback

        situation = None if here is None else coerce.as_text(here, "here")
        return self.show(feedback.give(self._workspace, id, coerce.as_text(signal, "signal"), situation))

    def history(self, id: str) -> builtins.list[Revision]:
        """Its revisions, with those of the memories that it superseded or was superseded by, oldest first."""
        from memlib.memories import links

        return links.history(self._workspace.db, id)

    def graph(self, id: str, depth: int = 2) -> Graph:
        """The memories within `depth` links of this one."""
        from memlib.memories import links

        return links.graph(self._workspace, id, depth)

    def _anchors_now(self, id: str, changes: Json, *, keep_explicit: bool) -> builtins.list[Json]:
        from memlib.memories.anchoring import Anchorer

        given = [] if keep_explicit else [each for each in changes["anchors"] if not each.get("auto")]
        return Anchorer(self._workspace).renewed(
            self.show(id), changes.get("text"), None if keep_explicit else given
        )

    def _clean(self, **given: object) -> Json:
        from memlib.memories.content import Cleaner

        return Cleaner(self._workspace).clean(**given)

    def _change(self, id: str, action: str, changes: Json, if_revision: str | None = None) -> Memory:
        from memlib.app.saving import after_changing
        from memlib.memories import writing

        memory = self.show(writing.change(self._workspace, id, action, changes, if_revision))
        after_changing(self._workspace)
        return memory
