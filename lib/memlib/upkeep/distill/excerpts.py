"""The part of a session that one request covers."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from memlib.base.record import Json
from memlib.sessions.model import Turn
from memlib.sessions.reads import turns_of
from memlib.store.database import Database

SAID_CHARACTERS = 3_000
TOOL_CHARACTERS = 240
FAILURE_CHARACTERS = 500
_PLEASANTRIES = frozenset(
    """ok okay thanks thank thx you re welcome great good nice cool perfect fine done got it hi hello hey bye
    please continue go on ahead no problem sure yes""".split()
)
# What these give is memories, which must not come round again as news.
_OWN_TOOL = re.compile(r"(mcp__)?mem[_.:]")


class Excerpt(NamedTuple):
    turns: list[Turn]  # the model knows them by their places here, from 1
    lines: list[str]
    through: int  # the row of the last turn that it covers
    full: bool  # more turns follow

    @property
    def has_substance(self) -> bool:
        return any(
            turn.role == "tool" or not _PLEASANTRIES.issuperset(re.findall(r"\w+", turn.text.lower()))
            for turn in self.turns
        )


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-limit // 2 :]}"


def _line(number: int, turn: Turn, limit: int) -> str:
    """As JSON, so that no text can pass for another turn."""
    fields: Json = {"turn": number, "role": turn.role}
    if turn.role != "tool":
        fields |= {"speaker": turn.speaker, "text": _ends(turn.text, limit)}
    else:
        # The output of a call that worked is long, seldom a lesson, and the likeliest place for planted text.
        failure = _ends(turn.output or "yes", FAILURE_CHARACTERS) if turn.failed else None
        fields |= {"tool": turn.tool, "input": _ends(turn.text, TOOL_CHARACTERS), "failed": failure}
        fields |= {"changed": turn.files[:5]}
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)


def next_excerpt(db: Database, session_row: int, after: int, max_bytes: int) -> Excerpt:
    turns: list[Turn] = []
    lines: list[str] = []
    size = 0
    for row, turn in turns_of(db, session_row, after):
        if not _OWN_TOOL.match(turn.tool or ""):
            line = _line(len(lines) + 1, turn, min(SAID_CHARACTERS, max_bytes // 2))
            size += len(line.encode())
            if lines and size > max_bytes:
                return Excerpt(turns, lines, after, full=True)
            turns.append(turn)
            lines.append(line)
        after = row
    return Excerpt(turns, lines, after, full=False)
