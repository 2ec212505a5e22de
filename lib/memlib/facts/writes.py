"""Adding facts, ending them and taking them back. No row is ever deleted."""

from __future__ import annotations

import json
from collections.abc import Sequence

from memlib.base import coerce, times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.ids import new_id
from memlib.base.text import MARKER, one_line, storable
from memlib.embed.feed import request_embedding
from memlib.facts import reads, table
from memlib.facts.model import REMOVED, Fact, SavedFact, period, statement
from memlib.memories.model import Source
from memlib.memories.scopes import scope_to_write, visible_scopes
from memlib.memories.table import current_source
from memlib.store.connection import Connection
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

MAX_CHARACTERS = 1_000
_FOR_EVER = "~"  # sorts after every time


def _end_of(fact: Fact) -> str:
    return fact.valid_to or _FOR_EVER


def _holds(fact: Fact, at: str) -> bool:
    return fact.valid_from <= at < _end_of(fact)


def _overlap(one: Fact, other: Fact) -> bool:
    return _holds(one, other.valid_from) or _holds(other, one.valid_from)


def _may_have_held(fact: Fact, at: str) -> bool:
    """A current fact that was given no date may be older than its record."""
    return _holds(fact, at) or (fact.valid_from == fact.created and not fact.valid_to)


def _end(db: Connection, fact: Fact, at: str) -> Fact:
    return table.merge(db, fact.replace(valid_to=max(at, fact.valid_from)))


def clean_parts(workspace: Workspace, limit: int = MAX_CHARACTERS, /, **parts: object) -> list[str]:
    """The subject, predicate and object, each on one line and without secrets."""
    redactor, cleaned = Redactor(workspace.db), []
    label = ""
    for name, part in parts.items():
        text = storable(coerce.as_text(part, name))
        if len(text) > limit:
            raise InvalidInputError(
                f"the {name} is over the limit of {limit:,} characters",
                "Save longer text as a memory.",
                code="too_large",
            )
        text, found = redactor.redact(" ".join(text.split()).lstrip("\ufeff "))
        if not text:
            raise InvalidInputError(f"the {name} is empty", "A fact reads like: billing owned_by payments.")
        # Only the predicate may show that an object is a secret, as in `db password VALUE`.
        if name == "object" and not found and (found := redactor.redact(f"{label}: {text}")[1]):
            text = MARKER
        for kind in found:
            workspace.warn(f"a {kind} was replaced by {MARKER} before saving")
        cleaned.append(label := text)
    return cleaned


def add(
    workspace: Workspace,
    parts: Sequence[str],
    valid_from: str | None,
    valid_to: str | None,
    scope: str | None,
    *,
    replace: bool,
) -> SavedFact:
    subject, predicate, value = parts
    if valid_to and valid_to <= (valid_from or times.now()):
        raise InvalidInputError("the fact would end before it begins", "Give a start that is before its end.")
    db, source = workspace.db, Source(**json.loads(current_source(workspace)))
    scope = scope_to_write(workspace, scope)
    with db.write():
        now = times.now()  # under the lock, so that writers' times are in the order of their writes
        fact = Fact(
            id=new_id(),
            scope=scope,
            subject=subject,
            predicate=predicate,
            object=value,
            valid_from=valid_from or now,
            valid_to=valid_to,
            created=now,
            source=source,
        )
        same = reads.values_of(db, [scope], subject, predicate, value)
        replaced: list[Fact] = []
        if replace:
            rivals = [each for each in reads.values_of(db, [scope], subject, predicate) if each not in same]
            fact, replaced = _make_room(db, fact, rivals)
        known = next((each for each in same if _can_stand_for(each, fact)), None)
        fact = table.merge(db, known.replace(valid_from=fact.valid_from) if known else fact)
        request_embedding(workspace)
    if replace:
        _warn_of_other_scopes(workspace, fact)
    return SavedFact(**fact.fields(), existing=bool(known), replaced=replaced)


def _make_room(db: Connection, fact: Fact, rivals: list[Fact]) -> tuple[Fact, list[Fact]]:
    """End the values that held when `fact` began. It ends in turn when a later value begins."""
    start, held = fact.valid_from, _holds if fact.valid_to else _may_have_held
    replaced = [_end(db, each, start) for each in rivals if held(each, start)]
    later = [
        each.valid_from
        for each in rivals
        if not held(each, start) and start < each.valid_from < min(_end_of(each), _end_of(fact))
    ]
    return fact.replace(valid_to=min(later, default=fact.valid_to)), replaced


def _can_stand_for(known: Fact, new: Fact) -> bool:
    """Whether an earlier start is all that `known` needs to cover `new`."""
    return known.valid_from <= _end_of(new) <= _end_of(known)


def _warn_of_other_scopes(workspace: Workspace, fact: Fact) -> None:
    others = [scope for scope in visible_scopes(workspace) if scope != fact.scope]
    for each in reads.holding(workspace.db, others, fact.subject, fact.predicate, "out", times.now()):
        if table.name_key(each.object) != table.name_key(fact.object):
            workspace.warn(f"the fact {each.id} in {each.scope} has another value, and still holds")


def _copies(db: Connection, fact_id: str) -> list[Fact]:
    """The fact, and what says the same of the same time."""
    if not (fact := reads.with_id(db, fact_id)):
        return []
    same = reads.values_of(db, [fact.scope], fact.subject, fact.predicate, fact.object)
    return [each for each in same if each == fact or (fact in same and _overlap(each, fact))]


def remove(workspace: Workspace, fact_id: str) -> Fact:
    db = workspace.db
    if not (fact := reads.with_id(db, fact_id)):
        raise NotFoundError(f"there is no fact {one_line(fact_id, 40)!r}", "`mem kg timeline` shows the ids.")
    with db.write():
        # A copy that reaches further may be right about the rest of its time.
        for each in _copies(db, fact.id):
            if fact.valid_from <= each.valid_from and _end_of(each) <= _end_of(fact):
                table.merge(db, each.replace(valid_to=REMOVED))
    for each in reads.values_of(db, [fact.scope], fact.subject, fact.predicate):
        if each.valid_to == fact.valid_from:
            workspace.warn(f"{statement(each)!r} stays ended ({period(each)}); if it holds, add it again")
    return fact.replace(valid_to=REMOVED)


def invalidate(
    db: Connection,
    scopes: Sequence[str],
    subject: str,
    predicate: str | None,
    value: str | None,
    at: str | None,
) -> list[Fact]:
    """With no predicate, `subject` is a fact's id."""
    named = one_line(" ".join(filter(None, (subject, predicate, value))), 120)

    def matching() -> list[Fact]:
        if predicate:
            return reads.values_of(db, scopes, subject, predicate, value)
        return _copies(db, subject)

    if not subject.strip() or not matching():
        raise NotFoundError(
            f"there is no fact {named!r}",
            "Give a fact's id, or its subject and predicate. `mem kg query` lists them.",
        )
    with db.write():
        moment, found = at or times.now(), matching()
        ending = [each for each in found if _may_have_held(each, moment)]
        if not ending and not at:  # one that has yet to begin is called off
            ending = [each for each in found if moment < each.valid_from < _end_of(each)]
        if not ending:
            last = found[-1]
            raise InvalidInputError(
                f"{one_line(statement(last), 120)!r} does not hold {'then' if at else 'now'} ({period(last)})",
                "Give a time at which it held.",
            )
        return [_end(db, each, moment) for each in ending]
