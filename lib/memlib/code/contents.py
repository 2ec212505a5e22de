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
_KEPT_FORM = 2


class Span(NamedTuple):
    kind: str
    line: int
    end_line: int
    fingerprint: str


class Contents(NamedTuple):
    fingerprint: str
    spans: dict[str, Span]  # by the name within the file
    is_code: bool
    has_keys: bool = False  # its spans are those of a TOML, YAML or JSON file
    problem: str | None = None  # why the keys of such a file could not be read

    def named(self, suffix: str) -> list[str]:
        if suffix in self.spans:
            return [suffix]
        if self.has_keys:
            from memlib.code.keys.outline import keys_named

            return keys_named(list(self.spans), suffix)
        return [name for name in self.spans if name.endswith("." + suffix)]

    def around(self, line: int) -> list[str]:
        """The definitions that hold a line, innermost first."""
        holding = [name for name, span in self.spans.items() if span.line <= line <= span.end_line]
        return sorted(holding, key=lambda name: self.spans[name].end_line - self.spans[name].line)


def contents_of(path: str, data: bytes) -> Contents:
    from memlib.code.keys.outline import has_keys, keys_of

    if has_keys(path):
        try:
            spans = {name: Span("key", *key) for name, key in keys_of(path, data).items()}
        except ValueError as error:
            return Contents(text_fingerprint(data), {}, is_code=False, problem=str(error))
        return Contents(text_fingerprint(data), spans, is_code=False, has_keys=True)
    from memlib.code.parse.parser import parse_file

    if parsed := parse_file(path, data):
        spans = {
            each.name: Span(each.kind, each.line, each.end_line, each.fingerprint)
            for each in parsed.definitions
        }
        return Contents(parsed.fingerprint, spans, is_code=True)
    return Contents(text_fingerprint(data), {}, is_code=False)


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
