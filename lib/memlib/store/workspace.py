"""Where one call runs: its folder, checkout, configuration and database."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from memlib.base import model_choice, paths
from memlib.base.config import Config
from memlib.base.errors import NotFoundError
from memlib.base.git import Checkout, find_checkout
from memlib.base.paths import Environment
from memlib.base.record import Json

if TYPE_CHECKING:
    from memlib.store.database import Database

PathLike = str | os.PathLike[str]


class Workspace:
    """Nothing is read until it is needed, and nothing is created until something is written."""

    def __init__(
        self,
        cwd: PathLike | None = None,
        db: PathLike | None = None,
        *,
        env: Environment,
        on_warning: Callable[[str], None] | None = None,
    ) -> None:
        try:
            self.cwd = paths.absolute(cwd) if cwd else os.getcwd()
        except FileNotFoundError:
            raise NotFoundError(
                "the working folder has been deleted", "Change to another, or pass --cwd."
            ) from None
        if not os.path.isdir(self.cwd):
            raise NotFoundError(f"there is no folder {self.cwd}")
        self.env = env  # the library reads variables here, never from its process
        self.paths = paths.locate(env, db)
        self.warnings: list[str] = []
        self._on_warning = on_warning
        self._model: str | None = None
        self.in_hook = False  # so nothing slow may be done
        self.files_at_hand: list[str] = []  # that the hook was called for
        # Told of each finished change to memories, with the last sequence number from before it.
        self.after_save: Callable[[Workspace, int], None] | None = None
        # Who is writing. A program that knows better than the environment says so.
        self.author = "user"
        self.host: str | None = None
        self.session: str | None = None

    @cached_property
    def db(self) -> Database:
        from memlib.store.database import Database

        return Database(self.paths.db, self.warn, follow_up=self)

    @cached_property
    def checkout(self) -> Checkout | None:
        return find_checkout(self.cwd)

    @cached_property
    def config(self) -> Config:
        config = Config(self.paths, self.checkout.root if self.checkout else None, self.env, self.warn)
        if mistake := config.repository_mistake:
            if self.author != "agent":
                raise mistake
            self.warn(f"going without the repository's settings: {mistake}")  # an agent may not mend them
        if self._model:
            config.override("model", self._model, "job")
        return config

    def moved_to(self, folder: str) -> Workspace:
        """The same database and job settings, seen from another folder."""
        moved = Workspace(folder, self.db.path, env=self.env, on_warning=self.warn)
        moved.db, moved.paths, moved._model = self.db, self.paths, self._model
        return moved

    @property
    def model(self) -> str:
        return model_choice.normalise(self.config.text("model"))

    def job_settings(self) -> Json:
        """What a job must carry for `for_job`."""
        return {"model": self.model, "models": self.paths.models, "cache": self.paths.cache}

    def for_job(self, settings: Json) -> Workspace:
        """With the model and caches of whoever asked for a job, in place of the worker's own."""
        moved = self.moved_to(self.cwd)
        moved.paths = self.paths.replace(models=settings["models"], cache=settings["cache"])
        moved._model = settings["model"]
        return moved

    @property
    def syncs(self) -> bool:
        return bool(self.config.text("remote.url"))

    def request_sync(self, *, at_once: bool = False) -> None:
        from memlib.store import jobs

        jobs.enqueue_sync(self.db, self.job_settings(), at_once=at_once)

    def wake_worker(self) -> None:
        """Start the worker if a job is due and none is running."""
        from memlib.store import jobs

        if jobs.next_due(self.db):
            self.start_unless_running("mem", "worker", jobs.worker_lock_path(self.db))

    def start_unless_running(self, program: str, command: str, lock_path: str) -> None:
        """Start one of mem's background commands, which holds `lock_path` for as long as it runs."""
        from memlib.base import files, programs

        if not self.config.flag("jobs.background"):
            return
        with files.lock(lock_path, wait=False) as idle:
            if not idle:
                return
        env = dict(self.env)
        if env.get("MEM_HOME"):  # it starts in another folder, where a relative path names something else
            env["MEM_HOME"] = self.paths.data
        if path := programs.find_program(program):
            programs.start_detached([path, "--db", self.db.path, command], env)
        else:
            self.warn(f"cannot find the `{program}` program to do background work. Run `{program} {command}`")

    def reload_config(self) -> None:
        self.__dict__.pop("config", None)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            if self._on_warning:
                self._on_warning(message)

    def close(self) -> None:
        if "db" in self.__dict__:
            self.db.release()
