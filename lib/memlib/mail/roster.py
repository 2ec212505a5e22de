"""Who is in chat, and whether they are there to read."""

from __future__ import annotations

from memlib.base import times
from memlib.base.record import Record
from memlib.base.text import count, one_line, storable
from memlib.mail import inbox, names
from memlib.store import clock, visits
from memlib.store.database import Database
from memlib.store.workspace import Workspace

PERSON = "person:"
TOPIC_CHARACTERS = 80
STALE_SECONDS = 12 * 3600  # a host that crashes reports no end
LISTED_DAYS = 7
_TOPIC_SOURCE_CHARACTERS = 25_000  # a secret must be seen whole to be known


class Member(Record):
    name: str
    session: str | None  # None for a person
    host: str | None
    project: str | None
    worktree: str | None
    topic: str | None
    status: str  # live, stale, ended or left
    live: bool
    seen: str
    unread: int

    @property
    def mailbox(self) -> str:
        return self.session or PERSON + self.name


def _select(db: Database, condition: str, *bindings: object) -> list[Member]:
    members = []
    for mailbox, name, present, seen, host, project, worktree, topic in db.rows(
        "SELECT mailbox, name, present, seen, host, project, worktree, coalesce(topic, opening)"
        f" FROM members WHERE {condition} ORDER BY n",
        bindings,
    ):
        session = None if mailbox == PERSON + name else mailbox
        if not present:
            status = "left"
        elif session and not visits.is_live(db, session):
            status = "ended"
        else:
            status = "stale" if seen < times.now(-STALE_SECONDS) else "live"
        members.append(
            Member(
                name=name,
                session=session,
                host=host,
                project=project,
                worktree=worktree,
                topic=topic,
                status=status,
                live=status == "live",
                seen=seen,
                unread=sum(inbox.waiting(db, mailbox).values()),
            )
        )
    return members


def member_at(db: Database, mailbox: str) -> Member | None:
    return next(iter(_select(db, "mailbox = ?", mailbox)), None)


def is_present(db: Database, mailbox: str) -> bool:
    return bool(db.value("SELECT present FROM members WHERE mailbox = ?", (mailbox,)))


def find(db: Database, name: str) -> Member | None:
    """By name, or by a session's id."""
    name = storable(name).strip()
    return next(iter(_select(db, "name = ?", names.canonical(name))), None) or member_at(db, name)


def listed(db: Database, *, everyone: bool = False) -> list[Member]:
    """Those who are live or have unread mail; or everyone who was seen in the last week."""
    recent = _select(db, "seen >= ?", times.now(-LISTED_DAYS * times.DAY))
    return [each for each in recent if everyone or each.live or (each.unread and each.status != "left")]


def introduction(me: Member) -> str:
    """For the session itself."""
    unread = f" You have {count(me.unread, 'unread message')}." if me.unread else ""
    return f"In mem's chat you are {me.name}. The chat tool reaches other sessions and people here.{unread}"


def enter(workspace: Workspace, mailbox: str, *, after_leaving: bool = False) -> bool:
    """Join, or note that a member is still there. True if it is new to chat."""
    db, checkout = workspace.db, workspace.checkout
    is_person = mailbox.startswith(PERSON)
    place = (checkout.name, checkout.root) if checkout else (None, workspace.cwd)
    here = (times.now(), None if is_person else workspace.host, *(part and storable(part) for part in place))
    with db.write():
        if db.run(
            "UPDATE members SET seen = ?, host = ?, project = ?, worktree = ?, present = present OR ?"
            " WHERE mailbox = ?",
            (*here, after_leaving, mailbox),
        ):
            return False
        number = db.value("SELECT coalesce(max(n), 0) + 1 FROM members")
        db.run(
            "INSERT INTO members (n, mailbox, name, present, seen, host, project, worktree)"
            " VALUES (?, ?, ?, 1, ?, ?, ?, ?)",
            (number, mailbox, mailbox.removeprefix(PERSON) if is_person else names.assigned(number), *here),
        )
    return True


def touch(db: Database, mailbox: str) -> None:
    with db.write():
        db.run("UPDATE members SET seen = ? WHERE mailbox = ?", (times.now(), mailbox))


def leave(db: Database, mailbox: str) -> None:
    with db.write():
        db.run("UPDATE members SET present = 0 WHERE mailbox = ?", (mailbox,))


def _as_topic(db: Database, text: str) -> str | None:
    from memlib.store.private_spans import without_private
    from memlib.store.redactions import Redactor

    cleaned, _ = Redactor(db).redact(storable(without_private(text)[:_TOPIC_SOURCE_CHARACTERS]))
    return one_line(cleaned, TOPIC_CHARACTERS) or None


def state_topic(db: Database, mailbox: str, text: str) -> None:
    with db.write():
        db.run("UPDATE members SET topic = ? WHERE mailbox = ?", (_as_topic(db, text), mailbox))


def wants_opening(db: Database, mailbox: str) -> bool:
    """A greeting or a bare command stands as the topic only until a prompt of three words or more."""
    sql = "SELECT 1 FROM members WHERE mailbox = ? AND present AND coalesce(opening, '') NOT GLOB '* * *'"
    return bool(db.value(sql, (mailbox,)))


def note_opening(db: Database, mailbox: str, prompt: str) -> None:
    opening = _as_topic(db, prompt)
    with db.write():
        db.run("UPDATE members SET opening = ? WHERE mailbox = ?", (opening, mailbox))


def prune(db: Database, days: int) -> None:
    """Only the name stays, for a session that is resumed."""
    with db.write():
        db.run(
            "UPDATE members SET project = NULL, worktree = NULL, topic = NULL, opening = NULL"
            " WHERE seen < ? AND worktree IS NOT NULL",
            (clock.days_ago(db, days),),
        )
