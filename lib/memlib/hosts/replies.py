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
    ending: str = ""  # at a stop: compact or exit, for a host that can

    def joined(self, other: Reply) -> Reply:
        return self.replace(
            context=f"{self.context}\n{other.context}".strip(),
            notice=self.notice or other.notice,
            follow_up=f"{self.follow_up}\n{other.follow_up}".strip(),
            ending=self.ending or other.ending,
        )


NOT_WORKING = Reply(notice="mem is not working; `mem doctor` says why")  # where no brief can say so


def can_ask(event: Event) -> bool:
    """Codex, for one, takes `ask` for a mistake and runs the command."""
    return event.may_ask


def can_end_session(host: str) -> bool:
    """Whether a hook's answer can make the host compact or exit."""
    return host == "opencode"


def render_reply(host: str, event: Event | None, reply: Reply) -> str:
    if reply.decision == "ask" and not (event and can_ask(event)):
        reply = reply.replace(decision="deny")
    if host == "cursor":  # it wants JSON even when there is nothing to say
        return json.dumps(_for_cursor(event, reply))
    answer = _filled(reply.fields()) if host == "opencode" else _for_claude_or_codex(event, reply)
    return json.dumps(answer) if answer else ""


def _filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def _for_cursor(event: Event | None, reply: Reply) -> Json:
    kind = event.kind if event else ""
    return _filled(
        {
            "continue": kind == "prompt",
            "additional_context": kind != "before_tool" and reply.context,
            "permission": reply.decision,
            "agent_message": kind == "before_tool" and (reply.reason or reply.context),
            "user_message": reply.reason,
            "followup_message": reply.follow_up,
        }
    )


def _for_claude_or_codex(event: Event | None, reply: Reply) -> Json:
    specific = _filled(
        {
            "additionalContext": reply.context,
            "permissionDecision": reply.decision,
            "permissionDecisionReason": reply.reason,
        }
    )
    return _filled(
        {
            "hookSpecificOutput": event and specific and {"hookEventName": event.name} | specific,
            "systemMessage": reply.notice,
            "decision": reply.follow_up and "block",
            "reason": reply.follow_up,
        }
    )


def starts_again_after_compaction(host: str) -> bool:
    """Whether the host sends a start event once it has compacted a conversation."""
    return host != "cursor"
