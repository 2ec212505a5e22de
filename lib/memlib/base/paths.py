"""Where mem keeps things: the XDG folders, on Linux and macOS alike, unless MEM_HOME is set."""

from __future__ import annotations

import os
from collections.abc import Mapping

from memlib.base.record import Record

REPOSITORY_CONFIG = ".mem/config.toml"


class Paths(Record):
    data: str
    cache: str
    models: str
    db: str
    user_config: str
    system_config: str


def absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(path))


def locate(env: Mapping[str, str], db: str | os.PathLike[str] | None = None) -> Paths:
    def xdg(variable: str, default: str) -> str:
        base = env.get(variable, "")
        return os.path.join(base if os.path.isabs(base) else absolute(default), "mem")

    if env.get("MEM_HOME"):
        data = config = absolute(env["MEM_HOME"])
        cache = os.path.join(data, "cache")
    else:
        data = xdg("XDG_DATA_HOME", "~/.local/share")
        config = xdg("XDG_CONFIG_HOME", "~/.config")
        cache = xdg("XDG_CACHE_HOME", "~/.cache")
    return Paths(
        data=data,
        cache=cache,
        models=absolute(env.get("MEM_MODEL_CACHE") or os.path.join(cache, "models")),
        db=absolute(db or env.get("MEM_DB") or os.path.join(data, "mem.db")),
        user_config=os.path.join(config, "config.toml"),
        system_config=env.get("MEM_SYSTEM_CONFIG") or "/etc/mem/config.toml",
    )
