import gzip
import os
import threading
from contextlib import closing
from pathlib import Path

import apsw
import pytest

import memlib
from memlib.app.admin import maintenance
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


@pytest.mark.parametrize("content", [b"", b"junk" * 2000, gzip.compress(b"junk" * 2000)[:-9]], ids=len)
def test_a_bad_backup_is_not_restored(home, content):
    home.mem("add", "kept")
    (home.root / "bad.db").write_bytes(content)
    assert home.error("backup", "restore", home.root / "bad.db")["code"] == "damaged"
    assert texts(home.json("list")) == ["kept"]


def restore(name=None):
    with closing(workspace_in()) as workspace:
        return maintenance.restore(workspace, name)


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_save_during_a_restore_waits_and_lands_in_the_restored_database(home, monkeypatch, journal):
    home.mem("add", "old")
    home.mem("backup")
    with closing(apsw.Connection(str(home.db))) as db:
        db.pragma("journal_mode", journal)

    def save():
        with memlib.open() as mem:
            mem.add("meanwhile")

    saver, copy = threading.Thread(target=save), backups.make_backup_under_lock

    def copy_then_save(*arguments):
        made = copy(*arguments)
        saver.start()
        saver.join(0.5)  # time enough, if nothing held it back
        return made

    monkeypatch.setattr(backups, "make_backup_under_lock", copy_then_save)
    restore()
    saver.join()
    assert sorted(texts(home.json("list"))) == ["meanwhile", "old"]


def test_an_open_session_saves_to_the_restored_file_and_not_the_one_set_aside(home, mem):
    mem.add("old")
    home.mem("backup")
    with closing(apsw.Connection(str(home.db))) as db:
        db.pragma("user_version", 999)
    assert "newer_schema" in home.json("backup", "restore")["previous"]
    mem.add("later")
    assert sorted(texts(home.json("list"))) == ["later", "old"]


def test_backups_are_compressed_and_plain_ones_of_an_older_format_still_restore(home, monkeypatch):
    home.mem("add", "kept")
    packed = Path(home.json("backup")["path"])
    plain = packed.with_name("mem-2999-01-01T000000.000000Z-daily.db")
    plain.write_bytes(gzip.decompress(packed.read_bytes()))
    assert packed.stat().st_size < plain.stat().st_size / 3
    assert [each.path for each in backups.list_backups(str(home.db))] == [str(packed), str(plain)]
    before = plain.read_bytes()
    add_migration(home, monkeypatch, "CREATE TABLE later (x)")
    os.remove(home.db)
    assert restore(plain.name).previous is None
    assert "later" in version_and_tables(home.db)[1]
    assert plain.read_bytes() == before
    with memlib.open() as mem:
        assert texts(mem.search("kept")) == ["kept"]
    assert not list(packed.parent.glob("*partial*"))


@pytest.mark.parametrize("is_older", [False, True])
def test_a_database_that_lost_its_marks_in_a_dump_is_known_by_its_tables(home, monkeypatch, is_older):
    home.mem("add", "kept")
    with closing(apsw.Connection(str(home.db))) as db:
        db.execute("PRAGMA application_id = 0; PRAGMA user_version = 0")
    if is_older:
        add_migration(home, monkeypatch, "ALTER TABLE tombstones ADD COLUMN later")
    with memlib.open() as mem:
        assert texts(mem.search("kept")) == ["kept"]
    assert version_and_tables(home.db)[0] == len(schema.MIGRATIONS)


def test_a_durable_write_asks_the_drive_to_empty_its_cache(mem):
    mem.add("kept")
    assert mem._workspace.db.value("PRAGMA fullfsync") == 1
