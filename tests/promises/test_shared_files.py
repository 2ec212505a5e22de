"""A store and a clone as release 0.1.0 left them: two shared memories, a file by hand, and an edit not yet synced."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memlib.store import schema
from support.team import Teammate

RELEASED = json.loads((Path(__file__).parent / "shared_files_0.1.0.json").read_text(encoding="utf-8"))
VAT, DEPLOY = (row[1] for row in RELEASED["rows"]["memories"][:2])
OLD, NEW = "Totals include 19% VAT", "Totals include 21% VAT"


@pytest.fixture
def clone(home):
    home.git("remote", "add", "origin", "https://example.com/shop.git")
    for path, text in RELEASED["files"].items():
        (home.repo / path).parent.mkdir(parents=True, exist_ok=True)
        (home.repo / path).write_text(text)
    home.data.mkdir(mode=0o700)
    with closing(sqlite3.connect(home.db)) as db, db:
        db.executescript(schema.script(schema.MIGRATIONS[0]))
        for name, value in RELEASED["pragmas"].items():
            db.execute(f"PRAGMA {name} = {value}")
        for table, rows in RELEASED["rows"].items():
            db.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    clone = Teammate(home, home.repo, home.db)
    clone.commit()
    return clone


def test_nothing_is_read_again_or_renamed_and_the_waiting_edit_is_written(clone):
    done = clone.sync()

    assert done.added + done.updated + done.forgotten + done.removed + done.problems == []
    assert done.written == [f"{DEPLOY}.md"]
    assert clone.knows() == ["Deploy on Fridays", OLD, "Use tabs."]
    assert clone.mem.show(VAT).about[0].status == "fresh"
    assert [each.text for each in clone.mem.history(DEPLOY)] == ["Deploy on Mondays", "Deploy on Fridays"]


def test_its_memories_get_a_truth_for_each_branch(clone):
    branch = clone.worktree("vat")
    branch.sync()
    (branch.root / "cart.py").write_text("def total():\n    return 21\n")
    branch.mem.edit(VAT, NEW)

    assert f"{VAT}.md" in branch.sync().written
    assert f"{VAT}.md" not in clone.sync().written
    assert (clone.mem.show(VAT).text, branch.mem.show(VAT).text) == (OLD, NEW)


def test_a_new_machine_reads_its_files_and_leaves_them_as_they_are(home, clone):
    new = Teammate(home, home.repo, home.root / "new/mem.db")
    new.mem.sync_init(all=True)

    assert new.knows() == ["Deploy on Mondays", OLD, "Use tabs."]
    assert new.git("status", "--porcelain") == ""
