"""What a memory is."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base.record import Json, Record

KINDS = (
    "fact",
    "preference",
    "decision",
    "convention",
    "procedure",
    "lesson",
    "prediction",
    "behavior",
    "domain",
)
STATES = ("active", "proposed", "superseded", "quarantined", "forgotten")
SIGNALS = ("up", "down", "weak-down", "irrelevant")
LINK_KINDS = ("related", "supersedes", "supports", "contradicts", "refines", "derived_from")
PITFALL_TAG = "pitfall"  # of a lesson that mem drew from failed commands
PITFALL_MINER = "pitfalls"  # the agent that is named as its writer
MAX_ITEMS = 100  # tags, triggers or anchors
# The content of a new memory, where its writer says nothing.
DEFAULTS: Json = {
    "state": "active",
    "kind": "fact",
    "tags": [],
    "when": [],
    "anchors": [],
    "pinned": False,
    "branch": None,
    "expires": None,
}


class Source(Record):
    """Who wrote something, and where."""

    author: str = "user"  # or `agent`
    host: str | None = None
    agent: str | None = None
    session: str | None = None
    branch: str | None = None
    commit: str | None = None


class Anchor(Record):
    target: str
    status: str  # fresh, changed or missing; `unknown` where this folder cannot tell


class Memory(Record):
    id: str
    revision: str
    scope: str
    kind: str
    text: str
    tags: list[str]
    when: list[str]
    about: list[Anchor]
    pinned: bool
    state: str
    confidence: float
    evidence: int
    branch: str | None
    expires: str | None
    created: str
    updated: str
    source: Source
    source_turns: list[str]  # the turns that it was distilled from, while the archive shows them
    cues: Sequence[str] = ()  # requests for which it should come back


class Neighbour(Record):
    id: str
    text: str
    similarity: float
    opposed: bool = False  # it differs by a negation, a number or the like, so the two are no duplicates


class Saved(Memory):
    """A memory, as `add` returns it."""

    existing: bool  # the same text was there already
    similar: list[Neighbour]  # near-duplicates, one of which the writer may want to supersede


class Revision(Record):
    revision: str
    parent: str | None
    id: str  # the memory's
    action: str
    time: str
    source: Source
    scope: str
    state: str
    kind: str
    text: str
    tags: list[str]
    when: list[str]
    about: list[str]
    pinned: bool
    branch: str | None
    expires: str | None
    cues: Sequence[str] = ()


class Link(Record):
    from_: str
    to: str
    kind: str


class Graph(Record):
    root: str
    nodes: list[Memory]
    links: list[Link]


class Purged(Record):
    id: str
    backups: list[str]  # those that still hold the memory


class Scope(Record):
    id: str
    name: str
    path: str | None
    remotes: list[str]
    memories: int
    current: bool  # whether recall covers it here
