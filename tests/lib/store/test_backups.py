from contextlib import closing

import apsw
import pytest

import memlib
from memlib.store import backups, schema
from support.home import texts, workspace_in


def version_and_tables(path):
    with closing(apsw.Connection(str(path))) as db:
        return db.pragma("user_version"), {name for (name,) in db.execute("SELECT name FROM sqlite_schema")}


def add_migration(home, monkeypatch, sql):
    (home.root / "later.sql").write_text(sql)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, str(home.root / "later.sql")])


def test_a_migration_runs_after_a_backup_of_the_old_format(home, monkeypatch):
    home.mem("add", "survives")
    current = len(schema.MIGRATIONS)
    add_migration(home, monkeypatch, "CREATE TABLE later (x)")
    with memlib.open() as mem:
        assert texts(mem.list()) == ["survives"]
    [backup] = backups.list_backups(str(home.db))
    assert (backup.reason, version_and_tables(backup.path)[0]) == ("migration", current)
    assert version_and_tables(home.db)[0] == current + 1


def test_a_failing_migration_leaves_nothing_behind(home, monkeypatch):
    home.mem("add", "survives")
    before = version_and_tables(home.db)
    add_migration(home, monkeypatch, "CREATE TABLE later (x); SELECT nonsense")
    with pytest.raises(memlib.StorageError), memlib.open() as mem:
        mem.list()
    assert version_and_tables(home.db) == before


def test_one_daily_backup_is_made_on_a_day_with_writes(home):
    for text in ("one", "two"):
        home.mem("add", text)
        home.mem("embed")
    assert [each["reason"] for each in home.json("backup", "list")] == ["daily"]


def test_daily_backups_rotate_and_manual_ones_stay(home):
    home.mem("add", "one")
    with closing(workspace_in()) as workspace:
        manual = backups.make_backup(workspace.db, "manual", keep=0)
        daily = [backups.make_backup(workspace.db, "daily", keep=2) for _ in range(4)]
    assert backups.list_backups(str(home.db)) == [daily[3], daily[2], manual]


def test_a_restore_reaches_open_sessions_and_can_be_undone(home, mem):
    mem.add("old")
    home.mem("backup")
    mem.add("new")
    restored = home.json("backup", "restore")
    assert texts(mem.list()) == ["old"]
    home.mem("backup", "restore", restored["previous"])
    assert texts(mem.list()) == ["new", "old"]


@pytest.mark.parametrize("content", [b"", b"junk" * 2000])
def test_a_bad_backup_is_not_restored(home, content):
    home.mem("add", "kept")
    (home.root / "bad.db").write_bytes(content)
    assert home.error("backup", "restore", home.root / "bad.db")["code"] == "damaged"
    assert texts(home.json("list")) == ["kept"]
