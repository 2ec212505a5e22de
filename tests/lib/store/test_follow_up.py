"""What follows a write needs no asking."""

from contextlib import closing

import pytest

from memlib.app.api.mem import Mem
from memlib.store import jobs
from support.home import workspace_in


@pytest.fixture
def workspace():
    with closing(workspace_in()) as opened:
        yield opened


@pytest.fixture
def wakes(workspace, monkeypatch):
    """For each time that the worker was woken, whether a transaction was still open."""
    seen = []
    monkeypatch.setattr(workspace, "wake_worker", lambda: seen.append(workspace.db.raw.in_transaction))
    return seen


def kinds(workspace):
    return {job.kind for job in jobs.all_jobs(workspace.db)}


@pytest.mark.parametrize(
    "write",
    [
        lambda mem, one, two: mem.edit(one, "Other words"),
        lambda mem, one, two: mem.link(one, two),
        lambda mem, one, two: mem.feedback(one, "up"),
        lambda mem, one, two: mem.purge(one),
        lambda mem, one, two: mem.kg_add("api", "runs on", "port 80"),
    ],
)
def test_each_write_that_a_server_would_take_queues_a_sync(workspace, write):
    workspace.config.override("remote.url", "http://127.0.0.1:9", "test")
    mem = Mem(workspace)
    one, two = mem.add("One note").id, mem.add("A second remark").id
    jobs.drop(workspace.db, "remote")
    mem.search("note")
    assert "remote" not in kinds(workspace)

    write(mem, one, two)

    assert "remote" in kinds(workspace)


def test_what_came_from_the_server_queues_no_sync(workspace):
    workspace.config.override("remote.url", "http://127.0.0.1:9", "test")
    with workspace.db.receiving():
        Mem(workspace).add("One note")
    assert "remote" not in kinds(workspace)


def test_the_worker_is_woken_once_the_job_is_committed(workspace, wakes):
    with workspace.db.write():
        jobs.enqueue(workspace.db, "backup", {"keep": 1})
        jobs.enqueue(workspace.db, "backup", {"keep": 2})
    assert wakes == [False]


def test_a_held_worker_is_woken_afterwards(workspace, wakes):
    with workspace.db.holding_worker():
        jobs.enqueue(workspace.db, "backup", {"keep": 1})
        assert wakes == []
    assert wakes == [False]
