"""An event handled only to see what would be said."""

from __future__ import annotations

from collections.abc import Callable

from memlib.app.hooks.hook import Hook, Result


class Rehearsal(Hook):
    def note(self, write: Callable[[], Result], otherwise: Result) -> Result:
        return otherwise

    def log(self, kind: str, reason: str, ids: list[str], given: str) -> None:
        """Nothing happened."""
