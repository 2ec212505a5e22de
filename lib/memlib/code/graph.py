"""Questions about the graph of one index."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.record import Record
from memlib.code import roles
from memlib.code.facts import GUESS
from memlib.code.index import CodeIndex
from memlib.store.connection import as_list

EDGE_KINDS = ("calls", "extends", "references", "imports")  # the most telling first
DIRECTIONS = ("up", "down")
MAX_CANDIDATES = 20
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


def _select(index: CodeIndex, condition: str, *bindings: object) -> list[Symbol]:
    rows = index.db.rows(
        f"SELECT {_COLUMNS} FROM symbols WHERE {condition} ORDER BY path, line, symbol", bindings
    )
    return [Symbol(**dict(zip(Symbol._fields, row, strict=True))) for row in rows]


def _file(path: str) -> Symbol:
    return Symbol(symbol=path, kind="file", path=path, line=1, end_line=1, signature="", doc="")


def find_symbols(index: CodeIndex, name: str) -> list[Symbol]:
    """Every symbol or file whose spelling ends with `name`, at a `/`, `::` or dot; only one if it is spelt in full."""
    if exact := _select(index, "symbol = ?", name):
        return exact
    named = _select(index, "name = ?", re.split(r"\.|::", name)[-1] or name)
    found = [each for each in named if each.symbol.endswith((f"::{name}", f".{name}", f"/{name}"))]
    if index.db.value("SELECT 1 FROM files WHERE path = ?", (name,)):
        return [_file(name)] if "." in name or not found else found
    if found:
        return found
    paths = index.db.column(
        "SELECT path FROM files WHERE substr(path, -length(?1)) = ?1 ORDER BY 1", (f"/{name}",)
    )
    return [*map(_file, paths)] or _by_native_spelling(named, name)


def _by_native_spelling(named: list[Symbol], name: str) -> list[Symbol]:
    """Such as `shop.tax.rate`, `Cart::total`, or `cart.py::total` for a method."""
    if (file := name.partition("::")[0]) != name and "." in file:
        rest = "." + name.partition("::")[2].replace("::", ".")
        return [each for each in named if f"/{each.path}".endswith(f"/{file}") and each.symbol.endswith(rest)]
    wanted = "." + name.replace("::", ".")
    return [each for each in named if _dotted(each).endswith(wanted)]


def _dotted(symbol: Symbol) -> str:
    module = re.sub(r"/(__init__|index|mod)$", "", os.path.splitext(symbol.path)[0])
    return f".{module.replace('/', '.')}.{symbol.symbol[len(symbol.path) + 2 :]}"


def find_symbol(index: CodeIndex, name: str) -> Symbol:
    """The only match, or an error that lists the candidates."""
    found = find_symbols(index, name)
    if len(found) == 1:
        return found[0]
    if not found:
        raise NotFoundError(f"no symbol or file is named {name}", _suggestion(index, name))
    more = f" and {len(found) - MAX_CANDIDATES:,} more" if len(found) > MAX_CANDIDATES else ""
    listed = ", ".join(each.symbol for each in found[:MAX_CANDIDATES])
    raise InvalidInputError(
        f"{name} is ambiguous: {listed}{more}", "Give more of the name.", code="ambiguous"
    )


def _suggestion(index: CodeIndex, name: str) -> str:
    import difflib

    last = re.split(r"\.|::", name)[-1]
    names = index.db.column(
        "SELECT DISTINCT name FROM symbols WHERE abs(length(name) - ?) <= 2 AND (name LIKE ? OR name LIKE ?)",
        (len(last), last[:2] + "%", "%" + last[-2:]),
    )
    near = difflib.get_close_matches(last, names, n=1, cutoff=0.75)
    return f"Did you mean `{near[0]}`?" if near else "`mem search --in code` finds code by its words."


def members(index: CodeIndex, symbol: str) -> list[Symbol]:
    """All that is defined within a symbol or a file."""
    return _select(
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
    *owners, name = symbol.partition("::")[2].split(".")
    return bool(owners) and name in ("__init__", "constructor", owners[-1])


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
    return _select(index, f"symbol IN ({kin})", owner, name, GUESS)
