"""`mem pause`, as a file that every hook looks at. It keeps past pauses too, as spans of time."""

from __future__ import annotations

import json
import os

from memlib.base import files, times
from memlib.base.paths import Environment, Paths

_OPEN_END = "9999"


def _path(paths: Paths) -> str:
    return os.path.join(paths.data, "pauses.json")


def pauses(paths: Paths) -> list[list[str]]:
    try:
        with open(_path(paths), opener=files.regular_only) as file:
            return [[start, end] for start, end in json.load(file)]
    except (OSError, ValueError, TypeError):
        return []


def is_paused(paths: Paths) -> bool:
    return any(end == _OPEN_END for _, end in pauses(paths))


def is_disabled(env: Environment) -> bool:
    return env.get("MEM_DISABLE", "").lower() not in ("", "0", "false", "no")


def is_resting(paths: Paths, env: Environment) -> bool:
    return is_disabled(env) or is_paused(paths)


def set_paused(paths: Paths, paused: bool) -> None:
    if paused != is_paused(paths):
        now = times.now()
        spans = [[start, now if end == _OPEN_END else end] for start, end in pauses(paths)]
        if paused:
            spans.append([now, _OPEN_END])
        files.write_atomically(_path(paths), json.dumps(spans).encode())
