"""A fork begins with a copy of its parent's turns, which were said only once."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from memlib.hosts.transcripts.parser import digest
from memlib.hosts.transcripts.types import Batch, RawTurn, Transcript


class Origin(NamedTuple):
    transcript: Transcript
    forked: str | None = None  # when. Needed where a copy gets a new id, and is known only by its words


def _words(turn: RawTurn) -> str:
    return digest(f"{turn.role} {turn.text}")


def without_copies(batch: Batch, originals: Iterable[RawTurn], origin: Origin | None) -> Batch:
    """The cursor's `copied` is how far into the parent the copy has got, and None once it has ended."""
    forked = origin.forked if origin else None
    named, in_order = set(), []
    for turn in originals:
        named.add((turn.id, _words(turn)))
        if forked and (turn.time or "") <= forked:
            in_order.append(_words(turn))
    own: list[RawTurn] = []
    position, copies = batch.cursor["copied"], []
    for turn in batch.turns:
        words = _words(turn)
        if not own and words in in_order[position:]:
            position = in_order.index(words, position) + 1
            copies.append(turn.id)
        elif not own and (turn.id, words) in named:
            copies.append(turn.id)
        else:
            own.append(turn)
    cursor = batch.cursor | {"copied": None if own else position}
    return batch._replace(turns=own, cursor=cursor, disowned=[*batch.disowned, *copies])
