"""What an update does with one file. It needs no database, so it can run in any process."""

from __future__ import annotations

import marshal
import os
from operator import attrgetter
from typing import Any, NamedTuple

from memlib.base.hashing import blake2b
from memlib.code.contents import text_fingerprint
from memlib.code.facts import Definition, ParsedFile
from memlib.code.index import snapshot
from memlib.code.index.chunks import chunks_of
from memlib.code.languages.detection import language_of
from memlib.code.parse.gists import gist_in
from memlib.code.parse.parser import parse_file
from memlib.code.parse.trial import is_safe_to_parse
from memlib.code.resolve.project import RecordingProject, packed
from memlib.code.source import decoded, is_bundle, read_source
from memlib.store.redactions import Redactor

EdgeRow = tuple[str, str, str, float, int]


class Content(NamedTuple):
    chunks: list[Any]
    gist: str
    language: str | None = None
    symbols: tuple[tuple[Any, ...], ...] = ()
    exports: bytes = b""
    rest: bytes = b""  # what else resolving the file needs


class Examined(NamedTuple):
    path: str
    stamp: int = snapshot.UNSURE
    digest: bytes | None = None
    skipped: str | None = None
    content: Content | None = None  # None if the file is skipped, or is as it was


class Resolved(NamedTuple):
    path: str
    edges: list[EdgeRow]
    questions: bytes
    failure: str | None


def last_component(name: str) -> str:
    return name.rpartition(".")[2].split("::")[-1] or name


def examine(
    root: str, path: str, known_digest: bytes | None, redactor: Redactor, among_many: bool, careful: bool
) -> Examined:
    stamp = snapshot.stamp(os.path.join(root, path))
    data = read_source(root, path)
    if isinstance(data, str):
        return Examined(path, stamp, skipped=data)
    digest = blake2b(data, digest_size=16).digest()
    return Examined(
        path,
        stamp,
        digest,
        content=None
        if digest == known_digest
        else _content(path, data, digest, redactor, among_many, careful),
    )


def _content(
    path: str, data: bytes, digest: bytes, redactor: Redactor, among_many: bool, careful: bool
) -> Content:
    text = decoded(data)
    # A banned string goes before the parse, which would keep it as a name, or in a doc with its lines joined.
    allowed = redactor.without_banned(text, keep_lines=True)
    source = data if allowed == text else allowed.encode(errors="replace")
    is_text = is_bundle(path) or (careful and not is_safe_to_parse(path, source))
    try:
        parsed = None if is_text else parse_file(path, source, exact=False, among_many=among_many)
    except RecursionError:
        parsed = None  # it is still searchable as text
    chunks = chunks_of(path, allowed, parsed, redactor)
    if not parsed:
        # The fingerprint that an anchor keeps, by which it follows a renamed file.
        return Content(chunks, digest.hex() if language_of(path, data) else text_fingerprint(data))
    definitions = _without_secrets(parsed.definitions, redactor)
    symbols = tuple(
        (f"{path}::{each.name}", path, last_component(each.name), *each[1:-1], gist_in(each.fingerprint))
        for each in definitions
    )
    rest = (parsed.language, [each.name for each in definitions], parsed.uses)
    return Content(
        chunks,
        gist_in(parsed.fingerprint),
        parsed.language,
        symbols,
        marshal.dumps(parsed.exports),
        marshal.dumps(rest),
    )


def _without_secrets(definitions: list[Definition], redactor: Redactor) -> list[Definition]:
    """A signature can hold a default value, a variable's holds its value, and a heading may say anything."""
    text = "\n".join(f"{each.signature}\n{each.doc}" for each in definitions)
    if not redactor.redact(text)[1]:
        return definitions
    return [
        each._replace(signature=redactor.redact(each.signature)[0], doc=redactor.redact(each.doc)[0])
        for each in definitions
        if not redactor.redact(each.name)[1]
    ]


def resolve(project: RecordingProject, path: str, exports: dict[str, Any], rest: Any) -> Resolved:
    from memlib.code.resolve.edges import resolve_file

    language, names, uses = rest
    parsed = ParsedFile(language, [], "", exports, uses)
    own = {path, *[f"{path}::{name}" for name in names]}
    project.asked = set()
    try:
        references, failure = resolve_file(path, parsed, project), None
    except RecursionError:
        references, failure = [], "it is nested too deeply"
    edges: dict[tuple[str, str, str], EdgeRow] = {}
    references.sort(key=attrgetter("line"))
    references.sort(key=attrgetter("confidence"), reverse=True)
    for origin, target, kind, confidence, line in references:
        key = (origin if origin in own else path, target, kind)
        if key not in edges and (target in own or project.defines(target)):
            edges[key] = (*key, confidence, line)
    return Resolved(path, list(edges.values()), packed(project.asked), failure)
