"""The part of `Mem` that keeps facts over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.base import coerce, times
from memlib.base.coerce import Texts
from memlib.memories.scopes import scopes_to_read
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from datetime import date

    from memlib.facts.model import Fact, SavedFact


def _time(given: str | date | None, *, end_of_day: bool = False) -> str | None:
    from memlib.base.dates import parse_time

    return parse_time(str(given), end_of_day=end_of_day) if given else None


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
        from memlib.app.saving import after_changing
        from memlib.facts import writing

        parts = writing.clean_parts(self._workspace, subject=subject, predicate=predicate, object=object)
        saved = writing.add(
            self._workspace, parts, _time(valid_from), _time(valid_to), scope, replace=replace
        )
        after_changing(self._workspace)
        return saved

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
        from memlib.facts.reading import holding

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
        from memlib.app.saving import after_changing
        from memlib.facts.writing import invalidate

        db, scopes = self._workspace.db, self._fact_scopes(scope)
        ended = invalidate(db, scopes, subject, predicate, object, _time(at))
        after_changing(self._workspace)
        return ended

    def kg_remove(self, id: str) -> Fact:
        """Take back a fact that never held: it leaves the timeline too."""
        from memlib.app.saving import after_changing
        from memlib.facts.writing import remove

        removed = remove(self._workspace, coerce.as_text(id, "id"))
        after_changing(self._workspace)
        return removed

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
        from memlib.facts.reading import timeline

        limit = None if limit is None else coerce.as_count(limit, "limit")
        return timeline(self._workspace.db, self._fact_scopes(scope, all_scopes), name, predicate, limit)

    def _fact_scopes(self, scope: Texts | None, everywhere: bool = False) -> list[str]:
        return scopes_to_read(self._workspace, coerce.as_texts(scope or [], "scope"), everywhere=everywhere)
