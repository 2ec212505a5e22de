"""The part of `Mem` that moves memories in and out."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    import io

    from memlib.exchange.importing import Imported


class ExchangeMethods:
    _workspace: Workspace

    def import_jsonl(self, file: PathLike | io.BufferedReader, *, scope: str | None = None) -> Imported:
        """Import a memory from each line. If any line is bad, nothing is imported."""
        from memlib.app.saving import after_changing
        from memlib.exchange.importing import import_memories

        source = os.fspath(file) if isinstance(file, (str, os.PathLike)) else file
        imported = import_memories(self._workspace, source, scope)
        after_changing(self._workspace)
        return imported
