"""What a symbol or a key that is gone may have become, judged by how alike they read."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from memlib.code.contents import Span
from memlib.memories.anchors.worktree import Worktree, of_its_sort

FOLLOWED = 0.6  # the share of their pairs of neighbouring tokens that two bodies have in common
LEAD = 0.1  # over the next most alike
OFFERED = 0.3
SPELT_ALIKE = 0.75
MIN_PAIRS = 6  # shorter bodies are too often alike
MAX_CANDIDATES = 5
MAX_FILES = 20

Body = Counter[tuple[str, str]]


class _Gone(NamedTuple):
    commit: str  # one that has it
    paths: list[str]  # that changed when it went
    kind: str
    body: Body


def reworked(tree: Worktree, path: str, name: str, paths: Iterable[str], commit: str | None) -> str | None:
    """The new symbol, in `paths` or in what changed as it went, that is plainly this one, renamed and edited."""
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
    path, _, name = target.partition("::")
    found = _symbols_for(tree, path, name, commit) if name else _paths_for(tree, path)
    return [each for each in dict.fromkeys(found) if each != target][:MAX_CANDIDATES]


def _paths_for(tree: Worktree, path: str) -> list[str]:
    found = tree.paths_that_may_be(path, None) if "." in path or "/" in path else []
    found += _spelt_alike(
        path, tree.files_beside(path), lambda each: os.path.splitext(os.path.basename(each.rstrip("/")))[0]
    )
    found = [each for each in found if tree.has(each)]
    return found if "/" in path else found + tree.symbols_like(_own_name(path))


def _symbols_for(tree: Worktree, path: str, name: str, commit: str | None) -> list[str]:
    found, contents, own = [], tree.contents(path), _own_name(name)
    if contents is None or not contents.has_keys:
        if gone := _last_seen(tree, path, name, commit):
            home = path if tree.has(path) else tree.renames_since(commit).get(path, path)
            found = [each for _, each, _ in _new_symbols(tree, gone, [home])]
        for spelling in dict.fromkeys((own, f"_{own}", own.lstrip("_"))):
            found += tree.symbols_called(spelling)
    if contents:
        found += [f"{path}::{each}" for each in _spelt_alike(name, contents.spans, _own_name)]
    return found


def _own_name(name: str) -> str:
    return name.rpartition(".")[2]


def _spelt_alike(wanted: str, names: Iterable[str], part: Callable[[str], str]) -> list[str]:
    """Only the last `part` has to be: neighbours all share the rest."""
    names = list(names)
    near = get_close_matches(part(wanted), set(map(part, names)), MAX_CANDIDATES, SPELT_ALIKE)
    return get_close_matches(wanted, [each for each in names if part(each) in near], MAX_CANDIDATES, 0)


def _last_seen(tree: Worktree, path: str, name: str, commit: str | None) -> _Gone | None:
    for each, paths in tree.pasts(path, name, commit):
        if (contents := tree.contents(path, each)) and (span := contents.spans.get(name)):
            return _Gone(each, of_its_sort(path, paths), span.kind, _body(tree, path, name, span, each))
    return None


def _new_symbols(tree: Worktree, gone: _Gone, paths: Iterable[str]) -> list[tuple[float, str, Body]]:
    """Those of its kind that were not there beside it, the most alike first."""
    from memlib.code.languages.detection import language_of

    kinds = ("function", "method") if gone.kind in ("function", "method") else (gone.kind,)
    ranked = []
    # Its own file may be a script with no ending.
    homes = dict.fromkeys([*paths, *filter(language_of, gone.paths)])
    for path in list(homes)[:MAX_FILES]:
        now = tree.contents(path)
        for name, span in now.spans.items() if now else ():
            body = _body(tree, path, name, span, None) if span.kind in kinds else Body()
            likeness = _likeness(gone.body, body)
            if likeness >= OFFERED and not tree.fingerprint(f"{path}::{name}", gone.commit):
                ranked.append((likeness, f"{path}::{name}", body))
    return sorted(ranked, key=lambda each: -each[0])


def _body(tree: Worktree, path: str, name: str, span: Span, commit: str | None) -> Body:
    text = "\n".join(tree.lines(path, commit)[span.line - 1 : span.end_line])
    own = _own_name(name)
    tokens = ("" if token == own else token for token in re.findall(r"\w+|[-+*/%<>=!&|]+", text))
    return Counter(pairwise(tokens))


def _likeness(first: Body, second: Body) -> float:
    return 2 * (first & second).total() / (first.total() + second.total() or 1)
