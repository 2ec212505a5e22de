"""Making anchors: from `--about`, from what a memory's text names, and afresh when it is confirmed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property

from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.memories import table
from memlib.memories.anchors.status import is_glob, locate, looks_like_path
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Memory
from memlib.memories.scopes import current_repository
from memlib.store.workspace import Workspace

MAX_AUTOMATIC = 5
_READ_CHARACTERS = 4_000
_MENTION = r"(`?)((?:\.{0,2}/)?\.?\w(?:[\w./-]|::)*)(\(?)"
_CODE_LIKE = r"[A-Za-z]\w*_\w|[a-z\d][A-Z]|^_\w|^[A-Z]\w+\.\w"
# A change to any method changes its class, so a class that is only mentioned would soon be flagged.
_CONTAINERS = ("class", "module", "interface", "struct", "trait", "enum", "namespace")


class Anchorer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _tree(self) -> Worktree | None:
        return Worktree(self._workspace, self._workspace.checkout) if self._workspace.checkout else None

    def explicit(self, target: str) -> Json:
        """A path is stored from the repository's root, so that it holds in every folder and clone."""
        if not (tree := self._tree):
            return {"target": target}
        written, _, name = target.partition("::")
        path = self._from_root(tree, written)
        if name and (contents := tree.contents(path)):
            found = [f"{path}::{each}" for each in contents.named(name.replace("::", "."))]
        elif tree.has(path) or is_glob(path):
            return self._at(tree, f"{path}::{name}" if name else path)
        else:
            suffix = name or ("" if "/" in target else target)
            found = tree.symbols_called(suffix) if suffix else []
            found = [
                each for each in found if not name or f"/{each}".partition("::")[0].endswith(f"/{written}")
            ]
        if len(found) > 1:
            raise InvalidInputError(
                f"{target} is ambiguous", f"Name one of: {', '.join(found[:10])}.", code="ambiguous"
            )
        if not found:
            self._workspace.warn(f"nothing here is called {target}, so its changes cannot be noticed")
            return {"target": f"{path}::{name}" if name else path}
        return self._at(tree, found[0])

    def automatic(self, text: str, explicit: Sequence[Json] = ()) -> list[Json]:
        """For the paths that the text names, and the identifiers that only one definition has."""
        if not (tree := self._tree):
            return []
        targets: dict[str, None] = {}
        for quoted, mention, called in re.findall(_MENTION, text[:_READ_CHARACTERS]):
            word = mention.rstrip(".-:")
            if ("/" in word or "." in word or quoted or called or re.search(_CODE_LIKE, word)) and len(
                targets
            ) < MAX_AUTOMATIC:
                targets |= dict.fromkeys(self._mentioned(tree, word, marked=bool(quoted or called)))
        taken = {anchor["target"] for anchor in explicit}
        return [self._at(tree, target, automatic=True) for target in targets if target not in taken]

    def renewed(self, memory: Memory, text: str | None, explicit: list[Json] | None) -> list[Json]:
        """The memory's anchors, tied to the code as it is now. New `text` or `explicit` anchors replace the old."""
        stored = table.head(self._workspace.db, memory.id)[1]["anchors"]
        here = memory.scope == current_repository(self._workspace)
        if not self._tree or (memory.scope.startswith("repo:") and not here):
            return stored if explicit is None else [{"target": anchor["target"]} for anchor in explicit]
        kept = list(explicit or [])
        for anchor, now in zip(stored, memory.about, strict=True):
            automatic = bool(anchor.get("auto"))
            if text is not None if automatic else explicit is not None:
                continue
            if now.status == "missing" and (moved := self._traced(self._tree, now.target)):
                kept.append(self._at(self._tree, moved, automatic=automatic))
            elif now.status == "missing":
                self._workspace.warn(f"{now.target} is gone, so the memory is no longer anchored to it")
            elif now.status == "unknown" and not self._tree.has(now.target.partition("::")[0]):
                kept.append(anchor)
            else:
                kept.append(self._at(self._tree, now.target, automatic=automatic))
        return kept + (self.automatic(text or memory.text, kept) if here else [])

    def _traced(self, tree: Worktree, target: str) -> str | None:
        from memlib.memories.anchors.moves import traced

        moved = traced(self._workspace, tree.checkout, target, tree.checkout.commit())
        return moved if moved and locate(tree, {"target": moved}, None)[1] != "missing" else None

    def _mentioned(self, tree: Worktree, word: str, *, marked: bool) -> list[str]:
        path, _, name = word.removeprefix("./").partition("::")
        if (
            path.strip("./")
            and not path.startswith(("/", "..", ".git/"))
            and ("/" in path or "." in path)
            and tree.has(path)
        ):
            contents = tree.contents(path) if name else None
            found = [f"{path}::{each}" for each in contents.named(name)] if contents else [path]
        elif (
            "/" in word
            or not (marked or looks_like_path(word) or re.search(_CODE_LIKE, word))
            or not tree.has_index()
        ):
            found = []
        elif looks_like_path(word) and (paths := tree.paths_that_may_be(word, None)):
            found = paths
        else:
            found = tree.symbols_called(word.replace("::", "."))
        return found if len(found) == 1 else []

    def _from_root(self, tree: Worktree, path: str) -> str:
        local = os.path.join(self._workspace.cwd, os.path.expanduser(path))
        if os.path.exists(local) or path.startswith(("/", "./", "../")):
            relative = os.path.relpath(os.path.realpath(local), tree.root)
            if not relative.startswith(".."):
                return relative
        return path

    def _at(self, tree: Worktree, target: str, *, automatic: bool = False) -> Json:
        path, _, name = target.partition("::")
        anchor: Json = {"target": target} | ({"auto": True} if automatic else {})
        if os.path.isdir(os.path.join(tree.root, path)):
            return anchor | {"target": path.rstrip("/") + "/"}
        if not (contents := tree.contents(path)) or (name and name not in contents.spans):
            return anchor
        anchor["fingerprint"] = contents.spans[name].fingerprint if name else contents.fingerprint
        only_a_place = automatic and (not name or contents.spans[name].kind in _CONTAINERS)
        return anchor | ({"place": True} if only_a_place else {})
