import sys
from contextlib import closing

import pytest

from memlib.app import worker
from memlib.base import files
from memlib.store import jobs
from support.home import jsonl, wait_until, workspace_in


@pytest.fixture
def workspace(home):
    with closing(workspace_in()) as opened:
        yield opened


def worker_is_gone(workspace):
    with files.lock(jobs.worker_lock_path(workspace.db), wait=False) as free:
        return free


def test_the_worker_embeds_in_the_background_and_then_exits(home, workspace, minilm):
    home.background_jobs(True)
    home.mem("import", "-", stdin=jsonl({"text": f"note {number}"} for number in range(150)))
    wait_until(lambda: not jobs.all_jobs(workspace.db) and worker_is_gone(workspace))
    stats = home.json("stats")
    assert (stats["model"]["pending"], stats["backups"]) == (0, 1)


def test_a_job_uses_the_settings_of_whoever_asked_for_it(home, minilm):
    home.mem("import", "-", stdin=jsonl([{"text": "note"}]))
    home.mem("worker", env={"MEM_MODEL": "none", "MEM_MODEL_CACHE": home.root / "empty"})
    assert home.json("model")["pending"] == 0


def test_the_most_urgent_job_runs_first_and_a_request_made_meanwhile_is_kept(workspace, monkeypatch):
    ran = []

    def back_up(workspace, settings):
        ran.append("backup")
        if len(ran) == 1:
            jobs.enqueue(workspace.db, "backup", {})
        return True

    monkeypatch.setitem(worker.HANDLERS, "backup", back_up)
    monkeypatch.setitem(worker.HANDLERS, "embed", lambda *_: not ran.append("embed"))
    for kind in ("embed", "backup", "backup"):
        jobs.enqueue(workspace.db, kind, {})
    while worker.run_slice(workspace):
        pass
    assert ran == ["backup", "backup", "embed"]


def test_a_failed_job_waits_is_reported_and_can_be_retried(home, workspace):
    home.mem("add", "one")
    (home.data / "backups").write_text("a file is in the way")
    assert [worker.run_slice(workspace) for _ in range(3)] == [True, True, False]  # the backup, and pruning
    assert "the backup job failed" in home.mem("doctor", status=1).stdout
    assert home.error("embed")["code"] == "job_failed"
    (home.data / "backups").unlink()
    home.mem("embed")
    home.mem("doctor")


def test_a_job_that_kills_its_worker_is_given_up(workspace):
    jobs.enqueue(workspace.db, "backup", {})
    for _ in range(jobs.MAX_ATTEMPTS):
        jobs.begin(workspace.db, jobs.next_due(workspace.db))
    assert jobs.next_due(workspace.db) is None
    assert "died" in jobs.all_jobs(workspace.db)[0].error


def test_finishing_a_job_that_was_dropped_meanwhile_leaves_its_successor(workspace, monkeypatch):
    def replaced_while_running(workspace, settings):
        jobs.drop(workspace.db, "embed")
        jobs.enqueue(workspace.db, "embed", {"model": "new"})
        return True

    monkeypatch.setitem(worker.HANDLERS, "embed", replaced_while_running)
    jobs.enqueue(workspace.db, "embed", {"model": "old"})
    worker.run_slice(workspace)
    assert [job.settings for job in jobs.all_jobs(workspace.db)] == [{"model": "new"}]


def test_a_job_that_hangs_or_crashes_holds_up_no_other(home, workspace):
    script = """
import os, time
from memlib.app import worker
worker.SLICE_SECONDS["capture"], worker.PATIENCE_SECONDS = 2, 0.2
worker.HANDLERS["capture"] = lambda _, settings: time.sleep(settings["sleep"]) or True
worker.HANDLERS["mirror"] = lambda *_: os._exit(9)
worker.HANDLERS["checkup"] = lambda *_: True
worker.work_in_background(worker.Workspace(env=os.environ))
"""
    for kind, sleep in (("capture", 600), ("capture", 0), ("mirror", 0), ("checkup", 0)):
        jobs.enqueue(workspace.db, kind, {"sleep": sleep})
    home.run(sys.executable, "-c", script)
    assert [(job.kind, job.error) for job in jobs.all_jobs(workspace.db)] == [
        ("capture", "it took too long, and was stopped"),
        ("mirror", "the worker died while running it"),
    ]
