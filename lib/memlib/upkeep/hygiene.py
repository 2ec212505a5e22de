"""What in the store needs attention, and the commands that mend it. To add a kind, add to KINDS and CHECKS."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Sequence

from memlib.base import times
from memlib.base.record import Record
from memlib.base.text import count, one_line
from memlib.memories import lineage, reads
from memlib.memories.anchors.drift.access import contradiction, worst_first
from memlib.memories.anchors.status import STALE
from memlib.memories.rows import Row, active_rows, last_uses
from memlib.memories.scopes import current_repository
from memlib.recall.instructed import InstructionFiles
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace
from memlib.upkeep.pairs.candidates import pairs_among

TEXT_CHARACTERS = 300
# In the order of the report, with what one and several are called.
KINDS = {
    "conflict": ("edit that lost to a concurrent one", "edits that lost to concurrent ones"),
    "contradiction": ("likely contradiction", "likely contradictions"),
    "duplicate": ("near-duplicate", "near-duplicates"),
    "instructed": ("memory that an instruction file repeats", "memories that instruction files repeat"),
    "stale": ("memory with a stale anchor", "memories with stale anchors"),
    "expired": ("expired memory", "expired memories"),
    "deleted_branch": ("memory of a deleted branch", "memories of deleted branches"),
    "unused": ("long unused memory", "long unused memories"),
}
_DIFFERENCES = {"antonym": "an opposite word", "order": "the order of their words"}


class Remedy(Record):
    command: str
    when: str  # the case in which it is the right one


class Concern(Record):
    kind: str
    ids: list[str]  # one memory, or a pair
    texts: list[str]  # the start of each
    detail: str
    remedies: list[Remedy]  # the likeliest first


class Survey:
    """What the checks share."""

    def __init__(self, workspace: Workspace, scopes: Sequence[str]) -> None:
        self.workspace, self.scopes = workspace, scopes
        now = times.now()
        rows = [row for scope in scopes for row in active_rows(workspace, scope)]
        self.in_force = {row.id: row for row in rows if row.is_in_force(now)}
        self.expired = [row for row in rows if row.id not in self.in_force]


def find_concerns(workspace: Workspace, scopes: Sequence[str]) -> list[Concern]:
    survey, order = Survey(workspace, scopes), list(KINDS)
    found = [concern for check in CHECKS for concern in check(survey)]
    return sorted(found, key=lambda concern: order.index(concern.kind))


def by_kind(concerns: Sequence[Concern]) -> dict[str, list[Concern]]:
    """Under headings such as "2 near-duplicates"."""
    groups = {kind: [concern for concern in concerns if concern.kind == kind] for kind in KINDS}
    return {count(len(group), *KINDS[kind]): group for kind, group in groups.items() if group}


def _concern(kind: str, rows: Sequence[Row], detail: str, remedies: dict[str, str]) -> Concern:
    return Concern(
        kind=kind,
        ids=[row.id for row in rows],
        texts=[one_line(row.text, TEXT_CHARACTERS) for row in rows],
        detail=detail,
        remedies=[Remedy(command=command, when=when) for command, when in remedies.items()],
    )


def _conflicts(survey: Survey) -> Iterator[Concern]:
    """In any state, since the edit that won may have been to forget the memory."""
    for memory_id in lineage.forked(survey.workspace.db, survey.scopes):
        revisions = lineage.stored(survey.workspace.db, memory_id)
        current = lineage.in_order(revisions)[-1]["content"]
        for lost in lineage.losers(revisions):
            if current["state"] == lost["content"]["state"] == "forgotten":
                continue
            differences = "; ".join(
                f"{name}: {one_line(str(value), TEXT_CHARACTERS)}"
                for name, value in lost["content"].items()
                if value != current[name] and name != "anchors"
            )
            yield Concern(
                kind="conflict",
                ids=[memory_id],
                texts=[one_line(current["text"], TEXT_CHARACTERS)],
                detail=f"an edit of {lost['time'][:10]} had {differences or 'other anchors'}",
                remedies=[
                    Remedy(command=f"mem resolve {memory_id}", when="to keep it as it is"),
                    Remedy(command=f"mem resolve {memory_id} {lost['id']}", when="to take that edit"),
                ],
            )


def _pairs(survey: Survey) -> Iterator[Concern]:
    for pair in pairs_among(survey.workspace, list(survey.in_force.values())):
        rows = [survey.in_force[pair.first], survey.in_force[pair.second]]
        if pair.difference:
            detail = f"they differ in {_DIFFERENCES.get(pair.difference, 'a ' + pair.difference)}"
            worse, better = sorted(rows, key=lambda row: row.updated)
        else:
            detail = f"{pair.similarity:.0%} alike"
            worse, better = sorted(rows, key=lambda row: (row.pinned, len(row.text)))
        remedies = {
            f"mem link {kept.id} {dropped.id} --kind supersedes": f"to keep only {kept.id}"
            for kept, dropped in ((better, worse), (worse, better))
        }
        remedies[f"mem hygiene verdict {pair.first} {pair.second} supplement"] = "to keep both"
        yield _concern(pair.kind, rows, detail, remedies)


def _instructed(survey: Survey) -> Iterator[Concern]:
    """A project's file stands in only for that project's memories."""
    files, repository = InstructionFiles(survey.workspace), current_repository(survey.workspace)
    for row in survey.in_force.values():
        path = files.saying_text(row.text)
        if path and (row.scope == repository or os.path.isabs(path)):
            remedies = {f"mem forget {row.id}": "if all of your agents read that file"}
            yield _concern("instructed", [row], f"{path} says so already", remedies)


def _stale(survey: Survey) -> Iterator[Concern]:
    clauses = (
        "WHERE n IN (SELECT memory FROM anchors) AND +scope IN (SELECT value FROM json_each(:scopes))"
        f" AND {reads.IN_FORCE} ORDER BY n"
    )
    found = reads.select(survey.workspace, clauses, {"scopes": as_list(survey.scopes)})
    for memory in worst_first(survey.workspace, [memory for _, memory in found]):
        stale = [anchor for anchor in memory.about if anchor.status in STALE]
        if stale and (row := survey.in_force.get(memory.id)):
            detail = "; ".join(
                f"{anchor.target} {'is missing' if anchor.status == 'missing' else 'has changed'}"
                for anchor in stale
            )
            if verdict := contradiction(memory):
                detail += f" ({verdict})"
            remedies = {f"mem confirm {row.id}": "if it still holds"}
            if any(anchor.status == "missing" for anchor in stale):
                remedies[f"mem confirm {row.id}"] += ", without what is missing"
                kept = (
                    f"--about {shlex.quote(each.target)} "
                    for each in memory.about
                    if each.status != "missing"
                )
                remedies[f"mem edit {row.id} {''.join(kept)}--about TARGET"] = (
                    "if the code has moved to TARGET"
                )
            remedies[f"mem forget {row.id}"] = "if it no longer holds"
            yield _concern("stale", [row], detail, remedies)


def _expired(survey: Survey) -> Iterator[Concern]:
    for row in survey.expired:
        remedies = {
            f"mem forget {row.id}": "if it is over",
            f"mem edit {row.id} --expires never": "if it still holds",
        }
        yield _concern("expired", [row], f"expired on {str(row.expires)[:10]}", remedies)


def _of_deleted_branches(survey: Survey) -> Iterator[Concern]:
    """Only this repository's branches can be known here. One that a remote still has is not deleted."""
    checkout, repository = survey.workspace.checkout, current_repository(survey.workspace)
    tied = [row for row in survey.in_force.values() if row.branch and row.scope == repository]
    if not tied or not checkout:
        return
    if (refs := checkout.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")) is None:
        survey.workspace.warn("git could not list the branches, so none counts as deleted")
        return
    names = {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs.splitlines()}
    names.add(checkout.branch() or "")  # it has no ref before its first commit
    for row in tied:
        if row.branch not in names:
            remedies = {
                f"mem forget {row.id}": "if it went with the branch",
                f"mem edit {row.id} --branch ''": "if it now holds on every branch",
            }
            yield _concern("deleted_branch", [row], f"there is no branch {row.branch}", remedies)


def _unused(survey: Survey) -> Iterator[Concern]:
    days = survey.workspace.config.number("hygiene.unused_days")
    since = times.now(-days * times.DAY)
    old = [row for row in survey.in_force.values() if days and row.updated < since and not row.pinned]
    uses = last_uses(survey.workspace.db) if old else {}
    for row in old:
        if (last := max(row.updated, uses.get(row.id, ""))) < since:
            remedies = {
                f"mem forget {row.id}": "if it is of no use",
                f"mem feedback {row.id} up": "if it is worth keeping",
            }
            yield _concern("unused", [row], f"not recalled or changed since {last[:10]}", remedies)


CHECKS: list[Callable[[Survey], Iterator[Concern]]] = [
    _conflicts,
    _pairs,
    _instructed,
    _stale,
    _expired,
    _of_deleted_branches,
    _unused,
]
