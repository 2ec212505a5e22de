"""`mem hook --serve`, for a plugin: a line of JSON in for each event, and a line out, until the input ends."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from memlib.app.hooks.warm import WarmHooks
from memlib.base.record import Json
from memlib.hosts.wiring.launch import LINK_FOLDER
from memlib.store import spares


def serve(host: str, db: str | None, cwd: str | None) -> None:
    # As a hook's command does. Or else, after an upgrade, the new gate would not be found, and a call go unchecked.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.expanduser(f"~/{LINK_FOLDER}")])
    hooks = WarmHooks(os.environ, db, cwd)
    out, turn = os.dup(1), threading.Lock()
    os.dup2(2, 1)  # whatever else prints, native code too

    def answer(request: Json) -> None:
        event, features = json.dumps(request["event"]).encode(), request.get("with", "")
        text = hooks.answer(host, event, features, gate=request.get("gate", False))
        line = json.dumps({"id": request["id"], "answer": text, "outdated": hooks.is_outdated})
        with turn, suppress(OSError), open(out, "w", closefd=False) as stream:
            stream.write(line + "\n")

    hooks.warm_up()
    busy: list[threading.Thread] = []
    for request in _requests():
        thread = threading.Thread(target=answer, args=(request,))
        thread.start()
        busy = [*filter(threading.Thread.is_alive, busy), thread]
    for thread in busy:
        thread.join()
    spares.stop_keeping()


def _requests() -> Iterator[Json]:
    for line in filter(bytes.strip, sys.stdin.buffer):
        try:
            request = json.loads(line)
        except ValueError:
            request = None
        if isinstance(request, dict) and {"id", "event"} <= request.keys():
            yield request
        else:
            os.write(2, b"mem hook --serve: each line must be a JSON object with `id` and `event`\n")
