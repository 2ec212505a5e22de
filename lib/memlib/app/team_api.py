"""The part of `Mem` that shares memories as Markdown files."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Record
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    from memlib.exchange.mirror import Mirrored
    from memlib.exchange.remote.syncing import Exchanged


class SyncReport(Record):
    folders: list[Mirrored]
    remote: Exchanged | None
    problems: list[str]  # those of the folders, and the server's


def _is_personal(scope: str) -> bool:
    from memlib.base.text import choice

    return choice(scope, ("repo", "user"), "scope that can be synced") == "user"


class TeamMethods:
    _workspace: Workspace

    def share(self, *ids: str) -> Mirrored:
        """Write these memories of this repository to `.mem/memories/`."""
        from memlib.app import mirroring

        return mirroring.share(self._workspace, ids)

    def sync_init(
        self, folder: PathLike | None = None, *, scope: str = "repo", all: bool = False
    ) -> Mirrored:
        """Opt this clone in to its shared memories, or with `scope="user"`, mirror personal ones to `folder`."""
        from memlib.app import mirroring

        if _is_personal(scope) != bool(folder):
            raise InvalidInputError(
                "a folder is named for personal memories, and only for them",
                "Run `mem sync init --scope user DIR`, or `mem sync init` for this repository's.",
            )
        if folder:
            return mirroring.init_user(self._workspace, os.fspath(folder))
        return mirroring.init_clone(self._workspace, everything=all)

    def sync_stop(self, *, scope: str = "repo") -> None:
        """Undo `sync_init`. Memories and files stay as they are."""
        from memlib.app import mirroring

        mirroring.opt_out(self._workspace, personal=_is_personal(scope))

    def sync(self) -> SyncReport:
        """Exchange changes with the server, if there is one, and with the folders that are mirrored here."""
        from memlib.app import mirroring
        from memlib.app.remote_api import sync_now

        remote, problems = None, []
        try:
            remote = sync_now(self._workspace)
        except MemError as error:  # the files need no server
            if not mirroring.is_mirrored(self._workspace):
                raise
            problems.append(str(error))
        if not remote and not mirroring.is_mirrored(self._workspace):
            raise InvalidInputError(
                "nothing is set up to sync here",
                "Run `mem sync init` to read and write this repository's shared memories, or set MEM_URL.",
                code="not_set_up",
            )
        folders = mirroring.sync(self._workspace)
        problems += [problem for each in folders for problem in each.problems]
        return SyncReport(folders=folders, remote=remote, problems=problems)
