"""The rows of memories and revisions. Every change goes through here, and leaves a revision."""

from __future__ import annotations

import json
from collections.abc import Iterable

from memlib.base import times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.ids import new_id, text_key
from memlib.base.record import Json
from memlib.embed.feed import Feed
from memlib.memories import cues, lineage, sight, triggers, truths
from memlib.memories.model import Source
from memlib.memories.shortcuts import needs_approval, newly_excuses
from memlib.search.terms import extra_terms
from memlib.store.connection import Connection
from memlib.store.database import Database, take_sequence
from memlib.store.workspace import Workspace

FEED = Feed("memories", "SELECT sequence, scope, text_key AS key, text FROM memories WHERE +state = 'active'")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def current_source(workspace: Workspace) -> str:
    """Who is writing and where, as it is stored. It may start git, so call it outside a transaction."""
    from memlib.store.redactions import Redactor

    checkout = workspace.checkout
    source = Source(
        author=workspace.author,
        host=workspace.host,
        agent=workspace.config.text("agent") or None,
        session=workspace.session,
        branch=checkout.branch() if checkout else None,
        commit=checkout.commit() if checkout else None,
    )
    redactor = Redactor(workspace.db)
    given = {name: value for name, value in source.fields().items() if value}
    labels = {name: redactor.without_banned(given[name]) for name in ("agent", "branch") if name in given}
    return json.dumps(given | labels, separators=(",", ":"))


def _found_by(content: Json, learned: list[str]) -> Json:
    """The columns that searches go by."""
    text, written = content["text"], cues.joined(cues.of(content))
    asked = [*written, *learned]
    targets = [anchor["target"] for anchor in content["anchors"]]
    labels = " ".join([*content["tags"], *content["when"], *targets, *asked])
    cue_text = cues.as_text(asked)
    return {
        "terms": f"{labels} {extra_terms(text + ' ' + labels)}".strip(),
        "text_key": text_key(text),
        "cue_text": cue_text,
        "cued_key": cues.key_of(text, cue_text),
        "unlearned_key": text_key(cues.as_text(written) + text) if learned else None,
    }


def _columns(db: Database, memory_id: str, content: Json, time: str) -> Json:
    return {
        **{name: content[name] for name in ("scope", "state", "kind", "text", "pinned", "branch", "expires")},
        "revision": new_id(),
        "updated": time,
        "sequence": take_sequence(db),
        "tags": _json(content["tags"]),
        "triggers": _json(content["when"]),
        "anchors": _json(content["anchors"]),
        "cues": _json(cues.of(content)),
        **_found_by(content, cues.learned_by(db, memory_id)),
    }


def _record(
    db: Database, memory_id: str, parent: str | None, action: str, row: Json, content: Json, source: str
) -> None:
    db.run(
        "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?)",
        (row["revision"], memory_id, parent, action, row["updated"], source, _json(cues.as_stored(content))),
    )


def insert(
    db: Database,
    content: Json,
    source: str,
    *,
    action: str = "add",
    created: str | None = None,
    memory_id: str | None = None,
) -> str:
    memory_id = memory_id or new_id()
    row = _columns(db, memory_id, content, created or times.now())
    row |= {"id": memory_id, "created": row["updated"], "source": source}
    db.run(
        f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values())
    )
    _record(db, row["id"], None, action, row, content, source)
    if content["when"]:
        triggers.store(db, row["id"], content["when"])
    return str(row["id"])


def head(db: Database, memory_id: str) -> tuple[str, Json]:
    """The revision of a memory that is seen from here, and its content."""
    [(revision, content, has_truths)] = db.rows(
        "SELECT r.id, r.content, m.stands_for FROM memories m JOIN revisions r ON r.id = m.revision"
        " WHERE m.id = ?",
        (memory_id,),
    )
    if has_truths:
        seen = sight.seen_truth(db, memory_id)
        revision, content = seen.current["id"], _json(seen.content)
    return revision, json.loads(content)


def revise(db: Database, memory_id: str, action: str, changes: Json, source: str) -> None:
    """Apply `changes` to the revision that is seen from here, unless they change nothing.

    A change to what is said of code holds for that code. Any other reaches every truth.
    """
    if known := truths_of(db, memory_id):
        db.viewpoint = None  # another process may have added one
    parent, before = head(db, memory_id)
    if (content := cues.as_stored(before | changes)) == before:
        return
    if (
        before["state"] != "active"
        and needs_approval(content)
        and json.loads(source).get("author") == "agent"
    ):
        raise InvalidInputError(
            f"{memory_id} excuses a shortcut, so only the user can make it active",
            f"They can run `mem confirm {memory_id}` in their own terminal.",
        )
    general = {name: value for name, value in changes.items() if value != cues.spelt_out(before)[name]}
    seen = next((each for each in known if each.current["id"] == parent), truths.single(before))
    holds: Json | None = None
    if "scope" in general and known and all(each.file for each in known):
        holds = {"code": []}  # no file of that scope could show it
    elif seen.code:
        from memlib.memories import viewpoint

        holds = viewpoint.of(db).holds_for(seen, content)
        if holds or general.keys() & {"text", "anchors"}:
            general = {name: general[name] for name in general.keys() & {"scope"}}
    for other in known:
        if other is not seen and (changed := _reached(other.content, general, content)) != other.content:
            held = {"state": "proposed"} if newly_excuses(changed, content) else {}
            _append(db, memory_id, other.current["id"], action, changed | held, source)
    if holds:
        source = _json(json.loads(source) | {"holds": holds})
    updated = db.value("SELECT updated FROM memories WHERE id = ?", (memory_id,))
    _append(db, memory_id, parent, action, content, source)
    if cues.differ_alone(before, content):
        db.run("UPDATE memories SET updated = ? WHERE id = ?", (updated, memory_id))
    if known or holds:
        _derive_rows(db, memory_id, lineage.in_order(lineage.stored(db, memory_id)))


def _reached(other: Json, general: Json, revised: Json) -> Json:
    """Another truth, with the changes that reach them all. Cues belong to one wording."""
    changed = other | general
    return cues.as_stored(
        changed if changed["text"] == revised["text"] else changed | {"cues": cues.of(other)}
    )


def hold_shortcuts(db: Database, memory_id: str, action: str, source: str) -> bool:
    """Make each truth that excuses a shortcut wait for the user. Returns whether any does."""
    ends = [(each.current["id"], each.content) for each in truths_of(db, memory_id)]
    waiting = [
        (revision, content)
        for revision, content in ends or [head(db, memory_id)]
        if content["state"] in ("active", "proposed") and needs_approval(content | {"state": "active"})
    ]
    for revision, content in waiting:
        if content["state"] == "active":
            _append(db, memory_id, revision, action, content | {"state": "proposed"}, source)
    if ends:
        _derive_rows(db, memory_id, lineage.in_order(lineage.stored(db, memory_id)))
    return bool(waiting)


def _append(db: Database, memory_id: str, parent: str, action: str, content: Json, source: str) -> None:
    row = _columns(db, memory_id, content, times.now())
    db.run(f"UPDATE memories SET {' = ?, '.join(row)} = ? WHERE id = ?", [*row.values(), memory_id])
    _record(db, memory_id, parent, action, row, content, source)
    triggers.store(db, memory_id, content["when"])


def truths_of(db: Database, memory_id: str) -> list[truths.Truth]:
    """Empty for a memory that has always been the same everywhere."""
    if not db.value("SELECT stands_for FROM memories WHERE id = ?", (memory_id,)):
        return []
    return truths.live(lineage.in_order(lineage.stored(db, memory_id)))


def _derive_rows(db: Database, memory_id: str, history: list[Json]) -> None:
    """Give each wording of a memory with several truths a row. Its own has the latest that no file depends on."""
    if not any("holds" in each["source"] for each in history):
        return
    db.viewpoint = None
    db.run("DELETE FROM memories WHERE stands_for = ?1 AND id != ?1", (memory_id,))
    wordings: dict[str, truths.Truth] = {}
    known = truths.live(history)
    latest_first = known[::-1]
    for truth in sorted(latest_first, key=lambda each: bool(each.file)):
        wordings.setdefault(json.dumps(truths.face(truth.content), sort_keys=True), truth)
    own, *others = wordings.values()
    for truth in wordings.values():
        row = _columns(db, memory_id, truth.content, truth.current["time"])
        row |= {"revision": truth.current["id"], "stands_for": memory_id}
        row["varies"] = _json(truths.answers(known, truth)) if others or own.file else None
        row["id"] = memory_id if truth is own else f"~{row['revision']}"
        if truth is own:
            db.run(f"UPDATE memories SET {' = ?, '.join(row)} = ? WHERE id = ?", [*row.values(), memory_id])
        else:
            db.run(
                f"INSERT INTO memories (created, source, {', '.join(row)})"
                f" SELECT created, source{', ?' * len(row)} FROM memories WHERE id = ?",
                [*row.values(), memory_id],
            )
        triggers.store(db, row["id"], truth.content["when"])


def graft(db: Database, memory_id: str, history: list[Json], changed: set[str]) -> None:
    """Store the `changed` ones of a memory's revisions. `history` is all of them, from `lineage.in_order`."""
    first, last = history[0], history[-1]
    row = _columns(db, memory_id, last["content"], cues.last_said(history))
    row |= {"revision": last["id"], "created": first["time"], "source": _json(first["source"])}
    if not db.run(f"UPDATE memories SET {' = ?, '.join(row)} = ? WHERE id = ?", [*row.values(), memory_id]):
        db.run(
            f"INSERT INTO memories (id, {', '.join(row)}) VALUES (?{', ?' * len(row)})",
            [memory_id, *row.values()],
        )
    for each in history:
        if each["id"] in changed and not db.run(
            "INSERT INTO revisions VALUES (:id, :memory, :parent, :action, :time, :source, :content)"
            " ON CONFLICT DO UPDATE SET content = :content WHERE memory = :memory",
            each | {"memory": memory_id, "source": _json(each["source"]), "content": _json(each["content"])},
        ):
            raise InvalidInputError(
                f"the revision {each['id']} belongs to another memory",
                "To copy a memory, leave out its `revisions`.",
            )
    triggers.store(db, memory_id, last["content"]["when"])
    _derive_rows(db, memory_id, history)


def resolve(db: Database, memory_id: str, keep: str | None, source: str) -> None:
    """End concurrent edits by giving every line the content of `keep`, or else of the current revision."""
    revisions = lineage.stored(db, memory_id)
    if not (contests := lineage.contests(revisions)):
        raise NotFoundError(f"{memory_id} has no concurrent edits", "`mem hygiene` lists those that have.")
    tips = next((ends for ends in contests if any(each["id"] == keep for each in ends)), contests[-1])
    choices = [*(each for each in lineage.losers(revisions) if each in tips), tips[-1]]
    if not (kept := next((each for each in choices if each["id"] == (keep or tips[-1]["id"])), None)):
        names = ", ".join(each["id"] for each in choices)
        raise NotFoundError(f"that is none of the concurrent edits of {memory_id}", f"Name one of: {names}.")
    ending = {"action": "resolve", "time": times.now(), "source": json.loads(source)}
    parents = {new_id(): tip["id"] for tip in tips}
    ends = {end: kept | ending | {"id": end, "parent": parent} for end, parent in parents.items()}
    graft(db, memory_id, lineage.in_order(revisions | ends), set(ends))


def find_same(db: Database, content: Json) -> str | None:
    """A memory in force that already says this, in the same scope, and on this branch or all of them."""
    rows = db.rows(
        "SELECT coalesce(stands_for, id), stands_for, revision FROM memories INDEXED BY memories_by_text"
        " WHERE text_key = ? AND scope = ? AND state = ?"
        " AND (branch IS NULL OR branch = ?) AND (expires IS NULL OR expires > ? OR expires = ?)",
        (
            text_key(content["text"]),
            content["scope"],
            content["state"],
            content["branch"],
            times.now(),
            content["expires"],
        ),
    )
    return next(
        (name for name, several, revision in rows if not several or sight.is_seen(db, name, revision)), None
    )


def ids_in_scope(db: Database, scope: str) -> list[str]:
    return db.column(f"SELECT id FROM memories WHERE scope = ? AND {sight.OWN_ROW}", (scope,))


def rederive(db: Connection, rows: Iterable[int]) -> None:
    """Work out these memories' search terms and keys again."""
    for n in rows:
        [(memory_id, stands_for, stored)] = db.rows(
            "SELECT m.id, m.stands_for, r.content FROM memories m JOIN revisions r ON r.id = m.revision WHERE n = ?",
            (n,),
        )
        content = json.loads(stored)
        triggers.store(db, memory_id, content["when"])
        row = _found_by(content, cues.learned_by(db, stands_for or memory_id)) | {
            "sequence": take_sequence(db)
        }
        db.run(f"UPDATE memories SET {' = ?, '.join(row)} = ? WHERE n = ?", [*row.values(), n])


def rebuild_index(db: Database) -> int:
    """Returns how many memories there are."""
    with db.write():
        db.run("INSERT INTO memories_fts (memories_fts) VALUES ('rebuild')")
        rows = db.column("SELECT n FROM memories ORDER BY sequence")
        rederive(db, rows)
    return int(db.value(f"SELECT count(*) FROM memories WHERE {sight.OWN_ROW}"))


def backdate(db: Database, memory_id: str, created: str) -> None:
    """For a memory that is older than its first revision here."""
    db.run("UPDATE memories SET created = min(created, ?) WHERE id = ?", (created, memory_id))
