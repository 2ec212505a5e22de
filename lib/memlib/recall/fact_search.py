"""Finding the facts that hold now. They are ranked as memories are, and on the same scale."""

from __future__ import annotations

from memlib.facts import reads, table
from memlib.facts.model import statement
from memlib.memories.filters import Filters
from memlib.recall.hits import FactHit, Hit, Request, hit_fields
from memlib.recall.memory_search import rank_short_texts
from memlib.store.workspace import Workspace


def search_facts(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    if filters.kinds or filters.tags:  # a fact has neither
        return []
    ranked, lexical = rank_short_texts(reads.current_corpus(workspace.db, filters), request)
    facts = table.by_rows(workspace.db, [each.row for each in ranked])
    return [
        FactHit(
            **facts[each.row].fields(),
            **hit_fields("fact", each, lexical.words_in(each.row)),
            text=statement(facts[each.row]),
        )
        for each in ranked
    ]
