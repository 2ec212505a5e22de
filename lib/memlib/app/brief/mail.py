"""The line that tells a session its name in chat."""

from __future__ import annotations

from collections.abc import Iterator

from memlib.app.brief.section import Item, Situation
from memlib.mail import roster


def chat(here: Situation) -> Iterator[Item]:
    workspace = here.workspace
    if workspace.session and workspace.config.flag("chat.enabled"):
        me = roster.member_at(workspace.db, workspace.session)
        if me and me.status != "left":
            yield Item(roster.introduction(me), 88)
