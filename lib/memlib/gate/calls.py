"""Telling one tool call from another, and showing it to the person who is to judge it."""

from __future__ import annotations

import json

from memlib.base.hashing import blake2b
from memlib.base.record import Json
from memlib.base.text import storable
from memlib.hosts.actions import Action
from memlib.hosts.callers import tools_arguments
from memlib.store.database import Database

SHOWN_CHARACTERS = 8_000
_READ_CHARACTERS = 4 * SHOWN_CHARACTERS  # so that a secret across the cut is still seen whole
_COMMENTARY = ("description", "explanation", "justification")


def _arguments(action: Action) -> Json:
    """Those that decide what the call does. A model words the rest anew each time."""
    if action.kind == "shell":
        return {}
    given = tools_arguments(action.arguments or {})
    commentary = (*_COMMENTARY, "instruction") if action.kind == "edit" else _COMMENTARY
    return {key: value for key, value in given.items() if key not in commentary}


def digest_of(session: str | None, action: Action) -> bytes:
    call = [action.tool, action.cwd, action.command.strip(), action.paths, action.content, _arguments(action)]
    return blake2b(json.dumps([session, *call], sort_keys=True).encode(), digest_size=16).digest()


def _spelt_out(value: object, name: str = "") -> str:
    """Not as JSON, whose escapes would hide a secret from redaction."""
    if isinstance(value, dict):
        return "\n".join(_spelt_out(item, f"{name}.{key}" if name else key) for key, item in value.items())
    if isinstance(value, list):
        return "\n".join(_spelt_out(item, f"{name}[{place}]") for place, item in enumerate(value))
    return f"{name}: {value}"


def described(action: Action) -> str:
    return action.command or _spelt_out(_arguments(action)) or "\n".join([*action.paths, action.content])


def without_secrets(db: Database, text: str) -> str:
    """`text` as it may be stored. If it had to be cut, it says so."""
    from memlib.store.redactions import Redactor

    cleaned = Redactor(db).redact(storable(text[:_READ_CHARACTERS]))[0].strip()
    if len(cleaned) <= SHOWN_CHARACTERS and len(text) <= _READ_CHARACTERS:
        return cleaned
    return f"{cleaned[:SHOWN_CHARACTERS]}\n[only the start of {len(text):,} characters is shown]"
