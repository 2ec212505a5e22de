"""The part of `Mem` that keeps business rules."""

from __future__ import annotations

import os
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    from memlib.exchange.domain.model import DomainRule, DomainSynced, Listing


class DomainMethods:
    _workspace: Workspace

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
        from memlib.app.saving import after_changing
        from memlib.base import files
        from memlib.base.errors import ConflictError, InvalidInputError
        from memlib.base.text import choice
        from memlib.exchange.domain.model import SOURCES
        from memlib.exchange.domain.syncing import Sync
        from memlib.memories.scopes import scope_to_write

        workspace, source = self._workspace, choice(source, SOURCES, "source of rules")
        if not (location := os.fspath(location)):
            raise InvalidInputError("name the folder, database or project")
        scope = scope_to_write(workspace, scope)
        with ExitStack() as stack:
            if not stack.enter_context(files.lock(workspace.db.path + ".domain.lock", wait=False)):
                raise ConflictError("another sync of rules is running", "Try again when it has finished.")
            listing = _list(workspace, stack, source, location, scope, (context or "").strip())
            synced = Sync(workspace, scope, listing).run(full=full)
        after_changing(workspace)
        return synced

    def domain_rules(self) -> list[DomainRule]:
        """The synced rules in the scopes that recall covers here, and where each came from."""
        from memlib.exchange.domain.ledger import rules_in
        from memlib.memories.scopes import visible_scopes

        return rules_in(self._workspace.db, visible_scopes(self._workspace))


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
