"""Reading a handoff from fields, Markdown or JSON. What fits no field goes into the state, so nothing is dropped."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from memlib.base import coerce
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.sessions.model import LABELS, LISTS, Handoff
from memlib.sessions.stored_text import clean
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

MAX_BYTES = 16_000
_NAMES = {
    "goal": "goal|goals|objective|task|topic",
    "state": "state|current state|status|current status|progress|summary",
    "decisions": "decisions|decision|key decisions|decisions made",
    "files": "files|file|key files|files changed|changed files|files touched|relevant files",
    "next": "next|next steps|next step|nextsteps|todo|to do|remaining",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split("|")}
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_LABEL = re.compile(r"((?:[-*]|\d+[.)])\s+)?(?:(\*\*|__)([\w -]{1,30}):?\2:?|([\w -]{1,30}):(?=\s|$))(.*)")
_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d+[.)])(?:\s+|$)(?:\[ \]\s+)?(.*)")
_FENCES = ("```", "~~~")
_SHAPE = 'Give one object, such as {"goal": "…", "next": ["…"]}, or Markdown.'


def checked_text(workspace: Workspace, redactor: Redactor, text: str, limit: int, what: str) -> str:
    """`text` as it may be stored. Too much is refused and not cut, since the writer can shorten it better."""
    check_size(text, limit, what)
    text, found = redactor.redact(text)
    for label in found:
        workspace.warn(f"a {label} was redacted before saving")
    return clean(text, len(text), redactor)


def check_size(text: str, limit: int, what: str) -> None:
    if (size := len(text.encode(errors="replace"))) > limit:
        raise InvalidInputError(
            f"{what} is {size:,} bytes, over the limit of {limit:,}",
            "Shorten it, and save the details as memories.",
            code="too_large",
        )


def read_handoff(workspace: Workspace, text: str | None, given: Json) -> Json:
    """The five fields, ready to store. Those in `given` add to what `text` has."""
    redactor = Redactor(workspace.db)

    def checked(text: str) -> str:
        return checked_text(workspace, redactor, text, MAX_BYTES, "the handoff")

    text = _unfenced(coerce.as_text(text or "", "text").removeprefix("\ufeff").strip())
    is_json = re.match(r"""(//.*\n\s*)*(\[\s*)?\{\s*(["'}]|\w+\s*:|//|$)|\[\s*["\]]""", text)
    # Markdown is cleaned before it is split, since a secret or a private span may cover several lines.
    entries = [*(_from_json(text) if is_json else _from_markdown(checked(text))), *given.items()]
    parts: dict[str, list[str]] = {name: [] for name in LABELS}
    for name, value in entries:
        if value is not None:
            texts = coerce.as_texts(value, name) if name in LISTS or not isinstance(value, str) else [value]
            parts[name] += filter(None, map(checked, texts))
    check_size("".join(item for items in parts.values() for item in items), MAX_BYTES, "the handoff")
    if not any(parts.values()):
        raise InvalidInputError("the handoff is empty", "Give at least a goal, the state or a next step.")
    return {
        name: list(dict.fromkeys(items)) if name in LISTS else "\n".join(items)
        for name, items in parts.items()
    }


def _unfenced(text: str) -> str:
    """Models often wrap the whole of their answer in a code block."""
    whole = re.fullmatch(r"(?is)```(?:json|markdown|md)?\s*\n(.*)\n```", text)
    return whole[1].strip() if whole and "\n```" not in whole[1] else text


def _field(name: str) -> str | None:
    return _FIELD_OF.get(" ".join(re.findall(r"[^\W\d_]+", name.lower())))


def _from_json(text: str) -> Iterator[tuple[str, object]]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"the handoff is not valid JSON: {error}", _SHAPE) from None
    if not isinstance(document, dict):
        raise InvalidInputError("the handoff is a JSON list", _SHAPE)
    was_printed = set(Handoff._fields) <= set(document)  # by `--jsonl`; only its content is wanted
    for key, value in document.items():
        if value in (None, "", [], {}) or (was_printed and key not in LABELS):
            continue
        field = _field(key)
        if field in LISTS and isinstance(value, str):
            yield field, _items(field, value.splitlines())
        elif field:
            yield (
                field,
                [_flat(each) for each in (value if isinstance(value, list) else [value]) if each is not None],
            )
        else:
            yield "state", f"{key}: {_flat(value)}"


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_flat(each)}" for key, each in value.items())
    return "; ".join(map(_flat, value)) if isinstance(value, list) else str(value)


def _from_markdown(text: str) -> Iterator[tuple[str, object]]:
    sections: dict[str, list[str]] = {name: [] for name in LABELS}
    field, depth, in_code = "state", 0, False  # depth is that of the field's heading, if it has one
    text = re.sub(
        r"(?m)^(\w[\w ]*)\n(?:={3,}|-{3,})[ \t]*$", lambda m: f"## {m[1]}" if _field(m[1]) else m[0], text
    )
    for line in text.splitlines():
        in_code ^= line.lstrip().startswith(_FENCES)
        if not in_code and (heading := _HEADING.match(line)):
            name, _, rest = heading[2].rstrip("# ").partition(":")
            if known := _field(name):
                field, depth, line = known, len(heading[1]), rest.strip("* ")
            elif name.strip().lower() == "handoff":
                line = rest.strip()
            else:
                line = heading[2].rstrip("#: ") + ":"
                if not depth or len(heading[1]) <= depth:
                    field, depth = "state", 0
        elif not in_code and (label := _LABEL.match(line)):
            known, is_item = (
                _field(label[3] or label[4]),
                label[1] and (depth or (field in LISTS and not label[2])),
            )
            if known and not is_item:
                field, depth, line = known, 0, label[5].strip()
            elif not known and not label[1] and not label[5].strip() and not depth:
                field = "state"
        sections[field].append(line)
    for name, lines in sections.items():
        yield name, _items(name, lines) if name in LISTS else "\n".join(lines)


def _items(field: str, lines: list[str]) -> list[str]:
    """An item for each bullet, with what is wrapped or nested under it; without bullets, for each line."""
    items: list[str] = []
    indent: int | None = None  # of the open bullet
    in_code = False
    for line in lines:
        is_fence = line.lstrip().startswith(_FENCES)
        bullet = _BULLET.match(line)
        if items and (in_code or is_fence):
            items[-1] += "\n" + line
        elif not line.strip("-*_ \t"):
            indent = None
        elif bullet and (indent is None or len(bullet[1]) <= indent):
            items.append(bullet[2].strip())
            indent = len(bullet[1])
        elif indent is not None:
            items[-1] += " " + line.strip()
        elif field == "files" and re.fullmatch(r"[^\s,]+(,\s*[^\s,]+)+", line.strip()):
            items += [path.strip() for path in line.split(",")]
        else:
            items.append(line.strip())
        in_code ^= is_fence
    return [re.sub(r"^`([^`]+)`$", r"\1", item) for item in items] if field == "files" else items
