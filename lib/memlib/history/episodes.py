"""Cutting a conversation into episodes: some talk, and the work that it led to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime

from memlib.base.text import one_line
from memlib.history import prose
from memlib.sessions.model import Turn

MAX_PROMPTS = 12
PAUSE_SECONDS = 3 * 3600  # after which talk is taken to be about something else
PROMPT_CHARACTERS = 1_200
DOCUMENT_CHARACTERS = 700
REPLY_CHARACTERS = 500
DOCUMENT_SHARE = 0.55  # most long prompts are plans that an agent wrote, or pasted text
REPLY_SHARE = 0.5  # an agent explains much, and decides little
EXPLANATION_WORTH = 0.5  # a report of work counts only where it gives a reason
CORRECTION_WORTH = 0.35
TASK_SHARE = 0.7  # what a request for work asks is in the code by now
COUNTED_TURNS = 3


def words_of(turn: Turn) -> str:
    """What of a turn is quoted."""
    if turn.role == "user" and len(turn.text) <= prose.SHORT_CHARACTERS:
        paragraphs = prose.best_of(turn.text, PROMPT_CHARACTERS)
        if not paragraphs and prose.is_correction(turn.text):
            return one_line(turn.text, PROMPT_CHARACTERS)
    else:
        room = DOCUMENT_CHARACTERS if turn.role == "user" else REPLY_CHARACTERS
        paragraphs = prose.best_of(turn.text, room, items=False)
    return " … ".join(each.text for each in paragraphs)


def worth_of(turn: Turn) -> float:
    worth = prose.worth_of(words_of(turn))
    if turn.role != "user":
        return worth * REPLY_SHARE
    if len(turn.text) > prose.SHORT_CHARACTERS:
        return worth * DOCUMENT_SHARE
    return prose.combined([worth, CORRECTION_WORTH]) if prose.is_correction(turn.text) else worth


def _only_asks(turn: Turn) -> bool:
    return prose.is_question(words_of(turn)) and worth_of(turn) < CORRECTION_WORTH


class Episode:
    def __init__(self, first_row: int) -> None:
        self.first_row = first_row
        self.prompts: list[Turn] = []
        self.replies: list[Turn] = []
        self.calls: list[Turn] = []

    def add(self, turn: Turn) -> None:
        if turn.role == "user":
            self.prompts.append(turn)
        elif turn.role == "assistant":
            self.replies.append(turn)
        elif turn.role == "tool" and not turn.failed:
            self.calls.append(turn)

    def quoted_turns(self) -> list[Turn]:
        """The person's words, and the reply that settles them. None if the person said nothing to speak of."""
        prompts = list({words: turn for turn in self.prompts if (words := words_of(turn))}.values())
        # The first sets the scene. Later questions settle nothing.
        prompts[1:] = [turn for turn in prompts[1:] if not _only_asks(turn)]
        replies = [turn for turn in self.replies[-1:] if words_of(turn)]
        if self.calls:
            replies = [turn for turn in replies if prose.worth_of(words_of(turn)) >= EXPLANATION_WORTH]
            # Of what came before the request for the work, only decisions matter.
            prompts = [turn for turn in prompts[:-1] if worth_of(turn) >= CORRECTION_WORTH] + prompts[-1:]
            if not replies and all(prose.is_question(words_of(turn)) for turn in prompts):
                return []
        return prompts + replies if prompts else []

    @property
    def is_task(self) -> bool:
        return bool(self.calls) and not any(prose.is_correction(turn.text) for turn in self.prompts)

    def worth(self) -> float:
        worths = sorted(map(worth_of, self.quoted_turns()), reverse=True)
        worth = prose.combined(worths[:COUNTED_TURNS])
        return worth * TASK_SHARE if self.is_task else worth

    def ends_before(self, prompt: Turn) -> bool:
        pause = datetime.fromisoformat(prompt.time) - datetime.fromisoformat(self.prompts[-1].time)
        return bool(self.calls) or len(self.prompts) >= MAX_PROMPTS or pause.total_seconds() > PAUSE_SECONDS


def episodes_of(turns: Iterable[tuple[int, Turn]]) -> Iterator[Episode]:
    episode: Episode | None = None
    for row, turn in turns:
        if turn.role == "user" and (not episode or episode.ends_before(turn)):
            if episode:
                yield episode
            episode = Episode(row)
        if episode:
            episode.add(turn)
    if episode:
        yield episode
