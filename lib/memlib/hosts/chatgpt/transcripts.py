"""The conversations in ChatGPT's data export."""

from __future__ import annotations

import re

from memlib.base.record import Json
from memlib.hosts.transcripts.calls import Call, call_of
from memlib.hosts.transcripts.exports import ExportReader, Label
from memlib.hosts.transcripts.types import RawTurn
from memlib.hosts.transcripts.values import joined, mapping, moment, seconds, string

_NOT_SAID = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
# Private-use characters mark up citations and widgets. A named thing or a link stands for words of the sentence.
_NAMED = re.compile(
    r'\ue200(?:\w*entity\ue202\["[^"]*", ?"([^"]*)"|url\ue202([^\ue200-\ue202]*))[^\ue200\ue201]*\ue201'
)
_MARKUP = re.compile(r"\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\d:]+†[^【】]*】")


def _plain(text: str) -> str:
    return _MARKUP.sub("", _NAMED.sub(r"\1\2", text))


def _branch(conversation: Json) -> list[tuple[str, Json]]:
    """The messages that lead to the current one. Edited prompts and replaced answers are on other branches."""
    nodes = {name: mapping(node) for name, node in mapping(conversation.get("mapping")).items()}
    name = string(conversation.get("current_node"))
    if name not in nodes:
        name = max(reversed(nodes), default="", key=lambda name: _age(nodes[name]))
    messages = []
    while name in nodes:
        node = nodes.pop(name)  # which also ends a cycle
        messages.append((name, mapping(node.get("message"))))
        name = string(node.get("parent"))
    return [(name, message) for name, message in reversed(messages) if message]


def _age(node: Json) -> float:
    return seconds(mapping(node.get("message")).get("create_time")) or 0


def _turns(conversation: Json) -> tuple[list[RawTurn], int]:
    turns: dict[str, RawTurn] = {}
    call: Call | None = None
    time, unreadable = moment(conversation.get("create_time")), 0
    for name, message in _branch(conversation):
        role, content = mapping(message.get("author")).get("role"), mapping(message.get("content"))
        hidden = mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
        if role == "system" or hidden or content.get("content_type") in _NOT_SAID:
            continue
        time, recipient = (
            moment(message.get("create_time")) or time,
            string(message.get("recipient")) or "all",
        )
        text = _plain(joined(content.get("parts") or content.get("text") or content.get("result")))
        if role == "tool":
            if call and text:
                failed = content.get("content_type") == "system_error"
                output = "\n".join(filter(None, (turns[call.turn.id].output, text)))
                turns[call.turn.id] = call.finished(output, failed)
        elif role == "assistant" and recipient != "all":
            if call := call_of(name, recipient, text, time):
                turns[name] = call.turn
        elif role in ("user", "assistant") and text.strip():
            turns[name], call = RawTurn(name, role, text, time), None
        else:
            unreadable += "parts" not in content
    return list(turns.values()), unreadable


class ChatGptReader(ExportReader):
    host = "chatgpt"

    def label(self, conversation: Json) -> Label | None:
        nodes = mapping(conversation.get("mapping"))
        if not nodes:
            return None
        session = string(conversation.get("conversation_id") or conversation.get("id")) or next(iter(nodes))
        modified = seconds(conversation.get("update_time") or conversation.get("create_time"))
        return Label(session, string(conversation.get("title")), modified)

    def turns(self, conversation: Json) -> tuple[list[RawTurn], int]:
        return _turns(conversation)


READER = ChatGptReader()
