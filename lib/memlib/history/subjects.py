"""The code that a prompt names, or that a file defines, going by the code index."""

from __future__ import annotations

import os
import re
from contextlib import closing
from typing import NamedTuple

from memlib.code.index.access import open_index
from memlib.code.roles import SOURCE, role_of
from memlib.history import tokens
from memlib.store.connection import Connection, as_list
from memlib.store.workspace import Workspace

READ_CHARACTERS = 6_000
MAX_SYMBOLS = 12
MAX_PATHS = 8
MAX_NAMESAKES = 3  # a name with more definitions than this means none of them
MAX_OF_A_FILE = 150
_PATH = r"[\w@.-][\w@./-]{0,200}\.[A-Za-z]\w{0,9}"
_CODE = "symbols WHERE kind != 'heading'"  # a prompt that says "usage" does not mean a section
_SYMBOL_COLUMNS = "s.name, s.path, s.line, s.end_line"


class Symbol(NamedTuple):
    name: str
    path: str
    line: int
    end_line: int
    is_sure: bool  # or else it is an ordinary word, which may not have been meant as a name


class Subjects(NamedTuple):
    symbols: list[Symbol]
    paths: list[str]


def named_in(workspace: Workspace, root: str, prompt: str) -> Subjects:
    text = prompt[:READ_CHARACTERS]
    spelt = [word.lstrip("@").removeprefix("./") for word in re.findall(_PATH, text.replace(root + "/", " "))]
    paths = [word for word in spelt if ".." not in word and os.path.isfile(os.path.join(root, word))]
    symbols: list[Symbol] = []
    if index := open_index(workspace, refresh=None):
        with closing(index):
            symbols = _symbols(index.db, re.sub(_PATH, _unless_a_path, text))
            paths += _completed(index.db, set(spelt) - set(paths))
    return Subjects(symbols[:MAX_SYMBOLS], list(dict.fromkeys(paths))[:MAX_PATHS])


def _unless_a_path(match: re.Match[str]) -> str:
    """A folder's name is no symbol, but `Cart.total` names two."""
    return " " if "/" in match[0] else match[0]


def _symbols(db: Connection, text: str) -> list[Symbol]:
    sure = tokens.names_in(text)
    words = list(dict.fromkeys([*sure, *re.findall(r"\b[A-Za-z]{4,}\b", text)]))
    rows = db.rows(
        f"SELECT {_SYMBOL_COLUMNS} FROM json_each(?1) j CROSS JOIN symbols s ON s.name = j.value"
        " WHERE s.kind != 'heading' AND (j.key < ?3 OR s.kind IN ('function', 'class'))"
        f" AND (SELECT count(*) FROM (SELECT 1 FROM {_CODE} AND name = j.value"
        " LIMIT ?2 + 1)) <= ?2",
        (as_list(words), MAX_NAMESAKES, len(sure)),
    )
    found = [Symbol(name, path, line, end, name in sure) for name, path, line, end in rows]
    return [each for each in found if each.is_sure or role_of(each.path) == SOURCE]


def _completed(db: Connection, endings: set[str]) -> list[str]:
    """The files that are the only ones to end so."""
    if not endings:
        return []
    last_name = "substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)"
    paths = db.column(
        f"SELECT path FROM files WHERE {last_name} IN (SELECT value FROM json_each(?))",
        (as_list(map(os.path.basename, endings)),),
    )
    matches = ([path for path in paths if path.endswith("/" + ending)] for ending in sorted(endings))
    return [found[0] for found in matches if len(found) == 1]


def defined_in(workspace: Workspace, path: str) -> list[Symbol]:
    """Those whose names no other file has."""
    if not (index := open_index(workspace, refresh=None)):
        return []
    with closing(index):
        rows = index.db.rows(
            f"SELECT {_SYMBOL_COLUMNS} FROM symbols s WHERE path = ?1 AND kind != 'heading'"
            f" AND NOT EXISTS (SELECT 1 FROM {_CODE} AND name = s.name AND path != ?1) LIMIT ?2",
            (path, MAX_OF_A_FILE),
        )
    return [Symbol(name, path, line, end, tokens.is_distinctive(name)) for name, _, line, end in rows]
