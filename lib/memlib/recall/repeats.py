"""Whether a correction has been made before, or is in a memory. It goes by words, and by which of them are refused."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlib.history import prose
from memlib.history.corrections import corrections_in
from memlib.history.silenced import any_silenced
from memlib.memories import reads
from memlib.memories.filters import Filters
from memlib.memories.model import Memory
from memlib.memories.scopes import visible_scopes
from memlib.memories.trigger_words import key_words
from memlib.recall.eligible import injectable
from memlib.recall.prompts import CHATTER, is_everyday
from memlib.search.corpus import Corpus
from memlib.search.fusion import best
from memlib.search.query import parse_query
from memlib.search.words import match_words
from memlib.sessions.corpus import turn_corpus
from memlib.sessions.model import Turn
from memlib.sessions.reads import select_turns
from memlib.store.workspace import Workspace

MAX_POINTS = 4  # of one message
CANDIDATES = 30
SAME_POINT = 0.7  # the share of the shorter statement's words that the other has
SAME_REFUSAL = 0.5  # the same, where both refuse one thing
RULE_CHARACTERS = 300  # a longer memory is compared sentence by sentence
# How a correction is put, whatever it is about.
_FRAMING = key_words(
    " ".join(CHATTER)
    + """ always ever told tell telling said say asked mentioned already earlier yesterday twice time times many third
    forward onwards henceforth future remember forget rule convention policy prefer instead rather must need dont
    avoid quit anymore repo repository project codebase team every like hate incorrect careful meant allowed
    anything everything folder directory yet instruction"""
)
_CLAUSE_END = r"[,;:.!?](?:\s|$)|\s[-–]\s|[—()\n]|\bbut\b"
_REFUSING = (
    r"\b(?:not|never|no(?= \w)(?! we| use| i | you)|avoid|stop|quit|dont|cannot|\w+n't|instead of"
    r"|rather than|over)\b"
)
_CONDITION = r"\b(?:without|unless|until|before|after|when|if|because|since)\b"
# These refuse what was named before them.
_REFUSING_BACK = (
    rf"read.only|off.limits|forbidden|banned|\balone\b|{_REFUSING}[^,;.]*\b(?:it|them|there|be|allowed)\b"
)
_PRESCRIBING = (
    r"(?i)\b(?:us(?:e|es|ed|ing)|prefers?|always|never|only|must|should|not|instead|with|is the"
    r"|manager)\b|n't"
)


class Point(NamedTuple):
    """A statement, as the stems of its words."""

    text: str
    words: set[str]
    wanted: set[str]
    refused: set[str]


class Earlier(NamedTuple):
    turn: Turn
    sentence: str


def points_in(text: str) -> list[Point]:
    """What a message's corrections are about. After a bare "I told you before." that is in its other sentences."""
    found = corrections_in(text)
    strongest = sorted(found, key=lambda sentence: -found[sentence])
    points = [point for point in map(_point, strongest) if point.words]
    if found and not points:
        points = [point for point in map(_point, prose.own_sentences(text)) if point.words]
    return points[:MAX_POINTS]


def memory_saying(workspace: Workspace, points: list[Point]) -> Memory | None:
    rows = _candidates(injectable(workspace), points)
    memories = reads.by_rows(workspace, rows, located=False)
    for row in filter(memories.__contains__, rows):
        is_rule = memories[row].kind in ("convention", "preference")
        for other in map(_point, _statements_in(memories[row].text)):
            # To name a thing is not yet to say that it is to be used.
            may_fit = [each for each in points if len(each.words) > 1 or is_rule or _prescribes(other)]
            if any(_is_same(point, other) for point in may_fit):
                return reads.by_rows(workspace, [row])[row]
    return None


def earlier_correction(workspace: Workspace, points: list[Point], session: str) -> Earlier | None:
    """The latest that the person made in another conversation here, unless they have since said otherwise."""
    for turn in sorted(_typed_turns(workspace, points, session), key=lambda turn: turn.time, reverse=True):
        for other in points_in(turn.text):
            if any(_is_same(point, other) for point in points):
                return None if any_silenced(workspace.db, [turn.id]) else Earlier(turn, other.text)
            if any(_is_alike(point, other) for point in points):
                return None
    return None


def _statements_in(memory: str) -> list[str]:
    if len(memory) <= RULE_CHARACTERS:
        return [memory]
    return [sentence for each in prose.paragraphs(memory) for sentence in prose.own_sentences(each.text)]


def _typed_turns(workspace: Workspace, points: list[Point], session: str) -> Iterator[Turn]:
    archive = turn_corpus(workspace, Filters(visible_scopes(workspace)))
    typed = archive._replace(
        condition=f"t.role = 'user' AND t.speaker IS NULL AND {archive.condition}"
        " AND +t.session NOT IN (SELECT n FROM sessions WHERE id = :session OR parent = :session)",
        bindings=archive.bindings | {"session": session},
    )
    for row in _candidates(typed, points):
        yield from (turn for _, turn in select_turns(workspace.db, "WHERE t.n = ?", (row,)))


def _candidates(corpus: Corpus, points: list[Point]) -> list[int]:
    query = parse_query(" ".join(point.text for point in points))
    words = {word for point in points for word in point.words}
    terms = [term for term in query.terms if key_words(term.text) & words]
    return best(match_words(corpus, query._replace(terms=terms)).scores, CANDIDATES) if terms else []


def _subject(text: str) -> set[str]:
    return key_words(text) - _FRAMING


def _point(text: str) -> Point:
    plain = text.lower().replace("’", "'")
    wanted: set[str] = set()
    refused: set[str] = set()
    for clause in re.split(_CLAUSE_END, plain):
        main = re.split(_CONDITION, clause)[0]
        before, *after = re.split(_REFUSING, main)
        wanted |= _subject(before)
        refused |= _subject(" ".join(after))
    if re.search(_REFUSING_BACK, plain):
        wanted = set()
    return Point(text, _subject(plain), wanted - refused, refused - wanted)


def _prescribes(point: Point) -> bool:
    return not point.wanted or bool(re.search(_PRESCRIBING, point.text))


def _is_alike(ours: Point, theirs: Point) -> bool:
    """Whether they are about one thing, whatever they say of it."""
    shared = ours.words & theirs.words
    if all(map(is_everyday, shared)) and len(shared) < 2:
        return False
    if len(shared) == 1 and len(ours.words) > 1:  # one word must be most of both
        return len(theirs.words) == 1 and len(ours.words) == 2
    least = SAME_REFUSAL if ours.refused & theirs.refused and ours.wanted & theirs.wanted else SAME_POINT
    return len(shared) >= least * min(len(ours.words), len(theirs.words))


def _is_same(ours: Point, theirs: Point) -> bool:
    numbers = [set(filter(str.isdecimal, each.words)) for each in (ours, theirs)]
    if not _is_alike(ours, theirs) or (all(numbers) and numbers[0] != numbers[1]):
        return False
    turned = (ours.wanted & theirs.refused, ours.refused & theirs.wanted)
    return not any(turned) or (not all(turned) and bool(ours.refused & theirs.refused))
