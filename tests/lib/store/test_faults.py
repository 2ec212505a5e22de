import json
import sqlite3
import stat
from contextlib import closing

import apsw
import pytest

from memlib.store import mounts
from support.home import read_jsonl, texts
from support.mounts import UNSHARE, needs_namespaces, read_only


@needs_namespaces
def test_a_full_disk_is_named_and_changes_nothing(home):
    home.data.mkdir()
    script = """
        mount -t tmpfs -o size=2m none "$MEM_HOME" && mem add before >/dev/null
        cat /dev/zero > "$MEM_HOME/filler" 2>/dev/null
        mem --json add during; mem --json search before
        rm "$MEM_HOME/filler"; mem --json list; mem --json doctor
    """
    refused, found, listed, health = read_jsonl(home.run(*UNSHARE, "sh", "-c", script).stdout)
    assert refused["error"]["code"] == "disk_full"
    assert texts(found["data"]) == texts(listed["data"]) == ["before"]
    assert health["ok"]


@needs_namespaces
@pytest.mark.parametrize("held_open", [False, True])
def test_a_read_only_folder_refuses_writes_and_still_answers(home, mem, minilm, held_open):
    mem.add("The automobile fleet is insured until March")
    if not held_open:
        mem.close()
    sandbox = (*read_only(home.data), "mem", "--json")
    error = json.loads(home.run(*sandbox, "add", "more", status=1).stdout)["error"]
    assert error["code"] == "read_only"
    assert "remember" in error["hint"]
    for query in (("ask", "car coverage"), ("search", "fleet")):
        assert len(json.loads(home.run(*sandbox, *query).stdout)["data"]) == 1
    assert len(mem.list()) == 1


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 5000, lambda data: data[: len(data) // 2]])
def test_a_damaged_database_is_left_as_it_is_until_restored(home, damage):
    home.mem("add", "kept in a backup")
    home.mem("backup")
    damaged = damage(home.db.read_bytes())
    home.db.write_bytes(damaged)
    for command in (["add", "more"], ["search", "kept"], ["ask", "kept"]):
        error = home.error(*command)
        assert error["code"] == "damaged"
        assert "mem backup restore" in error["hint"]
    assert "mem backup restore" in home.mem("doctor", status=1).stdout
    assert home.db.read_bytes() == damaged

    with open(home.json("backup", "restore")["previous"], "rb") as aside:
        assert aside.read() == damaged
    assert texts(home.json("list")) == ["kept in a backup"]


@pytest.mark.parametrize(
    ("sql", "code"),
    [("PRAGMA user_version = 99", "newer_schema"), ("PRAGMA application_id = 7", "foreign_database")],
)
def test_a_database_that_is_not_ours_to_change_is_refused_untouched(home, sql, code):
    home.mem("add", "one")
    with closing(apsw.Connection(str(home.db))) as db:
        db.execute(sql)
    before = home.db.read_bytes()
    assert {home.error(*command)["code"] for command in (["add", "two"], ["list"], ["migrate"])} == {code}
    assert home.db.read_bytes() == before


def test_a_search_index_that_has_drifted_is_found_and_mended(home):
    home.mem("add", "findable")
    with closing(apsw.Connection(str(home.db))) as db:
        db.execute("INSERT INTO memories_fts (memories_fts) VALUES ('delete-all')")
    assert "mem reindex" in home.mem("doctor", status=1).stdout
    home.mem("reindex")
    home.mem("doctor")
    assert texts(home.json("ask", "findable")) == ["findable"]


def test_the_store_is_private_and_any_sqlite_can_check_it(home, minilm):
    home.mem("add", "private")
    home.mem("embed")
    for path in [home.data, *home.data.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path
    with closing(sqlite3.connect(home.db)) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        db.execute("INSERT INTO memories_fts (memories_fts) VALUES ('integrity-check')")


def test_reading_creates_nothing(home):
    for command in ("context", "list", "stats", "scope", "doctor", "brief", "log", "search x", "ask x"):
        home.mem(*command.split())
    assert not home.data.exists()
    assert not (home.repo / ".git/mem-id").exists()


@pytest.mark.parametrize(
    "table",
    [
        "/dev/a / ext4 rw 0 0\nhost:/x {} nfs4 rw 0 0",
        "/dev/a on / (apfs, local)\n//u@host/x on {} (smbfs, nodev)",
    ],
)
def test_a_shared_mount_is_named_with_its_cure_and_gets_no_wal(home, mem, monkeypatch, table):
    monkeypatch.setattr(mounts, "_mount_table", lambda thorough: table.format(home.root))
    mem.add("on a share")
    [warning] = mem.warnings
    assert "shared mount" in warning
    assert "local disk" in warning
    assert not (home.data / "mem.db-wal").exists()
    assert mounts.shared_mount_warning("/elsewhere/mem.db", thorough=True) is None
