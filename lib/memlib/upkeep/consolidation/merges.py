"""A merged memory: making it, putting it in its sources' place, and undoing that.

It is a new memory, whose first revision is a `merge`, with a `derived_from` link to each source.
"""

from __future__ import annotations

import json
from collections.abc import Sequence

from memlib.base.errors import ConflictError, InvalidInputError
from memlib.base.record import Json
from memlib.memories import cues, feedback, links, reads, table
from memlib.memories.by_session import Undone
from memlib.memories.model import Link, Memory
from memlib.memories.shortcuts import needs_approval
from memlib.sessions import citations
from memlib.store.database import Database

ACTION = "merge"
AGENT = "consolidator"
_LINEAGE = ("supersedes", "derived_from")
_MEANING = ("text", "scope", "kind", "branch", "expires")


def sources_of(db: Database, memory_id: str) -> list[str]:
    """Empty unless it is a merge."""
    found = [link.to for link in links.links_of(db, [memory_id], "derived_from") if link.from_ == memory_id]
    return found if found and reads.revisions(db, [memory_id])[0].action == ACTION else []


def merges_of(db: Database, memory_ids: list[str]) -> list[str]:
    """The merges, in any state, that any of these went into."""
    derived = (link.from_ for link in links.links_of(db, memory_ids, "derived_from") if link.to in memory_ids)
    return [each for each in dict.fromkeys(derived) if sources_of(db, each)]


def unchanged_sources(db: Database, merged: str) -> set[str]:
    """Those that still say what they said when it was made."""
    sources, made = sources_of(db, merged), False
    then: dict[str, list[object]] = {}
    now: dict[str, list[object]] = {}
    for revision in reads.revisions(db, [merged, *sources]):
        made = made or revision.id == merged
        now[revision.id] = [getattr(revision, name) for name in _MEANING]
        if not made:
            then[revision.id] = now[revision.id]
    return {each for each in sources if then.get(each) == now[each]}


def is_outdated(db: Database, proposal: str) -> bool:
    unchanged = unchanged_sources(db, proposal)
    return any(
        each not in unchanged or table.head(db, each)[1]["state"] != "active"
        for each in sources_of(db, proposal)
    )


def is_by_a_person(db: Database, memory: Memory) -> bool:
    """Written, edited, confirmed or pinned by one."""
    return memory.pinned or any(each.source.author != "agent" for each in reads.revisions(db, [memory.id]))


def labels(contents: Sequence[Json]) -> Json:
    """All their tags, triggers, cues, anchors and pins. Of two anchors on one target: the explicit, then the later."""
    anchors = [anchor for each in contents for anchor in each["anchors"]]
    anchors.sort(key=lambda anchor: not anchor.get("auto"))
    return {
        "tags": list(dict.fromkeys(tag for each in contents for tag in each["tags"])),
        "when": list(dict.fromkeys(trigger for each in contents for trigger in each["when"])),
        "cues": cues.joined(*map(cues.of, reversed(contents))),
        "anchors": list({anchor["target"]: anchor for anchor in anchors}.values()),
        "pinned": any(each["pinned"] for each in contents),
    }


def make(db: Database, sources: Sequence[Memory], text: str, *, propose: bool) -> str | None:
    """Of sources, oldest first. None if one has changed since it was read. Use it inside a transaction."""
    current = {each.id: each.revision for each in reads.revisions(db, [each.id for each in sources])}
    if any(current.get(each.id) != each.revision for each in sources):
        return None
    contents = [table.head(db, each.id)[1] for each in sources]
    kind = next((each.kind for each in reversed(sources) if each.kind != "fact"), "fact")
    content = contents[-1] | labels(contents) | {"text": text, "kind": kind}
    propose = propose or (needs_approval(content) and all(text != each.text for each in sources))
    # It stays a person's, so that no later run merges it unasked.
    author = "user" if any(is_by_a_person(db, each) for each in sources) else "agent"
    writer = {"author": author, "agent": AGENT, "commit": sources[-1].source.commit}
    source = json.dumps({name: value for name, value in writer.items() if value})
    merged = table.insert(db, content | ({"state": "proposed"} if propose else {}), source, action=ACTION)
    for each in sources:
        links.set_link(db, Link(from_=merged, to=each.id, kind="derived_from"))
    if not propose:
        _take_over(db, merged, [each.id for each in sources], source)
    return merged


def approve(db: Database, proposal: str, source: str) -> None:
    if is_outdated(db, proposal):
        raise ConflictError(
            f"{proposal} merges memories that have changed since it was proposed",
            "Run `mem consolidate` to merge them as they are now.",
        )
    sources = sources_of(db, proposal)
    carried = labels([table.head(db, each)[1] for each in [proposal, *sources]])
    table.revise(db, proposal, "confirm", carried | {"state": "active"}, source)
    _take_over(db, proposal, sources, source)


def _take_over(db: Database, merged: str, sources: list[str], source: str) -> None:
    # The sources keep their own evidence, so that undoing has nothing to put back.
    feedback.copy(db, sources, merged)
    citations.copy(db, sources, merged)
    for link in links.links_of(db, sources):
        origin, target = (merged if end in sources else end for end in (link.from_, link.to))
        if link.kind not in _LINEAGE and origin != target:
            links.set_link(db, link.replace(from_=origin, to=target))
    for each in sources:
        links.set_link(db, Link(from_=merged, to=each, kind="supersedes"))
        table.revise(db, each, "supersede", {"state": "superseded"}, source)


def undo(db: Database, merged: str, source: str) -> list[str]:
    """Forget it and return its sources. The `derived_from` links stay, and keep them from being merged again."""
    if not (sources := sources_of(db, merged)):
        later = merges_of(db, [merged])
        hint = f"It went into {later[-1]}: name that." if later else "Name the memory that a merge made."
        raise InvalidInputError(f"{merged} is not the result of a merge", hint)
    if table.head(db, merged)[1]["state"] == "superseded":
        by = " and ".join(_successors(db, merged)) or "another memory"
        raise ConflictError(f"{merged} has since been superseded by {by}", "Undo that first.")
    table.revise(db, merged, "undo", {"state": "forgotten"}, source)
    for each in sources:
        if merged in (successors := _successors(db, each)):
            links.set_link(db, Link(from_=merged, to=each, kind="supersedes"), removed=True)
        if successors == [merged] and table.head(db, each)[1]["state"] == "superseded":
            table.revise(db, each, "restore", {"state": "active"}, source)
    return sources


def undo_for_session(db: Database, undone: Undone, source: str) -> Undone:
    """Being merged must not shield what a forgotten session saved."""
    shielded = [
        memory_id
        for memory_id in undone.kept
        if all(
            each.source.session == undone.session or (each.source.agent, each.action) == (AGENT, "supersede")
            for each in reads.revisions(db, [memory_id])
        )
    ]
    merges = _undo_merges_of(db, [*undone.forgotten, *shielded], source)
    for memory_id in shielded:
        table.revise(db, memory_id, "undo", {"state": "forgotten"}, source)
    kept = [each for each in undone.kept if each not in shielded]
    return undone.replace(forgotten=[*undone.forgotten, *shielded, *merges], kept=kept)


def _undo_merges_of(db: Database, memory_ids: list[str], source: str) -> list[str]:
    """Undo the merges that hold these memories, directly or through others, and return them."""
    undone = []
    for merged in merges_of(db, memory_ids):
        undone += _undo_merges_of(db, [merged], source)
        if table.head(db, merged)[1]["state"] not in ("superseded", "forgotten"):
            undo(db, merged, source)
            undone.append(merged)
    return undone


def _successors(db: Database, memory_id: str) -> list[str]:
    return [link.from_ for link in links.links_of(db, [memory_id], "supersedes") if link.to == memory_id]
