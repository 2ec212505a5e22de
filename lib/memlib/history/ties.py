"""How closely each passage is tied to the code that a prompt names, or that a file holds."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from typing import NamedTuple

from memlib.code.roles import PROSE, role_of
from memlib.history import tokens
from memlib.history.lines import marks_of
from memlib.history.passages import History, Passage, Touch, lines_of
from memlib.history.subjects import Subjects, Symbol

# What ties a passage to a symbol or a file, and how closely.
TIES = {tokens.STATED: 1.0, tokens.CHANGED: 0.9, tokens.ANSWERED: 0.8}
WORD_TIE = 0.7  # the symbol's name is an ordinary word, which the passage has
FILE_TIE = 1.1  # it changed the file
MENTION_TIE = 0.5  # it names the file, as people do in passing
MODULE_TIE = 0.15  # it has only the stem of the file's name

# What a tie is then multiplied by.
NAMED_WEIGHT = 1.4  # if the prompt surely names the symbol
UNSURE_WEIGHT = 0.6  # if it has the name only as an ordinary word
UNNAMED_SHARE = 0.6  # if the symbol is only one of those in a file that was read
REWRITTEN_SHARE = 0.85  # if none of the lines that the passage wrote is left
LEAST_SIZE_SHARE = 0.45  # for the longest code

FOCUSED = 3  # a passage or prompt with more names or files than this is less about each
SHORT_LINES = 80  # of a longer definition or file, a passage is about only a part
SMALL_FILE_LINES = 60
MOST_FILES = 5  # a change to more is about no one of them, though it may be about a symbol
FEW_PASSAGES = 2  # about one symbol or file
MAX_CANDIDATES = 200


class Tie(NamedTuple):
    strength: float
    path: str
    name: str  # of the symbol, or the path
    how: str


def _focus(count: int) -> float:
    return math.sqrt(FOCUSED / max(count, FOCUSED))


def _size_share(lines: int) -> float:
    return max(math.sqrt(SHORT_LINES / max(lines, SHORT_LINES)), LEAST_SIZE_SHARE)


class Ties:
    """Gathers, for each passage, its closest tie to the code at hand."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.found: dict[int, Tie] = {}
        self.asked_about: set[str] = set()  # the symbols that a prompt surely names
        self.small_files: set[str] = set()  # a larger one holds much besides what the agent came for
        self.passages: dict[int, Passage] = {}
        self._tokens: dict[int, set[str]] = {}
        self._files: dict[str, tuple[list[str], dict[int, Touch]]] = {}

    def add_named(self, subjects: Subjects) -> None:
        sure = {each.name for each in subjects.symbols if each.is_sure}
        self.asked_about |= sure
        share = _focus(len(sure) + len(subjects.paths))
        for symbol in subjects.symbols:
            weight = share * _size_share(symbol.end_line - symbol.line)
            self._add_names([symbol], weight * (NAMED_WEIGHT if symbol.is_sure else UNSURE_WEIGHT))
            if symbol.is_sure:
                self._add_lines(symbol, weight * NAMED_WEIGHT)
        for path in subjects.paths:
            self._add_file(path, share)
        for path in {tie.path for tie in self.found.values()}:
            self._note_size(path)

    def add_read(self, path: str, symbols: list[Symbol]) -> None:
        self._add_names(symbols, UNNAMED_SHARE * _size_share(len(self._file(path)[0])))
        self._add_file(path, 1.0)
        self._note_size(path)
        if len(self.touches_of(path)) <= FEW_PASSAGES:
            self._add_module(path)

    def _note_size(self, path: str) -> None:
        if 0 < len(self._file(path)[0]) <= SMALL_FILE_LINES:
            self.small_files.add(path)

    def is_about_other_code(self, row: int, path: str) -> bool:
        """It changed files, and this was not one of them."""
        return bool(self.passages[row].files) and row not in self.touches_of(path)

    def headline_of(self, row: int) -> set[str]:
        return tokens.as_words(tokens.of_part(self._tokens[row], tokens.HEADLINE))

    def words_of(self, row: int) -> set[str]:
        return tokens.of_part(self._tokens[row], tokens.WORD)

    def touches_of(self, path: str) -> dict[int, Touch]:
        return self._file(path)[1]

    def load(self, rows: Iterable[int]) -> list[int]:
        """Those of the rows that this worktree may see."""
        rows = list(rows)
        new = self.history.passages(row for row in rows if row not in self.passages)
        self._tokens |= self.history.tokens_of(each.row for each in new)
        self.passages |= {each.row: each for each in new if each.row in self._tokens}
        return [row for row in rows if row in self.passages]

    def _file(self, path: str) -> tuple[list[str], dict[int, Touch]]:
        if path not in self._files:
            touches = {each.passage.row: each for each in self.history.touches(path)}
            lines = lines_of(os.path.join(self.history.root, path))
            self._files[path] = lines, {row: touches[row] for row in self.load(touches)}
        return self._files[path]

    def _tie(self, row: int, tie: Tie) -> None:
        if row not in self.found or tie.strength > self.found[row].strength:
            self.found[row] = tie

    def _add_names(self, symbols: list[Symbol], share: float) -> None:
        wanted = {tokens.token(part, each.name): each for each in symbols for part in TIES}
        for symbol in symbols:
            for part in () if symbol.is_sure else (tokens.WORD, tokens.MENTIONED):
                wanted |= dict.fromkeys(tokens.word_tokens(symbol.name, part), symbol)
        for row in self.load(self.history.rows_with(wanted, MAX_CANDIDATES)):
            for found in sorted(self._tokens[row] & wanted.keys()):
                symbol, part = wanted[found], found[0]
                is_in_file = row in self.touches_of(symbol.path)
                if part not in TIES:
                    strength = WORD_TIE if is_in_file or not self.passages[row].files else 0
                elif part == tokens.CHANGED and not is_in_file and not tokens.is_distinctive(symbol.name):
                    strength = 0  # a namesake's
                else:
                    strength = TIES[part] * _focus(len(tokens.of_part(self._tokens[row], part)))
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
        for row in self.load(self.history.rows_with(wanted, MAX_CANDIDATES)):
            if not self.passages[row].files:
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
        for row in self.load(self.history.rows_with([name], MAX_CANDIDATES)):
            strength = MENTION_TIE * _focus(len(tokens.of_part(self._tokens[row], tokens.STATED)))
            self._tie(row, Tie(strength * share, path, path, "names"))
