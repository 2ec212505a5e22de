"""What one participant in chat can do."""

from __future__ import annotations

from memlib.base import times
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.ids import new_id
from memlib.base.text import one_line, storable
from memlib.hosts.callers import in_agent_shell
from memlib.mail import inbox, names, roster
from memlib.mail.inbox import Message
from memlib.mail.roster import Member
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

MAX_CHARACTERS = 20_000
RETRY_SECONDS = 10
_ABSENCES = {
    "ended": "has ended, and will get it if it is resumed",
    "stale": "has not been seen for hours, and may be gone",
}


class Sent(Message):
    recipients: list[Member]

    def summary(self) -> str:
        absent = [f" {each.name} {_ABSENCES[each.status]}." for each in self.recipients if not each.live]
        return f"Sent to {', '.join(each.name for each in self.recipients)}.{''.join(absent)}"


class Chat:
    """As the person `name`, or else as the session that is calling. A session cannot choose its name."""

    def __init__(self, workspace: Workspace, name: str | None = None) -> None:
        if not workspace.config.flag("chat.enabled"):
            origin = workspace.config.entry("chat.enabled").origin
            raise MemError("chat is switched off", f"`chat.enabled` is false in {origin}.", code="disabled")
        self._workspace, self._db = workspace, workspace.db
        self._is_person = name is not None
        self._mailbox = workspace.session if name is None else roster.PERSON + names.chosen(name)

    @property
    def mailbox(self) -> str:
        if self._mailbox:
            return self._mailbox
        if self._workspace.author == "agent":
            raise MemError("mem cannot tell which session this is", "Ask the user to run `mem doctor`.")
        raise InvalidInputError("say who you are", "Add `--as NAME`.")

    @property
    def me(self) -> Member | None:
        return roster.member_at(self._db, self._mailbox) if self._mailbox else None

    def join(self, topic: str | None = None) -> Member:
        mailbox = self.mailbox
        with self._db.write():
            roster.enter(self._workspace, mailbox, after_leaving=True)
            if topic is not None:
                roster.state_topic(self._db, mailbox, topic)
            return self._member()

    def leave(self) -> Member:
        roster.leave(self._db, self._member().mailbox)
        return self._member()

    def who(self, *, everyone: bool = False) -> list[Member]:
        self._show_up()
        return roster.listed(self._db, everyone=everyone)

    def read(self, max_bytes: int | None = None) -> list[Message]:
        self._show_up()
        return inbox.take(self._db, self.mailbox, max_bytes, at_least_one=True)

    def tail(self, after: int = 0, limit: int | None = None) -> list[Message]:
        self._show_up()
        return inbox.conversation(self._db, after, limit)

    def send(self, to: str, text: str) -> Sent:
        from memlib.mail.wakes import announce

        mailbox, text = self.mailbox, self._cleaned(text)
        to_all = names.canonical(to) == names.EVERYONE
        data = {"agent_shell": True} if self._is_person and in_agent_shell(self._workspace.env) else None
        message_id = new_id()
        with self._db.write():
            sender = self._sender()
            recipients = self._all_but(mailbox) if to_all else [self._recipient(to)]
            address = names.EVERYONE if to_all else recipients[0].name
            copies = [
                self._just_sent(each, sender, address, text)
                or inbox.post(
                    self._db,
                    each.mailbox,
                    sender,
                    text,
                    kind="chat",
                    data=data,
                    to=address,
                    message_id=message_id,
                )
                for each in recipients
            ]
        for each in recipients:
            announce(self._workspace, each.mailbox)
        return Sent(**copies[0].fields(), recipients=recipients)

    def _member(self) -> Member:
        if member := roster.member_at(self._db, self.mailbox):
            return member
        raise NotFoundError("you have not joined chat", "Use `join` first.")

    def _show_up(self) -> None:
        """Giving a name is enough for a person to join, though not to undo leaving."""
        if not self._mailbox:
            return
        me = self.me
        if (me.seen < times.now(-60)) if me else self._is_person:
            roster.enter(self._workspace, self._mailbox)

    def _sender(self) -> str:
        """Whoever sends must be there to be answered."""
        me = self.me
        if not self._is_person:
            if me and me.status == "left":
                raise InvalidInputError("you have left chat", "Use `join` to come back.")
            if not self._workspace.config.flag("chat.auto_join"):
                self._member()
        return self.join().name

    def _cleaned(self, text: str) -> str:
        if len(text) > MAX_CHARACTERS:
            raise InvalidInputError(
                f"the message is over the limit of {MAX_CHARACTERS:,} characters",
                "Put it in a file, and send the path.",
                code="too_large",
            )
        text, found = Redactor(self._db).redact(storable(text).rstrip().lstrip("\n"))
        if not text:
            raise InvalidInputError("the message is empty")
        if found:
            self._workspace.warn(f"a secret was taken out of the message ({', '.join(found)})")
        return text

    def _recipient(self, name: str) -> Member:
        if not (member := roster.find(self._db, name)):
            import difflib

            known = [each.name for each in roster.listed(self._db, everyone=True)]
            near = difflib.get_close_matches(name[: names.MAX_CHARACTERS].lower(), known, n=1)
            raise NotFoundError(
                f"nobody in chat is called {one_line(name, names.MAX_CHARACTERS)!r}",
                f"Did you mean {near[0]}?" if near else "`who` lists the names.",
            )
        if member.status == "left":
            raise NotFoundError(f"{member.name} has left chat", "`who` lists those who are there.")
        if member.session and member.mailbox == self._mailbox:
            raise InvalidInputError(f"{member.name} is your own name", "`who` lists the others.")
        return member

    def _all_but(self, mailbox: str) -> list[Member]:
        if others := [each for each in roster.listed(self._db) if each.live and each.mailbox != mailbox]:
            return others
        raise NotFoundError("nobody else is live in chat", "Send by name to reach a session when it resumes.")

    def _just_sent(self, recipient: Member, sender: str, address: str, text: str) -> Message | None:
        """An agent may repeat a call whose answer it missed. A person or a script means what it repeats."""
        if self._is_person:
            return None
        recent = times.now(-RETRY_SECONDS)
        for each in inbox.unread(self._db, recipient.mailbox):
            if (each.from_, each.to, each.text) == (sender, address, text) and each.time >= recent:
                return each
        return None
