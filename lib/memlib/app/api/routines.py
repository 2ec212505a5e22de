"""The part of `Mem` that gives a project its first memory, and ends a session in good order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.app.prime.run import Primed
    from memlib.app.sessions.wrap_up import WrapUp


class RoutineMethods:
    _workspace: Workspace

    def prime(self, *, sessions: bool = True) -> Primed:
        """Read this project's code, history, build files and, with `sessions`, its past conversations."""
        from memlib.app.prime.run import prime

        return prime(self._workspace, sessions=sessions)

    def session_wrap(self, session: str | None = None, *, then: str | None = None) -> WrapUp:
        """Capture a session, and say whether anything is left open. `then` is `compact` or `exit`."""
        from memlib.app.sessions.wrap_up import wrap_up

        return wrap_up(self._workspace, then, session)
