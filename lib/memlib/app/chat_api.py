"""The part of `Mem` for chat."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.base import coerce
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.mail.chat import Chat, Sent
    from memlib.mail.inbox import Message
    from memlib.mail.roster import Member


class ChatMethods:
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
