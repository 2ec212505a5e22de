"""The rows of `facts`."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable

from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.embed.feed import Feed
from memlib.facts.model import Fact, statement
from memlib.memories.model import Source
from memlib.search.terms import extra_terms
from memlib.store.connection import Connection, as_list
from memlib.store.database import take_sequence

FEED = Feed("facts", "SELECT sequence, scope, text_key AS key, text FROM facts")


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def predicate_key(predicate: str) -> str:
    """`depends_on`, `Depends-On` and `depends on` are one."""
    return re.sub(r"(?<=\w)[_-](?=\w)", " ", name_key(predicate))


def has_facts(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM facts LIMIT 1"))


def select(db: Connection, clauses: str, bindings: Json) -> dict[int, Fact]:
    """By row, in the order that `clauses` gives."""
    found = {}
    for row, *values in db.rows(f"SELECT n, {', '.join(Fact._fields)} FROM facts t {clauses}", bindings):
        fields = dict(zip(Fact._fields, values, strict=True))
        fields["source"] = Source(**json.loads(fields["source"]))
        found[row] = Fact(**fields)
    return found


def by_rows(db: Connection, rows: Iterable[int]) -> dict[int, Fact]:
    return select(db, "WHERE n IN (SELECT value FROM json_each(:rows))", {"rows": as_list(rows)})


def _derived(db: Connection, fact: Fact) -> Json:
    text = statement(fact)
    return {
        "subject_key": name_key(fact.subject),
        "predicate_key": predicate_key(fact.predicate),
        "object_key": name_key(fact.object),
        "sequence": take_sequence(db),
        "text_key": text_key(text),
        "text": text,
        "terms": extra_terms(text),
    }


def merge(db: Connection, fact: Fact) -> Fact:
    """Store a fact, or join it with its stored copy: the earlier start and the earlier end win.

    Every change goes through here, so copies of a fact give one result in any order, however often they come.
    """
    source = json.dumps({name: value for name, value in fact.source.fields().items() if value})
    columns = fact.fields() | {"source": source} | _derived(db, fact)
    valid_from, valid_to = db.rows(
        f"INSERT INTO facts ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"
        " ON CONFLICT (id) DO UPDATE SET valid_from = min(valid_from, :valid_from),"
        " valid_to = coalesce(min(valid_to, :valid_to), valid_to, :valid_to) RETURNING valid_from, valid_to",
        columns,
    )[0]
    return fact.replace(valid_from=valid_from, valid_to=valid_to)


def rederive(db: Connection, rows: Iterable[int]) -> None:
    """Work out these facts' keys and search terms again."""
    for row in rows:
        columns = _derived(db, by_rows(db, [row])[row])
        changes = ", ".join(f"{name} = :{name}" for name in columns)
        db.run(f"UPDATE facts SET {changes} WHERE n = :row", columns | {"row": row})


def rebuild_index(db: Connection) -> None:
    with db.write():
        db.run("INSERT INTO facts_fts (facts_fts) VALUES ('rebuild')")
        rederive(db, db.column("SELECT n FROM facts"))
        db.compact_index("facts_fts")


def move_scope(db: Connection, origin: str, target: str) -> None:
    rederive(db, db.column("UPDATE facts SET scope = ? WHERE scope = ? RETURNING n", (target, origin)))


def reword(db: Connection, fact: Json) -> None:
    """A fact's words change only when another store has redacted them."""
    sql = "UPDATE facts SET subject = :subject, predicate = :predicate, object = :object WHERE id = :id"
    rederive(db, db.column(f"{sql} RETURNING n", fact))
