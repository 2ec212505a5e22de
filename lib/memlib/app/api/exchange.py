"""The part of `Mem` that moves memories in and out, and shares them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Json, Record
from memlib.memories.filters import read_filters
from memlib.memories.model import Memory
from memlib.store.workspace import PathLike, Workspace

if TYPE_CHECKING:
    import io
    from collections.abc import Iterator

    from memlib.exchange.importers.model import MovedIn
    from memlib.exchange.mirror import Mirrored
    from memlib.exchange.record_import import Imported
    from memlib.exchange.remote.round_trip import Exchanged


class SyncReport(Record):
    folders: list[Mirrored]
    remote: Exchanged | None
    problems: list[str]  # those of the folders, and the server's


def _is_personal(scope: str) -> bool:
    from memlib.base.text import choice

    return choice(scope, ("repo", "user"), "scope that can be synced") == "user"


class ExchangeMethods:
    _workspace: Workspace

    def import_jsonl(self, file: PathLike | io.BufferedReader, *, scope: str | None = None) -> Imported:
        """Merge an export, or save a memory from each plain line. If any line is bad, nothing is imported."""
        from memlib.exchange.record_import import import_memories

        source = os.fspath(file) if isinstance(file, (str, os.PathLike)) else file
        return import_memories(self._workspace, source, scope)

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
        from memlib.memories import reads, table, writes

        workspace = self._workspace
        memory_id = reads.resolve_id(workspace.db, id)
        with writes.changing(workspace) as source:
            table.resolve(workspace.db, memory_id, revision, source)
        return reads.get(workspace, memory_id)

    def import_from(
        self, system: str, path: PathLike | None = None, *, scope: str | None = None, dry_run: bool = False
    ) -> MovedIn:
        """Bring in another tool's store, which is only read. What did not fit is in `left_behind`."""
        from memlib.exchange.importers.run import move_in

        return move_in(self._workspace, system, os.fspath(path) if path else None, scope, dry_run=dry_run)

    def share(self, *ids: str) -> Mirrored:
        """Write these memories of this repository to `.mem/memories/`."""
        from memlib.exchange.mirror import sync as mirroring

        return mirroring.share(self._workspace, ids)

    def unshare(self, shared: Mirrored) -> Mirrored:
        """Undo `share`: remove the files that it wrote, unless git has them. The memories stay."""
        from memlib.exchange.mirror import sync as mirroring

        return mirroring.unshare(self._workspace, shared.written)

    def sync_init(
        self, folder: PathLike | None = None, *, scope: str = "repo", all: bool = False
    ) -> Mirrored:
        """Opt this clone in to its shared memories, or with `scope="user"`, mirror personal ones to `folder`."""
        from memlib.exchange.mirror import sync as mirroring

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
        from memlib.exchange.mirror import sync as mirroring

        mirroring.opt_out(self._workspace, personal=_is_personal(scope))

    def sync(self) -> SyncReport:
        """Exchange changes with the server, if there is one, and with the folders that are mirrored here."""
        from memlib.app.admin.redact import carry_out_received
        from memlib.exchange.mirror import sync as mirroring
        from memlib.exchange.remote.sync import sync_now

        remote, problems = None, []
        try:
            remote = sync_now(self._workspace, carry_out_received)
        except MemError as error:  # the files need no server
            if not mirroring.is_mirrored(self._workspace):
                raise
            problems.append(str(error))
        if remote:
            problems += [f"not synced: {each}" for each in remote.refused]
        if not remote and not mirroring.is_mirrored(self._workspace):
            raise InvalidInputError(
                "nothing is set up to sync here",
                "Run `mem sync init` to read and write this repository's shared memories, or set MEM_URL.",
                code="not_set_up",
            )
        folders = mirroring.sync(self._workspace)
        problems += [problem for each in folders for problem in each.problems]
        return SyncReport(folders=folders, remote=remote, problems=problems)
