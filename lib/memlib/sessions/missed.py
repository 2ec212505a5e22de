"""Captures that could not be queued because the database was locked. Each waits in a file beside it."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from memlib.base import files
from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.store import jobs
from memlib.store.database import Database


def _folder(db: Database) -> str:
    return db.path + ".captures"


def put_off(db: Database, settings: Json) -> None:
    request = json.dumps(settings, sort_keys=True)
    files.write_atomically(os.path.join(_folder(db), f"{text_key(request)}.json"), request.encode())


def make_up(db: Database) -> None:
    """Queue them. Two processes may both do so, since the same request twice is one job."""
    folder = _folder(db)
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith(".json"):
            path = os.path.join(folder, name)
            with suppress(FileNotFoundError):
                with suppress(json.JSONDecodeError), open(path, encoding="utf-8") as file:
                    jobs.enqueue(db, "capture", json.load(file))
                os.remove(path)
