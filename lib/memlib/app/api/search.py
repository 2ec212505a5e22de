"""The part of `Mem` that finds things."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Unpack

from memlib.base.coerce import Texts
from memlib.base.errors import InvalidInputError, StorageError
from memlib.memories.filters import FilterOptions
from memlib.store import meta
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    from memlib.app.code.changes import Changes
    from memlib.app.code.check import Checked
    from memlib.history.why import Why
    from memlib.recall.evaluation import Evaluation
    from memlib.recall.hits import Hit


class FindingMethods:
    _workspace: Workspace

    def ask(
        self,
        query: str,
        *,
        sources: Texts | None = None,
        limit: int | None = None,
        deep: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> list[Hit]:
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
    ) -> Iterator[list[Hit]]:
        """The hits for each query in turn."""
        from memlib.recall.sources import Finder

        self._renew_terms()
        return Finder(self._workspace, filters, sources, limit).ask(queries, deep=deep)

    def search(
        self,
        query: str,
        *,
        regex: bool = False,
        sources: Texts | None = None,
        limit: int | None = None,
        **filters: Unpack[FilterOptions],
    ) -> list[Hit]:
        """Find by words, substring or typo, or by a regular expression. Loads no model."""
        from memlib.recall.sources import Finder

        self._renew_terms()
        return self._noted(query, Finder(self._workspace, filters, sources, limit).search(query, regex=regex))

    def evaluate(self, gold: PathLike, *, k: int = 10) -> Evaluation:
        """Score the best `k` hits of `ask` against a TOML file of queries and what they should find."""
        from memlib.recall.evaluation import evaluate

        return evaluate(self._workspace, os.fspath(gold), k)

    def changes(self, revision: str | None = None) -> Changes:
        """The symbols that differ from HEAD or `revision`, their callers, and the memories that they put in doubt."""
        from memlib.app.code.changes import changes_since

        return changes_since(self._workspace, revision)

    def check_changes(self, revision: str | None = None) -> Checked:
        """The memories in `.mem/memories/` that the change since HEAD or `revision` makes stale. It uses no store."""
        from memlib.app.code.check import check_changes

        return check_changes(self._workspace, revision)

    def why(self, place: str) -> Why:
        """The conversations, memories and commits behind a symbol, `PATH` or `PATH:LINE`."""
        from memlib.app.code.queries import explain

        return explain(self._workspace, place)

    def _renew_terms(self) -> None:
        """After an upgrade, the first search need not wait for the worker."""
        db = self._workspace.db
        if db.exists and meta.get(db, meta.OUTDATED_TERMS):
            from memlib.upkeep import outdated_terms

            db.needs_worker = True
            with suppress(StorageError):  # a store that cannot be written can still be searched
                outdated_terms.run_job(self._workspace, {})

    def _noted(self, query: str, hits: list[Hit]) -> list[Hit]:
        from memlib.app.sessions.log import note_query

        note_query(self._workspace, query, [hit.id for hit in hits])
        return hits
