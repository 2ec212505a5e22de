"""The object that `memlib.open` returns. Each method imports what it needs, so that opening stays cheap."""

from __future__ import annotations

import builtins
import os
from typing import TYPE_CHECKING, Self

from memlib.app.api.code import CodeMethods
from memlib.app.api.exchange import ExchangeMethods
from memlib.app.api.facts import FactMethods
from memlib.app.api.gate import GateMethods
from memlib.app.api.mail import MailMethods
from memlib.app.api.memories import MemoryMethods
from memlib.app.api.review import ReviewMethods
from memlib.app.api.routines import RoutineMethods
from memlib.app.api.search import FindingMethods
from memlib.app.api.sessions import SessionMethods
from memlib.app.api.upkeep import UpkeepMethods
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    pass


def open(cwd: PathLike | None = None, db: PathLike | None = None) -> Mem:
    """mem as seen from the folder `cwd`. Nothing is created until something is saved."""
    return Mem(Workspace(cwd, db, env=os.environ))


def _write_files(workspace: Workspace, sequence: int) -> None:
    from memlib.exchange.mirror.tables import opted_in

    if not workspace.in_hook and any(everything for _, everything in opted_in(workspace.db).values()):
        from memlib.exchange.mirror.sync import write_saved

        write_saved(workspace, sequence)


class Mem(
    CodeMethods,
    ExchangeMethods,
    FactMethods,
    GateMethods,
    MailMethods,
    ReviewMethods,
    RoutineMethods,
    MemoryMethods,
    FindingMethods,
    SessionMethods,
    UpkeepMethods,
):
    """Every method raises `MemError` on failure. Use one object in each thread."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        workspace.after_save = _write_files

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    @property
    def warnings(self) -> builtins.list[str]:
        """What the command line would have printed as warnings. Clear the list to start afresh."""
        return self._workspace.warnings
