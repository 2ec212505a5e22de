"""Cutting files into the pieces that a search finds, and keeping them in an index.

Each line belongs to the innermost definition around it. A piece is found by its words, and by the meaning of
its card: a line or two that says what it is, since embedding whole bodies would take hours.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from memlib.base.ids import text_key
from memlib.base.text import storable
from memlib.code import roles
from memlib.search import terms
from memlib.store.connection import Connection, as_list
from memlib.store.redactions import Redactor

if TYPE_CHECKING:
    from memlib.code.facts import Definition, ParsedFile

SCHEMA = """
-- `n` is never reused, and `chunk_series` tells this index from an earlier one: the embedder keeps its place by them.
CREATE TABLE chunk_series (id TEXT NOT NULL);
INSERT INTO chunk_series VALUES (hex(randomblob(8)));
CREATE TABLE chunks (
    n INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, role TEXT NOT NULL, line INTEGER NOT NULL,
    owner TEXT NOT NULL, kind TEXT NOT NULL, defines INTEGER, text_key INTEGER, card TEXT,
    names TEXT NOT NULL, terms TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX chunks_by_path ON chunks (path);
CREATE INDEX chunks_by_owner ON chunks (owner) WHERE defines IS NOT NULL;
CREATE INDEX chunks_by_card ON chunks (text_key) WHERE text_key IS NOT NULL;
CREATE INDEX chunks_with_cards ON chunks (n, role) WHERE text_key IS NOT NULL;
CREATE VIRTUAL TABLE chunks_fts USING fts5 (
    text, terms, names, content = chunks, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO chunks_fts (chunks_fts, rank) VALUES ('hashsize', 16000000);
"""
# role, line, owner (the name within its file), kind, defines (the line of the definition that starts here),
# text_key, card, names, terms, text. A plain tuple, so that `marshal` can store it.
Chunk = tuple[str, int, str, str, int | None, int | None, str | None, str, str, str]

CHUNK_LINES = 60
DATA_CHUNK_LINES = 200
CHUNK_CHARACTERS = 8_000
CARD_CHARACTERS = 200
FILE_CARD_NAMES = 10
_LEADERS = ("#", "//", "/*", "*", "@")  # comments, decorators and attributes belong to what follows
_MINOR_KINDS = ("variable", "constant", "field")


def chunks_of(path: str, text: str, parsed: ParsedFile | None, redactor: Redactor) -> list[Chunk]:
    """The file's pieces, without its secrets."""
    text, secrets = redactor.redact(storable(text), keep_lines=True)
    lines, file_role = text.split("\n"), roles.role_of(path)
    place = " ".join(spoken(part) for part in path.rsplit(".", 1)[0].split("/")[-2:])
    definitions = parsed.definitions if parsed else []
    spans = _sections(lines) if file_role == roles.PROSE else _owned_spans(lines, definitions)
    chunks: list[Chunk] = []
    for first, last, owner in spans:
        role = roles.TEST if owner and roles.is_inline_test(path, owner.name) else file_role
        for start, end in _cut(lines, first, last, DATA_CHUNK_LINES if role == roles.DATA else CHUNK_LINES):
            body = "\n".join(lines[start:end]).rstrip()
            if not terms.WORD.search(body):
                continue
            defines = owner.line if owner and start < owner.line <= end else None
            card = None
            if owner and defines:
                card = _symbol_card(place, role, owner)
            elif role == roles.PROSE and start == first:
                card = f"{place}: {body[: CARD_CHARACTERS // 2]}"
            elif not chunks and role not in (roles.DATA, roles.COPY):
                card = _file_card(place, body, definitions)
            if card:
                card = " ".join((redactor.redact(card)[0] if secrets else card).split())[:CARD_CHARACTERS]
            name, kind = (owner.name, owner.kind) if owner else ("", "")
            names = f"{place} {_name_words(name)}" if defines or not chunks else ""
            extra = _extra_terms(body, role)
            key = text_key(card) if card else None
            chunks.append((role, start + 1, name, kind, defines, key, card, names, extra, body))
    return chunks


def spoken(name: str) -> str:
    """`HTTPAdapter.send_all` gives `http adapter send all`."""
    return " ".join(filter(None, map(_spoken_part, name.split("."))))


@lru_cache(maxsize=20_000)
def _spoken_part(part: str) -> str:
    return " ".join(map(_spoken_word, terms.WORD.findall(part)))


@lru_cache(maxsize=20_000)
def _spoken_word(word: str) -> str:
    return " ".join(terms.name_parts(word))


def _name_words(name: str) -> str:
    words, joined = spoken(name), "".join(terms.WORD.findall(name.rpartition(".")[2])).lower()
    return words if words.endswith(joined) else f"{words} {joined}"


def _extra_terms(body: str, role: str) -> str:
    # Translations and other data are most of some repositories' bytes, and their plain words are enough.
    return "" if role == roles.DATA else terms.extra_terms_of_code(body)


def _symbol_card(place: str, role: str, owner: Definition) -> str | None:
    if role == roles.COPY or (owner.kind in _MINOR_KINDS and not owner.doc):
        return None
    return f"{place}: {spoken(owner.name)}. {storable(owner.doc) if role == roles.SOURCE else ''}"


def _file_card(place: str, head: str, definitions: Sequence[Definition]) -> str:
    names = [each.name for each in definitions if "." not in each.name and not each.name.startswith("_")]
    about = re.match(r'\s*(?:"""|//!)\s*([^"\n]*)', head)
    listed = ", ".join(map(spoken, names[:FILE_CARD_NAMES])) or head[: CARD_CHARACTERS // 2]
    return f"{place}: {about[1] if about else ''} {listed}"


def _owned_spans(
    lines: list[str], definitions: Sequence[Definition]
) -> Iterator[tuple[int, int, Definition | None]]:
    """Runs of lines, counted from 0 and without their end, each with the innermost definition around it."""
    around: list[Definition] = []
    done, previous = 0, 0
    for each in [*sorted(definitions, key=lambda each: (each.line, -each.end_line)), None]:
        start = min(each.line - 1, len(lines)) if each else len(lines)
        if each and each.line == previous:  # a line has one owner
            continue
        while around and (around[-1].end_line <= start or not each):
            if (closed := around.pop()).end_line > done:
                yield done, min(closed.end_line, len(lines)), closed
                done = closed.end_line
        while each and start > max(done, previous) and lines[start - 1].lstrip().startswith(_LEADERS):
            start -= 1
        if start > done:
            yield done, start, around[-1] if around else None
            done = start
        if each:
            around.append(each)
            previous = each.line


def _sections(lines: list[str]) -> Iterator[tuple[int, int, None]]:
    """Prose is cut before each heading, whether marked with # or underlined."""
    start, fenced = 0, False
    for index, line in enumerate(lines):
        fenced ^= line.startswith("```")
        underline = len(line) > 3 and line[0] in "=-~^" and not line.strip(line[0])
        heading = index - 1 if underline else index if re.match("#+ ", line) else 0
        if heading > start + 1 and not fenced:
            yield start, heading, None
            start = heading
    yield start, len(lines), None


def _cut(lines: list[str], start: int, end: int, most: int) -> Iterator[tuple[int, int]]:
    """Pieces of about equal length that start on a line with something in it."""
    while start < end:
        if not lines[start].strip():
            start += 1
            continue
        length = (end - start) // -(-(end - start) // most)
        while length > 1 and sum(map(len, lines[start : start + length])) > CHUNK_CHARACTERS:
            length //= 2
        yield start, start + length
        start += length


def add_chunks(db: Connection, chunks: Mapping[str, Sequence[Chunk]]) -> None:
    last = db.value("SELECT coalesce(max(n), 0) FROM chunks")
    rows = [(path, *chunk) for path, pieces in chunks.items() for chunk in pieces]
    db.run_many("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    # Row by row, since INSERT … SELECT would make FTS5 write a segment for each batch.
    numbers = db.column("SELECT n FROM chunks WHERE n > ? ORDER BY n", (last,))
    db.run_many(
        "INSERT INTO chunks_fts (rowid, names, terms, text) VALUES (?, ?, ?, ?)",
        [(n, *row[-3:]) for n, row in zip(numbers, rows, strict=True)],
    )


def remove_chunks(db: Connection, paths: Iterable[str]) -> None:
    _remove(db, "path", paths)


def replace_chunks(db: Connection, chunks: Mapping[str, Sequence[Chunk]]) -> None:
    """An edit leaves most pieces as they were, or only moves them. Their words need no indexing again."""
    stored: dict[object, list[tuple[int, int, int | None]]] = {}
    added: dict[str, list[Chunk]] = {}
    moved = []
    for path, pieces in chunks.items():
        for n, _, *old in db.rows("SELECT * FROM chunks WHERE path = ? ORDER BY line DESC", (path,)):
            stored.setdefault(_wherever(path, old), []).append((n, old[1], old[4]))
        for new in pieces:
            if not (alike := stored.get(_wherever(path, new))):
                added.setdefault(path, []).append(new)
                continue
            n, line, defines = alike.pop()
            if (line, defines) != (new[1], new[4]):
                moved.append((new[1], new[4], n))
    _remove(db, "n", [n for left in stored.values() for n, _, _ in left])
    db.run_many("UPDATE chunks SET line = ?, defines = ? WHERE n = ?", moved)
    add_chunks(db, added)


def _wherever(path: str, chunk: Sequence[object]) -> object:
    """All but its line numbers."""
    return (path, chunk[0], *chunk[2:4], *chunk[5:])


def _remove(db: Connection, column: str, values: Iterable[str | int]) -> None:
    these, bindings = f"FROM chunks WHERE {column} IN (SELECT value FROM json_each(?))", (as_list(values),)
    db.run(
        "INSERT INTO chunks_fts (chunks_fts, rowid, text, terms, names)"
        f" SELECT 'delete', n, text, terms, names {these} ORDER BY n",
        bindings,
    )
    db.run(f"DELETE {these}", bindings)
