"""`mem changes --check`: the shared memories that a change makes stale, from their files and git alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memlib.app.code.changes import base_commit
from memlib.base import times
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.git import Checkout
from memlib.base.record import Json, Record
from memlib.base.text import storable
from memlib.exchange.mirror.confirmations import confirmed
from memlib.exchange.mirror.files import MirrorFile, parse, read_folder
from memlib.exchange.mirror.folder import shared_folder
from memlib.memories.anchors.about import closeness
from memlib.memories.anchors.drift.model import CONTRADICTED, UNCLEAR, Code, StaleAnchor
from memlib.memories.anchors.drift.run import Comparer
from memlib.memories.anchors.drift.verdict import corrected
from memlib.memories.anchors.drift.versions import Versions
from memlib.memories.anchors.moves import traced
from memlib.memories.anchors.status import STALE, is_glob, locate
from memlib.memories.anchors.trees import After, Before, git
from memlib.memories.model import Anchor
from memlib.memories.shared_files import CONFIRMED, FOLDER, by_stem, confirmations_in, stem_of
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace


class StaleMemory(Record):
    id: str | None  # a file that was written by hand may have none
    path: str  # of its file, from the repository's root
    text: str
    about: list[Anchor]  # only those that the change makes stale
    verdict: str = UNCLEAR
    correction: str | None = None  # its text, if substitutions put all of it right
    changes: Sequence[StaleAnchor] = ()  # each of `about`, with its diff and particulars


class _Stale(NamedTuple):
    anchor: Anchor
    earlier_target: str
    earlier_code: Code | None


class Checked(Record):
    base: str  # the commit compared with
    checked: int  # the active shared memories
    stale: list[StaleMemory]


def check_changes(workspace: Workspace, revision: str | None) -> Checked:
    if not (checkout := workspace.checkout):
        raise InvalidInputError(f"{workspace.cwd} is not in a git repository", "Run the check in a clone.")
    base = _base(checkout, revision)
    change, folder, now = _Change(workspace, checkout, base), shared_folder(checkout), times.now()
    confirmations = confirmations_in(folder)
    active = [
        confirmed(file, confirmations.get(stem_of(file.path), []), change.fingerprints)
        for file in read_folder(folder, workspace.warn)
        if file.content["state"] == "active"
        and not (file.content["expires"] and file.content["expires"] <= now)
    ]
    stale = []
    for file in active:
        if memory := change.judged(f"{FOLDER}/{file.path}", file):
            stale.append(memory)
    stale.sort(key=lambda each: (each.verdict != CONTRADICTED, each.path))
    return Checked(base=base, checked=len(active), stale=stale)


def _base(checkout: Checkout, revision: str | None) -> str:
    if git(checkout, "rev-parse", "--is-shallow-repository") == "true" and revision:
        raise InvalidInputError(
            "this clone is shallow, so git cannot tell where the change starts",
            "Run `git fetch --unshallow`, or clone with the whole history (`fetch-depth: 0` in GitHub Actions).",
            code="shallow_clone",
        )
    if not (base := base_commit(checkout, revision)):
        raise InvalidInputError("there is no commit to compare with", "Commit first.")
    if checkout.git("merge-base", "--is-ancestor", base, "HEAD") is None:
        raise InvalidInputError(
            f"HEAD shares no history with {base[:10]}", "Name the branch that the change will be merged into."
        )
    return base


def _confirmations_among(paths: set[str]) -> dict[str, list[str]]:
    folder = f"{FOLDER}/{CONFIRMED}/"
    return by_stem(path.removeprefix(folder) for path in paths if path.startswith(folder))


def _words(file: MirrorFile) -> str:
    return " ".join(file.content["text"].split())


class _Change:
    def __init__(self, workspace: Workspace, checkout: Checkout, base: str) -> None:
        self._warn, self._checkout, self._base = workspace.warn, checkout, base
        self._before, self._after = Before(workspace, checkout, base), After(workspace, checkout, base)
        self._versions = Versions(checkout)
        self._comparer = Comparer(
            self._after, lambda code: Redactor(None).redact(storable(code), keep_lines=True)[0]
        )

    def judged(self, path: str, file: MirrorFile) -> StaleMemory | None:
        if not (stale := list(self._stale_anchors(path, file))):
            return None
        text, targets = file.content["text"], [anchor["target"] for anchor in file.content["anchors"]]
        compared = [
            self._comparer.compare(text, each.earlier_target, each.anchor, each.earlier_code, targets)
            for each in stale
        ]
        findings = [finding for _, found in compared for finding in found]
        return StaleMemory(
            id=file.id,
            path=path,
            text=text,
            about=[each.anchor for each in stale],
            verdict=CONTRADICTED if findings else UNCLEAR,
            correction=corrected(text, findings),
            changes=[anchor for anchor, _ in compared],
        )

    def _stale_anchors(self, path: str, file: MirrorFile) -> Iterator[_Stale]:
        anchors = file.content["anchors"]
        earlier = self._earlier.get(_words(file)) if self._is_touched(path) else (path, file)
        for anchor in anchors:
            if earlier and anchor in earlier[1].content["anchors"]:
                found = self._carried_over(anchor, earlier[0])
            elif anchor.get("fingerprint") and not self._was_there(anchor, file):
                found = self._made_here(anchor)
            else:
                continue  # the change's author wrote these words with the change in hand
            if found:
                yield found

    @cached_property
    def _earlier(self) -> dict[str, tuple[str, MirrorFile]]:
        """The memories whose files the change touches, as they were. They go by their words, as files get renamed."""
        paths = [
            path for path in self._before.files if path.startswith(f"{FOLDER}/") and self._is_touched(path)
        ]
        return {_words(file): (path, file) for path in paths if (file := self._version(path, self._base))}

    def fingerprints(self, target: str) -> list[str]:
        return self._after.fingerprints(target)

    def _is_touched(self, memory_path: str) -> bool:
        return memory_path in self._after.changed or stem_of(memory_path) in self._confirmed_here

    @cached_property
    def _confirmed_here(self) -> dict[str, list[str]]:
        return _confirmations_among(self._after.changed)

    @cached_property
    def _confirmed_at_base(self) -> dict[str, list[str]]:
        return _confirmations_among(self._before.files)

    def _was_there(self, anchor: Json, file: MirrorFile) -> bool:
        return any(
            old.id == file.id and anchor in old.content["anchors"] for _, old in self._earlier.values()
        )

    def _version(self, path: str, commit: str) -> MirrorFile | None:
        if (data := self._before.data(path, commit)) is None:
            return None
        try:
            file = parse(path, data)
        except MemError:
            return None
        names = self._confirmed_at_base.get(stem_of(path), []) if commit == self._base else []
        return confirmed(file, names, self._before.fingerprints)

    def _made_here(self, anchor: Json) -> _Stale | None:
        """An anchor that was added or confirmed in the change, and that a later part of it may have overtaken."""
        target, status = locate(self._after, anchor, self._base)
        # A memory that was stale already when it was shared is not this change's doing.
        if status not in STALE or self._after.fingerprint(target) == self._before.fingerprint(
            anchor["target"]
        ):
            return None
        return _Stale(Anchor(target=target, status=status), anchor["target"], self._versions.anchored(anchor))

    def _carried_over(self, anchor: Json, memory_path: str) -> _Stale | None:
        """An anchor that the change leaves as it was. It is judged by the code at the base."""
        anchor = anchor | {"target": re.sub(r"^\.?/(?=.)", "", anchor["target"])}
        if is_glob(anchor["target"]) and not self._before.has(anchor["target"].partition("::")[0]):
            return self._glob(anchor["target"])
        if self._is_untouched(anchor["target"]) or not (target := self._at_base(anchor, memory_path)):
            return None
        then, stored = self._before.fingerprint(target), anchor.get("fingerprint")
        moved_to, status = locate(self._after, anchor | {"target": target, "fingerprint": then}, self._base)
        if status not in STALE or stored in self._after.fingerprints(moved_to):
            return None
        was_stale = locate(self._before, anchor | {"target": target}, None)[1] in STALE
        if was_stale and not self._was_reworded_for(target, memory_path):
            return None
        old = self._versions.at(self._base, target)
        return _Stale(Anchor(target=moved_to, status=status), target, old.code if old else None)

    def _glob(self, pattern: str) -> _Stale | None:
        had, has = (
            any(closeness(pattern, path) is not None for path in tree.files)
            for tree in (self._before, self._after)
        )
        return _Stale(Anchor(target=pattern, status="missing"), pattern, None) if had and not has else None

    def _is_untouched(self, target: str) -> bool:
        """True of most anchors, and known without starting git."""
        path, _, name = target.partition("::")
        if path in self._after.changed or not self._after.has(path):
            return False
        return not name or bool(self._after.fingerprint(target))

    def _at_base(self, anchor: Json, memory_path: str) -> str | None:
        """The anchor's target in full, and through any move since it was written. None if it was gone already."""
        target: str = anchor["target"]
        path, _, name = target.partition("::")
        if self._before.fingerprint(target) if name else path in self._before.files:
            return target
        if not name and self._before.has(path):
            return path.rstrip("/") + "/"
        if not anchor.get("fingerprint") and (found := self._named(target)):
            if len(found) > 1:
                self._warn(
                    f"{memory_path}: {target} is not checked, as it may be any of {', '.join(found[:5])}"
                )
                return None
            return found[0]
        return self._moved_since_written(anchor, memory_path) or traced(
            self._before.workspace, self._checkout, target, self._base
        )

    def _moved_since_written(self, anchor: Json, memory_path: str) -> str | None:
        target = anchor["target"]
        if not (written := self._last_commit(memory_path, f"-S{target}")):
            return None
        # What it was written about may have been moved in that same commit, if a branch was squashed.
        since = self._checkout.git("rev-parse", "-q", "--verify", f"{written}^") or written
        known = anchor.get("fingerprint") or self._before.fingerprint(target, written)
        moved_to, status = locate(self._before, anchor | {"fingerprint": known}, since)
        return None if status == "missing" or moved_to == target else moved_to

    def _named(self, target: str) -> list[str]:
        """People write `tax_rate` or `tax.py::tax_rate` for `shop/tax.py::tax_rate`."""
        file, _, name = target.partition("::") if "::" in target else ("", "", target)
        name = name.replace("::", ".")
        return [
            f"{path}::{each}"
            for path in self._before.paths_that_may_define(name, None)
            if (not file or f"/{path}".endswith(f"/{file}")) and (contents := self._before.contents(path))
            for each in (
                contents.meant_by(name) if file else () if contents.has_headings else contents.named(name)
            )
        ]

    def _was_reworded_for(self, target: str, memory_path: str) -> bool:
        """A correction by hand leaves the old fingerprint in the file, yet holds for the code of its day."""
        commit = self._last_commit(memory_path)
        if not commit or self._before.fingerprint(target, commit) != self._before.fingerprint(target):
            return False
        old, new = self._version(memory_path, f"{commit}^"), self._version(memory_path, commit)
        return bool(old and new and _words(old) != _words(new))

    def _last_commit(self, path: str, *options: str) -> str:
        arguments = ("-1", "-s", "--no-show-signature", "--first-parent", "--format=%H", *options)
        return git(self._checkout, "log", *arguments, self._base, "--", path)
