"""The part of `Mem` that moves memories in and out."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.base.record import Json
from memlib.memories.filters import read_filters
from memlib.memories.model import Memory
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    import io
    from collections.abc import Iterator

    from memlib.exchange.importing import Imported


class ExchangeMethods:
    _workspace: Workspace

    def import_jsonl(self, file: PathLike | io.BufferedReader, *, scope: str | None = None) -> Imported:
        """Merge an export, or save a memory from each plain line. If any line is bad, nothing is imported."""
        from memlib.app.saving import after_changing
        from memlib.exchange.importing import import_memories

        source = os.fspath(file) if isinstance(file, (str, os.PathLike)) else file
        imported = import_memories(self._workspace, source, scope)
        after_changing(self._workspace)
        return imported

    def export(
        self, *, scope: Texts | None = None, all_scopes: bool = False, sessions: bool = False
    ) -> Iterator[Json]:
        """All that is durable in these scopes, as records that `import_jsonl` reads a line apiece."""
        from memlib.exchange.records import export

        names = coerce.as_texts(scope or [], "scope")
        scopes = read_filters(self._workspace, {"scope": names, "all_scopes": all_scopes}).scopes
        return export(self._workspace, scopes, sessions=sessions)

    def resolve(self, id: str, revision: str | None = None) -> Memory:
        """Choose between concurrent edits: the one at `revision`, or else the memory as it is."""
        from memlib.app.saving import after_changing
        from memlib.memories import reading, table, writing

        workspace = self._workspace
        memory_id = reading.resolve_id(workspace.db, id)
        with writing.changing(workspace) as source:
            table.resolve(workspace.db, memory_id, revision, source)
        after_changing(workspace)
        return reading.get(workspace, memory_id)
