"""What hygiene last found in each place. The worker looks once a day, so that the brief only has to read a row."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from memlib.base import times
from memlib.base.record import Json
from memlib.store import clock, jobs
from memlib.store.database import Database
from memlib.store.workspace import Workspace

FORGOTTEN_AFTER_DAYS = 365


def _place(workspace: Workspace, scopes: Sequence[str]) -> str:
    """Anchors and branches differ between checkouts."""
    return json.dumps([workspace.checkout.root if workspace.checkout else None, *sorted(scopes)])


def _set(db: Database, place: str, column: str, value: str) -> None:
    with db.write():
        db.run(
            f"INSERT INTO checkups (place, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2",
            (place, value),
        )


def request(workspace: Workspace, scopes: Sequence[str]) -> None:
    """Queue a checkup, unless this place has had one today."""
    db, place, today = workspace.db, _place(workspace, scopes), times.now()[:10]
    if not workspace.config.number("hygiene.days") or db.value(
        "SELECT 1 FROM checkups WHERE place = ? AND requested = ?", (place, today)
    ):
        return
    folder = workspace.checkout.root if workspace.checkout else workspace.cwd
    with db.write():
        _set(db, place, "requested", today)
        jobs.enqueue(db, "checkup", workspace.job_settings() | {"folder": folder, "scopes": list(scopes)})


def run_job(workspace: Workspace, settings: Json) -> bool:
    from memlib.upkeep.hygiene import by_kind, find_concerns

    if os.path.isdir(settings["folder"]):
        there = workspace.for_job(settings).moved_to(settings["folder"])
        summary = ", ".join(by_kind(find_concerns(there, settings["scopes"])))
        _set(there.db, _place(there, settings["scopes"]), "summary", summary)
    return True


def note_review(workspace: Workspace, scopes: Sequence[str]) -> None:
    place = _place(workspace, scopes)
    with workspace.db.write():
        _set(workspace.db, place, "reviewed", times.now())
        _set(workspace.db, place, "summary", "")  # it will be out of date once things are mended


def due(workspace: Workspace, scopes: Sequence[str]) -> str | None:
    """What the last checkup found, unless someone has looked lately."""
    days = workspace.config.number("hygiene.days")
    summary = days and workspace.db.value(
        "SELECT summary FROM checkups WHERE place = ? AND reviewed < ?",
        (_place(workspace, scopes), times.now(-days * times.DAY)),
    )
    return str(summary) if summary else None


def prune(db: Database) -> None:
    with db.write():
        db.run(
            "DELETE FROM checkups WHERE max(requested, reviewed) < ?",
            (clock.days_ago(db, FORGOTTEN_AFTER_DAYS),),
        )
