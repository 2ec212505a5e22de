"""A memory as a Markdown file. Nothing here needs a database."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Callable, Iterator

from memlib.base import coerce, files
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Json, Record
from memlib.base.text import choice, storable

MAX_FILE_BYTES = 2_500_000
NAME_WORDS, NAME_CHARACTERS = 7, 45
_SPELLINGS = {"tag": "tags", "cue": "cues", "pin": "pinned"}
_FIELDS = ("id", "created", "kind", "state", "tags", "when", "cues", "about", "pinned", "branch", "expires")
_MARKER = r"(?:<{7}|>{7})(?: |$)"


class MirrorFile(Record):
    path: str  # within the folder
    id: str | None  # a file that was written by hand may have none
    created: str | None
    content: Json  # as a revision's, without the scope
    extras: Json  # fields that mean nothing to mem, and are kept when it rewrites the file


def read_folder(folder: str, warn: Callable[[str], None]) -> Iterator[MirrorFile]:
    """Each readable memory file. One that is not gets a warning."""
    for path in list_files(folder):
        try:
            yield parse(path, read_bytes(folder, path))
        except MemError as error:
            warn(str(error))


def list_files(folder: str, within: str = "") -> list[str]:
    """A folder that cannot be listed is an error, lest its files be taken for deleted."""
    try:
        entries = list(os.scandir(os.path.join(folder, within)))
    except FileNotFoundError:
        return []
    found = []
    for entry in entries:
        name = entry.name.lower()
        if name.startswith(".") or name == "readme.md" or not name.isprintable():
            continue
        if entry.is_dir(follow_symlinks=False):
            found += list_files(folder, f"{within}{entry.name}/")
        elif name.endswith((".md", ".markdown")):
            found.append(within + entry.name)
    return sorted(found)


def read_bytes(folder: str, path: str) -> bytes:
    """A link is not followed: a repository could point it at any file of the user's."""
    try:
        descriptor = os.open(f"{folder}/{path}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            if (size := os.fstat(descriptor).st_size) > MAX_FILE_BYTES:
                raise InvalidInputError(f"{path} is over {MAX_FILE_BYTES:,} bytes", code="too_large")
            return os.read(descriptor, size)
        finally:
            os.close(descriptor)
    except OSError as error:
        cause = "it is a link" if os.path.islink(f"{folder}/{path}") else error.strerror
        raise InvalidInputError(f"{path} cannot be read: {cause}") from None


def name_for(memory_id: str, text: str) -> str:
    """Its first words, less those with digits, which a correction is likeliest to change."""
    words = [word for word in re.findall(r"\w+", text[:400].lower().replace("_", " ")) if word.isalpha()]
    while len(start := "-".join(words[:NAME_WORDS])) > NAME_CHARACTERS and len(words) > 1:
        words = words[: min(len(words), NAME_WORDS) - 1]
    return f"{start[:NAME_CHARACTERS]}-{memory_id}.md".removeprefix("-")


def parse(path: str, data: bytes) -> MirrorFile:
    from memlib.exchange.front_matter import read_front_matter

    text = storable(files.read_text(io.BufferedReader(io.BytesIO(data)), MAX_FILE_BYTES, path))
    if marker := re.search(f"(?m)^{_MARKER}", text):
        line = text.count("\n", 0, marker.start()) + 1
        raise InvalidInputError(
            f"{path}, line {line}: it has conflict markers, so it was left alone",
            "Resolve the conflict, then run `mem sync`.",
            code="conflict",
        )
    head, body = read_front_matter(text, path)
    given = {_SPELLINGS.get(name, name): value for name, value in head.items() if value not in (None, "")}
    try:
        return MirrorFile(
            path=path,
            id=_id(given["id"]) if "id" in given else None,
            created=_time(given.get("created")),
            content=_content(given, re.sub(rf"(?m)^\\(?=\\*{_MARKER})", "", body)),
            extras={name: value for name, value in given.items() if name not in _FIELDS},
        )
    except MemError as error:
        raise InvalidInputError(f"{path}: {error.message}", error.hint, code=error.code) from None


def _id(value: object) -> str:
    if not re.fullmatch("[a-z0-9]{6,40}", word := coerce.as_text(value, "id").strip().lower()):
        raise InvalidInputError(f"{word[:40]!r} is not a memory's id", "A new file needs no `id` line.")
    return word


def _time(value: object, *, ahead: bool = False) -> str | None:
    from memlib.base.dates import parse_time
    from memlib.memories.content import NEVER

    return (
        None if str(value).strip().lower() in NEVER else parse_time(str(value), ahead=ahead, end_of_day=ahead)
    )


def _content(given: Json, text: str) -> Json:
    from memlib.memories import content
    from memlib.memories.model import MAX_ITEMS, STATES

    if not text:
        raise InvalidInputError(
            "it has no text", "Write the memory below the front matter, or delete the file."
        )
    if len(text.encode()) > content.MAX_TEXT_BYTES:
        raise InvalidInputError("the text is over the limit of 1 MB", code="too_large")
    about = given.get("about", [])
    anchors = [_anchor(each) for each in (about if isinstance(about, list) else [about]) if each]
    tags = content.split_tags(given.get("tags", []))
    when = list(dict.fromkeys(coerce.as_texts(given.get("when", []), "when")))
    cues = list(dict.fromkeys(coerce.as_texts(given.get("cues", []), "cues")))
    targets = [each["target"] for each in anchors]
    for name, items in {"tags": tags, "when": when, "cues": cues, "about": targets}.items():
        if len(items) > MAX_ITEMS or any(len(item) > content.MAX_ITEM_CHARACTERS for item in items):
            raise InvalidInputError(
                f"`{name}` takes at most {MAX_ITEMS} items of {content.MAX_ITEM_CHARACTERS:,} characters",
                code="too_large",
            )
    return {
        "state": choice(coerce.as_text(given.get("state", "active"), "state"), STATES, "state"),
        "kind": content.clean_kind(given.get("kind", "fact")),
        "text": text,
        "tags": tags,
        "when": when,
        "anchors": anchors,
        "pinned": coerce.as_flag(given.get("pinned", False), "pinned"),
        "branch": coerce.as_text(given.get("branch", ""), "branch").strip() or None,
        "expires": _time(given.get("expires"), ahead=True),
        **({"cues": cues} if cues else {}),
    }


def _anchor(written: object) -> Json:
    fields = written if isinstance(written, dict) else {"target": written}
    fields = {name.lower(): value for name, value in fields.items()}
    anchor: Json = {"target": coerce.as_text(fields.get("target"), "about").strip()}
    if fields.get("fingerprint"):
        anchor["fingerprint"] = coerce.as_text(fields["fingerprint"], "fingerprint")
    return anchor | {
        name: True for name in ("auto", "place") if coerce.as_flag(fields.get(name, False), name)
    }


def render(file: MirrorFile) -> bytes:
    """The same memory gives the same bytes on every machine. A field with its default value is left out."""
    from memlib.exchange.front_matter import write_yaml

    content = file.content
    fields = {
        "id": file.id,
        "kind": content["kind"],
        "state": content["state"] if content["state"] != "active" else None,
        "tags": content["tags"],
        "when": content["when"],
        "cues": content.get("cues"),
        "about": [
            dict(sorted(each.items(), reverse=True)) if len(each) > 1 else each["target"]
            for each in content["anchors"]
        ],
        "pinned": bool(content["pinned"]),
        "branch": content["branch"],
        "expires": content["expires"],
        "created": file.created,
    }
    given = {name: value for name, value in fields.items() if value} | file.extras
    head = write_yaml(given)
    body = re.sub(rf"(?m)^(?=\\*{_MARKER})", r"\\", content["text"])  # a memory may quote a conflict
    return f"---\n{head}---\n\n{body}\n".encode()
