"""The story of a file, a symbol or some lines: the passages about it, and all its events in order."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from memlib.base.record import Record
from memlib.base.text import one_line
from memlib.history import episodes, prose, tokens
from memlib.history.lines import marks_of
from memlib.history.passages import History, Passage
from memlib.history.quotes import quote
from memlib.history.ranking import Pick, later_word
from memlib.history.ties import MAX_CANDIDATES, Tie, Ties
from memlib.memories.model import Memory
from memlib.sessions.authorship import Authorship
from memlib.sessions.model import Turn
from memlib.store.database import Database

COMMIT, CONVERSATION, MEMORY = "commit", "conversation", "memory"
MAX_CONVERSATIONS = 4  # besides those that wrote the lines
QUOTE_CHARACTERS = 1_200
WORDS_CHARACTERS = 400
REPLY_CHARACTERS = 300


class Event(Record):
    kind: str  # commit, conversation or memory
    id: str  # that `show` opens
    time: str
    source: str  # such as `commit by dev`
    lines: list[str]


def passages_about(
    history: History, path: str, lines: Sequence[str] | None, name: str, is_unique: bool
) -> list[Passage]:
    """Those that wrote any of `lines`, or with None that changed the file, and those that changed or spoke of `name`.

    The most worth reading come first.
    """
    touches = {each.passage.row: each for each in history.touches(path)}
    marks = marks_of(lines or ())
    rows = {row for row, touch in touches.items() if lines is None or _wrote(touch.added, marks)}
    name = os.path.basename(path) if lines is None else name
    is_plain = not (is_unique and tokens.is_distinctive(name))
    for part in (tokens.STATED, tokens.CHANGED, tokens.ANSWERED) if name else ():
        for each in history.passages(history.rows_with([tokens.token(part, name)], MAX_CANDIDATES)):
            is_talk = is_unique and not each.files
            if is_talk or (part != tokens.ANSWERED and (each.row in touches or not is_plain)):
                rows.add(each.row)
    found = [each for each in history.passages(rows) if history.contains(each)]
    return sorted(found, key=lambda each: (weight(each), each.time), reverse=True)


def _wrote(added: set[int], marks: set[int]) -> bool:
    """One line in common may be chance, unless there was little else."""
    return len(added & marks) >= max(min(len(added), len(marks)) / 2, 1)


def weight(passage: Passage) -> float:
    """What changed many files is less about each."""
    return float(passage.worth / max(passage.files, 1) ** 0.5)


def conversations_among(history: History, passages: Sequence[Passage], path: str) -> list[Passage]:
    """The best few, and the later ones that go back on any of the best passages."""
    found = [each for each in passages if not each.is_commit][:MAX_CONVERSATIONS]
    decisions = list(dict.fromkeys([*found, *passages[:MAX_CONVERSATIONS]]))
    ties, stored = Ties(history), history.tokens_of(each.row for each in decisions)
    for each in decisions:
        words = {token for token in stored.get(each.row, ()) if token.startswith(tokens.WORD)}
        if later := later_word(ties, Pick(each, Tie(1, path, path, ""), 1, words)):
            found.append(later.passage)
    return list(dict.fromkeys(found))


def conversation_events(
    db: Database, passages: Sequence[Passage], edits: Sequence[Authorship]
) -> Iterator[Event]:
    quoted: set[str] = set()
    for passage in passages:
        if said := quote(db, passage, "", QUOTE_CHARACTERS):
            quoted.update(said.ids)
            lines = [one_line(line, WORDS_CHARACTERS) for line in said.lines]
            yield Event(
                kind=CONVERSATION, id=said.ids[0], time=passage.time, source=CONVERSATION, lines=lines
            )
    for each in edits:
        if each.request and each.request.id in quoted:
            continue
        lines = [f"{each.request.speaker or 'user'}: {_request_words(each.request)}"] if each.request else []
        reply = episodes.words_of(each.explanation) if each.explanation else ""
        if prose.worth_of(reply) >= episodes.EXPLANATION_WORTH:  # most only announce the next step
            lines.append(f"agent: {one_line(reply, REPLY_CHARACTERS)}")
        yield Event(
            kind=CONVERSATION,
            id=(each.request or each.edit).id,
            time=each.edit.time,
            source=f"{CONVERSATION} in {each.host}, which edited it",
            lines=lines,
        )


def _request_words(turn: Turn) -> str:
    """A long one is mostly a plan, which begins with its purpose."""
    paragraphs = prose.paragraphs(turn.text) if len(turn.text) > prose.SHORT_CHARACTERS else []
    return one_line(" ".join(each.text for each in paragraphs) or turn.text, WORDS_CHARACTERS)


def memory_event(memory: Memory) -> Event:
    return Event(kind=MEMORY, id=memory.id, time=memory.updated, source=MEMORY, lines=[memory.text])
