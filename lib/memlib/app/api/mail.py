"""The part of `Mem` for chat and watches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memlib.base import coerce, times
from memlib.base.coerce import Texts
from memlib.base.ids import new_id
from memlib.base.text import choice, storable
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from datetime import datetime

    from memlib.mail.chat import Chat, Sent
    from memlib.mail.inbox import Message
    from memlib.mail.roster import Member
    from memlib.mail.watches.table import Watch


class MailMethods:
    """`name` is who you are, as with `mem-chat --as`."""

    _workspace: Workspace

    def chat_join(self, *, name: str | None = None, topic: str | None = None) -> Member:
        return self._chat(name).join(None if topic is None else coerce.as_text(topic, "topic"))

    def chat_leave(self, *, name: str | None = None) -> Member:
        return self._chat(name).leave()

    def chat_who(self, *, name: str | None = None, all: bool = False) -> list[Member]:
        """Those who are live or have unread mail; with `all`, everyone seen in the last week."""
        return self._chat(name).who(everyone=all)

    def chat_send(self, to: str, text: str, *, name: str | None = None) -> Sent:
        """`to` is a name, a session's id, or `all`."""
        return self._chat(name).send(coerce.as_text(to, "to"), coerce.as_text(text, "text"))

    def chat_inbox(self, *, name: str | None = None) -> list[Message]:
        """Unread mail, oldest first. It is given once."""
        return self._chat(name).read()

    def chat_tail(
        self, *, name: str | None = None, after: int = 0, limit: int | None = None
    ) -> list[Message]:
        """Everyone's latest messages past the position `after`, oldest first. Marks nothing as read."""
        most = None if limit is None else coerce.as_count(limit, "limit")
        return self._chat(name).tail(coerce.as_count(after, "after"), most)

    def _chat(self, name: str | None) -> Chat:
        from memlib.mail.chat import Chat

        return Chat(self._workspace, None if name is None else coerce.as_text(name, "name"))

    def watch_add(
        self,
        kind: str,
        target: str = "",
        *,
        repo: str | None = None,
        events: Texts | None = None,
        match: str | None = None,
        once: bool = False,
        exit_codes: Sequence[int] | Texts | None = None,
        timeout: int | None = None,
        every: int | None = None,
        expires: str | datetime | None = None,
        label: str | None = None,
    ) -> Watch:
        """Watch a `pr`, a `branch` or a shell `command`, and start the poller if none runs."""
        from memlib.mail import inbox
        from memlib.mail.watches import poller, request, table

        workspace, config = self._workspace, self._workspace.config
        kind = choice(coerce.as_text(kind, "kind"), table.KINDS, "kind of watch")
        usual = config.number("watch.command_seconds" if kind == "command" else "watch.github_seconds")
        watch = table.Watch(
            id=new_id(),
            mailbox=workspace.session or inbox.DESK,
            kind=kind,
            target=storable(coerce.as_text(target, "target")).strip(),
            label=request.clean_label(workspace, coerce.as_text(label or "", "label")),
            created=times.now(),
            expires=request.expiry(workspace, expires),
            every=request.seconds(every, "every", usual),
            once=coerce.as_flag(once, "once"),
            match=request.clean_label(workspace, coerce.as_text(match or "", "match")),
        )
        table.check_room(workspace.db, watch.mailbox, config.number("watch.limit"))
        if kind == "command":
            request.refuse_unused(kind, repo=repo, events=events, match=match)
            watch, seen = request.for_command(workspace, watch, exit_codes, timeout), None
        else:
            request.refuse_unused(kind, exit_codes=exit_codes, timeout=timeout)
            watch, seen = request.for_github(workspace, watch, repo, events)
        table.insert(workspace.db, watch, seen, config.number("watch.limit"))
        poller.start_if_needed(workspace)
        return watch

    def watch_list(self) -> list[Watch]:
        """Those that have not ended. If their poller was lost, as in a reboot, this starts another."""
        from memlib.mail.watches import poller, table

        poller.start_if_needed(self._workspace)
        return table.listed(self._workspace.db, self._workspace.session)

    def watch_cancel(self, *ids: str) -> list[Watch]:
        """End watches: all of those named, or none."""
        from memlib.mail.watches import table

        db, session = self._workspace.db, self._workspace.session
        found = {watch.id: watch for watch in (table.find(db, name, session) for name in ids)}
        with db.write():
            for watch_id in found:
                table.remove(db, watch_id)
        return [watch.replace(state="cancelled") for watch in found.values()]

    def watch_events(self, *, after: int = 0) -> list[Message]:
        """What the caller's watches have reported past the `position` given, oldest first."""
        from memlib.mail import inbox
        from memlib.mail.watches import poller

        poller.start_if_needed(self._workspace)
        mailbox = self._workspace.session or inbox.DESK
        mail = inbox.since(self._workspace.db, mailbox, coerce.as_count(after, "after"))
        return [message for message in mail if message.kind == "watch"]

    def watch_poll(self) -> list[Message]:
        """Poll every active watch now, and return the caller's new events."""
        from memlib.mail import inbox
        from memlib.mail.watches import poller

        mailbox = self._workspace.session or inbox.DESK
        return poller.poll_all(self._workspace, mailbox)
