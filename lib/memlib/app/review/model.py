"""An item of the review, what can be done about it, and what was."""

from __future__ import annotations

from memlib.base.record import Record
from memlib.memories.model import Link, Memory

PAIR_KINDS = ("contradiction", "duplicate")
KINDS = ("stale", "conflict", "proposed", *PAIR_KINDS)  # in the order of the queue


class ReviewChoice(Record):
    action: str  # keep, correct, choose, edit, anchor, forget or skip
    value: str | None = None  # the twin to choose, or a candidate to anchor to
    says: str
    command: str | None = None  # that does the same; TEXT and TARGET are to be filled in


class ReviewItem(Record):
    id: str  # it changes with its memories and their code, so that nothing is settled unseen
    kind: str
    reason: str
    memory: Memory  # a `Judged` if the item is stale
    twins: list[Memory]  # the other of a pair, the edits that lost, or what a proposal would replace
    choices: list[ReviewChoice]


class Revised(Record):
    id: str
    before: str  # revisions
    after: str


class Settled(Record):
    item: str
    action: str
    summary: str
    revised: list[Revised]
    linked: list[Link]
    unlinked: list[Link]
    lost_edits: list[str]  # the revisions that were in conflict
