"""Choosing which memories to merge."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations

from memlib.base.ids import text_key
from memlib.memories import links, reads
from memlib.memories.model import PITFALL_TAG, Memory
from memlib.memories.opposites import difference
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace
from memlib.upkeep.consolidation import merges
from memlib.upkeep.consolidation.tables import is_kept_apart, keep_apart
from memlib.upkeep.consolidation.wording import fits
from memlib.upkeep.pairs.candidates import similar_pairs
from memlib.upkeep.related import SUMMARY_TAG

MAX_SOURCES = 6
# Kinds that may be merged with each other. Any other is merged only with its own.
_AKIN = ({"fact", "decision", "convention", "procedure", "lesson"}, {"fact", "preference"})


def _key(pair: Iterable[Memory]) -> int:
    return text_key(" ".join(sorted(f"{each.id}:{text_key(each.text)}" for each in pair)))


def remember_as_different(db: Database, group: Sequence[Memory]) -> None:
    """Until one of the texts changes."""
    keep_apart(db, [_key(pair) for pair in combinations(group, 2)])


def _is_managed(memory: Memory) -> bool:
    """Syncing and distilling rewrite these by their ids."""
    return memory.kind == "domain" or SUMMARY_TAG in memory.tags or PITFALL_TAG in memory.tags


def _are_compatible(first: Memory, second: Memory) -> bool:
    kinds = {first.kind, second.kind}
    return (
        all(each.state == "active" and not _is_managed(each) for each in (first, second))
        and (first.scope, first.branch, first.expires) == (second.scope, second.branch, second.expires)
        and (len(kinds) == 1 or any(kinds <= akin for akin in _AKIN))
        and not difference(first.text, second.text)
    )


def _are_settled(db: Database, first: Memory, second: Memory) -> bool:
    """The model or the user has said that they differ, or a merge of them was undone or turned down."""
    ids = {first.id, second.id}
    return (
        is_kept_apart(db, _key((first, second)))
        or any({link.from_, link.to} == ids for link in links.links_of(db, [first.id], "contradicts"))
        or any(ids <= merges.unchanged_sources(db, each) for each in merges.merges_of(db, [first.id]))
    )


def open_proposals(workspace: Workspace, scope: str) -> list[Memory]:
    found = reads.select(workspace, "WHERE scope = :scope AND state = 'proposed'", {"scope": scope})
    return [memory for _, memory in found if merges.sources_of(workspace.db, memory.id)]


def find_groups(workspace: Workspace, scope: str, spoken_for: set[str]) -> list[list[Memory]]:
    """Each oldest first. Every two of a group are duplicates, so that a chain of likenesses cannot drift."""
    duplicates = [pair for pair in similar_pairs(workspace, [scope]) if pair.kind == "duplicate"]
    ids = {each for pair in duplicates for each in (pair.first, pair.second)} - spoken_for
    clauses = "WHERE id IN (SELECT value FROM json_each(:ids)) ORDER BY created, n"
    memories = {each.id: each for _, each in reads.select(workspace, clauses, {"ids": as_list(list(ids))})}
    age = {memory_id: place for place, memory_id in enumerate(memories)}
    pairs = [
        (first, second)
        for pair in duplicates
        if (first := memories.get(pair.first))
        and (second := memories.get(pair.second))
        and _are_compatible(first, second)
        and not _are_settled(workspace.db, first, second)
    ]
    alike = {frozenset((first.id, second.id)) for first, second in pairs}
    group_of: dict[str, list[Memory]] = {}
    for first, second in pairs:
        ours, theirs = group_of.get(first.id, [first]), group_of.get(second.id, [second])
        both = sorted([*ours, *theirs], key=lambda memory: age[memory.id])
        if (
            len(both) <= MAX_SOURCES
            and all(frozenset((a.id, b.id)) in alike for a in ours for b in theirs)
            and fits([each.text for each in both])
        ):
            group_of |= {each.id: both for each in both}
    return list({group[0].id: group for group in group_of.values()}.values())
