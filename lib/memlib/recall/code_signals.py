"""What makes a piece of code a likely answer, beyond the words in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlib.code import roles
from memlib.code.chunks import spoken
from memlib.search.fusion import Ranked, Signal
from memlib.search.query import STOP_WORDS, Query
from memlib.search.words import TermMatch

MIN_STEM = 4
FILE_SUPPORTERS = 3
_NAMELESS_FILES = ("__init__", "index", "mod", "lib", "main")  # these go by their folder's name
_ASKS_FOR = {
    roles.TEST: frozenset("test tests tested spec specs fixture fixtures".split()),
    roles.EXAMPLE: frozenset("example examples sample demo benchmark benchmarks tutorial".split()),
    roles.PROSE: frozenset("docs documentation documented readme changelog guide tutorial license".split()),
    roles.DATA: frozenset("toml yaml yml translation translations".split()),
}


class Place(NamedTuple):
    path: str
    role: str
    owner: str
    kind: str
    defines: int | None


Places = Mapping[int, Place]


def alike(one: str, other: str) -> bool:
    """Whether two words share a stem, or one is short for the other, as `auth` and `config` are."""
    short, long = sorted((one, other), key=len)
    if len(short) < MIN_STEM:
        return long in (short, short + "s")
    return long.startswith(short[: max(MIN_STEM + (len(short) > MIN_STEM + 1), len(short) - 3)])


def _overlap(name: str, matches: Sequence[TermMatch]) -> float:
    """How much of the name the query has, and how much of the query the name has."""
    words = [word for word in spoken(name).split() if word not in STOP_WORDS]
    joined, weight, shared = "".join(words), 0.0, set()
    for match in matches:
        text = match.term.text
        if found := words if text == joined else [word for word in words if alike(word, text)]:
            weight += match.term.weight * match.rarity
            shared.update(found)
    if not shared:
        return 0.0
    whole = sum(match.term.weight * match.rarity for match in matches)
    return float((len(shared) / len(set(words)) * weight / whole) ** 0.5)


def definition(places: Places, query: Query) -> Signal:
    """It defines a name that is the whole query, or that the query spells as an identifier."""
    whole = query.text.replace("::", ".").removesuffix("()")
    names = {term.text for term in query.terms if term.is_name}
    found = {}
    for row, place in places.items():
        if not place.defines:
            continue
        if f".{place.owner}".endswith(f".{whole}"):
            found[row] = 1.0 if place.owner == whole else 0.8
        elif (last := place.owner.rpartition(".")[2].replace("_", "").lower()) in names:
            found[row] = 0.5
        elif last == whole.lower():
            found[row] = 0.3
    return found


def symbol_name(places: Places, matches: Sequence[TermMatch]) -> Signal:
    by_name = {
        name: _overlap(name.rpartition(".")[2], matches)
        for name in {place.owner for place in places.values()}
    }
    return {row: by_name[place.owner] for row, place in places.items()}


def file_name(places: Places, matches: Sequence[TermMatch]) -> Signal:
    by_path = {path: _overlap(_stem(path), matches) for path in {place.path for place in places.values()}}
    return {row: by_path[place.path] for row, place in places.items()}


def folder_name(places: Places, matches: Sequence[TermMatch]) -> Signal:
    folders = {row: place.path.rpartition("/")[0].rpartition("/")[2] for row, place in places.items()}
    by_name = {name: _overlap(name, matches) for name in set(folders.values())}
    return {row: by_name[name] for row, name in folders.items()}


def _stem(path: str) -> str:
    *folders, name = path.split("/")
    stem = name.lstrip(".").split(".")[0]
    return folders[-1] if folders and stem in _NAMELESS_FILES else stem


def file_support(places: Places, own: Signal) -> Signal:
    """A file with several good pieces is about the subject, where one with a single piece may only mention it."""
    scores: dict[str, list[float]] = {}
    for row, place in places.items():
        scores.setdefault(place.path, []).append(max(own[row], 0.0))
    support = {path: sum(sorted(each)[-FILE_SUPPORTERS:]) / FILE_SUPPORTERS for path, each in scores.items()}
    return {row: support[place.path] for row, place in places.items()}


def in_role(places: Places, query: Query, *marked: str) -> Signal:
    """It is in a file of such a role, and the query does not ask for one."""
    words = {term.text for term in query.terms if term.weight == 1}
    unasked = [role for role in marked if words.isdisjoint(_ASKS_FOR.get(role, ()))]
    return {row: 1.0 for row, place in places.items() if place.role in unasked}


def spread_over_files(ranked: Sequence[Ranked], places: Places, name: str, weight: float) -> list[Ranked]:
    """Mark a hit down for each better one from its file, less and less."""
    before: Counter[str] = Counter()
    spread = []
    for each in ranked:
        path = places[each.row].path
        part = weight * before[path] ** 0.5
        spread.append(Ranked(each.row, each.score + part, each.parts | {name: part} if part else each.parts))
        before[path] += 1
    return sorted(spread, key=lambda each: -each.score)
