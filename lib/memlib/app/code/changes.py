"""`mem changes`: the symbols that a diff touches, their callers, and the memories that it puts in doubt."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise

from memlib.base.errors import InvalidInputError
from memlib.base.git import Checkout
from memlib.base.record import Record
from memlib.code.contents import Contents, Span
from memlib.code.index.access import CodeIndex, open_index
from memlib.code.languages.detection import HEADING
from memlib.memories.anchors.about import is_stale_in, memories_about
from memlib.memories.anchors.trees import git
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Memory
from memlib.memories.scopes import require_checkout
from memlib.store.workspace import Workspace

MAX_FILES = 2_000


class ChangedSymbol(Record):
    symbol: str
    kind: str
    path: str
    line: int
    change: str  # added, changed or removed
    callers: list[str]  # of a removed symbol: the files that still name it and its module


class Changes(Record):
    base: str | None  # the commit compared with
    files: list[str]
    symbols: list[ChangedSymbol]
    memories: list[Memory]


def base_commit(checkout: Checkout, revision: str | None) -> str | None:
    """Where this branch left `revision`, so that what others have added there since does not count."""
    if not revision:
        return checkout.commit()
    named = revision.removesuffix("HEAD").rstrip(".") if ".." in revision else revision
    commit = checkout.git("rev-parse", "-q", "--verify", "--end-of-options", f"{named}^{{commit}}")
    if not commit:
        raise InvalidInputError(
            f"git knows no commit {revision[:100]!r}",
            "Name one commit or branch to compare with, and fetch it if it is a remote's.",
        )
    return checkout.git("merge-base", commit, "HEAD") or commit


def changes_since(workspace: Workspace, revision: str | None) -> Changes:
    checkout = require_checkout(workspace)
    tree, base = Worktree(workspace, checkout), base_commit(checkout, revision)
    tracked = (
        git(checkout, "diff", "--name-only", "--no-renames", "-z", base, "--")
        if base
        else git(checkout, "ls-files", "-z")
    )
    untracked = git(checkout, "ls-files", "-z", "--others", "--exclude-standard")
    paths = sorted({path for listed in (tracked, untracked) for path in listed.split("\0") if path})
    if len(paths) > MAX_FILES:
        raise InvalidInputError(
            f"{len(paths):,} files differ, and the limit is {MAX_FILES:,}",
            "Name a nearer commit.",
            code="too_large",
        )
    index = open_index(workspace, refresh=8.0, build=True)
    assert index is not None
    with closing(index):
        symbols = [
            ChangedSymbol(
                symbol=f"{path}::{name}",
                kind=span.kind,
                path=path,
                line=span.line,
                change=change,
                callers=[] if span.kind == HEADING else _callers(index, tree, path, name, change),
            )
            for path in paths
            for name, span, change in _differences(
                tree.contents(path, base) if base else None, tree.contents(path)
            )
        ]
    doubted = {
        memory.id: memory
        for path in paths
        for memory in memories_about(workspace, path)
        if is_stale_in(memory, path)
    }
    return Changes(base=base, files=paths, symbols=symbols, memories=list(doubted.values()))


def _differences(before: Contents | None, after: Contents | None) -> Iterator[tuple[str, Span, str]]:
    old, new = (each.spans if each and not each.has_keys else {} for each in (before, after))
    differing = {
        name: "added" if name not in old else "removed" if name not in new else "changed"
        for name in {**new, **old}
        if name not in old or name not in new or old[name].fingerprint != new[name].fingerprint
    }
    containers = {name.rpartition(".")[0] for name in differing}
    containers |= _titles_over(differing, old) | _titles_over(differing, new)
    for name, change in differing.items():
        if change != "changed" or name not in containers:  # a class is not news when its method is
            yield name, new.get(name) or old[name], change


def _titles_over(differing: Iterable[str], spans: dict[str, Span]) -> set[str]:
    """The sections that hold another. Names do not show that, as they leave out a page's title and may have dots."""
    sections = sorted(
        (spans[name].line, name) for name in differing if name in spans and spans[name].kind == HEADING
    )
    return {name for (_, name), (line, _) in pairwise(sections) if line <= spans[name].end_line}


def _callers(index: CodeIndex, tree: Worktree, path: str, name: str, change: str) -> list[str]:
    from memlib.code.graph import neighbours

    if change != "removed":
        return [
            each.symbol for each in neighbours(index, [f"{path}::{name}"], "up") if each.edge != "imports"
        ]
    # The graph has no edge to what is gone, so look for the name in files that also name its module.
    word, module = name.rpartition(".")[2], os.path.splitext(os.path.basename(path))[0]
    listed = tree.checkout.git("grep", "-lwzF", "--untracked", "--all-match", "-e", word, "-e", module) or ""
    return [
        each
        for each in listed.split("\0")
        if each and (contents := tree.contents(each)) and contents.is_code and not contents.named(word)
    ]
