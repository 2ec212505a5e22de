"""Questions about the graph of one index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from memlib.base.record import Record
from memlib.code import languages, roles
from memlib.code.facts import GUESS
from memlib.code.index.access import CodeIndex
from memlib.store.connection import as_list

EDGE_KINDS = ("calls", "extends", "references", "imports")  # the most telling first
DIRECTIONS = ("up", "down")
_COLUMNS = "symbol, kind, path, line, end_line, signature, doc"
_AMONG = "IN (SELECT value FROM json_each(?))"


class Symbol(Record):
    symbol: str
    kind: str  # `file` for a file's top level
    path: str
    line: int
    end_line: int
    signature: str
    doc: str


class Edge(Record):
    from_: str
    to: str
    kind: str
    confidence: float
    line: int  # of the first use, in the file of `from_`


class Reached(Record):
    """A symbol, and the edge by which it was first reached."""

    symbol: str
    kind: str
    path: str
    line: int
    depth: int
    via: str  # the symbol one step nearer to the start
    edge: str
    confidence: float
    test: bool


def select(index: CodeIndex, condition: str, *bindings: object) -> list[Symbol]:
    rows = index.db.rows(
        f"SELECT {_COLUMNS} FROM symbols WHERE {condition} ORDER BY path, line, symbol", bindings
    )
    return [Symbol(**dict(zip(Symbol._fields, row, strict=True))) for row in rows]


def members(index: CodeIndex, symbol: str) -> list[Symbol]:
    """All that is defined within a symbol or a file."""
    return select(
        index, "path = ?1 OR (symbol > ?1 || '.' AND symbol < ?1 || '/' AND instr(?1, '::'))", symbol
    )


def is_test(symbol: str) -> bool:
    path, _, name = symbol.partition("::")
    return _is_test_file(path) or (path.endswith(".rs") and name.startswith(("tests.", "test.")))


@lru_cache(maxsize=4096)
def _is_test_file(path: str) -> bool:
    return roles.role_of(path) == roles.TEST


def edges(
    index: CodeIndex, kinds: Sequence[str] = (), *, guesses: bool = False, under: str = ""
) -> Iterator[Edge]:
    """`under` is how the spelling of one of their ends begins, such as a folder, a file or a class."""
    rows = index.db.stream(
        f"SELECT * FROM edges WHERE confidence >= ? AND kind {_AMONG}"
        " AND (instr(origin, ?3) = 1 OR instr(target, ?3) = 1) ORDER BY origin, target, kind",
        (0 if guesses else GUESS, as_list(kinds or EDGE_KINDS), under),
    )
    return (Edge(**dict(zip(Edge._fields, row, strict=True))) for row in rows)


def neighbours(
    index: CodeIndex, symbols: Sequence[str], direction: str, *, guesses: bool = False, depth: int = 1
) -> list[Reached]:
    """One entry for each edge that leads to (`up`) or from (`down`) the symbols."""
    return [_reached(row, depth) for row in _step(index, symbols, direction, guesses)]


Step = tuple[str, str, str, float, str | None, str | None, int | None]


def _step(index: CodeIndex, symbols: Sequence[str], direction: str, guesses: bool) -> list[Step]:
    near, far = ("target", "origin") if direction == "up" else ("origin", "target")
    return index.db.rows(
        f"SELECT e.{far}, e.{near}, e.kind, e.confidence, s.kind, s.path, s.line"
        f" FROM edges e LEFT JOIN symbols s ON s.symbol = e.{far}"
        f" WHERE e.{near} {_AMONG} AND e.confidence >= ? ORDER BY 1, 2, 3",
        (as_list(symbols), 0 if guesses else GUESS),
    )


def _reached(step: Step, depth: int) -> Reached:
    symbol, via, edge, confidence, kind, path, line = step
    return Reached(
        symbol=symbol,
        kind=kind or "file",
        path=path or symbol,
        line=line or 1,
        depth=depth,
        via=via,
        edge=edge,
        confidence=confidence,
        test=is_test(symbol),
    )


def impact(
    index: CodeIndex,
    symbols: Sequence[Symbol | str],
    direction: str = "up",
    depth: int = 3,
    *,
    guesses: bool = False,
    with_members: bool = True,
) -> list[Reached]:
    """What depends on the symbols (`up`), or what they depend on (`down`), each once at its least depth."""
    start = [each if isinstance(each, str) else each.symbol for each in symbols]
    if with_members:
        start += [member.symbol for symbol in start for member in members(index, symbol)]
    seen, frontier, found = set(start), start, []
    for level in range(1, depth + 1):
        steps = _step(index, frontier, direction, guesses)
        frontier = []
        for step in sorted(steps, key=lambda step: (step[3] < GUESS, EDGE_KINDS.index(step[2]))):
            symbol, via, edge = step[:3]
            if symbol not in seen:
                seen.add(symbol)
                found.append(_reached(step, level))
                # A file that imports a name is touched by a change to it, but that file's own importers are not.
                if not (direction == "up" and edge == "imports" and "::" in via):
                    frontier.append(symbol)
        if not frontier:
            break
    return sorted(found, key=lambda each: (each.depth, each.path, each.line, each.symbol))


def is_initialiser(symbol: str) -> bool:
    path, _, own = symbol.partition("::")
    *owners, name = own.split(".")
    return bool(owners) and name in (owners[-1], *languages.of_path(path).initialisers)


def namesakes(index: CodeIndex, method: Symbol, direction: str) -> list[Symbol]:
    """The methods that it overrides (`down`), or that override it (`up`). A call of one may run another."""
    if method.kind != "method" or is_initialiser(method.symbol):
        return []
    owner, _, name = method.symbol.rpartition(".")
    near, far = ("target", "origin") if direction == "up" else ("origin", "target")
    kin = (
        f"WITH RECURSIVE kin (type) AS (SELECT ?1 UNION SELECT {far} FROM edges JOIN kin ON {near} = type"
        " WHERE kind = 'extends' AND confidence >= ?3) SELECT type || '.' || ?2 FROM kin WHERE type != ?1"
    )
    return select(index, f"symbol IN ({kin})", owner, name, GUESS)
