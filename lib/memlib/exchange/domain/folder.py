"""Rules in Markdown and TOML files, one to a file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memlib.base import coerce, files
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.record import Json
from memlib.exchange.domain.model import MAX_ITEMS, Item, Listing, Rule
from memlib.exchange.front_matter import read_front_matter, read_toml
from memlib.memories.content import MAX_TEXT_BYTES

SUFFIXES = (".md", ".markdown", ".toml")
_HEADING = re.compile(r"#{1,6}[ \t]+(.+)\n*|(.+)\n=+[ \t]*(?:\n+|$)")


def list_folder(path: str, root: str | None, context: str) -> Listing:
    """Below `root` a folder is known by its relative path, which all worktrees and clones share."""
    path = os.path.realpath(path)
    if not os.path.exists(path):
        raise NotFoundError(f"there is no folder or file {path}")
    if os.path.isfile(path) and not path.lower().endswith(SUFFIXES):
        raise InvalidInputError(f"{path} is not a Markdown or TOML file")
    root = root and os.path.realpath(root)
    shown = os.path.relpath(path, root) if root and os.path.commonpath([root, path]) == root else path
    listing = Listing(f"file:{_readable(shown)}")
    for file in _walk(path, listing):
        place = _readable(os.path.relpath(file, path))
        name = os.path.normpath(os.path.join(_readable(shown), place))
        try:
            key, rule = _read(file, name, context)
        except MemError as error:
            message = str(error)
            listing.reject(place, name, message if name in message else f"{name}: {message}")
        else:
            listing.items.append(_item(key or place, place, name, rule))
    return listing


def _readable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _item(key: str, place: str, name: str, rule: Rule) -> Item:
    return Item(key, place, name, lambda: rule)


def _walk(path: str, listing: Listing) -> Iterator[str]:
    def unlisted(error: OSError) -> None:
        name = _readable(error.filename)
        listing.fall_short(name, f"cannot list {name}: {error.strerror}")

    if not os.path.isdir(path):
        yield path
        return
    found = 0
    for folder, folders, names in os.walk(path, onerror=unlisted):
        folders[:] = sorted(each for each in folders if not each.startswith(".") and each != "__MACOSX")
        for name in sorted(names):
            lowered = name.lower()
            if lowered.endswith(SUFFIXES) and not lowered.startswith((".", "~$", "readme.")):
                if (found := found + 1) > MAX_ITEMS:
                    raise InvalidInputError(f"{path} has over {MAX_ITEMS:,} files", code="too_large")
                file = os.path.join(folder, name)
                # A link in somebody's repository must not put the user's other files before an agent.
                if os.path.commonpath([path, os.path.realpath(file)]) == path:
                    yield file
                else:
                    place = _readable(os.path.relpath(file, path))
                    listing.reject(place, place, f"{place}: it is a link that leads out of the folder")


def _read(file: str, name: str, context: str) -> tuple[str, Rule]:
    if not os.path.isfile(file):
        raise InvalidInputError("it is not an ordinary file")
    text = files.read_text(file, MAX_TEXT_BYTES, name)
    if file.lower().endswith(".toml"):
        fields, body = read_toml(text, name), ""
        if not fields.keys() & {"body", "text"}:
            raise InvalidInputError(f"{name}, line 1: it has no `body`")
    else:
        fields, body = read_front_matter(text, name)
    given = _Fields(fields, text, name)
    title, body = given.text("title"), body or given.text("body") or given.text("text")
    if heading := _HEADING.match(body):
        words = (heading[1] or heading[2]).strip()
        if title.casefold() in ("", words.casefold()):
            title, body = title or words, body[heading.end() :]
    if not (title or body):
        raise InvalidInputError(f"{name}, line 1: it has no text", "Write the rule, or delete the file.")
    return given.text("id").casefold(), Rule(
        title=title,
        body=body,
        context=given.text("context") or context,
        kind=given.text("kind"),
        tags=given.texts("tags") or given.texts("tag") or [],
        uri=given.text("source_uri") or name,
        when=given.texts("when"),
        about=given.texts("about"),
    )


class _Fields:
    """A file's fields, with the line of one that is of the wrong type."""

    def __init__(self, fields: Json, text: str, name: str) -> None:
        self._fields, self._text, self._name = fields, text, name

    def text(self, field: str) -> str:
        value = self._fields.get(field)
        try:
            return "" if value is None else coerce.as_text(value, field).strip()
        except InvalidInputError as error:
            raise self._placed(field, error) from None

    def texts(self, field: str) -> list[str] | None:
        value = self._fields.get(field)
        try:
            return None if value is None else coerce.as_texts(value, field)
        except InvalidInputError as error:
            raise self._placed(field, error) from None

    def _placed(self, field: str, error: InvalidInputError) -> InvalidInputError:
        found = re.search(rf"(?im)^[ \t\"'\[]*+{field}\b", self._text)
        line = self._text.count("\n", 0, found.start() if found else 0) + 1
        return InvalidInputError(f"{self._name}, line {line}: {error.message}", error.hint)
