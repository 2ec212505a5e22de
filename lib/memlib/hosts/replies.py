"""A hook's answer, in the form that its host reads."""

from __future__ import annotations

from memlib.hosts import get_host
from memlib.hosts.interface import Event, Reply

__all__ = [
    "MAX_CONTEXT_BYTES",
    "NOT_WORKING",
    "Reply",
    "can_ask",
    "can_end_session",
    "render_reply",
    "starts_again_after_compaction",
]

GATE_PREFIX = "mem gate, "  # of the reason for a decision, by which a denial is known in a transcript
MAX_CONTEXT_BYTES = 9_500  # at 10,000, hosts move injected text to a file
NOT_WORKING = Reply(notice="mem is not working; `mem doctor` says why")  # where no brief can say so


def can_ask(event: Event) -> bool:
    """A host that cannot may take `ask` for a mistake and run the command."""
    return event.may_ask


def can_end_session(host: str) -> bool:
    """Whether a hook's answer can make the host compact or exit."""
    return get_host(host).can_end_session


def render_reply(host: str, event: Event | None, reply: Reply) -> str:
    if reply.decision == "ask" and not (event and can_ask(event)):
        reply = reply.replace(decision="deny")
    return get_host(host).render(event, reply)


def starts_again_after_compaction(host: str) -> bool:
    """Whether the host sends a start event once it has compacted a conversation."""
    return get_host(host).starts_again_after_compaction
