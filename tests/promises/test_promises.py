import copy
import json
from contextlib import closing
from pathlib import Path

import apsw
import pytest

import memlib
from promises import interface, store

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def test_this_release_is_recorded():
    assert memlib.__version__ in [folder.name for folder in RELEASES]


@each_release
def test_programs_written_against_a_release_keep_working(release):
    assert list(interface.breaks(read(release / "interface.json"), interface.describe())) == []


@each_release
def test_what_a_release_stored_opens_whole(home, release):
    store.load(home, (release / "store.sql").read_text(encoding="utf-8"))

    now = store.answers(home)

    for question, records in read(release / "answers.json").items():
        assert records
        assert [record for record in records if not store.holds(now[question], [record])] == []
    assert [each["status"] for each in home.json("doctor") if each["check"] == "database"] == ["ok"]
    assert home.json("add", "Still writable")["text"] == "Still writable"


def test_a_break_is_noticed():
    released = interface.describe()
    present = copy.deepcopy(released)
    present["mem add"]["offers"].remove("--pin")
    present["tool recall"]["requires"].append("limit")
    del present["memlib.Mem.ask"]

    assert list(interface.breaks(released, present)) == [
        "mem add lost --pin",
        "tool recall now requires limit",
        "memlib.Mem.ask is gone",
    ]
    assert not store.holds([{"id": 1, "tags": []}], [{"id": 1, "tags": ["kept"]}])


def test_a_memory_of_the_first_release_gets_its_diff_from_git(home):
    store.load(home, (RELEASES[0] / "store.sql").read_text(encoding="utf-8"))
    home.git("remote", "add", "origin", "https://example.com/shop.git")
    for rate in (2, 3):
        (home.repo / "tax.py").write_text(f"def rate():\n    return {rate}\n")
        home.git("add", "-A")
        home.git("commit", "-qm", f"Set the rate to {rate}")

    [stale] = home.json("list", "--stale")
    shown = home.mem("show", stale["id"], "--diff").stdout
    assert "Set the rate to 3" in shown
    assert "-    return 2\n+    return 3" in shown


def test_what_the_first_release_stored_is_stemmed(home):
    dump = (RELEASES[0] / "store.sql").read_text(encoding="utf-8")
    store.load(home, dump)
    with closing(apsw.Connection(str(home.db))) as db:
        db.execute("UPDATE turns SET text = 'Копию серверов храним в Łódź', terms = 'łodz' WHERE n = 1")
        db.execute(
            "UPDATE memories SET text = :text WHERE state = 'active';"
            "UPDATE revisions SET content = json_set(content, '$.text', :text)",
            {"text": "Die Datenbanken werden gesichert"},
        )

    assert home.json("ask", "Datenbank", "--in", "memories", "--all-scopes")
    for word in ("копия", "lodz"):
        assert home.json("ask", word, "--in", "sessions", "--all-scopes")
