"""From a name, as people and agents write it, to the symbol or file that it means."""

from __future__ import annotations

import os
import re

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.code import languages
from memlib.code.facts import Project
from memlib.code.graph import Symbol, select
from memlib.code.index.access import CodeIndex
from memlib.code.languages.common import packages_of
from memlib.code.languages.detection import HEADING
from memlib.code.languages.rules import TYPES
from memlib.code.spellings import as_symbol, dotted, is_heading

MAX_CANDIDATES = 20


def _file(path: str) -> Symbol:
    return Symbol(symbol=path, kind="file", path=path, line=1, end_line=1, signature="", doc="")


def find_symbols(index: CodeIndex, name: str) -> list[Symbol]:
    """Every symbol or file whose spelling ends with `name`, at a `/`, `::` or dot; only one if it is spelt in full."""
    if exact := select(index, "symbol = ?", name):
        return exact
    named = select(index, f"kind != '{HEADING}' AND name = ?", re.split(r"\.|::", name)[-1] or name)
    found = [each for each in named if each.symbol.endswith((f"::{name}", f".{name}", f"/{name}"))]
    if index.db.value("SELECT 1 FROM files WHERE path = ?", (name,)):
        return [_file(name)] if "." in name or not found else found
    if found:
        return found
    paths = index.db.column(
        "SELECT path FROM files WHERE substr(path, -length(?1)) = ?1 ORDER BY 1", (f"/{name}",)
    )
    return [*map(_file, paths)] or _by_native_spelling(named, name) or _modules(index, name)


def loosely_named(index: CodeIndex, written: str) -> list[Symbol]:
    """For what is not the end of any code's name: in its language's own spelling, SQL in any case, or a heading."""
    file, _, name = as_symbol(written).partition("::")
    if not name or not re.search(r"[./]", file):
        file, name = "", written
    within = "(?1 = '' OR substr('/' || path, -length(?1) - 1) = '/' || ?1)"
    plain = dotted(name)
    last = plain.rpartition(".")[2]
    in_sql = "name = ?2 COLLATE NOCASE AND path IN (SELECT path FROM files WHERE language = 'sql')"
    code = select(index, f"{within} AND kind != '{HEADING}' AND (name = ?2 OR {in_sql})", file, last)
    if found := [each for each in code if f".{_own(each)}".lower().endswith(f".{plain}".lower())]:
        return found
    project = _project(index)
    if found := [
        each for each in code if any(f".{full}".endswith(f".{plain}") for full in _in_full(project, each))
    ]:
        return found
    headings = select(index, f"{within} AND kind = '{HEADING}'", file)
    return [each for each in headings if is_heading(name, _own(each))]


def principal(index: CodeIndex, found: list[Symbol]) -> list[Symbol]:
    """A type's name means the type, and not its constructor, an extension or another of its parts."""
    if len(found) < 2:
        return found
    project, spelt = _project(index), {each.symbol for each in found}

    def stands_for_another(symbol: Symbol) -> bool:
        holder, _, name = symbol.symbol.rpartition(".")
        if holder in spelt and holder.endswith((f":{name}", f".{name}")):
            return True
        path = _home(project, symbol)
        return path != symbol.path and f"{path}::{_own(symbol)}" in spelt

    return [each for each in found if not stands_for_another(each)]


def other_parts(index: CodeIndex, found: Symbol) -> list[Symbol]:
    """Of a type: its extensions, and where it is continued or reopened."""
    own, project = _own(found), _project(index)
    alike = select(index, "name = ? AND symbol = path || '::' || ?", own.rpartition(".")[2], own)
    return [each for each in alike if each.path != found.path and _home(project, each) == found.path]


def _home(project: Project, symbol: Symbol) -> str:
    """The file that stands for all the parts of a type."""
    home = languages.of_path(symbol.path).home
    if not home or (project.export(symbol.path, _own(symbol)) or ("",))[0] not in TYPES:
        return symbol.path
    return home(symbol.path, _own(symbol), project)


def _in_full(project: Project, symbol: Symbol) -> list[str]:
    """With the namespace or package that its file declares."""
    packages = packages_of(symbol.path, project) if languages.of_path(symbol.path).visible else []
    return [f"{package}.{_own(symbol)}" for package in packages]


def _project(index: CodeIndex) -> Project:
    from memlib.code.resolve.project import RecordingProject

    return RecordingProject(index.db, index.root)


def _own(symbol: Symbol) -> str:
    return symbol.symbol[len(symbol.path) + 2 :]


def _modules(index: CodeIndex, name: str) -> list[Symbol]:
    """Such as `shop.tax`, `shop/tax` or `shop`."""
    wanted = "." + re.sub("::|/", ".", name.rstrip("/"))
    paths = index.db.column(
        "SELECT path FROM files WHERE language != 'markdown' AND instr(path, ?) ORDER BY 1",
        (wanted.rpartition(".")[2],),
    )
    return [_file(path) for path in paths if _module(path).endswith(wanted)]


def _by_native_spelling(named: list[Symbol], name: str) -> list[Symbol]:
    """Such as `shop.tax.rate`, `Cart::total`, or `cart.py::total` for a method."""
    if (file := name.partition("::")[0]) != name and "." in file:
        rest = "." + name.partition("::")[2].replace("::", ".")
        return [each for each in named if f"/{each.path}".endswith(f"/{file}") and each.symbol.endswith(rest)]
    wanted = "." + name.replace("::", ".")
    return [each for each in named if _dotted(each).endswith(wanted)]


def _module(path: str) -> str:
    return "." + re.sub(r"/(__init__|index|mod)$", "", os.path.splitext(path)[0]).replace("/", ".")


def _dotted(symbol: Symbol) -> str:
    return f"{_module(symbol.path)}.{_own(symbol)}"


def symbol_at(index: CodeIndex, file: Symbol, line: int) -> Symbol:
    """The innermost definition around a line, or else the file."""
    around = select(index, "path = ?1 AND line <= ?2 AND end_line >= ?2", file.path, line)
    return min(around, key=lambda each: each.end_line - each.line, default=file)


def find_symbol(index: CodeIndex, name: str) -> Symbol:
    """The only match, or an error that lists the candidates."""
    # Java's documentation writes `Cart#total`.
    found = find_symbols(index, name) or find_symbols(index, name.replace("#", "."))
    found = principal(index, found or loosely_named(index, name))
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

    last = re.split(r"\.|::|#", name)[-1]
    names = index.db.column(
        "SELECT DISTINCT name FROM symbols WHERE kind != 'heading' AND abs(length(name) - ?) <= 2"
        " AND (name LIKE ? OR name LIKE ?)",
        (len(last), last[:2] + "%", "%" + last[-2:]),
    )
    spelt = {each.lower(): each for each in names}
    near = difflib.get_close_matches(last.lower(), spelt, n=1, cutoff=0.75)
    return f"Did you mean `{spelt[near[0]]}`?" if near else "`mem search --in code` finds code by its words."
