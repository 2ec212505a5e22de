"""Cues: requests or symptoms, in a user's words, for which a memory should come back.

They are indexed as words, and embedded with the text as one vector. The text keeps its own vector too, by which
memories are compared with each other. Content without cues has no such field, so it is as release 0.1.0 stored it.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.embed.feed import Feed
from memlib.store.connection import Connection, as_list

MAX_CUES = 5
HOW_TO_WRITE = (
    "three short, different requests or symptoms that a user might type when this would help, "
    "in everyday words that its text lacks"
)
FEED = Feed(
    "cued memories",
    "SELECT sequence, scope, cued_key AS key, cue_text || text AS text FROM memories"
    " WHERE +state = 'active' AND cued_key IS NOT NULL",
)


def of(content: Json) -> list[str]:
    return list(content.get("cues", ()))


def spelt_out(content: Json) -> Json:
    """For comparing field by field."""
    return content | {"cues": of(content)}


def as_stored(content: Json) -> Json:
    return {name: value for name, value in content.items() if name != "cues" or value}


def joined(*lists: Sequence[str]) -> list[str]:
    """The earlier lists come first, if there is no room for all."""
    return list(dict.fromkeys(cue for each in lists for cue in each))[:MAX_CUES]


def differ_alone(before: Json, after: Json) -> bool:
    """New cues say nothing new, so they must not make an old memory pass for a recent one."""
    return of(before) != of(after) and before | {"cues": []} == after | {"cues": []}


def last_said(history: list[Json]) -> str:
    """The time of the current revision, passing over those that changed only the cues."""
    by_id, last = {each["id"]: each for each in history}, history[-1]
    while (parent := by_id.get(last["parent"])) and differ_alone(parent["content"], last["content"]):
        last = parent
    return str(last["time"])


def inherit(history: list[Json], names: Collection[str]) -> None:
    """Give these revisions their parents' cues. They were made by a release that knows none, and so cleared none."""
    contents: dict[str, Json] = {}
    for revision in history:
        if revision["id"] in names and not of(revision["content"]):
            revision["content"] = as_stored(
                revision["content"] | {"cues": of(contents.get(revision["parent"], {}))}
            )
        contents[revision["id"]] = revision["content"]


def learned_by(db: Connection, memory_id: str) -> list[str]:
    return db.column("SELECT text FROM learned_cues WHERE memory = ? ORDER BY n", (memory_id,))


def keys_ever_held(db: Connection, memory_ids: Sequence[str]) -> set[int]:
    sql = "SELECT key FROM cued_keys WHERE memory IN (SELECT value FROM json_each(?))"
    return set(db.column(sql, (as_list(memory_ids),)))


def outdated_keys(db: Connection) -> set[int]:
    """Of the vectors that were made from cues, or with a text, which no memory has now."""
    return set(db.column("SELECT key FROM cued_keys EXCEPT SELECT cued_key FROM memories"))


def as_text(cues: Sequence[str]) -> str:
    return "".join(f"{cue}\n" for cue in cues)


def key_of(text: str, cue_text: str) -> int | None:
    return text_key(cue_text + text) if cue_text else None
