"""OpenCode's messages as turns. An id is made of what 2.x keeps when it copies a session from 1.x."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlib.base.record import Json
from memlib.hosts.replies import GATE_PREFIX
from memlib.hosts.transcripts.calls import call_of
from memlib.hosts.transcripts.parser import AGENT
from memlib.hosts.transcripts.types import RawTurn, Transcript
from memlib.hosts.transcripts.values import answers_in, joined, mapping, mappings, moment, string

_BOOKKEEPING = (
    "synthetic",
    "system",
    "idle",
    "agent-switched",
    "model-switched",
    "location-switched",
    "skill",
)
_PARTS = (
    "text tool reasoning step-start step-finish patch snapshot file agent compaction subtask retry".split()
)
_BRIEFING = "You are a subagent spawned by another session.\n"
_FEEDBACK = " with the following feedback: "
_NOT_RUN = (
    "The user rejected permission",
    "The user has specified a rule",
    "The user declined this tool call",
    "Permission denied: ",
    GATE_PREFIX,
    "The user dismissed this question",
    "Tool execution aborted",
    "Tool execution interrupted",
)
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"', re.DOTALL)


class Message(NamedTuple):
    id: str
    position: int  # with the id, it orders a session's messages
    kind: str
    data: Json
    parts: list[Json] | None  # 2.x has them in `data`
    size: int

    @property
    def completed(self) -> bool:
        return "completed" in mapping(self.data.get("time")) or self.data.get("status") == "completed"


def turns_of(message: Message, in_subagent: bool) -> list[RawTurn] | None:
    """None if the message is of an unknown shape."""
    name, kind, data = message.id, message.kind, message.data
    time = moment(mapping(data.get("time")).get("created"))
    if kind == "shell":  # a command that the user ran
        output = data.get("output")
        call = call_of(name, kind, {"command": data.get("command")}, time, speaker="user")
        return (
            [call.finished(string(output) or string(mapping(output).get("output")), bool(data.get("exit")))]
            if call
            else []
        )
    if kind not in ("user", "assistant", "compaction"):
        return [] if kind in _BOOKKEEPING else None
    parts = mappings(data.get("content")) if message.parts is None else message.parts
    if not data or (parts and not any(part.get("type") in _PARTS for part in parts)):
        return None
    said = [
        part
        for part in parts
        if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    ]
    text = joined(said) or string(data.get("text")) or string(data.get("summary"))
    if kind == "user":
        text = text.removeprefix(_BRIEFING)
        quoted = _QUOTED.fullmatch(text)  # as `opencode run` stores its argument
        turn = RawTurn(
            name,
            kind,
            quoted[1].replace('\\"', '"') if quoted else text,
            time,
            AGENT if in_subagent else None,
        )
    else:
        turn = RawTurn(
            name, "summary" if kind == "compaction" or data.get("summary") is True else kind, text, time
        )
    calls = (_call(name, at, part, time) for at, part in enumerate(parts) if part.get("type") == "tool")
    return ([turn] if turn.text.strip() else []) + [each for call in calls for each in call]


def _call(message: str, at: int, part: Json, time: str | None) -> list[RawTurn]:
    """The call, and what the person said in answer to it."""
    state = mapping(part.get("state"))
    name = f"{message}:{string(part.get('callID') or part.get('id')) or at}"
    call = call_of(name, string(part.get("tool") or part.get("name")), state.get("input"), time)
    status, error = state.get("status"), state.get("error")
    if not call or status in ("pending", "streaming"):  # its input is still arriving
        return []
    if status == "running":
        return [call.turn]
    output = string(state.get("output")) or joined(state.get("content"))
    output = output or string(error) or string(mapping(error).get("message"))
    metadata, refusal = (
        mapping(state.get("metadata") or state.get("structured")),
        output.removeprefix("Error: "),
    )
    if status == "error" and refusal.startswith(_NOT_RUN):
        notice, _, said = refusal.partition(_FEEDBACK)
        turn = call.not_run(notice)
    elif mapping(error).get("type") == "permission.rejected":  # 2.x keeps the feedback bare
        turn, said = call.not_run(""), output
    else:
        said = answers_in(metadata.get("answers")) if call.turn.tool == "question" else ""
        turn = call.finished(output, status == "error" or bool(metadata.get("exit")))
    return [turn, RawTurn(f"{name}:said", "user", said, time)] if said.strip() else [turn]


def session_of(
    path: str, session: str, cwd: str, modified: float, version: str, parent: str, title: str
) -> Transcript:
    named = title and not title.startswith(("New session - ", "Child session - "))
    return Transcript(
        "opencode", session, path, cwd or None, modified, version, parent or None, title if named else None
    )
