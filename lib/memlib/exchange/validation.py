"""Checking and cleaning records from outside, before any of them reaches the disk."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from memlib.base import coerce
from memlib.base.dates import parse_time
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.base.text import choice, one_line
from memlib.facts.writes import clean_parts
from memlib.memories import cues
from memlib.memories.content import MAX_TEXT_BYTES, Cleaner, clean_kind
from memlib.memories.model import DEFAULTS, LINK_KINDS, SIGNALS, STATES, Source
from memlib.memories.scopes import USER, space_id
from memlib.store.workspace import Workspace
from memlib.upkeep.pairs.verdicts import VERDICTS

Reader = Callable[[Any], Any]
SHOWN = ("text", "kind", "state", "tags", "when", "cues", "pinned", "branch", "expires")  # beside the history
MAX_STORED_CHARACTERS = 4 * MAX_TEXT_BYTES  # a text may have grown as it was redacted
_SHORT_CHARACTERS = 200
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def _id(value: object) -> str:
    if not _ID.fullmatch(word := coerce.as_text(value, "id").strip().lower()):
        raise InvalidInputError(f"{one_line(word, 40)!r} is not an id")
    return word


def _commit(value: object) -> str:
    if not re.fullmatch("[0-9a-f]{40,64}", word := coerce.as_text(value, "it")):
        raise InvalidInputError(f"{one_line(word, 40)!r} is not a commit")
    return word


def _scope(value: object) -> str:
    kind, _, name = (word := coerce.as_text(value, "scope").strip().lower()).partition(":")
    if word == USER:
        return USER
    if kind not in ("repo", "space") or not name:
        raise InvalidInputError(f"{one_line(word, 40)!r} is not `user`, `repo:ID` or `space:NAME`")
    return space_id(name) if kind == "space" else f"repo:{_id(name)}"


def _time(value: object) -> str:
    return parse_time(coerce.as_text(value, "time"))


def _flag(value: object) -> bool:
    return coerce.as_flag(value, "it")


def _count(value: object) -> int:
    return coerce.as_count(value, "it")


def _weight(value: object) -> float:
    if not isinstance(value, (int, float)) or not -100 <= value <= 100:
        raise InvalidInputError("it must be a number from -100 to 100")
    return float(value)


def _one_of(choices: Sequence[str]) -> Reader:
    return lambda value: choice(coerce.as_text(value, "it"), choices, "known value")


def _each(reader: Reader) -> Reader:
    def read(value: object) -> list[Any]:
        if not isinstance(value, list):
            raise InvalidInputError("it must be a list")
        return list(map(reader, value))

    return read


def _fields(given: object, shape: dict[str, Any]) -> Json:
    """`shape` has a reader for each field, or a reader and a default."""
    if not isinstance(given, dict):
        raise InvalidInputError("it must be an object")
    read = {}
    for name, rule in shape.items():
        optional = isinstance(rule, tuple)
        if (value := given.get(name)) is None or (optional and value == ""):
            if not optional:
                raise InvalidInputError(f"it has no `{name}`")
            read[name] = rule[1]
            continue
        try:
            read[name] = (rule[0] if optional else rule)(value)
        except InvalidInputError as error:
            raise InvalidInputError(f"`{name}`: {error.message}", error.hint, code=error.code) from None
    return read


class Checker(Cleaner):
    """A record holds what a store has accepted, so only secrets are taken out of it.

    The limits and the tidying of new input apply just to what was edited by hand. Anchors are kept as they came:
    they describe the code as the writer saw it.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._short = lru_cache(maxsize=1_000)(self._without_secrets)  # hosts, branches and commits repeat
        label = (self._label, None)
        labels: tuple[Reader, list[str]] = (_each(self._label), [])
        source: tuple[Reader, Json] = (self._source, {})
        self._source_shape: Json = dict.fromkeys(Source._fields, label)
        self._anchor_shape = {"target": self._label, "auto": (_flag, False), "fingerprint": label}
        self._anchor_shape["place"] = (_flag, False)
        self._content_shape: Json = {
            "state": _one_of(STATES),
            "kind": clean_kind,
            "tags": self._labels,
            "when": self._labels,
            "anchors": _each(lambda anchor: _present(_fields(anchor, self._anchor_shape))),
            "pinned": _flag,
            "branch": self._label,
            "expires": _time,
        }
        self._content_shape = {name: (read, DEFAULTS[name]) for name, read in self._content_shape.items()}
        self._content_shape |= {"text": self._stored_text, "scope": _scope, "cues": (self._labels, [])}
        self._edit_shape = self._content_shape | {
            "text": self._text,
            "tags": (self._tags, []),
            "when": (lambda when: self._items(when, "when"), []),
            "cues": (self._cues, []),
        }
        revision = {"id": _id, "parent": (_id, None), "action": self._label, "time": _time, "source": source}
        revision["source"] = (self._revision_source, {})
        revision["content"] = lambda content: cues.as_stored(_fields(content, self._content_shape))
        event = {"id": _id, "signal": _one_of(SIGNALS), "weight": _weight, "time": _time, "source": source}
        event |= {"place": (_count, 0), "situation": (self._label, "")}
        conversation = {"host": self._label, "session": self._label, "scope": _scope}
        self._shapes: dict[str, Json] = {
            "scope": {"id": _scope, "name": self._label, "remotes": labels, "roots": labels},
            "tombstone": {"id": _id, "time": _time},
            "memory": {
                "id": _id,
                "revisions": _each(lambda each: _fields(each, revision)),
                "feedback": (_each(lambda each: _fields(each, event)), []),
            },
            "link": {"origin": _id, "target": _id, "kind": _one_of(LINK_KINDS), "updated": _time}
            | {"removed": (_flag, False)},
            "verdict": {"lower": _id, "higher": _id, "verdict": _one_of(VERDICTS), "time": _time}
            | {"source": source},
            "fact": {"id": _id, "scope": _scope, "valid_from": _time, "valid_to": (_time, None)}
            | {"created": _time, "source": source},
            "handoff": {"id": _id, "scope": _scope, "time": _time, "cleared": (_time, None)}
            | dict.fromkeys(("branch", "commit", "host", "session", "agent"), label)
            | dict.fromkeys(("worktree", "goal", "state"), (self._label, ""))
            | dict.fromkeys(("decisions", "files", "next"), labels),
            "priority": {"id": _id, "scope": _scope, "state": _one_of(("open", "done", "dropped"))}
            | {"position": _count, "created": _time, "updated": _time, "text": self._label},
            "session": conversation
            | {"state": _one_of(("active", "forgotten", "purged"))}
            | dict.fromkeys(("cwd", "worktree", "parent", "title", "branch"), label),
            "turn": conversation
            | {"turn": self._label, "role": self._label, "time": _time, "failed": (_flag, False)}
            | {"speaker": label, "tool": label, "files": labels, "cited_by": (_each(_id), [])}
            | {"text": (self._label, ""), "output": label},
        }

    def check(self, record: object) -> Json:
        kind = _fields(record, {"type": _one_of(list(self._shapes))})["type"]
        assert isinstance(record, dict)
        checked = {"type": kind} | _fields(record, self._shapes[kind])
        if kind == "memory":
            if not checked["revisions"]:
                raise InvalidInputError("it has no `revisions`")
            checked["revisions"] += self._edited_by_hand(record, checked["revisions"])
            checked["knows_cues"] = "cues" in record
        elif kind == "fact":
            parts = {name: record.get(name) for name in ("subject", "predicate", "object")}
            checked |= zip(parts, clean_parts(self._workspace, MAX_STORED_CHARACTERS, **parts), strict=True)
        elif kind == "link" and checked["origin"] == checked["target"]:
            raise InvalidInputError("a memory cannot be linked to itself")
        return checked

    def _edited_by_hand(self, record: Json, revisions: list[Json]) -> list[Json]:
        """A change to the fields beside the history is an edit, with the same id wherever it is read."""
        for given, shown in zip(record["revisions"], revisions, strict=True):
            if shown["id"] == record.get("revision"):
                before = {"cues": []} | given["content"]
                changes = {n: record[n] for n in SHOWN if n in record and record[n] != before.get(n)}
                edited = _fields(changes, {n: self._edit_shape[n] for n in changes})
                content = cues.as_stored(shown["content"] | edited)
                if content != shown["content"]:
                    digest = hashlib.sha256(json.dumps([shown["id"], content]).encode()).hexdigest()
                    edit = {"id": "e" + digest[:11], "parent": shown["id"], "action": "import", "source": {}}
                    return [shown | edit | {"content": content}]
        return []

    def _label(self, value: object) -> str:
        if len(text := coerce.as_text(value, "it")) > MAX_STORED_CHARACTERS:
            raise InvalidInputError(f"it is over {MAX_STORED_CHARACTERS:,} characters", code="too_large")
        text = _UNSTORABLE.sub("\ufffd", text)
        return self._short(text) if len(text) <= _SHORT_CHARACTERS else self._without_secrets(text)

    def _labels(self, value: object) -> list[str]:
        return list(map(self._label, value if isinstance(value, list) else coerce.as_texts(value, "it")))

    def _stored_text(self, value: object) -> str:
        if not (text := self._label(value)).strip():
            raise InvalidInputError("the text is empty")
        return text

    def _revision_source(self, value: object) -> Json:
        return self._source(value) | _present(_fields(value, {"holds": (self._holds, None)}))

    def _holds(self, value: object) -> Json:
        shape: Json = {"code": (_each(self._code), []), "fork": (_commit, None), "file": (self._label, None)}
        fields = _fields(value, shape | {"lines": (_each(self._label), None)})
        return {name: given for name, given in fields.items() if given is not None}

    def _code(self, value: object) -> Json:
        return _present(_fields(value, {"target": self._label, "fingerprint": (self._label, None)}))

    def _source(self, value: object) -> Json:
        return _present(_fields(value, self._source_shape))


def _present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}
