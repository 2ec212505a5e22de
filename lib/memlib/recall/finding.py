"""`ask` and `search`, across every source."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from memlib.base import coerce
from memlib.base.errors import InvalidInputError, ModelError, StorageError
from memlib.embed.catalog import NONE
from memlib.base.text import choice
from memlib.embed.feed import Feed, model_choice
from memlib.memories import table
from memlib.memories.filters import FilterOptions, Filters, read_filters
from memlib.memories.scopes import space_defaults
from memlib.recall.blending import blend
from memlib.recall.hits import Hit, Request
from memlib.recall.memory_search import search_memories
from memlib.search.query import parse_query
from memlib.sessions import reading
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.embed.reranker import Reranker

DEEP_CANDIDATES = 30
SOURCE_NAMES = ("memories", "sessions", "code", "facts")


class Source(NamedTuple):
    feed: Feed
    search: Callable[[Workspace, Filters, Request], list[Hit]]


def _search_turns(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    if not reading.has_turns(workspace.db):
        return []
    from memlib.recall.turn_search import search_turns

    return search_turns(workspace, filters, request)


SOURCES = {"memories": Source(table.FEED, search_memories), "sessions": Source(reading.FEED, _search_turns)}


class Finder:
    def __init__(
        self,
        workspace: Workspace,
        options: FilterOptions,
        sources: str | Sequence[str] | None,
        limit: int | None,
    ) -> None:
        defaults = space_defaults(workspace)
        self._workspace = workspace
        self._filters = read_filters(
            workspace, {**options, "kind": options.get("kind") or defaults.get("kind")}
        )
        if limit is None:
            limit = defaults.get("limit") or workspace.config.number("search.limit")
        self._limit = coerce.as_count(limit, "limit")
        given = [
            name
            for each in coerce.as_texts(sources or defaults.get("in", []), "in")
            for name in each.split(",")
        ]
        names = dict.fromkeys(choice(name, SOURCE_NAMES, "source") for name in given)
        for name in names.keys() - SOURCES.keys():
            workspace.warn(f"this release of mem keeps no {name} to search")
        self._sources = [SOURCES[name] for name in names or SOURCES if name in SOURCES]

    def search(self, text: str, *, regex: bool) -> list[Hit]:
        if not text:
            raise InvalidInputError("the query is empty", "Say what to look for, or use `mem list`.")
        return self._run(
            Request(parse_query(text), self._limit, by_words_only=True, regex=text if regex else None)
        )

    def ask(self, texts: Iterable[str], *, deep: bool = False) -> Iterator[list[Hit]]:
        from memlib.embed.embedder import optional_embedder

        with ExitStack() as stack:
            embedder = None
            if self._workspace.db.exists and self._sources:
                embedder = stack.enter_context(optional_embedder(self._workspace))
            for source in self._sources if embedder else ():
                assert embedder is not None
                embedder.catch_up(source.feed)
            reranker = self._reranker() if deep else None
            for text in texts:
                request = Request(parse_query(text), max(self._limit, DEEP_CANDIDATES * deep))
                if embedder and request.query.terms:
                    request = request._replace(
                        embedder=embedder, vector=embedder.model.embed_queries([request.query.spoken])[0]
                    )
                yield self._run_deep(request, reranker) if deep else self._run(request)

    def _run(self, request: Request) -> list[Hit]:
        found = [source.search(self._workspace, self._filters, request) for source in self._sources]
        return blend(found)[: self._limit]

    def _reranker(self) -> Reranker | None:
        from memlib.embed.reranker import load_reranker

        if model_choice(self._workspace) == NONE:
            return None
        try:
            return load_reranker(self._workspace)
        except (ModelError, StorageError) as error:
            self._workspace.warn(f"{error.message}; going on without reranking")
            return None

    def _run_deep(self, request: Request, reranker: Reranker | None) -> list[Hit]:
        from memlib.recall import deep

        found = [source.search(self._workspace, self._filters, request) for source in self._sources]
        if reranker:
            found = [deep.reranked(reranker, request.query.spoken, hits) for hits in found]
        return blend([deep.with_linked(self._workspace, self._filters, hits) for hits in found])[
            : self._limit
        ]
