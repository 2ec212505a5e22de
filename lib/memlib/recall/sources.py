"""`ask` and `search`, across every source."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from memlib.base import coerce
from memlib.base.errors import InvalidInputError, MemError, ModelError, StorageError
from memlib.base.model_choice import NONE
from memlib.base.text import choice
from memlib.embed.feed import Feed
from memlib.facts import table as facts
from memlib.memories import cues, table
from memlib.memories.filters import FilterOptions, Filters, read_filters
from memlib.memories.scopes import current_repository, space_defaults
from memlib.recall.blend import blend
from memlib.recall.hits import Hit, Request
from memlib.recall.memory_search import search_memories
from memlib.search.query import Query, parse_query
from memlib.sessions import reads
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder
    from memlib.embed.reranker import Reranker

REFRESH_SECONDS = 2.0  # for changed files, when code is asked for
BRIEF_REFRESH_SECONDS = 0.3  # when it is only one source among all
SOURCE_NAMES = ("memories", "sessions", "code", "facts", "commits", "handoffs")


class Source(NamedTuple):
    feeds: Sequence[Feed]
    search: Callable[[Workspace, Filters, Request], list[Hit]]


def _search_turns(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    if not reads.has_turns(workspace.db):
        return []
    from memlib.recall.turn_search import search_turns

    return search_turns(workspace, filters, request)


def _search_facts(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    from memlib.recall.fact_search import search_facts

    return search_facts(workspace, filters, request)


def _search_handoffs(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    if not workspace.db.value("SELECT 1 FROM handoffs LIMIT 1"):
        return []
    from memlib.recall.handoff_search import search_handoffs

    return search_handoffs(workspace, filters, request)


STORED = {
    "memories": Source([table.FEED, cues.FEED], search_memories),
    "sessions": Source([reads.FEED], _search_turns),
    "facts": Source([facts.FEED], _search_facts),
    "handoffs": Source([], _search_handoffs),
}


@contextmanager
def code_source(
    workspace: Workspace, *, refresh: float | None, build: bool = False
) -> Iterator[Source | None]:
    """This worktree's code, if it has an index."""
    from memlib.code.index.access import open_index

    if not (index := open_index(workspace, refresh=refresh, build=build)):
        yield None
        return
    from memlib.code.index.cards import card_feeds
    from memlib.recall.code_search import search_code

    with closing(index):
        yield Source(
            card_feeds(workspace, index),
            lambda _, __, request: search_code(workspace, index, request),
        )


@contextmanager
def commit_source(workspace: Workspace, *, update: bool) -> Iterator[Source | None]:
    """The commits that this worktree contains, as far as they have been read."""
    from memlib.recall.commit_search import history_as_it_is, search_commits, updated_history

    if not (history := updated_history(workspace) if update else history_as_it_is(workspace)):
        yield None
        return
    with closing(history):
        yield Source([], lambda _, filters, request: search_commits(history, filters, request))


def _admits_commits(workspace: Workspace, filters: Filters, options: FilterOptions) -> bool:
    """A commit has no kind or tag, and belongs to this repository. A server has no checkout."""
    if filters.kinds or filters.tags or not workspace.checkout:
        return False
    return not options.get("scope") or current_repository(workspace) in filters.scopes


def _admits_code(filters: Filters, options: FilterOptions) -> bool:
    """Code has no kind, tag or date, and belongs to the repository."""
    if filters.kinds or filters.tags or filters.since or filters.until:
        return False
    return not options.get("scope") or any(scope.startswith("repo:") for scope in filters.scopes)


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
        self._sources = [
            STORED[name]
            for name in names or STORED
            if name in STORED and (name != "facts" or facts.has_facts(workspace.db))
        ]
        self._everywhere = not names
        self._code_named = "code" in names
        self._code_implied = not names and _admits_code(self._filters, options)
        self._commits_named = "commits" in names
        self._wants_commits = (self._commits_named or not names) and _admits_commits(
            workspace, self._filters, options
        )

    def _open_commits(self, stack: ExitStack) -> None:
        workspace = self._workspace
        if self._commits_named and not workspace.checkout:
            workspace.warn("there are no commits here, outside a git repository")
        if not (self._wants_commits and workspace.checkout and workspace.checkout.commit()):
            return
        try:
            commits = stack.enter_context(commit_source(workspace, update=self._commits_named))
        except MemError as error:
            if self._commits_named:
                raise
            workspace.warn(f"{error.message}; leaving commits out. {error.hint}")
        else:
            self._sources += [commits] if commits else []

    def _open_code(self, stack: ExitStack) -> Source | None:
        workspace, code = self._workspace, None
        if self._code_named:
            code = stack.enter_context(code_source(workspace, refresh=REFRESH_SECONDS, build=True))
        elif self._code_implied:
            try:
                code = stack.enter_context(code_source(workspace, refresh=BRIEF_REFRESH_SECONDS))
            except MemError as error:  # a broken cache must not hide the memories
                workspace.warn(f"{error.message}; leaving code out. {error.hint}")
        self._sources += [code] if code else []
        return code

    def search(self, text: str, *, regex: bool) -> list[Hit]:
        if not text:
            raise InvalidInputError("the query is empty", "Say what to look for, or use `mem list`.")
        with ExitStack() as stack:
            self._open_code(stack)
            self._open_commits(stack)
            return self._run(
                Request(
                    parse_query(text),
                    self._limit,
                    by_words_only=True,
                    everywhere=self._everywhere,
                    regex=text if regex else None,
                )
            )

    def ask(
        self, texts: Iterable[str], *, deep: bool = False, is_lenient: bool = False
    ) -> Iterator[list[Hit]]:
        from memlib.embed.embedder import optional_embedder

        with ExitStack() as stack:
            embedder, db = None, self._workspace.db
            if self._open_code(stack) and not db.exists and self._workspace.model != NONE:
                with suppress(StorageError), db.write():
                    pass  # vectors, and the job that makes them, belong to a database
            self._open_commits(stack)
            if db.exists and any(source.feeds for source in self._sources):
                embedder = stack.enter_context(optional_embedder(self._workspace))
            for source in self._sources:
                if embedder and source.feeds:
                    embedder.catch_up(*source.feeds, asked=self._code_named)
            reranker, limit = None, self._limit
            if deep:
                from memlib.recall.deep import CANDIDATES

                reranker, limit = self._reranker(), max(limit, CANDIDATES)
            for text in texts:
                request = Request(
                    parse_query(text), limit, everywhere=self._everywhere, is_lenient=is_lenient
                )
                if embedder and request.query.terms:
                    vector = embedder.query_vector(self._spoken(request.query, embedder))
                    request = request._replace(embedder=None if vector is None else embedder, vector=vector)
                yield self._run_deep(request, reranker) if deep else self._run(request)

    def _spoken(self, query: Query, embedder: Embedder) -> str:
        """An endpoint's text is redacted here too, since a secret is not recognised once its words are parted."""
        if embedder.model.file.is_hosted:
            from memlib.store.redactions import Redactor

            query = query._replace(text=Redactor(self._workspace.db).redact(query.text)[0])
        return query.spoken

    def _run(self, request: Request) -> list[Hit]:
        found = [source.search(self._workspace, self._filters, request) for source in self._sources]
        return blend(found)[: self._limit]

    def _reranker(self) -> Reranker | None:
        from memlib.embed.reranker import load_reranker

        if self._workspace.model == NONE:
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
