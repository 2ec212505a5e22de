"""When to call the user back: what a session's turn has been so far, and how lately it alerted."""

from __future__ import annotations

import time

from memlib.base import programs
from memlib.base.paths import Environment
from memlib.store import visits
from memlib.store.database import Database

_TURN, _ALERTED = "alert turn", "alerted"
# A turn's marks: a person began it; it used a tool other than mem's; a hook has asked it to go on.
ASKED, WORKED, PROLONGED = "asked", "worked", "prolonged"


def marks(db: Database, session: str) -> set[str]:
    return visits.told(db, session, _TURN)


def add_mark(db: Database, session: str, mark: str) -> None:
    visits.tell(db, session, _TURN, [mark])


def reset_turn(db: Database, session: str, *new_marks: str) -> None:
    with db.write():
        visits.untell(db, session, _TURN)
        visits.tell(db, session, _TURN, new_marks)


def claim(db: Database, session: str, kind: str, quiet_seconds: int) -> bool:
    """False if the session gave this kind of alert too lately. Of two racing hooks, one wins."""
    topic, now = f"{_ALERTED} {kind}", time.time()
    with db.write():
        if any(abs(now - float(last)) < quiet_seconds for last in visits.told(db, session, topic)):
            return False
        visits.untell(db, session, topic)
        return bool(visits.tell(db, session, topic, [str(now)]))


def send(env: Environment, title: str, text: str, mode: str, *, log_problems: bool) -> None:
    """Leave it to another process, since a desktop can take seconds to answer."""
    if program := programs.find_program("mem"):
        options = [f"--title={title}", f"--mode={mode}", *(["--log-problems"] if log_problems else [])]
        programs.start_detached([program, "notify", *options, "--", text], dict(env))
