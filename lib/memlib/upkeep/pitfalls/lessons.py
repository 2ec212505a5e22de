"""Keeping each pitfall's memory in step with its record, without overruling what a person did to it."""

from __future__ import annotations

import json
import os
from collections import Counter

from memlib.base.git import find_checkout
from memlib.base.record import Json
from memlib.embed.feed import request_embedding
from memlib.memories import reads, table
from memlib.memories.model import DEFAULTS, PITFALL_MINER, PITFALL_TAG
from memlib.memories.purge import purge
from memlib.memories.scopes import USER
from memlib.memories.shortcuts import RISKY_TAG
from memlib.sessions import citations
from memlib.store.database import Database
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace
from memlib.upkeep.pitfalls import errors, footing, proof, tables
from memlib.upkeep.pitfalls.proof import ACTIVE, GONE, HELD, PROPOSED, UNFOUNDED
from memlib.upkeep.pitfalls.tables import Row, Sighting
from memlib.upkeep.proposals import LIVE

RETIRE = "retire"
LISTED = (ACTIVE, HELD, PROPOSED)  # the strongest first
MAX_ERRORS = MAX_CITED = 3
_SOURCE = json.dumps({"author": "agent", "agent": PITFALL_MINER})


def root_of(db: Database, scope: str) -> str | None:
    path: str | None = db.value("SELECT path FROM scopes WHERE id = ?", (scope,))
    return path if path and os.path.isdir(path) else None


def has_lost_footing(db: Database, scope: str, entries: list[str]) -> bool:
    root = root_of(db, scope)
    return root is not None and not all(footing.is_there(root, entry) for entry in entries)


def settle(workspace: Workspace, row: Row) -> None:
    db = workspace.db
    sightings = proof.credible(tables.sightings_of(db, row.n))
    if row.scope == USER:
        sightings = [each for each in sightings if each.fix.is_portable] or sightings
    if sightings and not row.proven:
        proof.Tracker(db, row).look_back()
    runs = proof.record_of(db, row) if sightings else []
    verdict, entries = proof.verdict_on(runs), row.footing.split()
    if verdict in LISTED:
        entries = _footing(db, row, sightings[0])
        if has_lost_footing(db, row.scope, entries):
            verdict = GONE
        elif sightings[0].fix.is_risky:
            verdict = HELD
    with db.write():
        if verdict in LISTED and _is_told_by_another(db, row, verdict):
            verdict = UNFOUNDED
        memory = row.memory
        if verdict in LISTED:
            memory = _keep(workspace, row, verdict, sightings)
        elif memory and verdict != row.verdict:
            retire(db, memory)
        conversations = proof.conversations_in(runs)
        # What a preparation has done cannot be seen from the call.
        is_sure = all(run.failed for run in runs) and not any(each.fix.preparation for each in sightings)
        tables.update(
            db,
            row.n,
            due=False,
            proven=row.proven or bool(sightings),
            memory=memory,
            verdict=verdict,
            footing=" ".join(entries),
            conversations=conversations,
            sure=is_sure and verdict in (ACTIVE, HELD) and conversations >= proof.CONVERSATIONS,
        )


def _footing(db: Database, row: Row, best: Sighting) -> list[str]:
    root = root_of(db, row.scope)
    if not root:
        return row.footing.split()
    commands = best.fix.wording.split("`")[1::2]
    if row.kind != errors.TOOL and "/" in row.head:
        commands.append(row.head)
    checkout = None if row.memory else find_checkout(root)
    return [
        entry
        for entry in footing.candidates(commands)
        if entry in row.footing.split()
        or footing.is_there(root, entry)
        or (checkout and footing.was_removed(checkout, entry, best.time))
    ]


def _last_action(db: Database, memory: str) -> tuple[str, str] | None:
    """Its state, and what was last done to it. None once it is purged."""
    sql = "SELECT m.state, r.action FROM memories m JOIN revisions r ON r.id = m.revision WHERE m.id = ?"
    return next(iter(db.rows(sql, (memory,))), None)


def is_dismissed(db: Database, memory: str | None) -> bool:
    """Whether someone has forgotten, purged, replaced or voted it down."""
    if not memory:
        return False
    last = _last_action(db, memory)
    return not last or (last[0] not in LIVE and last[1] != RETIRE)


def _is_told_by_another(db: Database, row: Row, verdict: str) -> bool:
    def place(each: Row) -> tuple[bool, int, int]:
        return each.scope != USER, len(each.head) + len(each.detail), each.n

    return any(
        (is_dismissed(db, other.memory) and not row.memory)
        or (other.verdict in LISTED[: LISTED.index(verdict) + 1] and place(other) < place(row))
        for other in tables.overlapping(db, row)
    )


def _content(db: Database, row: Row, sightings: list[Sighting]) -> Json:
    fix, redactor = sightings[0].fix, Redactor(db)
    quoted = Counter(each.fix.error for each in sightings if each.fix.error)
    quotes = sorted(quoted, key=lambda quote: (-quoted[quote], quote))[:MAX_ERRORS]
    alone = " alone" if fix.added or fix.preparation else ""
    error = ' with "{}"'.format(quotes[0].replace("`", "'").replace('"', "'")) if quotes else ""
    text = f"{row.form.wording}{alone} fails{error}. What worked: {fix.wording}."
    when = [row.form.trigger, *(f"error: {quote}" for quote in sorted(quotes))]
    return {
        "text": redactor.redact(text)[0],
        "when": [redactor.redact(trigger)[0] for trigger in when],
        "tags": [PITFALL_TAG, RISKY_TAG] if fix.is_risky else [PITFALL_TAG],
        "scope": row.scope,
    }


def _keep(workspace: Workspace, row: Row, verdict: str, sightings: list[Sighting]) -> str:
    db = workspace.db
    content = _content(db, row, sightings) | {"state": "active" if verdict == ACTIVE else "proposed"}
    memory = row.memory or _from_elsewhere(db, content)
    if memory and is_dismissed(db, memory):
        return memory
    before = table.head(db, memory)[1] if memory else {}
    if not memory:
        memory = table.insert(db, DEFAULTS | content | {"kind": "lesson"}, _SOURCE)
    elif all(each.source.agent == PITFALL_MINER for each in reads.revisions(db, [memory])):
        table.revise(db, memory, "edit", content, _SOURCE)
    elif verdict != row.verdict and before["state"] != "active":  # its words are now a person's
        state = "proposed" if RISKY_TAG in before["tags"] else content["state"]
        table.revise(db, memory, "edit", {"state": state}, _SOURCE)
    after = table.head(db, memory)[1]
    if after != before:
        request_embedding(workspace)
        cited = [turn for each in sightings[:MAX_CITED] for turn in (each.fix.turn, each.fix.fixed_by)]
        citations.add(db, [(memory, turn) for turn in cited])
    if after["state"] == "active" and before.get("state") != "active":
        tables.update(db, row.n, news=True)
    return memory


def _from_elsewhere(db: Database, content: Json) -> str | None:
    """The same pitfall, as another of the user's machines learned it."""
    memory: str | None = db.value(
        "SELECT id FROM memories WHERE scope = ? AND source ->> 'agent' = ? AND triggers ->> 0 = ?"
        " AND id NOT IN (SELECT memory FROM pitfalls WHERE memory IS NOT NULL)",
        (content["scope"], PITFALL_MINER, content["when"][0]),
    )
    return memory


def retire(db: Database, memory: str) -> None:
    last = _last_action(db, memory)
    if last and last[0] in LIVE and not table.head(db, memory)[1]["pinned"]:
        table.revise(db, memory, RETIRE, {"state": "forgotten"}, _SOURCE)


def follow_erasure(workspace: Workspace, row: Row) -> None:
    """A conversation that showed a fix was purged. Words that only it supplied go too, with their revisions."""
    db, memory = workspace.db, row.memory
    left = [each.fix.wording for each in tables.sightings_of(db, row.n, forgotten_too=True)]
    texts = (
        {each.text for each in reads.revisions(db, [memory]) if each.source.agent == PITFALL_MINER}
        if memory
        else set()
    )
    was_dismissed = is_dismissed(db, memory)
    is_tainted = any(not any(wording in text for wording in left) for text in texts)
    if memory and is_tainted and table.head(db, memory)[1]["text"] in texts:
        purge(workspace, [memory])
        memory = memory if was_dismissed else None
    with db.write():
        tables.update(db, row.n, erased=False, memory=memory, footing="")
        if not left:
            tables.delete(db, row.n)
    if not left:
        db.scrub()


def promote(db: Database, row: Row) -> None:
    """Make one pitfall of the user's out of those that several repositories share, fix and all."""
    if row.kind not in errors.OF_THE_MACHINE or row.scope == USER:
        return
    rows = tables.select(
        db, "(head, detail, bare, kind) = (?, ?, ?, ?) AND scope GLOB 'repo:*'", *row.form, row.kind
    )
    if len(rows) <= 1 or any(is_dismissed(db, each.memory) or each.verdict == proof.WORKS for each in rows):
        return
    places: dict[str, set[str]] = {}
    for seen in proof.credible([seen for each in rows for seen in tables.sightings_of(db, each.n)]):
        if seen.fix.is_portable:
            places.setdefault(seen.fix.gist, set()).add(seen.scope)
    runs = sorted(run for each in rows for run in tables.runs_of(db, each.n))
    if all(len(scopes) == 1 for scopes in places.values()) or proof.verdict_on(runs) != ACTIVE:
        return
    kept, *others = sorted(rows, key=lambda each: (each.verdict != ACTIVE, not each.memory))
    with db.write():
        for other in others:
            if other.memory:
                retire(db, other.memory)
            tables.absorb(db, kept.n, other.n)
        tables.update(db, kept.n, scope=USER, footing="")
        if kept.memory:
            table.revise(db, kept.memory, "move", {"scope": USER}, _SOURCE)
