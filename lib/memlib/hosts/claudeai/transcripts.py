"""The conversations in claude.ai's data export."""

from __future__ import annotations

from memlib.base.record import Json
from memlib.hosts.transcripts.calls import Call, call_of
from memlib.hosts.transcripts.exports import ExportReader, Label
from memlib.hosts.transcripts.types import RawTurn
from memlib.hosts.transcripts.values import joined, mappings, moment, seconds, string

_ROLES = {"human": "user", "assistant": "assistant"}


def _said(message: Json) -> str:
    """`text` repeats the blocks, with the reasoning. A long paste is kept as an attachment."""
    blocks = mappings(message.get("content"))
    text = joined([block for block in blocks if block.get("type") == "text"])
    attached = [string(each.get("extracted_content")) for each in mappings(message.get("attachments"))]
    return "\n\n".join([text if blocks else string(message.get("text")), *attached]).strip()


def _calls(name: str, message: Json, time: str | None) -> list[RawTurn]:
    turns: list[RawTurn] = []
    call: Call | None = None
    for at, block in enumerate(mappings(message.get("content"))):
        if block.get("type") == "tool_use":
            call = call_of(f"{name}:{at}", string(block.get("name")), block.get("input"), time)
            if call:
                turns.append(call.turn)
        elif block.get("type") == "tool_result" and call:
            turns[-1] = call.finished(joined(block.get("content")), bool(block.get("is_error")))
    return turns


class ClaudeAiReader(ExportReader):
    host = "claudeai"

    def label(self, conversation: Json) -> Label | None:
        session = string(conversation.get("uuid"))
        if not session or not isinstance(conversation.get("chat_messages"), list):
            return None
        modified = seconds(conversation.get("updated_at") or conversation.get("created_at"))
        return Label(session, string(conversation.get("name")), modified)

    def turns(self, conversation: Json) -> tuple[list[RawTurn], int]:
        turns: list[RawTurn] = []
        time, unreadable = moment(conversation.get("created_at")), 0
        for at, message in enumerate(mappings(conversation.get("chat_messages"))):
            role = _ROLES.get(string(message.get("sender")))
            if not role:
                unreadable += 1
                continue
            name, time = string(message.get("uuid")) or str(at), moment(message.get("created_at")) or time
            turns += _calls(name, message, time)
            if text := _said(message):
                turns.append(RawTurn(name, role, text, time))
        return turns, unreadable


READER = ClaudeAiReader()
