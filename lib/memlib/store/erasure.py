"""Taking secrets out of stored text. Every text column is cleaned unless it is named here, so none is missed."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from memlib.base.record import Json
from memlib.store.connection import Connection

Clean = Callable[[str], tuple[str, list[str]]]  # gives the text without secrets, and their kinds

_DERIVED_TABLES = ("anchors", "triggers")
_UNTOUCHED_TABLES = ("redactions", "mirrors", "mirror_commits", "mirror_files")  # hashes, and files to write
# Ids, times, mem's own words and what is worked out from other columns. They are also keys within JSON.
_STRUCTURAL = frozenset(
    """id ids key scope merged_into memory revision parent origin target lower higher turn session mailbox
    kind state role action signal verdict host author fingerprint situation version retired_from
    time created updated expires started ended cleared read not_before valid_from valid_to day
    stands_for terms subject_key predicate_key object_key""".split()
)
_TEXT_DESPITE_NAME = ("handoffs.state", "watches.target", "domain_rules.origin", "mail.key")
_STRUCTURAL_DESPITE_NAME = (
    "facts.text",
    "members.seen",
    "pitfall_fixes.fixed_by",
    "pitfalls.warned",
    "checkups.requested",
    "checkups.reviewed",
)
_STRUCTURAL_KEYS = (_STRUCTURAL - {"target", "key"}) | {"fork", "lines"}
_JSON_COLUMNS = frozenset(
    """data steps tags triggers anchors cues content source files decisions next options seen settings
    cursor waker varies""".split()
)
_SHORTEST_SECRET = 6
_LABEL_CHARACTERS = 200


class Leak(NamedTuple):
    """A row that holds secrets."""

    table: str
    key: Json  # its primary key
    row: Json  # as it is stored
    kinds: dict[str, list[str]]  # for each column that holds any


def spellings_of(secret: str) -> list[str]:
    """A tag is kept in lower case, and inside JSON a text is spelt with escapes."""
    cases = (secret, secret.lower())
    escaped = [
        json.dumps(each, ensure_ascii=only_ascii)[1:-1] for each in cases for only_ascii in (True, False)
    ]
    return list(dict.fromkeys([*cases, *escaped]))


def find_leaks(db: Connection, clean: Clean) -> Iterator[Leak]:
    """It only reads, so a large store holds up no other session meanwhile."""
    clean_label = lru_cache(maxsize=10_000)(clean)  # branches, tools and folders repeat

    def cached(text: str) -> tuple[str, list[str]]:
        return clean_label(text) if len(text) <= _LABEL_CHARACTERS else clean(text)

    for table in db.column("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'"):
        if table in _DERIVED_TABLES or table in _UNTOUCHED_TABLES or table.startswith("sqlite_"):
            continue
        columns = db.rows("SELECT name, type, pk FROM pragma_table_info(?)", (table,))
        texts = [name for name, kind, _ in columns if kind == "TEXT" and _is_users_text(table, name)]
        if not texts:
            continue
        keys = [name for name, _, in_key in columns if in_key] or ["rowid"]
        names = list(dict.fromkeys([*keys, *(name for name, _, _ in columns)]))
        for values in db.stream(f"SELECT {_quoted(names)} FROM {table}"):
            row = dict(zip(names, values, strict=True))
            kinds = {name: _cleaned(name, row[name], cached)[1] for name in texts}
            if any(kinds.values()):
                held = {name: found for name, found in kinds.items() if found}
                yield Leak(table, {name: row[name] for name in keys}, row, held)


def erase(db: Connection, leak: Leak, clean: Clean) -> None:
    """The row is read again, as it may have changed since it was found."""
    where, columns = " AND ".join(f'"{name}" = ?' for name in leak.key), list(leak.kinds)
    for stored in db.rows(f"SELECT {_quoted(columns)} FROM {leak.table} WHERE {where}", [*leak.key.values()]):
        cleaned = [_cleaned(name, value, clean)[0] for name, value in zip(columns, stored, strict=True)]
        changes = ", ".join(f'"{name}" = ?' for name in columns)
        # Two jobs or two names that differed only in a secret become one.
        db.run(f"UPDATE OR REPLACE {leak.table} SET {changes} WHERE {where}", [*cleaned, *leak.key.values()])


def _is_users_text(table: str, column: str) -> bool:
    if column in _STRUCTURAL:
        return f"{table}.{column}" in _TEXT_DESPITE_NAME
    return f"{table}.{column}" not in _STRUCTURAL_DESPITE_NAME


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _cleaned(column: str, stored: Any, clean: Clean) -> tuple[Any, list[str]]:
    """JSON is cleaned value by value, so that a string such as "pinned" cannot break its structure."""
    if not isinstance(stored, str) or len(stored) < _SHORTEST_SECRET:
        return stored, []
    if column in _JSON_COLUMNS:
        with suppress(json.JSONDecodeError):  # in another table, the name may stand for plain text
            kinds: list[str] = []
            cleaned = _cleaned_json(json.loads(stored), clean, kinds)
            return json.dumps(cleaned, ensure_ascii=False) if kinds else stored, list(dict.fromkeys(kinds))
    return clean(stored)


def _cleaned_json(value: Any, clean: Clean, kinds: list[str]) -> Any:
    if isinstance(value, str):
        value, found = clean(value)
        kinds.extend(found)
    elif isinstance(value, list):
        return [_cleaned_json(item, clean, kinds) for item in value]
    elif isinstance(value, dict):
        return {
            key: item if key in _STRUCTURAL_KEYS else _cleaned_json(item, clean, kinds)
            for key, item in value.items()
        }
    return value
