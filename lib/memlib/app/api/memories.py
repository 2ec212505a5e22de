"""The part of `Mem` that saves and changes memories."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Unpack

from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Json
from memlib.base.text import choice
from memlib.memories import reads
from memlib.memories.anchors.status import is_stale
from memlib.memories.filters import LISTABLE_STATES, FilterOptions, list_memories, memory_corpus, read_filters
from memlib.memories.model import Graph, Link, Memory, Purged, Revision, Saved
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from datetime import datetime

    from memlib.memories.anchors.drift.model import Judged
    from memlib.memories.browsing import Listing


class MemoryMethods:
    _workspace: Workspace

    def add(
        self,
        text: str,
        *,
        scope: str | None = None,
        kind: str | None = None,
        tags: Texts | None = None,
        about: Texts | None = None,
        when: Texts | None = None,
        cues: Texts | None = None,
        supersedes: Texts | None = None,
        branch: str | None = None,
        expires: str | datetime | None = None,
        pin: bool = False,
    ) -> Saved:
        """Save a memory, or return the one that already has this text."""
        from memlib.memories import writes

        fields = self._clean(
            text=coerce.as_text(text, "text"),
            kind=kind,
            tags=tags,
            about=about,
            when=when,
            cues=cues,
            branch=branch,
            expires=expires,
            pinned=pin,
        )
        superseded = coerce.as_texts(supersedes or [], "supersedes")
        with self._workspace.db.holding_worker():
            return self._saved(*writes.add(self._workspace, fields, scope, superseded))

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
        from memlib.upkeep.distill.sections import add_sections

        shared = self._clean(tags=tags, about=about, when=when, branch=branch, expires=expires, pinned=pin)
        with self._workspace.db.holding_worker():
            saved = add_sections(self._workspace, coerce.as_text(markdown, "text"), scope, shared)
            return [self._saved(memory_id, existing) for memory_id, existing in saved.items()]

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
        return reads.get(self._workspace, id)

    def diff(self, id: str) -> Judged:
        """The memory, with the change behind each stale anchor, a verdict, and a corrected text if there is one."""
        from memlib.history.changes import explained

        return explained(self._workspace, self.show(id))

    def stale(self, *, state: str = "active", **filters: Unpack[FilterOptions]) -> builtins.list[Judged]:
        """The stale memories with their verdicts, the contradicted first. `diff` adds commits and requests."""
        from memlib.memories.anchors.drift.run import Judge, contradicted_first

        judge, memories = Judge(self._workspace), self.list(state=state, **filters)
        return contradicted_first(judge.judge(memory) for memory in memories if is_stale(memory))

    def list(
        self, *, state: str = "active", limit: int | None = None, **filters: Unpack[FilterOptions]
    ) -> builtins.list[Memory]:
        """Pinned memories first, then the most recently changed. `state` may also be `expired` or `all`."""
        return list_memories(self._workspace, read_filters(self._workspace, filters), state, limit)

    def browse(
        self,
        words: str = "",
        *,
        state: str = "active",
        stale: bool = False,
        offset: int = 0,
        limit: int = 50,
        **filters: Unpack[FilterOptions],
    ) -> Listing:
        """A page of `list`: of the memories that hold each of `words`, or of the `stale` ones among them."""
        from memlib.memories import browsing

        workspace, state = self._workspace, choice(state, LISTABLE_STATES, "state")
        corpus = memory_corpus(workspace, read_filters(workspace, filters), state)
        return (browsing.stale_page_of if stale else browsing.page_of)(
            workspace,
            browsing.with_words(corpus, coerce.as_text(words, "words")),
            coerce.as_count(offset, "offset"),
            coerce.as_count(limit, "limit"),
        )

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
        cues: Texts | None = None,
        branch: str | None = None,
        expires: str | datetime | None = None,
        pin: bool | None = None,
    ) -> Memory:
        """Replace the fields given. An empty value clears one. `ConflictError` if `if_revision` is not current."""
        if about:
            from memlib.memories.anchors.anchorer import Anchorer

            Anchorer(self._workspace).require(self.show(id), coerce.as_texts(about, "about"))
        changes = self._clean(
            text=text,
            kind=kind,
            tags=tags,
            about=about,
            when=when,
            cues=cues,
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

    def restore(self, id: str, *, revision: str | None = None) -> Memory:
        """Make a forgotten, superseded or quarantined memory active again; with `revision`, as it was then."""
        from memlib.memories import writes

        if revision is None:
            return self._change(id, "restore", {"state": "active"})
        return self.show(writes.revert(self._workspace, id, coerce.as_text(revision, "revision")))

    def purge(self, *ids: str) -> builtins.list[Purged]:
        """Erase memories and their history for good, except from backups."""
        from memlib.memories.purge import purge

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
        from memlib.memories import writes

        return writes.link(self._workspace, id, to, kind, remove=remove)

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

    def _saved(self, memory_id: str, existing: bool) -> Saved:
        """Embed the memory at once, to name its near-duplicates. It is safe by now, so a failure only warns."""
        from memlib.app.admin.models import settle_embedding
        from memlib.embed.embedder import optional_embedder
        from memlib.memories import cues, table, triggers
        from memlib.memories.neighbours import near_duplicates

        workspace, memory = self._workspace, self._with_code_kept(self.show(memory_id))
        try:
            with optional_embedder(workspace) as embedder:
                if embedder:
                    embedder.catch_up(table.FEED, cues.FEED, triggers.FEED)
                    _ = embedder.calibration
                    settle_embedding(workspace, embedder.model.file)
                similar = near_duplicates(workspace, memory, embedder)
        except MemError as error:
            workspace.warn(f"saved, but not compared with other memories: {error}")
            similar = []
        return Saved(**memory.fields(), existing=existing, similar=similar)

    def _anchors_now(self, id: str, changes: Json, *, keep_explicit: bool) -> builtins.list[Json]:
        from memlib.memories.anchors.anchorer import Anchorer

        given = [] if keep_explicit else [each for each in changes["anchors"] if not each.get("auto")]
        return Anchorer(self._workspace).renewed(
            self.show(id), changes.get("text"), None if keep_explicit else given
        )

    def _clean(self, **given: object) -> Json:
        from memlib.memories.content import Cleaner

        return Cleaner(self._workspace).clean(**given)

    def _change(self, id: str, action: str, changes: Json, if_revision: str | None = None) -> Memory:
        from memlib.memories import writes

        memory = self.show(writes.change(self._workspace, id, action, changes, if_revision))
        return self._with_code_kept(memory) if "anchors" in changes else memory

    def _with_code_kept(self, memory: Memory) -> Memory:
        if memory.about:
            from memlib.memories.anchors.drift.run import Judge

            Judge(self._workspace).keep_code(memory)
        return memory
