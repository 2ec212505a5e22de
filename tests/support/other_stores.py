"""Making other tools' stores, and reading what an import made of them."""

import sqlite3


def database(path, **tables):
    """In WAL mode and still open, as when the tool is running. Each table is a list of rows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("PRAGMA journal_mode = wal")
    for name, rows in tables.items():
        db.execute(f"CREATE TABLE {name} ({', '.join({key: None for row in rows for key in row})})")
        for row in rows:
            db.execute(f"INSERT INTO {name} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    return db


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def snapshot(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in [folder, *folder.rglob("*")]}


def by_text(mem, state="active"):
    return {memory.text: memory for memory in mem.list(state=state, all_scopes=True)}


def left(moved, words):
    return [item for each in moved.left_behind if words in each.reason for item in each.items]
