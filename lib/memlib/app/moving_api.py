"""The part of `Mem` that moves in from other memory tools."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    from memlib.exchange.importers.model import MovedIn


class MovingMethods:
    _workspace: Workspace

    def import_from(
        self, system: str, path: PathLike | None = None, *, scope: str | None = None, dry_run: bool = False
    ) -> MovedIn:
        """Bring in another tool's store, which is only read. What did not fit is in `left_behind`."""
        from memlib.app.saving import after_changing
        from memlib.exchange.importers.moving import move_in

        moved = move_in(self._workspace, system, os.fspath(path) if path else None, scope, dry_run=dry_run)
        if not dry_run:
            after_changing(self._workspace)
        return moved
