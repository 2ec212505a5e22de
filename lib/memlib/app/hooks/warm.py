"""Answering events in a process that lives on. It keeps imports, the model and connections, but no settings."""

from __future__ import annotations

import gc
import os
import shutil
import subprocess
import threading
from contextlib import closing, suppress

from memlib.app.gate.answer import answer_call
from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.base import paths, pauses, version
from memlib.store import spares
from memlib.store.workspace import Workspace

_USUAL_GC_THRESHOLD = 700
_TRIAL_PROMPT = "Why does the build fail after the upgrade?"


class WarmHooks:
    def __init__(self, env: paths.Environment, db: str | None = None, cwd: str | None = None) -> None:
        self._env, self._db, self._cwd = env, db, cwd
        self._installation = self._installed()
        self._first = threading.Lock()  # taken for good by the first to warm up

    def warm_up(self) -> None:
        """Begin to load, in the background, what a prompt needs."""
        if self._first.acquire(blocking=False):
            spares.keep()
            threading.Thread(target=self._load, daemon=True).start()

    @property
    def is_outdated(self) -> bool:
        """Whether mem has been upgraded or removed since this process started."""
        return self._installed() != self._installation

    def answer(self, host: str, raw: bytes, features: str = "", *, gate: bool = False) -> str:
        """What `mem hook`, or `mem-gate`, would print."""
        if self.is_outdated:
            return self._ask_new_release(host, raw, features, gate)
        self.warm_up()
        delivery = Delivery(host, raw, self._env, self._db, features)
        if gate:
            return answer_call(delivery, is_alone=False)
        return answer_event(delivery)

    def _program(self, name: str) -> str | None:
        return shutil.which(name, path=self._env.get("PATH"))

    def _installed(self) -> list[tuple[int, int] | None]:
        """An installer replaces the library's files. Nix leaves them, and points the program elsewhere."""
        return [_identity(version.__file__), _identity(self._program("mem"))]

    def _ask_new_release(self, host: str, raw: bytes, features: str, gate: bool) -> str:
        if not (program := self._program("mem-gate" if gate else "mem")):
            return ""
        words = [] if gate else ["hook", "--with", features]
        command = [program, *words, "--host", host, "--db", self._db or ""]
        done = subprocess.run(command, input=raw, capture_output=True, env=dict(self._env), check=False)
        return done.stdout.decode(errors="replace").strip()

    def _load(self) -> None:
        with suppress(Exception):  # a real event meets the same fault, and records it
            from memlib.app.hooks import narrator, steps  # noqa: F401
            from memlib.recall import injection

            for kind in ("prompt", "before_tool", "after_tool"):
                steps.STEPS[kind]()
            with closing(Workspace(self._cwd, self._db, env=self._env)) as workspace:
                workspace.author, workspace.in_hook = "agent", True
                if workspace.config.flag("hooks.prompt") and not pauses.is_resting(
                    workspace.paths, self._env
                ):
                    injection.pick_memories(workspace, _TRIAL_PROMPT)
        # Collecting was put off for the imports. From here on, each event's garbage must go.
        gc.collect()
        gc.freeze()
        gc.set_threshold(_USUAL_GC_THRESHOLD)


def _identity(path: str | None) -> tuple[int, int] | None:
    try:
        status = os.stat(path or "")
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
