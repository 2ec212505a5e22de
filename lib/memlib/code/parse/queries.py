"""A language's parser and query. The whole query is compiled only in a process that reads many files."""

from __future__ import annotations

import os
from functools import cache, cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node, Parser, Query, QueryCursor, QueryError

from memlib.base.grammars import grammar_of
from memlib.code import languages
from memlib.code.languages.rules import Language
from memlib.code.parse.matches import Captures, concerns_definitions
from memlib.code.parse.patterns import Shape, patterns_in
from memlib.code.parse.tokens import COMMENTS

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar

_MAX_DEPTH = 250  # of the tree; what lies deeper counts only towards fingerprints
FEW_FILES = 2  # each of which gets a query of its own
# Compiling takes longer the more states a grammar has. A tree above this takes as long to look over.
_NODES_PER_STATE = 20


@cache
def matcher_of(name: str) -> Matcher:
    return Matcher(languages.by_name()[name])


def compiled(grammar: Grammar, text: str) -> Query:
    """Without the patterns that this revision of the grammar does not know: a distribution may have another."""
    if query := _if_valid(grammar, text):
        return query
    return Query(grammar, "\n".join(each.text for each in patterns_in(text) if _if_valid(grammar, each.text)))


def _if_valid(grammar: Grammar, text: str) -> Query | None:
    try:
        return Query(grammar, text + "\n")  # a copy: tree-sitter 0.25 writes into the string that it refuses
    except QueryError:
        return None


class Matcher:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._grammar = grammar_of(language.grammar or language.name)
        self.parser = Parser(self._grammar)
        self._files = 0
        self._queries: dict[str, Query] = {}

    def matches(
        self, root: Node, source: bytes, *, only_definitions: bool, among_many: bool
    ) -> list[tuple[int, Captures]]:
        self._files += 1
        text = self._definitions if only_definitions else self._whole
        is_small = root.descendant_count < _NODES_PER_STATE * self._grammar.parse_state_count
        if self._files <= FEW_FILES and is_small and not among_many:
            shape = Shape(self._grammar, root, source)
            text = "\n".join(each.text for each in patterns_in(text) if shape.may_match(each))
        if text not in self._queries:
            self._queries[text] = compiled(self._grammar, text)
        cursor = QueryCursor(self._queries[text])
        cursor.set_max_start_depth(_MAX_DEPTH)
        return cursor.matches(root)

    @cached_property
    def _whole(self) -> str:
        texts = self._remark_patterns()
        for file_name in self._language.queries:
            with open(os.path.join(languages.FOLDER, file_name), encoding="utf-8") as file:
                texts.append(file.read())
        return "\n".join(texts)

    @cached_property
    def _definitions(self) -> str:
        return "\n".join(
            each.text for each in patterns_in(self._whole) if concerns_definitions(each.all_captures())
        )

    def _remark_patterns(self) -> list[str]:
        """For comments and docstrings."""
        style = self._language.style
        return [f"({kind}) @remark" for kind in self._known(COMMENTS)] + [
            f"({parent} ({kind}) @remark)"
            for parent in self._known(style.docstring_parents)
            for kind in self._known(style.strings)
        ]

    def _known(self, kinds: frozenset[str]) -> list[str]:
        ids = {kind: self._grammar.id_for_node_kind(kind, True) for kind in sorted(kinds)}
        return [kind for kind, number in ids.items() if number and self._grammar.node_kind_is_visible(number)]
