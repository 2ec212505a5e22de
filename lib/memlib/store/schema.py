"""The numbered migrations. A released step never changes: add another.

The tables use only what SQLite has built in, so any `sqlite3` shell can read and check the file.
"""

from __future__ import annotations

import os

APPLICATION_ID = 0x6D656D31  # "mem1"
MIGRATIONS = ["0001.sql"]


def script(step: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "migrations", step), encoding="utf-8") as file:
        return file.read()
