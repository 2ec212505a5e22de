"""One event being handled: what its steps share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from memlib.base.errors import StorageError
from memlib.base.text import one_line, printable
from memlib.hosts.events import Event
from memlib.hosts.replies import MAX_CONTEXT_BYTES, Reply
from memlib.store import activity, visits
from memlib.store.workspace import Workspace

LOCK_SECONDS = 0.4
NOTICE_CHARACTERS = 70
Result = TypeVar("Result")


class Hook:
    def __init__(self, workspace: Workspace, event: Event) -> None:
        self.workspace, self.event = workspace, event
        self.db, self.session = workspace.db, event.session
        self.reply = Reply()  # what the steps so far have said
        self._can_write = True
        workspace.author, workspace.host, workspace.session = "agent", event.host, event.session
        workspace.in_hook = True
        # A sub-agent has a context of its own, so what it is told does not count for its parent.
        self.listener = f"{event.session} {event.subagent}".strip()
        workspace.db.be_brief(LOCK_SECONDS)

    @property
    def room(self) -> int:
        """How many more bytes of context the host will take."""
        return MAX_CONTEXT_BYTES - len(self.reply.context.encode()) - 1

    def note(self, write: Callable[[], Result], otherwise: Result) -> Result:
        """Bookkeeping. If the database is locked or read-only, the agent still gets its memories."""
        if self._can_write:
            try:
                return write()
            except StorageError as error:
                if error.code not in ("busy", "read_only", "disk_full"):
                    raise
                self._can_write = False
                self.workspace.warn(str(error))
        return otherwise

    def tell(self, topic: str, items: Iterable[str]) -> set[str]:
        """Mark items as given to this session, and return those that are new to it."""
        new = set(items) - visits.told(self.db, self.listener, topic)
        return self.note(lambda: visits.tell(self.db, self.listener, topic, new), new) if new else new

    def pool_features(self) -> None:
        """Global and project hooks may name different features, and only the first to arrive is answered."""
        known = visits.told(self.db, self.session, visits.FEATURES)
        if new := self.event.features - known:
            self.note(lambda: visits.tell(self.db, self.session, visits.FEATURES, new), set(new))
        self.event = self.event.replace(features=self.event.features | known)

    def log(self, kind: str, reason: str, ids: list[str], given: str) -> None:
        from memlib.memories.scopes import visible_scopes
        from memlib.store import injections

        scope = visible_scopes(self.workspace)[0]

        def write() -> None:
            with self.db.write():
                activity.record(self.workspace, kind, scope, reason, ids, given)
                injections.record(self.db, self.event.kind, self.event.call_id, given)

        self.note(write, None)


def notice_of(verb: str, texts: dict[str, str]) -> str:
    """A line for the user about memories, given by id."""
    (first_id, first), *others = texts.items()
    more = f" and {len(others)} more" if others else ""
    return printable(f'mem {verb} "{one_line(first, NOTICE_CHARACTERS)}" [{first_id}]{more}')
