"""The part of `Mem` that manages watches. A session sees its own; a person sees all."""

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

    from memlib.mail.inbox import Message
    from memlib.mail.watches import Watch


class WatchMethods:
    _workspace: Workspace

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
        from memlib.app import watching
        from memlib.mail import inbox, poller, watches

        workspace, config = self._workspace, self._workspace.config
        kind = choice(coerce.as_text(kind, "kind"), watches.KINDS, "kind of watch")
        usual = config.number("watch.command_seconds" if kind == "command" else "watch.github_seconds")
        watch = watches.Watch(
            id=new_id(),
            mailbox=workspace.session or inbox.DESK,
            kind=kind,
            target=storable(coerce.as_text(target, "target")).strip(),
            label=watching.clean_label(workspace, coerce.as_text(label or "", "label")),
            created=times.now(),
            expires=watching.expiry(workspace, expires),
            every=watching.seconds(every, "every", usual),
            once=coerce.as_flag(once, "once"),
            match=watching.clean_label(workspace, coerce.as_text(match or "", "match")),
        )
        watches.check_room(workspace.db, watch.mailbox, config.number("watch.limit"))
        if kind == "command":
            watching.refuse_unused(kind, repo=repo, events=events, match=match)
            watch, seen = watching.for_command(workspace, watch, exit_codes, timeout), None
        else:
            watching.refuse_unused(kind, exit_codes=exit_codes, timeout=timeout)
            watch, seen = watching.for_github(workspace, watch, repo, events)
        watches.insert(workspace.db, watch, seen, config.number("watch.limit"))
        poller.start_if_needed(workspace)
        return watch

    def watch_list(self) -> list[Watch]:
        """Those that have not ended. If their poller was lost, as in a reboot, this starts another."""
        from memlib.mail import poller, watches

        poller.start_if_needed(self._workspace)
        return watches.listed(self._workspace.db, self._workspace.session)

    def watch_cancel(self, *ids: str) -> list[Watch]:
        """End watches: all of those named, or none."""
        from memlib.mail import watches

        db, session = self._workspace.db, self._workspace.session
        found = {watch.id: watch for watch in (watches.find(db, name, session) for name in ids)}
        with db.write():
            for watch_id in found:
                watches.remove(db, watch_id)
        return [watch.replace(state="cancelled") for watch in found.values()]

    def watch_events(self, *, after: int = 0) -> list[Message]:
        """What the caller's watches have reported past the `position` given, oldest first."""
        from memlib.mail import inbox, poller

        poller.start_if_needed(self._workspace)
        mailbox = self._workspace.session or inbox.DESK
        mail = inbox.since(self._workspace.db, mailbox, coerce.as_count(after, "after"))
        return [message for message in mail if message.kind == "watch"]

    def watch_poll(self) -> list[Message]:
        """Poll every active watch now, and return the caller's new events."""
        from memlib.mail import inbox, poller

        mailbox = self._workspace.session or inbox.DESK
        return poller.poll_all(self._workspace, mailbox)
