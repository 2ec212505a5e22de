"""Answering `symbol`, `impact`, `edges` and `why`, from an index that is built or mended as need be."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

from memlib.base import coerce
from memlib.base.errors import InvalidInputError, NotFoundError, StorageError
from memlib.base.record import Record
from memlib.base.text import choice, storable
from memlib.code import graph
from memlib.code.graph import Edge, Reached, Symbol
from memlib.code.index.access import CodeIndex, open_index
from memlib.code.mentions import blind_spots, unread_uses
from memlib.code.names import find_symbol, find_symbols, other_parts, symbol_at
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.history.companions import Companion
    from memlib.history.why import Why
    from memlib.memories.model import Memory

Answer = TypeVar("Answer")


class SymbolDetails(Symbol):
    callers: list[Reached]
    callees: list[Reached]
    bases: list[Reached]
    subclasses: list[Reached]
    overrides: list[Symbol]
    overridden_by: list[Symbol]
    references: list[Reached]  # what names it without calling it
    importers: list[Reached]
    imports: list[Reached]
    members: list[Symbol]
    memories: list[Memory]
    blind_spots: Sequence[str] = ()  # if no use is known, why one may have been missed
    mentions: Sequence[str] = ()  # and the files that have its name
    guessed: Sequence[str] = ()  # if some use is known, the users that only `guesses` would add


class Impact(Record):
    symbol: str
    kind: str
    path: str
    line: int
    direction: str
    depth: int
    reached: list[Reached]
    tests: list[str]
    overrides: list[str]  # methods whose callers may reach it too
    changes_with: list[Companion]  # the files that commits usually change together with its file
    blind_spots: Sequence[str] = ()  # if nothing is reached, why something may have been missed
    mentions: Sequence[str] = ()  # and, upwards, the files that have its name
    guessed: Sequence[str] = ()  # if some use is known, the direct users that only `guesses` would add


def answer(workspace: Workspace, question: Callable[[CodeIndex], Answer]) -> Answer:
    try:
        return _answer_once(workspace, question)
    except StorageError as error:
        if error.code != "damaged":
            raise
    from memlib.code.index.run import index_now

    index_now(workspace, rebuild=True)
    return _answer_once(workspace, question)


def _answer_once(workspace: Workspace, question: Callable[[CodeIndex], Answer]) -> Answer:
    if not (index := open_index(workspace, build=True)):
        raise StorageError("another process replaced the code index", "Try again shortly.", code="busy")
    with closing(index):
        index.db.run("BEGIN")  # so that every step sees the same graph
        return question(index)


def _find(workspace: Workspace, index: CodeIndex, name: str) -> Symbol:
    """A path may also be absolute, or relative to the working folder."""
    name = storable(coerce.as_text(name, "name")).strip().removesuffix("()")
    if not name:
        raise InvalidInputError("the name is empty", "Name a symbol or a file.")
    file, _, line = name.rpartition(":")
    if "." in file and ":" not in file and line.isdecimal() and len(line) < 10:  # such as a hit's id
        return symbol_at(index, _find(workspace, index, file), int(line))
    path, separator, rest = name.partition("::")
    if "." in path and os.path.isfile(full := os.path.join(workspace.cwd, path)):
        path = storable(os.path.relpath(os.path.realpath(full), index.root))
        if reason := index.db.value("SELECT skipped FROM listed WHERE path = ?", (path,)):
            raise NotFoundError(f"{path} is not indexed: it is skipped as {reason}")
        if "/" in name and not index.db.value("SELECT 1 FROM listed WHERE path = ?", (path,)):
            raise NotFoundError(
                f"{path} is not indexed", "It is ignored, or lies outside the checkout or `index.include`."
            )
        if find_symbols(index, path + separator + rest):
            name = path + separator + rest
    return find_symbol(index, name)


def describe_symbol(workspace: Workspace, name: str, *, guesses: bool = False) -> SymbolDetails:
    from memlib.memories.anchors.about import memories_about

    def describe(index: CodeIndex) -> SymbolDetails:
        found = _find(workspace, index, name)
        up, down = (graph.neighbours(index, [found.symbol], way, guesses=guesses) for way in graph.DIRECTIONS)
        members = _direct(graph.members(index, found.symbol))
        # A constructor call leads to the initialiser, and is a call of the class as well.
        initialisers = [each.symbol for each in members if graph.is_initialiser(each.symbol)]
        up += _of_kind(graph.neighbours(index, initialisers, "up", guesses=guesses), "calls")
        calling = {each.symbol for each in up if each.edge == "calls"}
        is_used = any(each.symbol != found.symbol for each in up)
        reasons, mentions = ([], []) if is_used else blind_spots(index, found)
        return SymbolDetails(
            **found.fields(),
            callers=_of_kind(up, "calls"),
            callees=_of_kind(down, "calls"),
            bases=_of_kind(down, "extends"),
            subclasses=_of_kind(up, "extends"),
            overrides=graph.namesakes(index, found, "down"),
            overridden_by=graph.namesakes(index, found, "up"),
            references=[each for each in _of_kind(up, "references") if each.symbol not in calling],
            importers=_of_kind(up, "imports"),
            imports=_of_kind(down, "imports"),
            members=members,
            memories=[],
            blind_spots=reasons,
            mentions=mentions,
            guessed=_guessed(index, [found], up, with_members=False) if is_used else [],
        )

    found = answer(workspace, describe)
    symbol = None if found.symbol == found.path else found.symbol
    return found.replace(memories=memories_about(workspace, found.path, symbol))


def _guessed(index: CodeIndex, used: list[Symbol], known: list[Reached], *, with_members: bool) -> list[str]:
    """So that the known users are not taken for all of them."""
    listed = {each.symbol for each in known}
    users = graph.impact(index, used, depth=1, guesses=True, with_members=with_members)
    return [each.symbol for each in sorted(users, key=lambda each: each.test) if each.symbol not in listed]


def _of_kind(neighbours: list[Reached], kind: str) -> list[Reached]:
    unique = {each.symbol: each for each in reversed(neighbours) if each.edge == kind}
    return sorted(unique.values(), key=lambda each: (each.test, each.path, each.line))


def _direct(members: list[Symbol]) -> list[Symbol]:
    names = {each.symbol for each in members}
    return [each for each in members if each.symbol.rpartition(".")[0] not in names]


def trace_impact(
    workspace: Workspace, name: str, *, direction: str = "up", depth: int = 3, guesses: bool = False
) -> Impact:
    from memlib.history.companions import companions_of

    direction = choice(direction, graph.DIRECTIONS, "direction")
    if not (depth := coerce.as_count(depth, "depth")):
        raise InvalidInputError("the depth must be 1 or more")

    def trace(index: CodeIndex) -> Impact:
        found = _find(workspace, index, name)
        parts = [found, *other_parts(index, found)]
        reached = graph.impact(index, parts, direction, depth, guesses=guesses)
        reasons, mentions = blind_spots(index, found) if direction == "up" and not reached else ([], [])
        if direction == "down" and (reason := unread_uses(index, found)):
            reasons = [reason]
        return Impact(
            symbol=found.symbol,
            kind=found.kind,
            path=found.path,
            line=found.line,
            direction=direction,
            depth=depth,
            reached=reached,
            tests=_tests(reached),
            overrides=[each.symbol for each in graph.namesakes(index, found, "down")],
            changes_with=[],
            blind_spots=reasons,
            mentions=mentions,
            guessed=_guessed(index, parts, reached, with_members=True)
            if direction == "up" and reached
            else [],
        )

    impact = answer(workspace, trace)
    return impact.replace(changes_with=companions_of(workspace, impact.path))


def explain(workspace: Workspace, target: str) -> Why:
    """`target` is a symbol, PATH, PATH:LINE or PATH:FIRST-LAST. A path needs no code index."""
    from memlib.history import why

    if place := why.place_named(workspace, coerce.as_text(target, "place")):
        return why.why_place(workspace, place)
    return explain_indexed(workspace, target)


def explain_indexed(workspace: Workspace, target: str) -> Why:
    from memlib.history import why

    def find(index: CodeIndex) -> tuple[Symbol, bool]:
        found = _find(workspace, index, why.split_lines(target).path)
        return found, find_symbols(index, why.last_name(found.symbol)) == [found]

    found, is_unique = answer(workspace, find)
    if found.symbol == found.path:
        return why.why_place(workspace, why.split_lines(target)._replace(path=found.path))
    return why.why_symbol(workspace, found, is_unique=is_unique)


def _tests(reached: list[Reached]) -> list[str]:
    """A test file is named only if nothing in it is."""
    tests = [each for each in reached if each.test]
    detailed = {each.path for each in tests if each.symbol != each.path}
    return sorted(each.symbol for each in tests if each.symbol not in detailed)


def list_edges(
    workspace: Workspace, kinds: Sequence[str], *, guesses: bool = False, under: str = ""
) -> list[Edge]:
    under = storable(under).strip().removeprefix("./")
    wanted = [choice(kind, graph.EDGE_KINDS, "kind of edge") for kind in kinds]
    return answer(workspace, lambda index: list(graph.edges(index, wanted, guesses=guesses, under=under)))
