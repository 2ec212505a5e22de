"""Which of the memories that are given together contradict each other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from memlib.base import times
from memlib.base.text import word_starts
from memlib.memories import reads
from memlib.memories.confidence import UNTESTED
from memlib.memories.model import Memory
from memlib.store.connection import as_list
from memlib.store.database import Database

_READ_CHARACTERS = 2_000
_WORTH_COMPARING = 0.25  # the share of two texts' words that both have
_MAX_ALIKE = 4  # more are a series, such as a port for each service
_IDS = "(SELECT value FROM json_each(:ids))"


def rivals_among(db: Database, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """For each id, those that say otherwise. One that has mostly proved wrong is no longer a rival."""
    by_id = {memory.id: memory for memory in memories}
    return {
        name: [
            other
            for other in others
            if other in by_id and by_id[other].confidence >= min(UNTESTED, by_id[name].confidence)
        ]
        for name, others in contradictions(db, memories).items()
    }


def contradictions(db: Database, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """For each id, the others here that say otherwise, and any in force that is recorded as doing so."""
    found: dict[str, list[str]] = {memory.id: [] for memory in memories}
    if not memories:
        return found
    verdicts = _verdicts(db, memories)
    pairs = [pair for pair, verdict in verdicts.items() if verdict == "contradiction"]
    pairs += [pair for pair in _opposed(memories) if pair not in verdicts]
    for one, other in dict.fromkeys([*_linked(db, list(found)), *pairs]):
        if one in found:
            found[one].append(other)
    return found


def _opposed(memories: Sequence[Memory]) -> Iterator[tuple[str, str]]:
    """Each pair both ways round."""
    texts = {memory.id: memory.text[:_READ_CHARACTERS] for memory in memories}
    starts = {name: word_starts(text) for name, text in texts.items()}
    alike = [
        (one, other)
        for one, other in combinations(texts, 2)
        if len(starts[one] & starts[other]) >= _WORTH_COMPARING * len(starts[one] | starts[other])
    ]
    likes = Counter(name for pair in alike for name in pair)
    for one, other in alike:
        if min(likes[one], likes[other]) <= _MAX_ALIKE:
            from memlib.memories.opposites import are_opposed

            if are_opposed(texts[one], texts[other]):
                yield from ((one, other), (other, one))


def _linked(db: Database, ids: list[str]) -> list[tuple[str, str]]:
    return db.rows(
        " UNION ".join(
            f"SELECT l.{ours}, t.id FROM links l CROSS JOIN memories t ON t.id = l.{theirs} WHERE l.{ours} IN {_IDS}"
            f" AND l.kind = 'contradicts' AND NOT l.removed AND {reads.IN_FORCE}"
            for ours, theirs in (("origin", "target"), ("target", "origin"))
        ),
        {"ids": as_list(ids), "now": times.now()},
    )


def _verdicts(db: Database, memories: Sequence[Memory]) -> dict[tuple[str, str], str]:
    """What hygiene was told of them, each pair both ways round. A verdict holds for two revisions."""
    ids = {memory.revision: memory.id for memory in memories}
    rows = db.rows(
        f"SELECT lower, higher, verdict FROM verdicts WHERE lower IN {_IDS} AND verdict != 'open'",
        {"ids": as_list(list(ids))},
    )
    return {
        (ids[one], ids[other]): verdict
        for lower, higher, verdict in rows
        if higher in ids
        for one, other in ((lower, higher), (higher, lower))
    }
