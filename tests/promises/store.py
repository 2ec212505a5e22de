"""A store with something of each kind in it, kept as SQL, and the questions that it must always answer alike."""

import sqlite3
from contextlib import closing

from support.home import jsonl, read_jsonl
from support.hooks import Session

STAND_IN_HOME = "/home/dev"
QUESTIONS = [
    "mem export --all-scopes --sessions",
    "mem list --all-scopes --state all",
    "mem search --all-scopes --in memories --in sessions invoices",
    "mem kg timeline billing --all-scopes",
    "mem session list --all-scopes",
    "mem-chat --as lead inbox",
]
_UNSTABLE = ("score", "signals", "about")  # ranking may improve, and anchors are judged in a checkout


def fill(home):
    home.git("remote", "add", "origin", "https://example.com/shop.git")
    (home.repo / "tax.py").write_text("def rate():\n    return 2\n")

    def add(*arguments):
        return home.json("add", *arguments)["id"]

    old = add("Invoices are rounded down", "--tag", "billing")
    new = add("Invoices are rounded half to even", "--supersedes", old, "--about", "tax.py::rate", "--pin")
    lesson = add(
        "Clear the cache first", "--kind", "lesson", "--when", "error:stale build", "--branch", "main"
    )
    add("Refunds go through the ledger", "--cue", "a customer wants their money back")
    assert "Invoices" in Session(home).start()
    home.mem("edit", lesson, "Clear the build cache first")
    home.mem("feedback", lesson, "up")
    home.mem("link", lesson, new)
    home.mem("forget", add("部署之前先备份数据库", "--scope", "user"))
    home.mem("forget", "--purge", add("A note to purge"))
    home.mem("kg", "add", "billing", "owner", "team a", "--from", "2025-01-01")
    home.mem("kg", "add", "billing", "owner", "team b", "--from", "2026-01-01", "--replace")
    turns = [
        {
            "session": "s",
            "id": role,
            "role": role,
            "time": "2026-01-02T03:04:05Z",
            "text": f"{role} on invoices",
        }
        for role in ("user", "assistant")
    ]
    home.mem("session", "import", "-", stdin=jsonl(turns))
    home.mem("session", "handoff", "--goal", "Ship invoices", "--next", "Write the tests")
    home.mem("focus", "add", "Finish the rounding")
    for name in ("lead", "ci"):
        home.run("mem-chat", "--as", name, "join")
    home.run("mem-chat", "--as", "ci", "send", "lead", "The build is green")


def answers(home):
    found = {}
    for question in QUESTIONS:
        printed = home.run(*question.split(), "--jsonl", cwd=home.root).stdout
        records = read_jsonl(printed.replace(str(home.root), STAND_IN_HOME))
        found[question] = [{key: each[key] for key in each if key not in _UNSTABLE} for each in records]
    return found


def holds(now, released):
    """Whether all that was there still is. Fields and records may have been added."""
    if isinstance(released, dict):
        return isinstance(now, dict) and all(
            key in now and holds(now[key], released[key]) for key in released
        )
    if isinstance(released, list):
        return isinstance(now, list) and all(any(holds(each, old) for each in now) for old in released)
    return now == released


def dump(home):
    """Rows go in before the triggers do, and the full-text indexes are copied as they are."""
    with closing(sqlite3.connect(home.db)) as db:
        objects = db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        virtual = tuple(name for _, name, sql in objects if sql.startswith("CREATE VIRTUAL"))
        tables = [name for kind, name, _ in objects if kind == "table" and name not in virtual]
        implied = (*(f"{name}_" for name in virtual), "sqlite_")
        lines = [sql for kind, name, sql in objects if kind == "table" and not name.startswith(implied)]
        for table in tables:
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            quoted = " || ', ' || ".join(f'quote("{column}")' for column in columns)
            lines += [f"DELETE FROM {table}"] if table.startswith(implied) else []
            lines += [
                f"INSERT INTO {table} VALUES ({row})"
                for (row,) in db.execute(f"SELECT {quoted} FROM {table}")
            ]
        lines += [sql for kind, _, sql in objects if kind != "table"]
        for name in ("application_id", "user_version"):
            lines.append(f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]}")
    return "".join(f"{line};\n" for line in lines).replace(str(home.root), STAND_IN_HOME)


def load(home, script):
    home.data.mkdir(mode=0o700)
    with closing(sqlite3.connect(home.db)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {script} COMMIT;")
    home.db.chmod(0o600)
