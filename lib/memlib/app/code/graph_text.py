"""The code graph's answers as plain lines, for a terminal or an agent. Control characters are escaped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from memlib.base.text import count, one_line, printable
from memlib.code.facts import GUESS

if TYPE_CHECKING:
    from memlib.app.code.queries import Impact, SymbolDetails
    from memlib.code.graph import Edge, Reached, Symbol
    from memlib.code.index.run import Indexed
    from memlib.memories.model import Memory
    from memlib.store.workspace import Workspace

TEXT_WIDTH = 300
NAMED_SKIPS = 3
NAMED_MENTIONS = 25
NAMED_GUESSES = 5
_DEPTHS = {
    "graph": "Symbols and their uses",
    "definitions": "Symbols, but not their uses",
    "keys": "Keys, for anchors",
    "syntax": "No symbols; anchors ignore comments",
}
_PASSIVE = {"calls": "called", "extends": "extended", "references": "referenced", "imports": "imported"}


def _place(each: Symbol | Reached | Impact) -> str:
    return each.symbol if each.symbol == each.path else f"{each.symbol}  line {each.line}"


def _neighbour(each: Reached) -> str:
    return _place(each) + ("  (guess)" if each.confidence < GUESS else "")


def _memory(memory: Memory) -> str:
    from memlib.memories.anchors.drift.access import contradiction
    from memlib.memories.anchors.status import is_stale

    marks = "".join(f"[{mark}] " for mark in (is_stale(memory) and "stale", contradiction(memory)) if mark)
    return f"{memory.id}  {marks}{one_line(memory.text, TEXT_WIDTH)}"


def _section(title: str, lines: Sequence[str], limit: int | None) -> Iterator[str]:
    if lines:
        yield f"{title} ({len(lines):,}):"
        yield from (f"  {line}" for line in lines[:limit])
        if limit is not None and len(lines) > limit:
            yield f"  … and {len(lines) - limit:,} more"


def symbol_lines(workspace: Workspace, result: SymbolDetails, limit: int | None = None) -> list[str]:
    """`limit` is the most entries to give under each heading."""
    from memlib.memories.anchors.drift.access import worst_first  # which `mem index` need not load

    span = "" if result.symbol == result.path else f"  lines {result.line}-{result.end_line}"
    lines = [f"{result.symbol}  {result.kind}{span}"]
    lines += [f"  {one_line(text, TEXT_WIDTH)}" for text in (result.signature, result.doc) if text]
    sections = {
        "Memories": [_memory(memory) for memory in worst_first(workspace, result.memories)],
        "Extends": [*map(_neighbour, result.bases)],
        "Subclasses": [*map(_neighbour, result.subclasses)],
        "Overrides": [*map(_place, result.overrides)],
        "Overridden by": [*map(_place, result.overridden_by)],
        "Members": [
            f"{each.symbol.partition('::')[2]}  {each.kind}  line {each.line}" for each in result.members
        ],
        "Callers": [*map(_neighbour, result.callers)],
        "Callees": [*map(_neighbour, result.callees)],
        "Referenced by": [*map(_neighbour, result.references)],
        "Imported by": [*map(_neighbour, result.importers)],
        "Imports": [*map(_neighbour, result.imports)],
    }
    for title, entries in sections.items():
        lines += _section(title, entries, limit)
    return [*map(printable, [*lines, *_guessed(result), *_unseen(result, "What uses it")])]


def _guessed(result: SymbolDetails | Impact) -> Iterator[str]:
    return _section("May also be used by, going by the name alone", result.guessed, NAMED_GUESSES)


def _unseen(result: SymbolDetails | Impact, what: str, *, lists_mentions: bool = True) -> Iterator[str]:
    if result.blind_spots:
        yield f"{what} is not known: {'; '.join(result.blind_spots)}."
        yield from _section("Files that mention it", result.mentions, NAMED_MENTIONS)
        if lists_mentions and not result.mentions:
            yield "No indexed file mentions it elsewhere."


def impact_lines(result: Impact, limit: int | None = None) -> list[str]:
    """A tree, indented by depth. `limit` keeps that many of the nearest symbols, and as many tests."""
    total, up = len(result.reached), result.direction == "up"
    dispatch = [*_section("It may also run in place of", result.overrides, limit)] if up else []
    if not total:
        nothing = "Nothing in the index is known to use it." if up else "It uses nothing in the index."
        unseen = [*_unseen(result, "What uses it" if up else "What it uses", lists_mentions=up)]
        return [*map(printable, [_place(result), *(unseen or [nothing]), *dispatch, *_companions(result)])]
    spread = f"{count(total, 'symbol')} in {count(len({each.path for each in result.reached}), 'file')}"
    lines = [_place(result), f"{'Used by' if up else 'Uses'} {spread}, to depth {result.depth}:"]
    lines += _tree(result, result.reached[:limit])
    if limit is not None and total > limit:
        lines.append(f"  … and {total - limit:,} more")
    if up:
        lines += _section("Tests reached", result.tests, limit) if result.tests else ["No test is reached."]
    return [*map(printable, [*lines, *_guessed(result), *dispatch, *_companions(result)])]


def _companions(result: Impact) -> Iterator[str]:
    for title, are_tests in (("Files", False), ("Tests", True)):
        files = [each for each in result.changes_with if each.test == are_tests]
        lines = [f"{each.path}  in {each.together} of {each.commits} commits" for each in files]
        yield from _section(f"{title} that usually change with {result.path.rpartition('/')[2]}", lines, None)


def _tree(result: Impact, shown: list[Reached]) -> Iterator[str]:
    children = defaultdict(list)
    for each in shown:
        children[each.via if each.depth > 1 else result.symbol].append(each)
    waiting = children[result.symbol][::-1]
    while waiting:
        each = waiting.pop()
        member = each.via.partition("::")[2] if each.depth == 1 and each.via != result.symbol else ""
        if result.direction == "up":
            how = f"{each.edge} {member}".rstrip()
        else:
            how = _PASSIVE[each.edge] + (f" by {member}" if member else "")
        yield f"{'  ' * each.depth}{_neighbour(each)}  [{how}]"
        waiting += children[each.symbol][::-1]


def mermaid_lines(result: Impact, limit: int | None = None) -> list[str]:
    """A flowchart whose arrows go from a user to what it uses. `limit` keeps that many of the nearest symbols."""
    total, result = len(result.reached), result.replace(reached=result.reached[:limit])
    names = dict.fromkeys(
        [result.symbol, *(name for each in result.reached for name in (each.via, each.symbol))]
    )
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    escapes = {ord(char): f"#{ord(char)};" for char in '#"<>&`\n'}
    lines = ["flowchart LR", *(f'  {node}["{name.translate(escapes)}"]' for name, node in ids.items())]
    members = dict.fromkeys(
        each.via for each in result.reached if each.depth == 1 and each.via != result.symbol
    )
    lines += [f"  n0 --- {ids[member]}" for member in members]
    for each in result.reached:
        user, used = (each.symbol, each.via) if result.direction == "up" else (each.via, each.symbol)
        lines.append(f"  {ids[user]} {'-.->' if each.confidence < GUESS else '-->'}|{each.edge}| {ids[used]}")
    lines += [f"  %% Not known: {reason}" for reason in result.blind_spots]
    if total > len(result.reached):
        lines.append(f"  %% and {total - len(result.reached):,} more")
    return [*map(printable, lines)]


def edge_lines(edges: Iterable[Edge]) -> Iterator[str]:
    return (printable(f"{each.from_}  {each.kind}  {each.to}  {each.confidence:.2f}") for each in edges)


def indexed_lines(result: Indexed) -> list[str]:
    totals = (
        f"{count(result.files, 'file')}, {count(result.symbols, 'symbol')}, {count(result.edges, 'edge')}"
    )
    lines = [f"Indexed {result.root}: {totals} ({result.updated:,} updated, {result.removed:,} removed)"]
    for depth, readings in groupby(result.readings, key=lambda each: each.depth):
        if depth in _DEPTHS:
            lines.append(
                f"{_DEPTHS[depth]}: " + ", ".join(f"{each.language} {each.files:,}" for each in readings)
            )
        else:
            lines.append(f"Only searched as text: {count(sum(each.files for each in readings), 'file')}")
    for reason, paths in result.skipped_files.items():
        named = ", ".join(paths[:NAMED_SKIPS]) + (", …" if len(paths) > NAMED_SKIPS else "")
        lines.append(f"Skipped {count(len(paths), f'{reason} file')}: {named}")
    return [*map(printable, lines)]
