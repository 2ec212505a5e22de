"""Which passages are worth giving for some code and a request. Usually none is.

A passage's score is its worth, times the sum of two things: how closely it is tied to the code, and how alike its
words and the request's are. Neither is enough alone, unless the prompt names a symbol that the passage is all about.
"""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from memlib.code.roles import PROSE, role_of
from memlib.history import tokens
from memlib.history.lines import marks_of
from memlib.history.passages import History, Passage, Touch, lines_of
from memlib.history.subjects import Subjects, Symbol

LEAST_SCORE = 0.7
LIKENESS_WEIGHT = 3.5
# How closely each thing ties a passage to a symbol.
TIES = {tokens.STATED: 1.0, tokens.CHANGED: 0.9, tokens.ANSWERED: 0.8}
WORD_TIE = 0.7  # the symbol's name is an ordinary word, which the passage has
FILE_TIE = 1.1
NAMED_WEIGHT = 1.4  # of a tie to a symbol that the prompt surely names
MENTION_TIE = 0.5  # it names the file, as people do in passing
MODULE_TIE = 0.15
UNSURE_WEIGHT = 0.6  # if the prompt has the name only as an ordinary word
UNNAMED_SHARE = 0.6  # if the symbol is only one of those in a file that was read
REWRITTEN_SHARE = 0.85  # if none of the lines that the passage wrote is left
FOCUSED = 3  # a passage or prompt with more names or files than this is less about each
SHORT_LINES = 80  # of a longer definition or file, a passage is about only a part
SMALL_FILE_LINES = 60
MOST_FILES = 5  # a change to more is about no one of them, though it may be about a symbol
LEAST_SIZE_SHARE = 0.45
FEW_RIVALS = 2  # passages about one symbol or file
RIVALS_POWER = 0.25
DETAILED_WORDS = 15  # a request with so many shows what matters now
CLEAR_LIKENESS = 0.1  # beyond chance, which one of many rivals must have
CHANCE_LIKENESS = 0.05  # what any two texts about one project have
TELLING_WORDS = 5
KNOWN = 0.7  # with this share of a passage's words in the request, it says nothing new
LATER_LIKENESS = 0.15  # from which an amendment is taken to be of this decision
SAME_POINT = 0.55  # the share of the shorter one's words that the other has
MAX_CANDIDATES = 200
MAX_PICKS = 20
PRIOR_PASSAGES = 50  # so that a word is not called common in a history of a few passages


class Tie(NamedTuple):
    strength: float
    path: str
    name: str  # of the symbol, or the path
    how: str


class Pick(NamedTuple):
    passage: Passage
    tie: Tie
    score: float
    words: set[str]


def _focus(count: int) -> float:
    return math.sqrt(FOCUSED / max(count, FOCUSED))


def _size_share(lines: int) -> float:
    return max(math.sqrt(SHORT_LINES / max(lines, SHORT_LINES)), LEAST_SIZE_SHARE)


def _part(found: set[str], part: str) -> set[str]:
    return {each for each in found if each[0] == part}


def is_same_point(words: set[str], others: set[str]) -> bool:
    return len(words & others) >= max(SAME_POINT * min(len(words), len(others)), 1)


class _Likeness:
    """A cosine between sets of words, in which rare words count for more."""

    def __init__(self, history: History, words: set[str]) -> None:
        total = (history.index.value("SELECT max(n) FROM passages") or 0) + PRIOR_PASSAGES
        counts = history.counts_of(words)
        self._rarity = {word: math.log(total / counts.get(word, 1)) for word in words}

    def of(self, words: set[str]) -> float:
        if not (shared := words & self._rarity.keys()):
            return 0
        share = sum(self._rarity[word] for word in shared) / sum(self._rarity.values())
        # One shared word makes a short request seem alike, and says little.
        return (
            share
            * math.sqrt(len(self._rarity) / len(words))
            * min(1, (len(shared) - 1) / (TELLING_WORDS - 1))
        )


class Ranking:
    def __init__(self, history: History) -> None:
        self._history = history
        self._ties: dict[int, Tie] = {}
        self._asked_about: set[str] = set()
        self._large_files: set[str] = set()  # they hold much besides what the request is about
        self._passages: dict[int, Passage] = {}
        self._tokens: dict[int, set[str]] = {}
        self._files: dict[str, tuple[list[str], dict[int, Touch]]] = {}

    def add_named(self, subjects: Subjects) -> None:
        sure = {each.name for each in subjects.symbols if each.is_sure}
        self._asked_about |= sure
        share = _focus(len(sure) + len(subjects.paths))
        for symbol in subjects.symbols:
            weight = share * _size_share(symbol.end_line - symbol.line)
            self._add_names([symbol], weight * (NAMED_WEIGHT if symbol.is_sure else UNSURE_WEIGHT))
            if symbol.is_sure:
                self._add_lines(symbol, weight * NAMED_WEIGHT)
        for path in subjects.paths:
            self._add_file(path, share)
            self._note_size(path)

    def add_read(self, path: str, symbols: list[Symbol]) -> None:
        self._add_names(symbols, UNNAMED_SHARE * _size_share(len(self._file(path)[0])))
        self._add_file(path, 1.0)
        self._note_size(path)
        if len(self._file(path)[1]) <= FEW_RIVALS:
            self._add_module(path)

    def _note_size(self, path: str) -> None:
        if len(self._file(path)[0]) > SMALL_FILE_LINES:
            self._large_files.add(path)

    def best(self, request: set[str]) -> list[Pick]:
        likeness, picks = _Likeness(self._history, request if self._ties else set()), []
        is_detailed = len(request) >= DETAILED_WORDS
        rivals = Counter(tie.name for tie in self._ties.values() if tie.strength > MODULE_TIE)
        for row, tie in self._ties.items():
            passage, words = self._passages[row], _part(self._tokens[row], tokens.WORD)
            alike = max(likeness.of(words) - CHANCE_LIKENESS, 0)
            is_in_passing = tie.path in self._large_files and tie.name not in self._asked_about
            if is_in_passing and len(request) > TELLING_WORDS and alike < CLEAR_LIKENESS:
                continue
            closeness = tie.strength
            # Where much has been said of some code, being about it says little, unless that is all that was asked.
            if rivals[tie.name] > FEW_RIVALS and (is_detailed or tie.name not in self._asked_about):
                if alike < CLEAR_LIKENESS:
                    continue
                closeness *= (FEW_RIVALS / rivals[tie.name]) ** RIVALS_POWER
            score = math.sqrt(passage.worth) * (closeness + LIKENESS_WEIGHT * alike)
            if score >= LEAST_SCORE and len(words & request) < KNOWN * len(words):
                picks.append(Pick(passage, tie, score, words))
        picks = sorted(picks, key=lambda pick: -pick.score)[:MAX_PICKS]

        def standing(pick: Pick) -> tuple[float, tuple[str, int]]:
            """A later word ranks above whatever it overrules."""
            overruled = [other.score for other in picks if self._overrules(pick, other)]
            return max([pick.score, *overruled]), pick.passage.order

        return sorted(picks, key=standing, reverse=True)

    def _overrules(self, later: Pick, earlier: Pick) -> bool:
        if later.passage.order <= earlier.passage.order or later.tie.path != earlier.tie.path:
            return False
        touches = self._file(later.tie.path)[1]
        new, old = touches.get(later.passage.row), touches.get(earlier.passage.row)
        return bool(new and old and new.removed & old.added) or is_same_point(later.words, earlier.words)

    def later_word(self, pick: Pick) -> Pick | None:
        """A later conversation that takes up the same point. People amend a rule without naming its code again."""
        rows = self._load(self._history.rows_with([tokens.AMENDS], MAX_CANDIDATES))
        likeness = _Likeness(self._history, pick.words if rows else set())
        later = [
            Pick(each, pick.tie._replace(how="takes up an earlier decision on"), likeness.of(words), words)
            for each in map(self._passages.__getitem__, rows)
            if each.time > pick.passage.time and (not each.files or each.row in self._file(pick.tie.path)[1])
            for words in [_part(self._tokens[each.row], tokens.WORD)]
        ]
        alike = [each for each in later if each.score >= LATER_LIKENESS]
        return max(alike, key=lambda each: each.passage.time, default=None)

    def _load(self, rows: Iterable[int]) -> list[int]:
        """Those of the rows that this worktree may see."""
        rows = list(rows)
        new = self._history.passages(row for row in rows if row not in self._passages)
        self._tokens |= self._history.tokens_of(each.row for each in new)
        self._passages |= {each.row: each for each in new if each.row in self._tokens}
        return [row for row in rows if row in self._passages]

    def _file(self, path: str) -> tuple[list[str], dict[int, Touch]]:
        if path not in self._files:
            touches = {each.passage.row: each for each in self._history.touches(path)}
            lines = lines_of(os.path.join(self._history.root, path))
            self._files[path] = lines, {row: touches[row] for row in self._load(touches)}
        return self._files[path]

    def _tie(self, row: int, tie: Tie) -> None:
        if row not in self._ties or tie.strength > self._ties[row].strength:
            self._ties[row] = tie

    def _add_names(self, symbols: list[Symbol], share: float) -> None:
        wanted = {tokens.token(part, each.name): each for each in symbols for part in TIES}
        for symbol in symbols:
            for part in () if symbol.is_sure else (tokens.WORD, tokens.MENTIONED):
                wanted |= dict.fromkeys(tokens.word_tokens(symbol.name, part), symbol)
        for row in self._load(self._history.rows_with(wanted, MAX_CANDIDATES)):
            for found in sorted(self._tokens[row] & wanted.keys()):
                symbol, part = wanted[found], found[0]
                is_in_file = row in self._file(symbol.path)[1]
                if part not in TIES:
                    strength = WORD_TIE if is_in_file or not self._passages[row].files else 0
                elif part == tokens.CHANGED and not is_in_file and not tokens.is_distinctive(symbol.name):
                    strength = 0  # a namesake's
                else:
                    strength = TIES[part] * _focus(len(_part(self._tokens[row], part)))
                if strength:
                    how = "changed" if part == tokens.CHANGED else "names"
                    self._tie(row, Tie(strength * share, symbol.path, symbol.name, how))

    def _add_lines(self, symbol: Symbol, share: float) -> None:
        lines, touches = self._file(symbol.path)
        marks = marks_of(lines[symbol.line - 1 : symbol.end_line])
        for row, touch in touches.items():
            if within := len(touch.added & marks):
                strength = (
                    TIES[tokens.CHANGED] * _focus(touch.passage.files) * math.sqrt(within / len(touch.added))
                )
                self._tie(row, Tie(strength * share, symbol.path, symbol.name, "wrote lines of"))

    def _add_module(self, path: str) -> None:
        """Talk that changed no file may name no symbol either, only the module."""
        stem = os.path.splitext(os.path.basename(path))[0]
        wanted = tokens.word_tokens(stem) | tokens.word_tokens(stem, tokens.MENTIONED)
        for row in self._load(self._history.rows_with(wanted, MAX_CANDIDATES)):
            if not self._passages[row].files:
                self._tie(row, Tie(MODULE_TIE, path, path, "may be about"))

    def _add_file(self, path: str, share: float) -> None:
        lines, touches = self._file(path)
        marks, share = marks_of(lines), share * _size_share(len(lines))
        most_files = (
            1 if role_of(path) == PROSE else MOST_FILES
        )  # a changelog or a manual only follows the code
        for row, touch in touches.items():
            if touch.passage.files > most_files:
                continue
            strength = FILE_TIE * _focus(touch.passage.files)
            if touch.added and not touch.added & marks:
                strength *= REWRITTEN_SHARE
            self._tie(row, Tie(strength * share, path, path, "changed"))
        name = tokens.token(tokens.STATED, os.path.basename(path))
        for row in self._load(self._history.rows_with([name], MAX_CANDIDATES)):
            strength = MENTION_TIE * _focus(len(_part(self._tokens[row], tokens.STATED)))
            self._tie(row, Tie(strength * share, path, path, "names"))
