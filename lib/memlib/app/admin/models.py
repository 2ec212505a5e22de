"""Choosing, fetching and describing the embedding model."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from memlib.base import model_choice
from memlib.base.errors import InvalidInputError, ModelError
from memlib.base.record import Record
from memlib.embed import catalog
from memlib.embed.catalog import ModelFile
from memlib.embed.embedder import Embedder, count_pending, find_model, is_kept_up
from memlib.embed.feed import Feed, request_embedding
from memlib.embed.vectors import VectorStore, delete_vectors_of_model
from memlib.memories import triggers
from memlib.recall.sources import STORED, code_source
from memlib.store import jobs
from memlib.store.workspace import Workspace

FEEDS = [triggers.FEED, *(feed for source in STORED.values() for feed in source.feeds)]


class ModelStatus(Record):
    choice: str  # as configured
    name: str | None  # of the model in use
    path: str | None
    endpoint: str | None  # of a hosted model, which has no path
    state: str  # ready, missing or none
    fallback: bool  # it stands in for the one that was chosen
    pending: int  # texts without a vector


@contextmanager
def feeds_with_code(workspace: Workspace, worktree: str | None) -> Iterator[list[Feed]]:
    """All that is to be embedded, in order: memories, turns, and then the cards of a worktree that has an index."""
    if not worktree or not os.path.isdir(worktree):
        yield FEEDS
        return
    with code_source(workspace.moved_to(worktree), refresh=None) as code:
        yield [*FEEDS, *(code.feeds if code else ())]


def indexed_worktree(workspace: Workspace) -> str | None:
    with feeds_with_code(workspace, workspace.cwd) as feeds:
        return feeds[-1].worktree


def pending_texts(
    workspace: Workspace, model: ModelFile | None, *, code: bool = True, asked: bool = False
) -> int:
    """Code counts once its vectors are `asked` for, or if they were before."""
    if not model:
        return 0
    with (
        feeds_with_code(workspace, workspace.cwd if code else None) as feeds,
        closing(VectorStore.of(workspace, model.fingerprint())) as vectors,
    ):
        return sum(
            count_pending(workspace.db, vectors, feed) for feed in feeds if asked or is_kept_up(vectors, feed)
        )


def settle_embedding(workspace: Workspace, model: ModelFile) -> None:
    """Take the embedding job off the queue if nothing is left for it, which spares starting the worker."""
    for job in jobs.all_jobs(workspace.db):
        if (
            job.kind == "embed"
            and job.settings == workspace.job_settings()
            and not pending_texts(workspace, model, code=False)
        ):
            jobs.succeed(workspace.db, job, finished=True)


def model_status(workspace: Workspace) -> ModelStatus:
    """Loads nothing and downloads nothing."""
    choice = workspace.model
    hosted = model_choice.is_endpoint(choice)
    try:
        model = catalog.place_of(choice, workspace.paths) if hosted else find_model(workspace, download=False)
    except ModelError:
        model = None
    return ModelStatus(
        choice=choice,
        name=model.name if model else None,
        path=model.path if model and not hosted else None,
        endpoint=choice.partition("#")[0] if hosted else None,
        state="ready" if model else "none" if choice == model_choice.NONE else "missing",
        fallback=bool(model) and model != catalog.place_of(choice, workspace.paths),
        pending=pending_texts(workspace, model),
    )


def describe(status: ModelStatus) -> str:
    if status.state != "ready":
        return (
            "none: searching by words"
            if status.state == "none"
            else f"{status.choice} (not here: run `mem prefetch`)"
        )
    if status.endpoint:
        return f"{status.name} at {status.endpoint}"
    wanted = catalog.name_of(status.choice)
    return f"{status.name} (standing in for {wanted})" if status.fallback else str(status.name)


def try_endpoint(workspace: Workspace, choice: str) -> None:
    """Fails unless the endpoint answers, and with the model that made the stored vectors."""
    with closing(Embedder(workspace, catalog.place_of(choice, workspace.paths))) as embedder:
        embedder.model.embed_queries(["check"])


def _make_endpoint_ready(workspace: Workspace, choice: str) -> None:
    from memlib.embed.calibration import forget_calibration

    try:
        try_endpoint(workspace, choice)
    except ModelError as error:
        if error.code != "model_changed":
            raise
        workspace.warn(f"{error.message}, so all text is being embedded again")
        fingerprint = catalog.place_of(choice, workspace.paths).fingerprint()
        delete_vectors_of_model(workspace.paths.cache, fingerprint)
        forget_calibration(fingerprint, workspace.paths)
        try_endpoint(workspace, choice)


def _make_ready(workspace: Workspace, choice: str, *, accept_fallback: bool) -> None:
    from memlib.embed.calibration import calibrate
    from memlib.embed.fetch import fetch, is_intact
    from memlib.embed.model import load_model

    if choice == model_choice.NONE:
        return
    if model_choice.is_endpoint(choice):
        _make_endpoint_ready(workspace, choice)
        return
    model = catalog.find_cached(choice, workspace.paths) if accept_fallback else None
    if not model or not is_intact(model):
        model = fetch(choice, workspace.paths, workspace.warn)
    calibrate(load_model(model), workspace.paths)


def _embed_again(workspace: Workspace) -> None:
    if workspace.db.exists and workspace.db.writable:
        worktree = indexed_worktree(workspace)
        with workspace.db.write():
            jobs.drop(workspace.db, "embed")
            request_embedding(workspace, worktree)


def prefetch(workspace: Workspace) -> ModelStatus:
    """Get the configured model, or mend a damaged copy. With an intact one cached, this stays offline."""
    _make_ready(workspace, workspace.model, accept_fallback=True)
    if (status := model_status(workspace)).pending:
        _embed_again(workspace)
    return status


def _choice_of(workspace: Workspace, model: str, name: str, key_variable: str) -> str:
    if model_choice.is_endpoint(model):
        from memlib.embed.endpoint import Endpoint

        spelt = Endpoint.read(model)
        return Endpoint(spelt.url, name or spelt.name, key_variable or spelt.key_variable).choice
    if name or key_variable:
        raise InvalidInputError(
            "`--name` and `--key-variable` go with an endpoint", "Give its URL, with http:// or https://."
        )
    beside = os.path.join(workspace.cwd, model)
    return model_choice.normalise(
        beside if os.path.exists(beside) and model not in (model_choice.DEFAULT, model_choice.NONE) else model
    )


def use_model(workspace: Workspace, model: str, *, name: str = "", key_variable: str = "") -> ModelStatus:
    """Make this the user's model, but only once it has been shown to work."""
    from memlib.base.config_edit import set_user_value

    choice = _choice_of(workspace, model.strip(), name.strip(), key_variable.strip())
    _make_ready(workspace, choice, accept_fallback=False)
    set_user_value(workspace.paths, "model", choice)
    workspace.reload_config()
    if workspace.model != choice:
        workspace.warn("MEM_MODEL is set, and overrides this choice")
    elif model_choice.is_endpoint(choice):
        workspace.warn(
            "memories, conversations, code and queries now go to this endpoint. "
            "Hooks never call it, and match prompts by words"
        )
    _embed_again(workspace)
    return model_status(workspace)
