"""Making anchors: from `--about`, from what a memory's text names, and afresh when it is confirmed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.record import Json
from memlib.code.spellings import as_symbol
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
_CONTAINERS = ("class", "module", "interface", "struct", "trait", "enum", "namespace", "table", "block")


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
        full, found = self._meant(tree, target)
        if not found:
            problem, hint = self._absence(tree, target, full)
            path, _, name = full.partition("::")
            if self._stands_for_its_symbols(tree, path):
                problem = f"mem finds no symbol {name} in {path}"
                self._workspace.warn(f"{problem}, so the whole of {path} is anchored. {hint}".strip())
                return self._at(tree, path)
            self._workspace.warn(f"{problem}, so its changes cannot be noticed. {hint}".strip())
            return {"target": full}
        return self._at(tree, found)

    def _stands_for_its_symbols(self, tree: Worktree, path: str) -> bool:
        """Where mem may have overlooked a symbol, as it reads the file only in part."""
        from memlib.code.keys.outline import has_keys
        from memlib.code.languages.detection import GRAPH, depth_of, language_of

        if not (contents := tree.contents(path)) or has_keys(path):
            return False
        return bool(contents.problem) or depth_of(language_of(path, tree.data(path) or b"")) != GRAPH

    def require(self, memory: Memory, targets: Sequence[str]) -> None:
        """Refuse new anchors that are not there: they could never go stale, and would hide one that is."""
        if not (tree := self._tree) or self._is_foreign(memory):
            return
        for target in targets:
            full, found = self._meant(tree, target)
            if not self._is_there(tree, found or full) and full not in (each.target for each in memory.about):
                problem, hint = self._absence(tree, target, full)
                raise NotFoundError(f"{problem}, so {memory.id} was not changed", hint)

    def _is_foreign(self, memory: Memory) -> bool:
        return memory.scope.startswith("repo:") and memory.scope != current_repository(self._workspace)

    def _is_there(self, tree: Worktree, target: str) -> bool:
        path, _, name = target.partition("::")
        if not name:
            return tree.has(path) or (is_glob(path) and tree.has_match(path) is not False)
        contents = tree.contents(path)
        if contents and (name in contents.spans or not self._stands_for_its_symbols(tree, path)):
            return name in contents.spans
        # Where mem may have overlooked it, the name must at least occur.
        return any(re.split(r"::|\.", name)[-1] in line for line in tree.lines(path))

    def _absence(self, tree: Worktree, target: str, full: str) -> tuple[str, str]:
        """What is wrong, and a hint."""
        from memlib.code.keys.outline import has_keys
        from memlib.memories.anchors.successors import candidates

        path, _, name = full.partition("::")
        contents = tree.contents(path) if name else None
        if contents and contents.problem and has_keys(path):
            return (
                f"the keys of {path} cannot be read ({contents.problem})",
                "The whole file can be anchored.",
            )
        near = candidates(tree, full)
        return f"nothing here is called {target}", f"Did you mean {' or '.join(near)}?" if near else ""

    def _meant(self, tree: Worktree, target: str) -> tuple[str, str | None]:
        """The target from the repository's root, and what it names, if anything."""
        written, _, name = as_symbol(target).partition("::")
        path = self._from_root(tree, written)
        full = f"{path}::{name}" if name else path
        if name and (contents := tree.contents(path)):
            found = [f"{path}::{each}" for each in contents.meant_by(name)]
        elif tree.has(path) or is_glob(path):
            found = [full]
        else:
            found = tree.symbols_meant_by(name) if name else []
            found = [each for each in found if f"/{each}".partition("::")[0].endswith(f"/{written}")]
            if not found and not re.search(r"/(?!\d+$)", target):
                found = tree.symbols_meant_by(target)
        if len(found) > 1:
            raise InvalidInputError(
                f"{target} is ambiguous", f"Name one of: {', '.join(found[:10])}.", code="ambiguous"
            )
        return full, found[0] if found else None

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
        if not self._tree or self._is_foreign(memory):
            return stored if explicit is None else [{"target": anchor["target"]} for anchor in explicit]
        # Naming again what is gone leaves it as stale as it was.
        known = {anchor["target"]: anchor for anchor in stored if not anchor.get("auto")}
        kept = [each if "fingerprint" in each else known.get(each["target"], each) for each in explicit or []]
        for anchor, now in zip(stored, memory.about, strict=True):
            automatic = bool(anchor.get("auto"))
            if text is not None if automatic else explicit is not None:
                continue
            if now.status == "missing" and (moved := self._traced(self._tree, now.target)):
                kept.append(self._at(self._tree, moved, automatic=automatic))
            elif now.status == "missing":
                self._workspace.warn(f"{now.target} is gone, so the memory is no longer anchored to it")
            elif now.status == "unknown" and not self._tree.fingerprint(now.target):
                kept.append(self._learned(self._tree, anchor))
            else:
                kept.append(self._at(self._tree, now.target, automatic=automatic))
        return kept + (self.automatic(text or memory.text, kept) if here else [])

    def _learned(self, tree: Worktree, anchor: Json) -> Json:
        """A name that was stored as written, before mem could read its file, may be found there now."""
        path, _, name = anchor["target"].partition("::")
        contents = tree.contents(path) if name and "fingerprint" not in anchor else None
        found = contents.meant_by(name) if contents else []
        return self._at(tree, f"{path}::{found[0]}") if len(found) == 1 else anchor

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
