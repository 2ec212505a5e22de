"""The queue of slow work. The worker starts by itself once a request is committed."""

from __future__ import annotations

import json

from memlib.base import times
from memlib.base.config import Config
from memlib.base.record import Json, Record
from memlib.store import clock
from memlib.store.database import Database

PRIORITIES = {
    "capture": 10,
    "mirror": 15,
    "backup": 20,
    "terms": 22,
    "prune": 25,
    "pitfalls": 26,
    "remote": 27,
    "distill": 28,
    "index": 29,
    "history": 29,
    "embed": 30,
    "consolidate": 35,
    "checkup": 40,
}  # the lowest runs first
MAX_ATTEMPTS = 5
SYNC_RETRY_SECONDS = 60  # the longest wait after a failure, while there is news to send
FIRST_RETRY_SECONDS = 30  # then four times as long after each failure
LONGEST_WAIT_SECONDS = times.DAY  # a job that is further off was put off while the clock was ahead
_AT_ONCE = times.iso(0)  # whatever the clock says next
_DUE = "attempts < ? AND (not_before <= ? OR not_before > ?)"


class Job(Record):
    id: int
    kind: str
    settings: Json
    not_before: str
    requests: int
    attempts: int
    error: str | None


def _select(db: Database, clauses: str, *bindings: object) -> list[Job]:
    rows = db.rows(f"SELECT {', '.join(Job._fields)} FROM jobs {clauses}", bindings)
    jobs = [dict(zip(Job._fields, row, strict=True)) for row in rows]
    return [Job(**job | {"settings": json.loads(job["settings"])}) for job in jobs]


def enqueue(db: Database, kind: str, settings: Json) -> None:
    """Ask for a job. The same request twice is one job, and one that failed keeps its wait."""
    with db.write():
        db.run(
            "INSERT INTO jobs (kind, settings, priority, not_before) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET requests = requests + 1",
            (kind, json.dumps(settings, sort_keys=True), PRIORITIES[kind], _AT_ONCE),
        )
        db.needs_worker = True


def enqueue_sync(db: Database, settings: Json, *, at_once: bool) -> None:
    """A server may be away for days, so each request gives a failed job another try."""
    with db.write():
        enqueue(db, "remote", settings)
        for job in all_jobs(db):
            if job.kind == "remote" and job.error:
                reschedule(db, job, min(job.not_before, times.now(0 if at_once else SYNC_RETRY_SECONDS)))


def enqueue_daily(db: Database, config: Config) -> None:
    """Ask for the day's backup and pruning, unless that has been done today."""
    with db.write():
        today = times.now()[:10]
        if db.value("SELECT value FROM meta WHERE key = 'day'") != today:
            clock.note_reading(db)
            db.run("REPLACE INTO meta VALUES ('day', ?)", (today,))
            enqueue(
                db,
                "prune",
                {
                    "activity_days": config.number("activity.days"),
                    "output_days": config.number("capture.output_days"),
                },
            )
            if keep := config.number("backup.keep"):
                enqueue(db, "backup", {"keep": keep})


def due_kinds(db: Database) -> list[str]:
    """The most urgent first."""
    return db.column(f"SELECT kind FROM jobs WHERE {_DUE} GROUP BY kind ORDER BY min(priority)", _due_now())


def _due_now() -> tuple[int, str, str]:
    return MAX_ATTEMPTS, times.now(), times.now(LONGEST_WAIT_SECONDS)


def next_due(db: Database, kind: str | None = None) -> Job | None:
    clauses = f"WHERE {_DUE} AND kind = coalesce(?, kind) ORDER BY priority, not_before, id LIMIT 1"
    due = _select(db, clauses, *_due_now(), kind)
    return due[0] if due else None


def all_jobs(db: Database) -> list[Job]:
    return _select(db, "ORDER BY priority, id")


def with_setting(db: Database, kind: str, name: str, value: object) -> list[Job]:
    return _select(db, "WHERE kind = ? AND settings ->> ? = ? ORDER BY id", kind, name, value)


def reschedule(db: Database, job: Job, when: str) -> None:
    """One that has used up its attempts gets one more."""
    with db.write():
        sql = "UPDATE jobs SET not_before = ?, attempts = min(attempts, ?) WHERE id = ?"
        db.run(sql, (when, MAX_ATTEMPTS - 1, job.id))
        db.needs_worker = True


def begin(db: Database, job: Job) -> None:
    """Count the attempt beforehand, so that a job that crashes its worker cannot do so for ever."""
    with db.write():
        db.run(
            "UPDATE jobs SET attempts = attempts + 1, error = iif(attempts + 1 >= ?, ?, error) WHERE id = ?",
            (MAX_ATTEMPTS, job.error or "the worker died while running it", job.id),
        )


def succeed(db: Database, job: Job, *, finished: bool) -> None:
    with db.write():
        if finished:
            db.run("DELETE FROM jobs WHERE id = ? AND requests = ?", (job.id, job.requests))
        else:  # behind the others of its kind, in case it never finishes
            db.run("UPDATE jobs SET not_before = max(not_before, ?) WHERE id = ?", (times.now(), job.id))
        db.run("UPDATE jobs SET attempts = 0, error = NULL WHERE id = ?", (job.id,))


def fail(db: Database, job: Job, error: str) -> None:
    retry = times.now(FIRST_RETRY_SECONDS * 4**job.attempts)
    with db.write():
        db.run("UPDATE jobs SET error = ?, not_before = ? WHERE id = ?", (error, retry, job.id))


def fail_overdue(db: Database, kind: str) -> None:
    """For the job of this kind that was running when its process ran out of time."""
    clauses = f"WHERE {_DUE} AND kind = ? AND attempts > 0 ORDER BY not_before, id LIMIT 1"
    for job in _select(db, clauses, *_due_now(), kind):
        fail(db, job, "it took too long, and was stopped")


def retry_failed(db: Database) -> None:
    with db.write():
        db.run("UPDATE jobs SET attempts = 0, not_before = ? WHERE attempts > 0", (_AT_ONCE,))


def drop(db: Database, kind: str) -> None:
    with db.write():
        db.run("DELETE FROM jobs WHERE kind = ?", (kind,))


def worker_lock_path(db: Database) -> str:
    return db.path + ".worker.lock"
