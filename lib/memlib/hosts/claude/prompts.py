"""Telling what a person typed from what Claude Code wrote in their name."""

from __future__ import annotations

import re

from memlib.base.record import Json
from memlib.hosts.events import MACHINE_PROMPTS
from memlib.hosts.replies import GATE_PREFIX
from memlib.hosts.transcripts.values import answers_in, between, mapping, pieces, string, without

_ADDED = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook")
_NOT_TYPED = (
    *(
        start for start in MACHINE_PROMPTS if start != "<system-reminder"
    ),  # that is taken out, and may be quoted
    "<local-command-",
    "<agent-notification>",
    "<bash-notification>",
    "<teammate-message",
    "<session-start-hook>",
    '{"task_id":',
    "[Request interrupted by user",
    "Operation stopped by hook",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
)
_NOTICE = re.compile(
    r"(?:[A-Z][a-z]+)+(?::\S+)? (?:hook (?:feedback|blocking error|stopped continuation)(?::| from)"
    r"|operation blocked by hook:)"
    r"|Unknown (?:slash command|skill): \S+\Z|Tool loaded\.\Z|\[Image: (?:source:|original) [^\n]*\]\Z"
)
_REFUSAL = re.compile(r"The user doesn't want to (?:proceed|take this action)|Permission for this ")
_NOT_RUN = re.compile(
    r"(?:<tool_use_error>|Error: )?(?:\[Request interrupted by user|Interrupted by user|User rejected "
    r"|Sibling tool call errored|Cancelled: parallel tool call|Claude requested permissions to "
    r"|Permission to use (?s:.*) (?:has been|was) (?:auto-)?denied|This (?:Bash )?command .*requires? approval"
    r"|(?:Hook )?PreToolUse:\S+ (?:hook|denied)|\w+ operation blocked by hook|Blocked by hook)"
)
_REASON = re.compile(
    r"(?:To tell you how to proceed, t|T)he user (?:said|provided the following reason[^:]*):\s*"
)
_AFTER_REASON = "\n\nNote: The user's next message may contain"
_ANSWER = re.compile(r'(?s)"="(.*?)"(?: user notes: (.*?))?(?=, "|\. You can now continue|\.?\Z)')


def typed(content: object) -> str:
    """What a person typed of a prompt."""
    texts = (without(text, *_ADDED).strip() for text in pieces(content))
    text = "\n".join(
        text for text in texts if text and not (text.startswith(_NOT_TYPED) or _NOTICE.match(text))
    )
    if text.startswith("<user-memory-input>"):
        return between(text, "user-memory-input")
    if not text.startswith("<command-"):
        return text
    # A command that prompts the model opens with its message. The others, such as /clear, are not conversation.
    words = between(text, "command-args")
    if words or text.startswith("<command-message>"):
        return f"{between(text, 'command-name')} {words}".strip()
    return ""


def from_host(record: Json) -> bool:
    origin = mapping(record.get("origin")).get("kind", "human")
    return bool(record.get("isMeta")) or origin != "human" or record.get("promptSource") == "system"


def refusal_in(record: Json, error: str) -> tuple[str, str] | None:
    """For a call that never ran: the host's notice, and the reason that the person typed, if any."""
    if _REFUSAL.match(error):
        notice, *reason = _REASON.split(error, maxsplit=1)
        return notice, "".join(reason).partition(_AFTER_REASON)[0].strip()
    is_denied = (
        record.get("toolDenialKind") or mapping(record.get("permissionDecision")).get("decision") == "reject"
    )
    return (error, "") if is_denied or error.startswith(GATE_PREFIX) or _NOT_RUN.match(error) else None


def answer_in(result: Json, output: str) -> str:
    """To the agent's questions. Not every version keeps the answers apart from the text that quotes them."""
    notes = [string(mapping(each).get("notes")) for each in mapping(result.get("annotations")).values()]
    said = answers_in(result.get("answers")) or answers_in([list(each) for each in _ANSWER.findall(output)])
    return "\n".join([said, *(note.strip() for note in notes if note.strip() not in said)]).strip()
