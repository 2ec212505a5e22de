"""Finding commits by the words of their messages, in the history index."""

from __future__ import annotations

import time
from contextlib import closing, suppress

from memlib.base.errors import MemError
from memlib.history.passages import VISIBLE, History, open_history
from memlib.memories.filters import Filters
from memlib.recall.hits import CommitHit, Hit, Request, hit_fields
from memlib.recall.word_ranking import rank_by_words
from memlib.search.corpus import Corpus
from memlib.store.workspace import Workspace

SPARES = 100  # for the commits that the head has left behind since the index was updated
UPDATE_SECONDS = 5  # no further batch of commits is begun after this
LOCK_SECONDS = 0.1


def history_as_it_is(workspace: Workspace) -> History | None:
    """The worker is asked for what it lacks."""
    history = open_history(workspace)
    if not history or history.is_behind:
        _ask_worker(workspace)
    return history


def updated_history(workspace: Workspace) -> History | None:
    """With as many of the newest commits as can be read in a few seconds."""
    deadline, must_stop = time.monotonic() + UPDATE_SECONDS, False
    while not _has_every_commit(workspace):
        if must_stop:
            workspace.warn("not every commit has been read yet. Ask again, or run `mem prime`")
            _ask_worker(workspace)
            break
        from memlib.history.run import update_slice

        must_stop = update_slice(workspace) or time.monotonic() > deadline
    return open_history(workspace)


def _has_every_commit(workspace: Workspace) -> bool:
    if not (history := open_history(workspace)):
        return False
    with closing(history):
        unread = f"SELECT 1 FROM passages p WHERE time IS NULL AND {VISIBLE} LIMIT 1"
        return not history.is_behind and not history.index.value(unread, {"root": history.root})


def _ask_worker(workspace: Workspace) -> None:
    """A search answers even where nothing can be written, and makes no database."""
    from memlib.history.requests import request_history

    if workspace.db.exists:
        with suppress(MemError, OSError), workspace.db.briefly(LOCK_SECONDS):
            request_history(workspace)


def search_commits(history: History, filters: Filters, request: Request) -> list[Hit]:
    # VISIBLE speaks of a passage `p`, and a corpus of a row `t`.
    condition = (
        "t.session IS NULL AND t.time BETWEEN :since AND :until"
        f" AND EXISTS (SELECT 1 FROM passages p WHERE p.n = t.n AND {VISIBLE})"
    )
    bindings = {"root": history.root, "since": filters.since or "", "until": filters.until or "9"}
    corpus = Corpus(history.index, "passages", condition, bindings, [], ("message",))
    spares = SPARES if history.is_behind else 0
    ranked, lexical = rank_by_words(corpus, request, request.limit + spares)
    commits = {each.row: each for each in history.passages(each.row for each in ranked)}
    ranked = [each for each in ranked if each.row in commits and history.contains(commits[each.row])]
    hits: list[Hit] = []
    for each in ranked[: request.limit]:
        commit = commits[each.row]
        hits.append(
            CommitHit(
                id=commit.id,
                author=commit.author or "",
                time=commit.time,
                text=commit.message or "",
                files=history.paths_of(commit),
                **hit_fields("commit", each, lexical.words_in(each.row)),
            )
        )
    return hits
