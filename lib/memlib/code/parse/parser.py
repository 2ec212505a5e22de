"""From a file's bytes to its definitions, its exports and its uses of names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from contextlib import closing
from functools import cached_property, partial
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING, Any, cast

from memlib.code import languages
from memlib.code.facts import Definition, ParsedFile
from memlib.code.languages.detection import language_of
from memlib.code.languages.rules import (
    DEFINED,
    INTERNAL,
    METHOD,
    PUBLIC,
    SHOWN_KINDS,
    STAR,
    TYPES,
    UNKNOWN,
    Expression,
    Language,
    text_of,
)
from memlib.code.parse.dispatch import add_dispatch
from memlib.code.parse.gists import Gists, cut, gist
from memlib.code.parse.matches import Matches
from memlib.code.parse.outline import Outline
from memlib.code.parse.scopes import DEFINITION, IMPORTED, MEMBERED, NOTHING, RESULT, Scope
from memlib.code.parse.tokens import COMMENTS, Tokens, fingerprint
from memlib.code.source import as_utf8, decoded

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

# Raise it with any change to the engine or to a language that alters a parse.
PARSER_VERSION = "5"

_MAX_SIGNATURE = 300
_MAX_DOC = 400
# Which of several definitions of one name speaks for them all; any other kind comes first.
_WEAK_KINDS = {
    "function": 1,
    "extension": 2,
    "interface": 2,
    "module": 3,
    "variable": 4,
    "type": 5,
    "declared": 6,
}
# Words or marks, with no quote before them: a string is one token, whatever it holds.
_THREE_WORDS = re.compile(rb"""(?:[^\w"'`=:.\x80-\xff]*+(?:\w[\w.$\x80-\xff]*+(?!["'])|[=:.]++)){3}""")


def parse_file(
    path: str, data: bytes, *, exact: bool = True, only_definitions: bool = False, among_many: bool = False
) -> ParsedFile | None:
    """None if the file is in no language that mem parses. Unless `exact`, a fingerprint may be only its gist.

    With `only_definitions`, which is quicker, it has no exports and no uses. `among_many` says that more files in
    this language will follow, which changes only the time taken.
    """
    name = language_of(path, data)
    if name is None:
        return None
    if not languages.by_name()[name].queries:
        scanner = import_module(f"memlib.code.scan.{name}")
        return cast(ParsedFile, scanner.parse(decoded(data).replace("\r\n", "\n"), exact=exact))
    from memlib.code.parse.queries import matcher_of

    language = languages.by_name()[name]
    matcher = matcher_of(name)
    data = as_utf8(data)
    prepared = language.prepare(data) if language.prepare else data
    tree = matcher.parser.parse(prepared)
    found = matcher.matches(
        tree.root_node, prepared, only_definitions=only_definitions, among_many=among_many
    )
    matches = Matches(language, found, len(prepared) + 1)
    remarks = matches.remarks
    # A comment inside some other node, such as a macro's body, is found only among the tokens.
    exact = exact or not {node.type for node in remarks} <= COMMENTS | language.style.strings
    source = _Source(tree, data, prepared, language, remarks, exact=exact)
    with closing(Outline(language, matches, prepared)) as outline:
        return _facts(outline, source, only_definitions)


def _facts(outline: Outline, source: _Source, only_definitions: bool) -> ParsedFile:
    named: dict[str, list[Scope]] = {}
    for scope in outline.scopes:
        if scope.name:
            named.setdefault(scope.name, []).append(scope)
    return ParsedFile(
        outline.language.name,
        [source.define(parts) for parts in named.values() if _chief(parts).kind != "declared"],
        source.fingerprint(),
        {} if only_definitions else _exports(outline, named),
        [] if only_definitions else _uses(outline, source),
    )


def _chief(parts: list[Scope]) -> Scope:
    if len(parts) == 1:
        return parts[0]
    if marked := [part for part in parts if "chief" in part.captures]:
        return marked[0]
    return min(parts, key=lambda part: (_WEAK_KINDS.get(part.kind, 0), part.start - part.end))


def _is_method(scope: Scope) -> bool:
    in_type = scope.owner is not None or (scope.parent is not None and scope.parent.kind in MEMBERED)
    return in_type and scope.kind in ("function", "method", "property")


class _Source:
    def __init__(
        self,
        tree: Tree,
        data: bytes,
        prepared: bytes,
        language: Language,
        remarks: list[Node],
        *,
        exact: bool,
    ) -> None:
        style, self._language, self._prepared = language.style, language, prepared
        self._tree, self._data, self._style, self._exact = tree, data, style, exact
        self._line_starts = [0, *accumulate([len(line) + 1 for line in data.split(b"\n")])]
        self.line: Callable[[int], int] = partial(bisect_right, self._line_starts)  # of an offset
        self._comment_spans = sorted(node.byte_range for node in remarks if node.type in COMMENTS)
        self._comments = {self.line(end - 1): (start, end) for start, end in self._comment_spans}
        self._gists = Gists(tree.root_node, prepared, style, sorted(node.byte_range for node in remarks))

    @cached_property
    def _tokens(self) -> Tokens:
        return Tokens(self._tree, self._data, self._style)

    def fingerprint(self) -> str:
        if file_tokens := self._language.file_tokens:
            return fingerprint(file_tokens(cut(self._data, 0, len(self._data), self._comment_spans)))
        hidden = self._hidden_words(0, len(self._data))
        if self._exact:
            return fingerprint(self._tokens.of_file() + hidden)
        return gist(self._gists.text(0, len(self._data)) + b"".join(hidden))

    def _hidden_words(self, start: int, end: int) -> list[bytes]:
        """Of the lines that the grammar was not shown as they are, such as an `#if`."""
        idle = self._language.idle_lines
        if idle is None or self._data[start:end] == self._prepared[start:end]:
            return []
        words, at = [], start
        for line in self._data[start:end].split(b"\n"):
            if not self._prepared.startswith(line, at) and not line.lstrip().startswith(idle):
                words += line.partition(b"//")[0].split()
            at += len(line) + 1
        return words

    def define(self, parts: list[Scope]) -> Definition:
        chief = _chief(parts)
        parts = [part for part in parts if part.kind != "declared"]
        is_method = _is_method(chief)
        pieces = []
        for part in parts:
            name = (part.captures.get("name") or part.captures["name.unbound"])[0]
            if self._exact:
                pieces += self._tokens.of_definition(part.start, part.end, name.start_byte, is_method)
            else:
                pieces.append(self._gists.of_definition(part.start, part.end, name, is_method))
            pieces += self._hidden_words(part.start, part.end)
        start, end = self._extent(parts, chief)
        return Definition(
            chief.name,
            "method" if is_method else SHOWN_KINDS.get(chief.kind, chief.kind),
            self.line(start),
            self.line(end - 1),
            self._signature(chief),
            next(filter(None, map(self._doc, parts)), ""),
            fingerprint(pieces) if self._exact else gist(b"".join(pieces)),
        )

    def _extent(self, parts: list[Scope], chief: Scope) -> tuple[int, int]:
        """Overloads that follow one another are covered together."""
        start, end = parts[0].start, parts[0].end
        for part in parts[1:]:
            if self._are_near(end, part.start):
                end = max(end, part.end)
            elif part.start <= chief.start:
                start, end = part.start, part.end
        return start, end

    def _are_near(self, end: int, start: int) -> bool:
        """With two tokens between them at most. The text nearly always tells."""
        between = self._gists.text(end, start)
        if not between.strip():
            return True
        return not _THREE_WORDS.match(between) and self._tokens.count_between(end, start) <= 2

    def _signature(self, scope: Scope) -> str:
        start = scope.captures["node"][0].start_byte
        if "body" in scope.captures:
            end = scope.captures["body"][0].start_byte
        else:
            end = min(scope.end, self._line_starts[self.line(start)])
        text = cut(self._data, start, min(end, start + 8 * _MAX_SIGNATURE), self._comment_spans)
        return " ".join(text.decode("utf-8", "replace").split()).rstrip(":{; ")[:_MAX_SIGNATURE]

    def _doc(self, scope: Scope) -> str:
        if "doc" in scope.captures:
            text = text_of(scope.captures["doc"][0]).lstrip("rRuU").strip("\"'")
        else:
            text, line = "", self.line(scope.start) - 1
            while line in self._comments:
                start, end = self._comments[line]
                line = self.line(start) - 1
                if self._data[self._line_starts[line] : start].strip():
                    break
                text = self._data[start:end].decode("utf-8", "replace") + "\n" + text
            if text:
                text = re.sub(
                    r"(?m)\*+/$|^[ \t]*(?:/[/*]+!?|\*+(?!/)|#+|--+(?: [|^])?)", "", text[: 4 * _MAX_DOC]
                )
        return " ".join(text[: 4 * _MAX_DOC].split())[:_MAX_DOC]


def _known(expression: Expression) -> Expression | None:
    return None if expression[0] == UNKNOWN else expression


def _exports(outline: Outline, named: dict[str, list[Scope]]) -> dict[str, Any]:
    exports: dict[str, Any] = {name: _entry(outline, parts) for name, parts in named.items()}
    meanings = outline.meanings
    for scope in outline.scopes:
        if scope.kind in MEMBERED or scope.kind in ("file", "module"):
            _export_names(outline, scope, exports)
        elif scope.name and _is_method(scope) and scope.name not in exports.get(METHOD + scope.label, ()):
            exports.setdefault(METHOD + scope.label, []).append(scope.name)
    for key, (value, scope) in outline.exported.items():
        meaning = (DEFINED, value.name) if isinstance(value, Scope) else meanings.rewrite(value, scope)[0]
        exports[key] = ("alias", _known(meaning), (), False)
    if outline.stars:
        exports[STAR] = [meanings.rewrite(value, scope)[0] for value, scope in outline.stars]
    if internal := {scope.name for scope in outline.scopes if "internal" in scope.captures}:
        exports[INTERNAL] = sorted(internal)
    if outline.public:
        exports[PUBLIC] = sorted(set(outline.public))
    add_dispatch(outline, named, exports)
    return exports


def _export_names(outline: Outline, scope: Scope, exports: dict[str, Any]) -> None:
    """Imports, variables and fields."""
    for name, bindings in scope.names.items():
        trust, key = max(binding[0] for binding in bindings), scope.prefix + name
        if trust != DEFINITION:
            is_symbol = key in exports and not exports[key][3] and exports[key][0] != "field"
            kind = "alias" if trust == IMPORTED else "variable" if is_symbol else "field"
            if not is_symbol or exports[key][0] == "variable":
                exports[key] = (kind, _known(outline.meanings.value(scope, name)), (), False)


def _entry(outline: Outline, parts: list[Scope]) -> tuple[str, Expression | None, tuple[Any, ...], bool]:
    chief, meanings = _chief(parts), outline.meanings
    value = NOTHING
    if chief.kind == "type" and "type" in chief.captures:
        value = meanings.rewrite(outline.read_type(chief.captures["type"][0]), chief)[0]
    elif chief.kind not in TYPES:
        value = meanings.agreed([binding for part in parts for binding in part.names.get(RESULT, ())])
    if chief.kind in TYPES:
        parts = parts + [block for block in outline.owners if block.prefix == chief.prefix]
    bases = [meanings.rewrite(base, part.parent or part)[0] for part in parts for base in part.bases]
    return chief.kind, _known(value), tuple(bases), chief.hidden


def _uses(outline: Outline, source: _Source) -> list[tuple[str, str, Expression, int, int]]:
    """Each is its origin, its kind, its expression, how many parts at the end of that were written, its line."""
    uses: dict[tuple[str, str, Expression, int, int], None] = {}
    rewrite, line = outline.meanings.rewrite, source.line
    for scope, kind, written, offset in outline.uses:
        origin = scope.origin
        if kind == "extends":
            origin = scope.name or scope.prefix[:-1]
            if not any(part.name == origin for part in outline.scopes) if scope.owner else not origin:
                continue
        expression, named = rewrite(written, (scope.parent or scope) if kind == "extends" else scope)
        count = len(written) - 2 + named
        if expression[0] == UNKNOWN:
            if not kind.startswith("calls") or len(written) == 2:
                continue
            expression = (*NOTHING, expression[-1])
        elif kind == "references" and not count:
            continue
        uses[origin, kind, expression, count, line(offset)] = None
    return list(uses)
