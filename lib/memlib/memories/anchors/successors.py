"""What a symbol or a key that is gone may have become, judged by how alike they read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from memlib.code.contents import Span
from memlib.memories.anchors.worktree import Worktree

FOLLOWED = 0.6  # the share of their pairs of neighbouring tokens that two bodies have in common
LEAD = 0.1  # over the next most alike
OFFERED = 0.3
MIN_PAIRS = 6  # shorter bodies are too often alike
MAX_CANDIDATES = 5
MAX_FILES = 20

Body = Counter[tuple[str, str]]


class _Gone(NamedTuple):
    commit: str  # one that has it
    kind: str
    body: Body


def reworked(tree: Worktree, path: str, name: str, paths: Iterable[str], commit: str | None) -> str | None:
    """The new symbol in `paths` that is plainly this one, renamed and edited."""
    if not (gone := _last_seen(tree, path, name, commit)) or gone.body.total() < MIN_PAIRS:
        return None
    ranked = _new_symbols(tree, gone, paths)
    if not ranked or ranked[0][0] < FOLLOWED:
        return None
    likeness, target, body = ranked[0]
    if len(ranked) > 1 and likeness - ranked[1][0] < LEAD:
        return None
    # Of several that went together, it is the heir of the one that it is most like.
    then, now = tree.contents(path, gone.commit), tree.contents(path)
    for other, span in then.spans.items() if then else ():
        went_too = other != name and span.kind == gone.kind and not (now and other in now.spans)
        if went_too and _likeness(_body(tree, path, other, span, gone.commit), body) >= likeness:
            return None
    return target


def candidates(tree: Worktree, target: str, commit: str | None = None) -> list[str]:
    """What a person might mean in place of a target that is not there, the likeliest first."""
    from difflib import get_close_matches

    path, _, name = target.partition("::")
    if not name:
        found = tree.paths_that_may_be(path, None) if "." in path or "/" in path else []
        found += get_close_matches(path, tree.files_beside(path), MAX_CANDIDATES, 0.7)
        found = [each for each in found if tree.has(each)]
        if "/" not in path:
            found += tree.symbols_like(path.rpartition(".")[2])
        return list(dict.fromkeys(found))[:MAX_CANDIDATES]
    found, contents = [], tree.contents(path)
    last = name.rpartition(".")[2]
    if contents is None or contents.is_code:
        if gone := _last_seen(tree, path, name, commit):
            paths = [
                path if tree.has(path) else tree.renames_since(commit).get(path, path),
                *tree.paths_changed(),
            ]
            found = [each for likeness, each, _ in _new_symbols(tree, gone, paths) if likeness >= OFFERED]
        found += tree.symbols_called(last)
    if contents:
        near = [*contents.named(last), *get_close_matches(name, contents.spans, MAX_CANDIDATES, 0.7)]
        found += [f"{path}::{each}" for each in near]
    return [each for each in dict.fromkeys(found) if each != target][:MAX_CANDIDATES]


def _last_seen(tree: Worktree, path: str, name: str, commit: str | None) -> _Gone | None:
    for each in tree.commits_that_may_define(path, name, commit):
        if (contents := tree.contents(path, each)) and (span := contents.spans.get(name)):
            return _Gone(each, span.kind, _body(tree, path, name, span, each))
    return None


def _new_symbols(tree: Worktree, gone: _Gone, paths: Iterable[str]) -> list[tuple[float, str, Body]]:
    """Those of its kind that were not there beside it, the most alike first."""
    kinds = ("function", "method") if gone.kind in ("function", "method") else (gone.kind,)
    ranked = []
    for path in list(dict.fromkeys(paths))[:MAX_FILES]:
        if not (now := tree.contents(path)) or not now.is_code:
            continue
        then = tree.contents(path, gone.commit)
        for name, span in now.spans.items():
            if span.kind in kinds and not (then and name in then.spans):
                body = _body(tree, path, name, span, None)
                ranked.append((_likeness(gone.body, body), f"{path}::{name}", body))
    return sorted(ranked, key=lambda each: -each[0])


def _body(tree: Worktree, path: str, name: str, span: Span, commit: str | None) -> Body:
    text = "\n".join(tree.lines(path, commit)[span.line - 1 : span.end_line])
    own = name.rpartition(".")[2]
    tokens = ("" if token == own else token for token in re.findall(r"\w+|[-+*/%<>=!&|]+", text))
    return Counter(pairwise(tokens))


def _likeness(first: Body, second: Body) -> float:
    return 2 * (first & second).total() / (first.total() + second.total() or 1)
