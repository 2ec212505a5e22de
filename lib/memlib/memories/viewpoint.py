"""Which of a memory's truths a worktree sees, and when a change begins another."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cached_property

from memlib.base import deadlines
from memlib.base.git import TRUNKS, Checkout
from memlib.base.record import Json
from memlib.code.contents import Contents, read_contents
from memlib.memories import branches, lineage, shared_files, truths
from memlib.memories.scopes import current_repository
from memlib.memories.truths import Truth
from memlib.store.database import Database
from memlib.store.workspace import Workspace

_SPARED_SECONDS = 1.5  # of a deadline, to give the memories in
_RETIRED = ("forgotten", "superseded")


def of(db: Database) -> Viewpoint:
    if not isinstance(db.viewpoint, Viewpoint):
        assert isinstance(db.viewer, Workspace)
        db.viewpoint = Viewpoint(db.viewer)
    return db.viewpoint


class Viewpoint:
    """It reads each file once. `sight.look_from` and any change to a memory's truths put an end to it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._truths: dict[str, list[Truth]] = {}
        self._seen: dict[str, Truth | None] = {}
        self._data: dict[str, bytes] = {}
        self._contents: dict[str, Contents | None] = {}

    def truths(self, memory_id: str) -> list[Truth]:
        if memory_id not in self._truths:
            history = lineage.in_order(lineage.stored(self._workspace.db, memory_id))
            self._truths[memory_id] = truths.live(history) if history else []
        return self._truths[memory_id]

    def seen(self, memory_id: str) -> Truth | None:
        """None if only another branch has the memory."""
        if memory_id not in self._seen:
            known = self.truths(memory_id)
            of_this_file = [each for each in known if each.file and self._has_file(each, each.file)]
            self._seen[memory_id] = self._best(of_this_file) or self.common(memory_id)
        return self._seen[memory_id]

    def common(self, memory_id: str) -> Truth | None:
        """What is seen here, leaving aside what any branch's file says."""
        return self._best([each for each in self.truths(memory_id) if not each.file])

    def look_up(self, scope: str, varies: str) -> bool | None:
        """What a row's `truths.answers` say for the code here. It spares a search the reading of revisions."""
        answers = json.loads(varies)
        if not answers or not self._checkout_of(scope) or deadlines.seconds_left() < _SPARED_SECONDS:
            return None
        targets, *cases = answers
        return next(
            (is_seen for is_seen, *marks in cases if self.fits(zip(targets, marks, strict=True))), None
        )

    def shows(self, memory_id: str, revision: str) -> bool:
        """Whether the row that was made from `revision` is the one to find the memory by."""
        if not (seen := self.seen(memory_id)):
            return False
        row = next((each for each in self.truths(memory_id) if each.current["id"] == revision), None)
        return row is seen or (row is not None and truths.face(row.content) == truths.face(seen.content))

    def _best(self, offered: list[Truth]) -> Truth | None:
        """The latest that was written for this very code; or else the latest whose change has come here."""
        if len(offered) < 2:
            return offered[0] if offered else None
        checkout = self._checkout_of(offered[0].content["scope"])
        if not checkout:
            return offered[-1]
        if deadlines.seconds_left() < _SPARED_SECONDS:
            familiar = (None, checkout.branch(), *TRUNKS)
            return next((each for each in reversed(offered) if each.branch in familiar), offered[0])
        fitting = next((each for each in reversed(offered) if self.fits(each.code.items())), None)
        if not fitting:
            return next((each for each in offered[:0:-1] if self._has_landed(checkout, each)), offered[0])
        about_more = [
            each
            for each in offered[offered.index(fitting) + 1 :]
            if self.fits(pair for pair in each.code.items() if pair[0] in fitting.code)
        ]
        return next((each for each in reversed(about_more) if self._has_landed(checkout, each)), fitting)

    def _has_landed(self, checkout: Checkout, truth: Truth) -> bool:
        fork, lines = truth.holds.get("fork"), truth.holds.get("lines", [])
        if not fork or (truth.branch and truth.branch == checkout.branch()):
            return True
        if lines and branches.mostly(lines, self._lines_now(checkout, truth.code)):
            return True
        answer = branches.history_of(self._workspace, checkout).has(fork, truth.code, lines)
        return truth.branch in (None, *TRUNKS) if answer is None else answer

    def holds_for(self, seen: Truth, content: Json) -> Json | None:
        """Where a change to `content` holds, if the code here is not what `seen` was written for."""
        before = seen.content
        reworded = any(content[name] != before[name] for name in ("text", "anchors"))
        retired = content["state"] in _RETIRED and before["state"] not in _RETIRED
        if not (reworded or retired) or not (checkout := self._checkout_of(before["scope"])):
            return None
        code = self.code_now(seen.code | truths.fingerprints(content))
        is_unchanged = self.fits(seen.code.items())
        if (is_unchanged and code.keys() == seen.code.keys()) or not (
            fork := branches.fork_point(checkout) or checkout.commit()
        ):
            return None
        lines = branches.changed_lines(checkout, fork, code, self._lines_now(checkout, code), seen.holds)
        if not lines and is_unchanged:  # only anchored to more of the trunk's code
            return None
        if not reworded:
            if not lines or branches.is_on_trunk(checkout):
                return None
            self._workspace.warn(
                "this branch changed the memory's code, so other branches keep it until this one is merged."
                f" To have it {content['state']} everywhere, do the same on {branches.trunk_of(checkout)}"
            )
        holds = {"code": truths.as_stored(code), "fork": fork, "lines": lines}
        return holds | ({"file": seen.file} if seen.file else {})

    def code_now(self, targets: Iterable[str]) -> dict[str, str]:
        """Each target's fingerprint, which is empty if it is gone."""
        return {target: self.fingerprints(target)[0] for target in targets}

    def fingerprints(self, target: str) -> list[str]:
        """The present one, and then any that an earlier release gave it."""
        path, _, name = target.partition("::")
        contents = self._read(path)
        return (contents and contents.fingerprints(name)) or [""]

    def fits(self, code: Iterable[tuple[str, str]]) -> bool:
        return all(mark in self.fingerprints(target) for target, mark in code)

    def _lines_now(self, checkout: Checkout, targets: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for target in targets:
            path, _, name = target.partition("::")
            if path not in self._data:
                self._data[path] = branches.read_file(checkout, path) or b""
            found |= branches.lines_of(self._data[path], self._read(path), name)
        return found

    def _read(self, path: str) -> Contents | None:
        if path not in self._contents and (checkout := self._workspace.checkout):
            self._contents[path] = read_contents(checkout.root, path, self._workspace.paths.cache)
        return self._contents.get(path)

    def _has_file(self, truth: Truth, version: str) -> bool:
        if not (checkout := self._checkout_of(truth.content["scope"])):
            return False
        path = shared_files.path_in(version)
        if (data := branches.read_file(checkout, f"{shared_files.FOLDER}/{path}")) is None:
            return version == shared_files.absence(path, checkout)
        confirmations = self._confirmations.get(shared_files.stem_of(path), [])
        return version == shared_files.version(path, shared_files.digest(data, confirmations))

    @cached_property
    def _confirmations(self) -> dict[str, list[str]]:
        checkout = self._workspace.checkout
        return shared_files.confirmations_in(f"{checkout.root}/{shared_files.FOLDER}") if checkout else {}

    @cached_property
    def _repository(self) -> str | None:
        return current_repository(self._workspace)

    def _checkout_of(self, scope: str) -> Checkout | None:
        return self._workspace.checkout if scope == self._repository else None
