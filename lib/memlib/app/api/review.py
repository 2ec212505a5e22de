"""The part of `Mem` that walks through what needs a person."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from memlib.app.api.memories import MemoryMethods
from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.memories.filters import read_filters

if TYPE_CHECKING:
    from memlib.app.review.model import ReviewItem, Revised, Settled
    from memlib.app.review.queue import ReviewQueue


class ReviewMethods(MemoryMethods):
    def review(
        self, *, scope: Texts | None = None, all_scopes: bool = False, hurried: bool = False
    ) -> ReviewQueue:
        """The stale, conflicting, proposed and duplicate memories, the contradicted first. None is changed.

        If `hurried`, an unclear memory is given whenever 20 have been judged in a row and none is contradicted.
        """
        from memlib.app.review.queue import ReviewQueue

        names = coerce.as_texts(scope or [], "scope")
        scopes = read_filters(self._workspace, {"scope": names, "all_scopes": all_scopes}).scopes
        return ReviewQueue(self._workspace, scopes, hurried=hurried)

    def review_item(self, id: str) -> ReviewItem | None:
        """That item as it is now, perhaps with another id. None if it has been settled."""
        from memlib.app.review.items import Lead, item_for
        from memlib.memories.anchors.drift.run import Judge

        return item_for(self._workspace, Lead.of(coerce.as_text(id, "id")), Judge(self._workspace))

    def settle(self, id: str, action: str, value: str | None = None) -> Settled:
        """Take one of an item's choices. `value` is the text to `edit`, the target to `anchor`, or what to `choose`.

        `ConflictError` if its memories or their code have changed since the item was made.
        """
        from memlib.app.review.actions import settle

        given = None if value is None else coerce.as_text(value, "value")
        return settle(
            self, self._workspace, coerce.as_text(id, "id"), coerce.as_text(action, "action"), given
        )

    def unsettle(self, settled: Settled) -> ReviewItem | None:
        """Undo `settle`, and return the item again. `ConflictError` if a memory has been changed since."""
        from memlib.app.review.actions import unsettle

        unsettle(self._workspace, settled)
        return self.review_item(settled.item)

    def change_all(self, revisions: Mapping[str, str], action: str, value: str = "") -> list[Revised]:
        """`forget`, `restore`, `pin` or `unpin` memories; or with a `value`, `tag`, `untag`, `move` or `revert` them.

        `revisions` has the one that you saw of each id. If one is not current, `ConflictError`, and none is changed.
        """
        from memlib.app.review.bulk import change_all

        return change_all(
            self._workspace, revisions, coerce.as_text(action, "action"), coerce.as_text(value, "value")
        )

    def undo(self, revised: Sequence[Revised]) -> None:
        """Put memories back as they were. `ConflictError` if one has been changed since, and then none is."""
        from memlib.app.review.bulk import undo

        undo(self._workspace, revised)
