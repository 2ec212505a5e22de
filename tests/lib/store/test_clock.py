import time

import pytest

from memlib.app import worker
from memlib.base import times
from memlib.store import activity, backups, jobs
from support.home import jsonl, texts


@pytest.fixture
def set_day(monkeypatch):
    start = time.time()

    def set_day(day):
        monkeypatch.setattr(time, "time", lambda: start + day * times.DAY)
        monkeypatch.setattr(time, "time_ns", lambda: int(time.time() * 1e9))

    return set_day


@pytest.fixture
def work(mem, set_day):
    def work(*days):
        for day in days:
            set_day(day)
            mem.add(f"day {day}")
            activity.record(mem._workspace, "query", "user", f"day {day}", [])
            while worker.run_slice(mem._workspace):
                pass

    return work


def logged(mem):
    return mem._workspace.db.column("SELECT reason FROM activity ORDER BY n")


@pytest.mark.parametrize("wrong", [[365, 366, 367], [-365, -364], [4000, -4000], [-3]])
def test_a_wrong_clock_stops_no_backup_and_erases_nothing(home, mem, work, wrong):
    turn = {"session": "s", "id": "1", "role": "tool", "text": "ls", "output": "a.py", "time": times.now()}
    (path := home.root / "turns.jsonl").write_text(jsonl([turn]))
    mem.session_import(path)
    days = [0, *wrong, 1, 2]
    work(*days)
    assert logged(mem) == [f"day {day}" for day in days]
    assert [turn.output for turn in mem.session_transcript("s")] == ["a.py"]
    assert len(backups.list_backups(str(home.db))) == len(days)
    home.mem("backup", "restore")
    assert len(mem.list()) == len(days)


def test_things_still_age_around_a_leap(home, mem, work):
    home.mem("config", "set", "activity.days", "10")
    work(0, 365, 1, 6, 11, 13)
    assert "day 0" not in logged(mem)
    assert "day 6" in logged(mem)
    work(200, 205, 211)
    assert {"day 6", "day 11", "day 13"}.isdisjoint(logged(mem))
    assert "day 205" in logged(mem)


def test_a_clock_that_goes_to_and_fro_pushes_no_backup_out(home, work):
    work(0, 1, 2)
    first = backups.list_backups(str(home.db))[-1]
    work(*[365, 3] * 4)
    assert first in backups.list_backups(str(home.db))


def test_jobs_that_were_queued_or_put_off_in_the_future_are_run(mem, set_day):
    db = mem._workspace.db
    set_day(365)
    mem.add("one")
    jobs.fail(db, jobs.next_due(db), "the disk is full")
    set_day(0)
    while worker.run_slice(mem._workspace):
        pass
    assert jobs.all_jobs(db) == []


def test_a_change_outranks_what_was_written_while_the_clock_was_ahead(home, mem, set_day):
    one, two = mem.add("one"), mem.add("two")
    set_day(365)
    mem.link(one.id, two.id)
    mem.focus(add="Ship it")
    mem.handoff(goal="The old goal")
    (path := home.root / "export.jsonl").write_text(jsonl(mem.export()))
    set_day(0)
    mem.link(one.id, two.id, remove=True)
    mem.focus(done="Ship it")
    mem.handoff(goal="The new goal")
    mem.import_jsonl(path)
    assert texts(mem.graph(one.id).nodes) == ["one"]
    brief = mem.brief().text
    assert "The new goal" in brief
    assert "Ship it" not in brief
