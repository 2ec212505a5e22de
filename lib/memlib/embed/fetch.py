"""Getting a model into the cache. A file appears there whole and checked, or not at all."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memlib.base import files, model_choice
from memlib.base.errors import ModelError, write_failure
from memlib.base.model_choice import DEFAULT
from memlib.base.paths import Paths
from memlib.embed import catalog
from memlib.embed.catalog import FALLBACK, ModelFile

RETRY_SECONDS = 3600  # so that, offline, not every command waits on the network
_HINT = "Run `mem prefetch` when the network is back, or `mem model use FILE.gguf`."
Notify = Callable[[str], None]


def sha256_of(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_intact(model: ModelFile) -> bool:
    """Whether the file still has the hash it was fetched with. A user's own file has none to compare."""
    if model.is_pinned:
        return sha256_of(model.path) == catalog.BGE.sha256
    record = model.path + ".sha256"
    return not os.path.exists(record) or files.read_text(record, 1000).strip() == sha256_of(model.path)


def fetch_unless_failed_lately(choice: str, paths: Paths, notify: Notify) -> ModelFile:
    """For commands that would like a model, but can do without."""
    note = catalog.place_of(choice, paths).path + ".failed"
    with _cache_lock(paths.models):
        if model := catalog.find_cached(choice, paths):  # another process was first
            return model
        if os.path.exists(note) and abs(time.time() - os.path.getmtime(note)) < RETRY_SECONDS:
            raise catalog.missing(choice)
        try:
            return _fetch(choice, paths, notify)
        except ModelError:
            files.write_atomically(note, b"")
            raise


def fetch(choice: str, paths: Paths, notify: Notify) -> ModelFile:
    """Get the model unless an intact copy is there. For `default`, this tries bge even if the fallback is."""
    model = catalog.place_of(choice, paths)
    if os.path.isfile(model.path) and is_intact(model):
        return model
    if model.path == choice:
        raise _damaged(model) if os.path.isfile(model.path) else catalog.missing(choice)
    with _cache_lock(paths.models):
        return _fetch(choice, paths, notify)


def _damaged(model: ModelFile) -> ModelError:
    return ModelError(
        f"{model.path} does not have the expected hash", "Get the file again.", code="model_damaged"
    )


@contextmanager
def _cache_lock(cache: str) -> Iterator[None]:
    with files.lock(os.path.join(cache, "fetch.lock")):
        yield


def _fetch(choice: str, paths: Paths, notify: Notify) -> ModelFile:
    if choice != DEFAULT:
        return _fetch_one(choice, paths)
    try:
        return _fetch_one(DEFAULT, paths)
    except ModelError as error:
        refusal = error.message
    try:
        model = _fetch_one(FALLBACK, paths)
    except ModelError:
        raise ModelError(f"{refusal}; the fallback {FALLBACK} could not be had either", _HINT) from None
    notify(f"{refusal}. Using {FALLBACK} instead; `mem model use default` tries again")
    return model


def _fetch_one(choice: str, paths: Paths) -> ModelFile:
    model = catalog.place_of(choice, paths)
    if os.path.isfile(model.path) and is_intact(model):
        return model
    staging = os.path.join(paths.models, "incoming")
    shutil.rmtree(staging, ignore_errors=True)  # what an interrupted run left
    files.make_private_folder(staging)
    try:
        with files.writing(paths.models):
            ready = (
                _download_pinned(staging)
                if choice in (DEFAULT, catalog.BGE.repository)
                else _build(choice, model.name, staging)
            )
            files.write_atomically(model.path + ".sha256", sha256_of(ready).encode())
            with files.replacing(model.path, 0o644) as scratch:
                os.replace(ready, scratch)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    files.remove(model.path + ".failed")
    return model


def _download_pinned(staging: str) -> str:
    pin = catalog.BGE
    path = _download(pin.repository, pin.file, staging, pin.revision)
    if os.path.getsize(path) != pin.size or sha256_of(path) != pin.sha256:
        raise ModelError(f"the download of {pin.file} does not have the expected hash", _HINT)
    return path


def _build(choice: str, model_name: str, staging: str) -> str:
    from memlib.embed import convert

    folder = choice
    if model_choice.is_hub_name(choice):
        folder = staging
        *small_files, weights = convert.REQUIRED_FILES
        for name in small_files:
            _download(choice, name, staging)
        convert.check_convertible(staging, choice)
        with _hub_errors(choice):
            from huggingface_hub import list_repo_files

            has_pooling = convert.POOLING_FILE in list_repo_files(choice)
        if has_pooling:
            _download(choice, convert.POOLING_FILE, staging)
        _download(choice, weights, staging)
    target = os.path.join(staging, "converted.gguf")
    convert.convert(folder, model_name, target)
    return target


@contextmanager
def _hub_errors(repository: str) -> Iterator[None]:
    # The hub's library reads these from the process's own variables, as it is imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if sys.stderr.isatty() else "1")
    try:
        yield
    except Exception as error:  # the hub's releases raise the errors of different HTTP libraries
        if isinstance(error, OSError) and error.errno and error.filename:
            raise write_failure(error, error.filename) from error
        cause = error.__cause__ or error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        reason = f"the hub answered {status}" if status else str(cause).strip().partition("\n")[0][:160]
        raise ModelError(
            f"cannot download {repository} ({reason})", _HINT, code="model_unavailable"
        ) from error


def _download(repository: str, name: str, staging: str, revision: str | None = None) -> str:
    with _hub_errors(repository):
        from huggingface_hub import hf_hub_download

        return hf_hub_download(repository, name, revision=revision, local_dir=staging, cache_dir=staging)
