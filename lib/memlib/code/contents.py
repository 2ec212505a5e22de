"""One file's definitions or keys, and their fingerprints, as they are on disk now. It needs no index."""

from __future__ import annotations

import marshal
import os
from contextlib import suppress
from typing import NamedTuple

from memlib.base import files
from memlib.base.errors import StorageError
from memlib.base.hashing import blake2b
from memlib.base.version import __version__

MAX_BYTES = 2_000_000
TEXT_VERSION = "t1"
SYNTAX_VERSION = "s1"
_KEPT_FORM = 3


class Span(NamedTuple):
    kind: str
    line: int
    end_line: int
    fingerprint: str


class Contents(NamedTuple):
    fingerprint: str
    spans: dict[str, Span]  # by the name within the file
    is_code: bool
    as_text: str  # the fingerprint that it had before mem could parse its language
    has_keys: bool = False  # its spans are those of a TOML, YAML or JSON file
    problem: str | None = None  # why its keys or definitions could not be read

    def fingerprints(self, name: str = "") -> list[str]:
        """Those by which an anchor may know a definition, or else the file, as it is. The one in use is first."""
        if not name:
            return [self.fingerprint, self.as_text]
        return [self.spans[name].fingerprint] if name in self.spans else []

    def fingerprint_like(self, stored: str | None) -> str:
        """The file's, to compare with that one."""
        return self.as_text if stored and stored.startswith(f"{TEXT_VERSION}:") else self.fingerprint

    def named(self, suffix: str) -> list[str]:
        if suffix in self.spans:
            return [suffix]
        if self.has_keys:
            from memlib.code.keys.outline import keys_named

            return keys_named(list(self.spans), suffix)
        return [name for name in self.spans if name.endswith("." + suffix)]

    @property
    def has_headings(self) -> bool:
        return bool(self.spans) and not (self.is_code or self.has_keys)

    def meant_by(self, written: str) -> list[str]:
        """Like `named`, for a name as a person writes it."""
        from memlib.code.spellings import dotted, is_heading

        if self.has_headings:
            return (
                [written]
                if written in self.spans
                else [each for each in self.spans if is_heading(written, each)]
            )
        plain = dotted(written)
        found = self.named(written) or self.named(plain)
        return found or [each for each in self.spans if f".{each}".lower().endswith(f".{plain}".lower())]

    def around(self, line: int) -> list[str]:
        """The definitions that hold a line, innermost first."""
        holding = [name for name, span in self.spans.items() if span.line <= line <= span.end_line]
        return sorted(holding, key=lambda name: self.spans[name].end_line - self.spans[name].line)


def contents_of(path: str, data: bytes) -> Contents:
    from memlib.code.keys.outline import has_keys, keys_of
    from memlib.code.languages.detection import language_of

    as_text = text_fingerprint(data)
    if not has_keys(path):
        if language := language_of(path, data):
            return _definitions(path, data, language, as_text)
        return Contents(_syntax_fingerprint(path, data) or as_text, {}, False, as_text)
    try:
        spans = {name: Span("key", *key) for name, key in keys_of(path, data).items()}
    except ValueError as error:
        return Contents(_syntax_fingerprint(path, data) or as_text, {}, False, as_text, problem=str(error))
    values = [f"{name}={span.fingerprint}".encode(errors="replace") for name, span in spans.items()]
    return Contents(_of_words(values or data.split()), spans, False, as_text, has_keys=True)


def _definitions(path: str, data: bytes, name: str, as_text: str) -> Contents:
    from memlib.code.parse.parser import parse_file
    from memlib.code.parse.trial import is_safe_to_parse

    if not is_safe_to_parse(path, data):
        return Contents(as_text, {}, False, as_text, problem="its grammar fails on it")
    parsed = parse_file(path, data, only_definitions=True)
    assert parsed is not None
    spans = {
        each.name: Span(each.kind, each.line, each.end_line, each.fingerprint) for each in parsed.definitions
    }
    return Contents(parsed.fingerprint, spans, name != "markdown", as_text)


def _syntax_fingerprint(path: str, data: bytes) -> str | None:
    from memlib.code.languages.detection import other_grammar_of

    if not (grammar := other_grammar_of(path, data)):
        return None
    from memlib.code.parse.syntax import words_of
    from memlib.code.parse.trial import survives
    from memlib.code.source import as_utf8

    source = as_utf8(data).rstrip() + b"\n"  # some grammars need the last line to end
    return _of_words(words_of(grammar, source)) if survives(grammar, source) else None


def _of_words(words: list[bytes]) -> str:
    return f"{SYNTAX_VERSION}:" + blake2b(b"\0".join(words), digest_size=8).hexdigest()


def text_fingerprint(data: bytes) -> str:
    words = b" ".join(data.removeprefix(b"\xef\xbb\xbf").split())
    return f"{TEXT_VERSION}:{blake2b(words, digest_size=8).hexdigest()}"


def read_file(root: str, path: str) -> bytes | None:
    """None if there is no such file, or it is too large."""
    whole = os.path.join(root, path)
    try:
        if not os.path.isfile(whole) or os.path.getsize(whole) > MAX_BYTES:
            return None
        with open(whole, "rb") as file:
            return file.read()
    except OSError:
        return None


def read_contents(root: str, path: str, cache: str) -> Contents | None:
    """Each path's last answer is kept, to spare hooks a parse."""
    if (data := read_file(root, path)) is None:
        return None
    return _kept_contents(path, data, cache, os.fsencode(os.path.join(root, path)))


def past_contents(path: str, data: bytes, cache: str) -> Contents:
    """Of a version from git. Each one is kept, as a stale memory asks for the same ones again and again."""
    return _kept_contents(path, data, cache, os.fsencode(path) + b"\0" + data)


def _kept_contents(path: str, data: bytes, cache: str, key: bytes) -> Contents:
    stamp = (__version__, _KEPT_FORM, blake2b(data, digest_size=16).digest())
    kept = os.path.join(_folder(cache), blake2b(key, digest_size=10).hexdigest())
    with suppress(OSError, ValueError, EOFError, TypeError), open(kept, "rb") as file:
        kept_stamp, fingerprint, spans, *rest = marshal.loads(file.read())
        if kept_stamp == stamp:
            return Contents(fingerprint, {name: Span(*span) for name, span in spans.items()}, *rest)
    contents = contents_of(path, data)
    plain = {name: tuple(span) for name, span in contents.spans.items()}
    with (
        suppress(OSError, StorageError),
        open(files.open_private(kept, os.O_WRONLY | os.O_TRUNC), "wb") as file,
    ):
        file.write(marshal.dumps((stamp, contents.fingerprint, plain, *contents[2:])))
    return contents


def _folder(cache: str) -> str:
    return os.path.join(cache, "contents")


def drop_kept_contents(cache: str, before: float) -> None:
    for path in files.listing(_folder(cache)):
        with suppress(OSError):
            if os.path.getmtime(path) < before:
                os.unlink(path)
