"""Taking a string out of stored text. Each table's owner lists the columns to clean, as `TEXT_COLUMNS`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from memlib.base.text import MARKER
from memlib.store.connection import Connection

TEXT_COLUMNS = {"activity": ("reason",), "jobs": ("error",)}
JSON_COLUMNS = ("data", "steps", "tags", "triggers", "anchors", "content", "files", "decisions", "next")
STRUCTURAL_KEYS = ("scope", "state", "kind", "expires")
_SEARCHED_TABLES = ("memories", "turns", "facts")


class Erased(NamedTuple):
    places: int  # how many values held it
    rows: dict[str, set[int]]  # of each searched table, whose owner must work out their terms again
    text_keys: set[int]  # that those rows had


def spellings_of(secret: str) -> list[str]:
    """A tag is kept in lower case, and inside JSON a text is spelt with escapes."""
    cases = (secret, secret.lower())
    escaped = [
        json.dumps(each, ensure_ascii=only_ascii)[1:-1] for each in cases for only_ascii in (True, False)
    ]
    return list(dict.fromkeys([*cases, *escaped]))


def erase(db: Connection, text_columns: Mapping[str, Sequence[str]], spellings: list[str]) -> Erased:
    db.raw.create_scalar_function("without_secret", partial(_without, spellings), 2)
    present = set(db.column("SELECT name FROM sqlite_schema"))  # an older backup has fewer tables
    changed: dict[str, set[int]] = {name: set() for name in _SEARCHED_TABLES}
    places, text_keys = 0, set[int]()
    for name in present & text_columns.keys():
        for column in text_columns[name]:
            holds = " OR ".join(f"instr({column}, ?)" for _ in spellings)
            cleaned = f"without_secret({column}, {column in JSON_COLUMNS})"
            rows = db.rows(
                f"UPDATE {name} SET {column} = {cleaned} WHERE ({holds}) AND {column} != {cleaned}"
                f" RETURNING {'n, text_key' if name in changed else '0, 0'}",
                spellings,
            )
            places += len(rows)
            if name in changed:
                changed[name].update(n for n, _ in rows)
                text_keys.update(key for _, key in rows if key)
    return Erased(places, changed, text_keys)


def _without(spellings: list[str], stored: Any, is_json: Any) -> Any:
    """JSON is cleaned value by value, so that a string such as "pinned" cannot break its structure."""

    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return reduce(lambda text, spelling: text.replace(spelling, MARKER), spellings, value)
        if isinstance(value, dict):
            return {key: item if key in STRUCTURAL_KEYS else clean(item) for key, item in value.items()}
        return [clean(item) for item in value] if isinstance(value, list) else value

    if not is_json or stored is None:
        return clean(stored)
    parsed = json.loads(stored)
    return stored if clean(parsed) == parsed else json.dumps(clean(parsed), ensure_ascii=False)
