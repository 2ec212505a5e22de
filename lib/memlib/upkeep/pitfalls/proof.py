"""A form's record in the archive: how often it was run, how often it failed, and what that amounts to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from memlib.memories.scopes import USER
from memlib.store.database import Database
from memlib.upkeep.pitfalls import calls, errors, tables
from memlib.upkeep.pitfalls.calls import Call
from memlib.upkeep.pitfalls.forms import has_word
from memlib.upkeep.pitfalls.steps import in_usual_environment
from memlib.upkeep.pitfalls.tables import Row, Run, Sighting

ACTIVE, PROPOSED, HELD = "active", "proposed", "held"
WORKS, GONE, UNFOUNDED = "works", "gone", ""
CONVERSATIONS = 2  # that it must have cost
CLEAN = 0.8  # the share of its runs that must have failed
SUSPECT = 0.5  # and for it to be proposed
CONVERSATIONS_IN_A_ROW = 3  # after which earlier successes belong to how things used to be
_FAMILY = """SELECT f.n FROM sessions s, sessions f WHERE s.n = ?1 AND f.host = s.host
    AND (f.id = coalesce(s.parent, s.id) OR f.parent = coalesce(s.parent, s.id))"""


class Tracker:
    """Tells the runs of one form from other calls."""

    def __init__(self, db: Database, row: Row) -> None:
        self._db, self._row, self._form, self._clues = db, row, row.form, row.form.clues
        ways = tables.ways_round(db, row.n)
        self._added = [added for added, _ in ways if added]
        self._preparations = [preparation for _, preparation in ways if preparation]
        self._prepared: dict[int, str | None] = {}

    def note(self, seen: Iterable[Call]) -> None:
        rarest = max(self._clues, key=len)
        likely = [
            call for call in seen if rarest in call.text and all(map(call.text.__contains__, self._clues))
        ]
        outcomes = [
            (call.id, call.time, self._failed(call, at)) for call in likely for at in self._places(call)[:1]
        ]
        if outcomes:
            with self._db.write():
                tables.note_runs(self._db, self._row.n, outcomes)

    def look_back(self) -> None:
        """Through the conversations that have been mined. The word index finds the calls."""
        words = [word for clue in self._clues for word in re.findall(r"[^\W_]+", clue)]
        found = calls.select(
            self._db,
            "WHERE t.n IN (SELECT c.n FROM turns_fts CROSS JOIN turns c ON c.n = turns_fts.rowid"
            " CROSS JOIN minings m ON m.session = c.session WHERE turns_fts MATCH ?1 AND c.role = 'tool'"
            f" AND ?2 IN (c.scope, '{USER}') AND m.through AND c.files IS NULL AND instr(c.text, ?3)"
            f" AND instr(c.text, ?4) ORDER BY c.time DESC LIMIT {tables.MAX_RUNS})",
            (
                " AND ".join(f'text:"{word}"' for word in words) or '""',
                self._row.scope,
                self._form.head,
                self._clues[-1],
            ),
        )
        self.note(found)

    def _places(self, call: Call) -> list[int]:
        return [at for at, step in enumerate(call.steps) if self._form.fits(step)]

    def _failed(self, call: Call, at: int) -> bool | None:
        """None if the call says nothing of the form."""
        step, error, cause = call.steps[at], call.error, self._row.kind
        if any(has_word(step, word) for word in self._added):
            return None
        if error and error.cause not in (errors.FINDINGS, errors.MISHAP):
            if cause in errors.NAMING:
                is_named = error.culprit in (self._form.head.split()[-1], self._form.detail)
                return (
                    True if is_named and self._form.fits(call.steps[error.step]) and error.culprit else None
                )
            return True if error.cause == cause or (cause == errors.QUOTING and not error.culprit) else None
        if not (call.has_worked(at) or call.got_going(at)) or self._was_prepared(call):
            return None
        return False if in_usual_environment(call.steps, at) else None

    def _was_prepared(self, call: Call) -> bool:
        """A service stays up, and a shell may stay in its folder, for the rest of a conversation."""
        if not self._preparations:
            return False
        if call.session not in self._prepared:
            sql = (
                f"SELECT min(time) FROM turns WHERE session IN ({_FAMILY}) AND (role = 'tool') = 1"
                " AND instr(text, ?2) AND instr(text, ?3)"
            )
            ends = [(each.split()[0], each.split()[-1].rstrip("/")) for each in self._preparations]
            moments = [self._db.value(sql, (call.session, *each)) for each in ends]
            self._prepared[call.session] = min(filter(None, moments), default=None)
        since = self._prepared[call.session]
        return bool(since and since <= call.time)


def conversations_in(runs: Iterable[Run]) -> int:
    """That it failed in."""
    return len({run.conversation for run in runs if run.failed})


def record_of(db: Database, row: Row) -> list[Run]:
    """What fails on this machine may still work in a project that brings its own tools, so those are left out."""
    runs = tables.runs_of(db, row.n)
    troubled = {run.scope for run in runs if run.failed}
    return [run for run in runs if run.scope in troubled]


def credible(sightings: Sequence[Sighting]) -> list[Sighting]:
    """The best first: safe before risky, then by how many conversations agree."""
    agreeing: dict[str, set[str]] = {}
    for each in sightings:
        agreeing.setdefault(each.fix.gist, set()).add(each.conversation)
    kept = [
        each for each in sightings if not each.fix.is_guess or len(agreeing[each.fix.gist]) >= CONVERSATIONS
    ]
    return sorted(
        kept,
        key=lambda each: (
            each.fix.is_risky,
            each.fix.is_guess,
            -len(agreeing[each.fix.gist]),
            len(each.fix.wording),
        ),
    )


def verdict_on(runs: Sequence[Run]) -> str:
    failures = sum(run.failed for run in runs)
    if not failures:
        return UNFOUNDED
    if not runs[-1].failed:
        return WORKS
    in_a_row = conversations_in(takewhile(lambda run: run.failed, reversed(runs)))
    is_clean = failures >= CLEAN * len(runs) and conversations_in(runs) >= CONVERSATIONS
    if is_clean or in_a_row >= CONVERSATIONS_IN_A_ROW:
        return ACTIVE
    return PROPOSED if failures >= SUSPECT * len(runs) or in_a_row >= CONVERSATIONS else UNFOUNDED
