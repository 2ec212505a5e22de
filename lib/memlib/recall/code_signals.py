"""What makes a piece of code a likely answer, beyond the words in it."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlib.code import roles
from memlib.code.index.chunks import spoken
from memlib.search.fusion import Ranked, Signal
from memlib.search.query import STOP_WORDS, Query
from memlib.search.words import TermMatch

MIN_STEM = 4
FILE_SUPPORTERS = 3
MAX_PATHS = 3
HALF_ENOUGH_MENTIONS = 2
MAX_ENDING = 3  # the letters by which two forms of one word may differ
PATH_AMONG_WORDS = 0.6  # a path in a sentence may be only context; alone, it is what is wanted
PER_FOLDER_DEEPER = 0.8  # of files with one name, the one nearest the root is usually meant
MAX_FOLDERS_DEEPER = 3
# How surely a definition is the one asked for. Its full name as the whole query counts 1.
END_OF_NAME = 0.8  # `load` for `Config.load`
NAME_AMONG_WORDS = 0.5  # spelt as an identifier in a longer query
NAME_IN_OTHER_CASE = 0.3  # `config` for `Config`, which may be just a word
MAX_QUOTED_WORDS = 4  # a longer quotation is no surer, and must not outweigh a definition
_KINDS = "class|function|struct|enum|trait|interface"
_ASKS_FOR_A_NAME = (
    r"(?:def|fn|func|definition of) (\S+)",
    r"where is (\S+) defined",
    rf"(?:{_KINDS}|type|method) (\S*[A-Z_.]\S*)",  # "type annotations" is plain English
    rf"(\S*[A-Z_.]\S*) (?:{_KINDS}|definition)",
)
_NAMELESS_FILES = ("__init__", "index", "mod", "lib", "main")  # these go by their folder's name
_ASKS_FOR = {  # "the test client" and "a YAML parser" are source code
    roles.TEST: r"tests|tested|specs|(unit|integration|which|what) test|test (for|of|that|case)",
    roles.EXAMPLE: r"examples?|samples|demos?|benchmarks?",
    roles.PROSE: r"docs|documentation|documented|readme|changelog|guide|tutorial|licen[cs]e",
    roles.DATA: r"\w+\.(toml|ya?ml|json|xml|ini|cfg|po)",
}


class Place(NamedTuple):
    path: str
    role: str
    owner: str
    kind: str
    defines: int | None
    text_key: int | None  # of its card

    @property
    def symbol(self) -> str:
        return f"{self.path}::{self.owner}" if self.owner else self.path


Places = Mapping[int, Place]


def alike(one: str, other: str) -> bool:
    """Whether two words share a stem, or one is short for the other, as `auth` and `config` are."""
    short, long = sorted((one, other), key=len)
    if len(short) < MIN_STEM:
        return long in (short, short + "s")
    least = MIN_STEM + 1 if len(short) > MIN_STEM + 1 else MIN_STEM
    return long.startswith(short[: max(least, len(short) - MAX_ENDING)])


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
    return math.sqrt(len(shared) / len(set(words)) * weight / whole)


def asked_name(query: Query) -> str:
    """`class Config`, `Config::load()` and `where is Config defined?` each ask for just a name."""
    text = query.text.replace("`", "").rstrip("?")
    forms = (re.fullmatch(form, text.replace("Where", "where")) for form in _ASKS_FOR_A_NAME)
    name = next((found[1] for found in forms if found), text)
    return name.replace("::", ".").removesuffix("()")


def asked_paths(query: Query) -> list[str]:
    """The words that may be the end of a path."""
    words = re.findall(r"[\w./@+-]+", query.text.replace("\\", "/"))
    return [word.rstrip(".").removeprefix("./") for word in words if re.search(r"[./]\w", word)][:MAX_PATHS]


def named_file(places: Places, query: Query) -> Signal:
    """The query gives its path, or the end of it. Of several such files, the one nearest the root comes first."""
    found = {}
    for end in asked_paths(query):
        whole = 1.0 if len(query.text.split()) == 1 else PATH_AMONG_WORDS
        for row, place in places.items():
            if f"/{place.path}".endswith(f"/{end}"):
                deeper = place.path.count("/") - end.count("/")
                found[row] = whole * PER_FOLDER_DEEPER ** min(deeper, MAX_FOLDERS_DEEPER)
    return found


def definition(places: Places, query: Query) -> Signal:
    """It defines a name that is the whole query, or that the query spells as an identifier."""
    whole = asked_name(query)
    names = {term.text for term in query.terms if term.is_name}
    found = {}
    for row, place in places.items():
        if not place.defines:
            continue
        if f".{place.owner}".endswith(f".{whole}"):
            found[row] = 1.0 if place.owner == whole else END_OF_NAME
        elif (last := place.owner.rpartition(".")[2].replace("_", "").lower()) in names:
            found[row] = NAME_AMONG_WORDS
        elif last == whole.lower():
            found[row] = NAME_IN_OTHER_CASE
    return found


def quotation(exact: Signal, query: Query) -> Signal:
    """It holds the whole query. The more words that has, the likelier it is a pasted message."""
    return dict.fromkeys(exact, float(min(max(len(query.text.split()) - 1, 1), MAX_QUOTED_WORDS)))


def symbol_name(places: Places, matches: Sequence[TermMatch]) -> Signal:
    """Half for a method's own name, and half for its class's."""
    parts = {
        row: place.owner.split(".")[-2 if place.kind == "method" else -1 :] for row, place in places.items()
    }
    by_name = {name: _overlap(name, matches) for name in {name for names in parts.values() for name in names}}
    return {row: sum(map(by_name.__getitem__, names)) / len(names) for row, names in parts.items()}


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
        scores.setdefault(place.path, []).append(max(own.get(row, 0.0), 0.0))
    support = {path: sum(sorted(each)[-FILE_SUPPORTERS:]) / FILE_SUPPORTERS for path, each in scores.items()}
    return {row: support[place.path] for row, place in places.items()}


def embedded_share(places: Places, shares: Signal, cosines: Signal) -> float:
    """How many of the cards that words found have vectors. While few do, the nearest of those means little."""
    carded = [row for row, place in places.items() if shares[row] and place.text_key is not None]
    source = [row for row in carded if places[row].role == roles.SOURCE] or carded
    return sum(row in cosines for row in source) / len(source) if source else 1.0


def file_words(places: Places, matching: Places, matches: Sequence[TermMatch]) -> Signal:
    """A file that has each word in several pieces is about the subject, where another only mentions it."""
    weights: defaultdict[str, float] = defaultdict(float)
    for match in matches:
        mentions: defaultdict[str, float] = defaultdict(float)
        for row in match.strengths.keys() & matching.keys():
            mentions[matching[row].path] += match.strengths[row]
        for path, strength in mentions.items():
            weights[path] += match.term.weight * match.rarity * strength / (strength + HALF_ENOUGH_MENTIONS)
    whole = sum(match.term.weight * match.rarity for match in matches if match.strengths) or 1.0
    return {row: weights[place.path] / whole for row, place in places.items()}


def in_role(places: Places, query: Query, *marked: str) -> Signal:
    """It is in a file of such a role, and the query does not ask for one."""
    asked = [role for role, form in _ASKS_FOR.items() if re.search(rf"\b({form})\b", query.text.lower())]
    unasked = [role for role in marked if role not in asked]
    return {row: 1.0 for row, place in places.items() if place.role in unasked}


def spread_over_files(ranked: Sequence[Ranked], places: Places, name: str, weight: float) -> list[Ranked]:
    """Mark a hit down for each better one from its file, less and less."""
    before: Counter[str] = Counter()
    spread = []
    for each in ranked:
        path = places[each.row].path
        part = weight * math.sqrt(before[path])
        spread.append(Ranked(each.row, each.score + part, each.parts | {name: part} if part else each.parts))
        before[path] += 1
    return sorted(spread, key=lambda each: -each.score)
