"""A passage in its own words, with who said it and when."""

from __future__ import annotations

from typing import NamedTuple

from memlib.base.text import one_line
from memlib.history import prose
from memlib.history.passages import Passage
from memlib.store.connection import as_list
from memlib.store.database import Database

COMMIT_CHARACTERS = 1_200


class Quote(NamedTuple):
    ids: list[str]  # that `show` opens
    source: str
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join([f"- [{self.ids[0]}] ({self.source})", *(f"  {line}" for line in self.lines)])


def message_lines(message: str, room: int = COMMIT_CHARACTERS) -> list[str]:
    """A commit's subject, and what of the rest gives the reasons."""
    subject, _, body = message.partition("\n")
    paragraphs = prose.best_of(body, room)
    if any(each.worth > prose.PLAIN_WORTH and not prose.is_item(each.text) for each in paragraphs):
        # The reason has been given, so a list of what was done adds nothing.
        paragraphs = [
            each for each in paragraphs if each.worth > prose.PLAIN_WORTH or not prose.is_item(each.text)
        ]
    return [one_line(subject, room), *(each.text for each in paragraphs)]


def quote(db: Database, passage: Passage, about: str, room: int) -> Quote | None:
    """In about `room` characters at most. None if its conversation has been forgotten."""
    if passage.is_commit:
        source = f"commit by {one_line(passage.author or 'someone', 40)}, {passage.time[:10]}, {about}"
        return Quote(
            [passage.short_id], source, message_lines(passage.message or "", min(room, COMMIT_CHARACTERS))
        )
    from memlib.history import episodes
    from memlib.sessions.reads import select_turns

    clauses = "WHERE t.id IN (SELECT value FROM json_each(?)) AND s.state = 'active' ORDER BY t.n"
    turns = [turn for _, turn in select_turns(db, clauses, (as_list(passage.turn_ids),))]
    said: dict[str, str] = {}
    for turn in sorted(turns, key=lambda turn: (turn.role != "user", -episodes.worth_of(turn))):
        text = episodes.words_of(turn)
        if text and len(text) <= room:
            said[turn.id] = text
            room -= len(text)
    if not said:
        return None
    lines = [
        f"{one_line(turn.speaker or ('user' if turn.role == 'user' else 'agent'), 40)}: {said[turn.id]}"
        for turn in turns
        if turn.id in said
    ]
    return Quote(list(said), f"conversation, {passage.time[:10]}, {about}", lines)
