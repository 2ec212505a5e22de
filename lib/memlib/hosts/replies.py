"""A hook's answer, in the form that each host reads."""

from __future__ import annotations

import json

from memlib.base.record import Json, Record
from memlib.hosts.events import Event

MAX_CONTEXT_BYTES = 9_500  # at 10,000, hosts move injected text to a file


class Reply(Record):
    context: str = ""  # for the model
    notice: str = ""  # one line for the user, where the host can show one
    decision: str = ""  # before a tool: ask or deny. A pass has none, so the host's own prompt still applies
    reason: str = ""  # for the decision
    follow_up: str = ""  # at a stop: what the agent is to do before it rests

    def joined(self, other: Reply) -> Reply:
        return self.replace(
            context=f"{self.context}\n{other.context}".strip(),
            notice=self.notice or other.notice,
            follow_up=f"{self.follow_up}\n{other.follow_up}".strip(),
        )


def render_reply(host: str, event: Event | None, reply: Reply) -> str:
    answer: Json = {}
    if host == "cursor":  # it wants JSON even when there is nothing to say
        answer = {"continue": True} if event and event.kind == "prompt" else {}
        return json.dumps(answer | ({"additional_context": reply.context} if reply.context else {}))
    if host == "opencode":
        answer = {name: value for name, value in reply.fields().items() if value}
    else:
        if reply.context and event:
            answer["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": reply.context}
        if reply.notice:
            answer["systemMessage"] = reply.notice
    return json.dumps(answer) if answer else ""


def starts_again_after_compaction(host: str) -> bool:
    """Whether the host sends a start event once it has compacted a conversation."""
    return host != "cursor"
