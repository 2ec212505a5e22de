"""The part of `Mem` that keeps facts over time, and domain rules."""

from __future__ import annotations

import os
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from memlib.base import coerce, times
from memlib.base.coerce import Texts
from memlib.memories.scopes import scopes_to_read
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    from datetime import date

    from memlib.exchange.domain.model import DomainRule, DomainSynced, Listing
    from memlib.facts.model import Fact, SavedFact


def _time(given: str | date | None, *, end_of_day: bool = False) -> str | None:
    from memlib.base.dates import parse_time

    return parse_time(str(given), end_of_day=end_of_day) if given else None


def _list(
    workspace: Workspace, stack: ExitStack, source: str, location: str, scope: str, context: str
) -> Listing:
    if source == "file":
        from memlib.exchange.domain.folder import list_folder
        from memlib.memories.scopes import current_repository

        root = (
            workspace.checkout.root if workspace.checkout and scope == current_repository(workspace) else None
        )
        return list_folder(os.path.join(workspace.cwd, os.path.expanduser(location)), root, context)

    from memlib.exchange.domain import asana, notion
    from memlib.exchange.domain.service import Service

    if source == "notion":
        service = stack.enter_context(closing(Service(workspace, "Notion", notion.HEADERS)))
        return notion.list_database(service, location, context)
    return asana.list_project(stack.enter_context(closing(Service(workspace, "Asana"))), location, context)


class FactMethods:
    _workspace: Workspace

    def kg_add(
        self,
        subject: str,
        predicate: str,
        object: str,
        *,
        valid_from: str | date | None = None,
        valid_to: str | date | None = None,
        replace: bool = False,
        scope: str | None = None,
    ) -> SavedFact:
        """Record a fact, from now unless told. `replace` ends the other values of this subject and predicate."""
        from memlib.facts import writes

        parts = writes.clean_parts(self._workspace, subject=subject, predicate=predicate, object=object)
        return writes.add(self._workspace, parts, _time(valid_from), _time(valid_to), scope, replace=replace)

    def kg_query(
        self,
        name: str | None = None,
        *,
        predicate: str | None = None,
        as_of: str | date | None = None,
        direction: str = "both",
        scope: Texts | None = None,
        all_scopes: bool = False,
    ) -> list[Fact]:
        """The facts that hold now, or `as_of` a time, with `name` as subject (`out`), object (`in`) or either."""
        from memlib.facts.reads import holding

        at = _time(as_of, end_of_day=True) or times.now()
        return holding(
            self._workspace.db, self._fact_scopes(scope, all_scopes), name, predicate, direction, at
        )

    def kg_invalidate(
        self,
        subject: str,
        predicate: str | None = None,
        object: str | None = None,
        *,
        at: str | date | None = None,
        scope: Texts | None = None,
    ) -> list[Fact]:
        """End the facts that match, now or `at` a time. Given alone, `subject` is a fact's id."""
        from memlib.facts.writes import invalidate

        db, scopes = self._workspace.db, self._fact_scopes(scope)
        return invalidate(db, scopes, subject, predicate, object, _time(at))

    def kg_remove(self, id: str) -> Fact:
        """Take back a fact that never held: it leaves the timeline too."""
        from memlib.facts.writes import remove

        return remove(self._workspace, coerce.as_text(id, "id"))

    def kg_timeline(
        self,
        name: str | None = None,
        *,
        predicate: str | None = None,
        limit: int | None = None,
        scope: Texts | None = None,
        all_scopes: bool = False,
    ) -> list[Fact]:
        """Facts, ended ones too, in the order in which they began. `limit` keeps the latest."""
        from memlib.facts.reads import timeline

        limit = None if limit is None else coerce.as_count(limit, "limit")
        return timeline(self._workspace.db, self._fact_scopes(scope, all_scopes), name, predicate, limit)

    def _fact_scopes(self, scope: Texts | None, everywhere: bool = False) -> list[str]:
        return scopes_to_read(self._workspace, coerce.as_texts(scope or [], "scope"), everywhere=everywhere)

    def domain_sync(
        self,
        source: str,
        location: PathLike,
        *,
        scope: str | None = None,
        context: str | None = None,
        full: bool = False,
    ) -> DomainSynced:
        """Keep the rules of a folder, Notion database or Asana project. Bad items are in `problems`."""
        from memlib.base import files
        from memlib.base.errors import ConflictError, InvalidInputError
        from memlib.base.text import choice
        from memlib.exchange.domain.model import SOURCES
        from memlib.exchange.domain.sync import Sync
        from memlib.memories.scopes import scope_to_write

        workspace, source = self._workspace, choice(source, SOURCES, "source of rules")
        if not (location := os.fspath(location)):
            raise InvalidInputError("name the folder, database or project")
        scope = scope_to_write(workspace, scope)
        with ExitStack() as stack:
            if not stack.enter_context(files.lock(workspace.db.path + ".domain.lock", wait=False)):
                raise ConflictError("another sync of rules is running", "Try again when it has finished.")
            listing = _list(workspace, stack, source, location, scope, (context or "").strip())
            return Sync(workspace, scope, listing).run(full=full)

    def domain_rules(self) -> list[DomainRule]:
        """The synced rules in the scopes that recall covers here, and where each came from."""
        from memlib.exchange.domain.ledger import rules_in
        from memlib.memories.scopes import visible_scopes

        return rules_in(self._workspace.db, visible_scopes(self._workspace))
