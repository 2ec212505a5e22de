"""Checking an installation. Each finding that is not `ok` names its cure."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from memlib.app.admin.models import describe, model_status, try_endpoint
from memlib.base import faults, model_choice, pauses, times
from memlib.base.errors import ModelError, explain, read_only
from memlib.base.record import Record
from memlib.base.text import choice, count
from memlib.embed import catalog
from memlib.exchange.mirror.waiting import check_shared
from memlib.exchange.remote.sync import check_remote
from memlib.store import backups, jobs, mounts
from memlib.store.workspace import Workspace
from memlib.upkeep.distill.run import check_distilling

FAULT_DAYS = 7
MAX_FAULTS_SHOWN = 8


class Finding(Record):
    check: str
    status: str  # ok, warning or fault
    message: str
    cure: str = ""


Verdict = tuple[str, str, str]  # status, message, cure


def _config(workspace: Workspace) -> Iterator[Verdict]:
    known = len(workspace.warnings)
    changed = [entry for entry in workspace.config.entries() if entry.origin != "default"]
    for warning in workspace.warnings[known:]:
        yield "warning", warning, "Remove that line."
    yield "ok", f"{count(len(changed), 'setting')} changed from the default", ""
    if not shutil.which("git"):
        yield "warning", "git is not on PATH, so clones cannot be recognised", "Install git."


def _database(workspace: Workspace) -> Iterator[Verdict]:
    db = workspace.db
    if warning := mounts.shared_mount_warning(db.path, thorough=True):
        yield "warning", warning, mounts.CURE
    if not db.exists:
        yield "ok", f"{db.path} will be created by the first write", ""
        return
    backups.verify(db)
    if not db.writable:
        raise read_only(db.path)
    for index in db.stale_indexes():
        yield "fault", f"the search index {index} does not match the stored texts", "Run `mem reindex`."
    if os.stat(db.path).st_mode & 0o077:
        yield "warning", f"other users can read {db.path}", "Run `chmod 600` on it."
    made = backups.list_backups(db.path)
    yield "ok", f"{db.path} is sound; " + (f"last backup {made[0].time}" if made else "no backup yet"), ""


def _model(workspace: Workspace) -> Iterator[Verdict]:
    status = model_status(workspace)
    if status.state == "missing" or (status.fallback and status.choice != model_choice.DEFAULT):
        raise catalog.missing(status.choice)
    if status.endpoint:
        try_endpoint(workspace, status.choice)
    if status.path:
        from memlib.embed.embedder import find_model
        from memlib.embed.fetch import is_intact
        from memlib.embed.model import load_model

        file = find_model(workspace, download=False)
        assert file
        if not is_intact(file):
            raise ModelError(f"{file.path} is truncated or damaged", "Run `mem prefetch` to get it again.")
        load_model(file).embed_queries(["check"])
    if status.pending:
        yield (
            "warning",
            f"{count(status.pending, 'text')} not embedded yet",
            "Run `mem embed`, or wait for the worker.",
        )
    yield "ok", describe(status), ""


def _jobs(workspace: Workspace) -> Iterator[Verdict]:
    queue = jobs.all_jobs(workspace.db)
    failed = [job for job in queue if job.error]
    for job in {(job.kind, job.error): job for job in failed}.values():  # one cause can stop many
        yield (
            "fault",
            f"the {job.kind} job failed: {job.error}",
            "Once that is mended, `mem embed` tries it again.",
        )
    if not failed:
        yield "ok", f"none failed, {len(queue)} waiting", ""


def _hooks(workspace: Workspace) -> Iterator[Verdict]:
    if pauses.is_paused(workspace.paths):
        yield "warning", "hooks are paused", "Run `mem resume`."
    logged = Counter(reversed(faults.since(workspace.paths, times.now(-FAULT_DAYS * times.DAY))))
    for message, repeats in list(logged.items())[:MAX_FAULTS_SHOWN]:
        cure = f"Once that is mended, delete {faults.log_path(workspace.paths)}."
        if message.startswith("alert: "):
            cure = f"With no desktop here, run `mem config set notify.mode off`. {cure}"
        what = "a hook warned" if message.startswith(faults.WARNING) else "a hook failed"
        yield "warning", f"{what} ({count(repeats, 'time')}): {message.removeprefix(faults.WARNING)}", cure


def _capture(workspace: Workspace) -> Iterator[Verdict]:
    from memlib.sessions.capture import unread_transcripts

    for path, problem in unread_transcripts(workspace.db)[:MAX_FAULTS_SHOWN]:
        yield "warning", f"{path} was not captured: {problem}", "Upgrade mem, then run `mem session sync`."


def _rules(workspace: Workspace) -> Iterator[Verdict]:
    from memlib.gate.rules import survey

    rules, problems = survey(workspace)
    for problem in problems[:MAX_FAULTS_SHOWN]:
        yield "fault", problem.message, problem.hint or "Mend the file."
    if not problems:
        yield "ok", f"{count(sum(rule.enabled for rule in rules), 'rule')} enabled", ""


def _hosts(workspace: Workspace) -> Iterator[Verdict]:
    from memlib.app.setup.checks import check_hosts

    return check_hosts(workspace)


CHECKS: dict[str, Callable[[Workspace], Iterator[Verdict]]] = {
    "config": _config,
    "database": _database,
    "model": _model,
    "jobs": _jobs,
    "capture": _capture,
    "llm": check_distilling,
    "shared": check_shared,
    "remote": check_remote,
    "rules": _rules,
    "hosts": _hosts,
    "hooks": _hooks,
}


def examine(workspace: Workspace, only: Sequence[str] = ()) -> list[Finding]:
    findings: list[Finding] = []
    for name in [choice(each, list(CHECKS), "check") for each in only] or CHECKS:
        try:
            for status, message, cure in CHECKS[name](workspace):
                findings.append(Finding(check=name, status=status, message=message, cure=cure))
        except Exception as raised:
            error = explain(raised)
            if all(
                finding.message != error.message for finding in findings
            ):  # one cause can stop several checks
                findings.append(Finding(check=name, status="fault", message=error.message, cure=error.hint))
    return findings
