"""The part of `Mem` that deals with the code graph."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from memlib.base import coerce
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    from memlib.app.code.browse import CodePlace
    from memlib.app.code.queries import Impact, SymbolDetails
    from memlib.code.graph import Edge
    from memlib.code.index.run import Indexed
    from memlib.history.silenced import Silenced
    from memlib.history.why import Why


class CodeMethods:
    _workspace: Workspace

    def index(self, folder: PathLike | None = None, *, rebuild: bool = False) -> Indexed:
        """Build or update the index of this checkout, or of another folder."""
        from memlib.code.index.run import index_now

        return index_now(self._workspace, os.fspath(folder) if folder else None, rebuild=rebuild)

    def code_places(self, text: str = "", *, limit: int = 50) -> list[CodePlace]:
        """Indexed files and symbols with `text` in their names. With none, the files that have most memories."""
        from memlib.app.code.browse import find_places

        return find_places(self._workspace, coerce.as_text(text, "text"), coerce.as_count(limit, "limit"))

    def story(self, name: str) -> Why:
        """Like `why`, but only of what is indexed: no ignored or skipped file is read."""
        from memlib.app.code.queries import explain_indexed

        return explain_indexed(self._workspace, coerce.as_text(name, "name"))

    def symbol(self, name: str, *, guesses: bool = False) -> SymbolDetails:
        """A definition, what uses it, what it uses, and the memories about it. Any unambiguous suffix names it."""
        from memlib.app.code.queries import describe_symbol

        return describe_symbol(self._workspace, name, guesses=guesses)

    def impact(self, name: str, *, direction: str = "up", depth: int = 3, guesses: bool = False) -> Impact:
        """What depends on a symbol or file (`up`), or what it depends on (`down`)."""
        from memlib.app.code.queries import trace_impact

        return trace_impact(self._workspace, name, direction=direction, depth=depth, guesses=guesses)

    def edges(self, kind: str | Sequence[str] = (), *, guesses: bool = False) -> list[Edge]:
        """The whole graph, or its edges of some kinds."""
        from memlib.app.code.queries import list_edges

        return list_edges(self._workspace, coerce.as_texts(kind, "kind"), guesses=guesses)

    def silence(self, id: str, *, undo: bool = False) -> Silenced:
        """Keep a commit, or the passage that holds a turn, from being quoted to agents unasked."""
        from memlib.history.silenced import set_silenced

        return set_silenced(self._workspace, id, not undo)
