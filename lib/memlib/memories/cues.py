"""Cues: requests or symptoms, in a user's words, for which a memory should come back.

They are indexed as words, and embedded with the text as one vector. The text keeps its own vector too, by which
memories are compared with each other. Content without cues has no such field, so it is as release 0.1.0 stored it.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.embed.feed import Feed

MAX_CUES = 5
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


def inherit(history: list[Json], names: Collection[str]) -> None:
    """Give these revisions their parents' cues. They were made by a release that knows none, and so cleared none."""
    contents: dict[str, Json] = {}
    for revision in history:
        if revision["id"] in names and not of(revision["content"]):
            revision["content"] = as_stored(
                revision["content"] | {"cues": of(contents.get(revision["parent"], {}))}
            )
        contents[revision["id"]] = revision["content"]


def as_text(cues: Sequence[str]) -> str:
    return "".join(f"{cue}\n" for cue in cues)


def key_of(text: str, cue_text: str) -> int | None:
    return text_key(cue_text + text) if cue_text else None


def vector_keys(content: Json) -> set[int]:
    """Under which a revision may have vectors."""
    cued = key_of(content["text"], as_text(joined(of(content))))
    return {*map(text_key, [content["text"], *content["when"]]), *([cued] if cued else [])}
