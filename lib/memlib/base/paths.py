"""Where mem keeps things: the XDG folders, on Linux and macOS alike, unless MEM_HOME is set."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping

from memlib.base.errors import NotFoundError
from memlib.base.record import Record

REPOSITORY_CONFIG = ".mem/config.toml"
Environment = Mapping[str, str]


class Paths(Record):
    data: str
    cache: str
    models: str
    bundled_models: str  # a read-only folder that a package may bring, or ""
    db: str
    user_config: str
    system_config: str


def absolute(path: str | os.PathLike[str]) -> str:
    expanded = os.path.expanduser(path)
    if expanded.partition("/")[0] == "~":
        raise _homeless()
    return os.path.abspath(expanded)


def _homeless() -> NotFoundError:
    return NotFoundError("mem cannot tell where your home folder is", "Set HOME or MEM_HOME to a full path.")


def _usual_folder(find: Callable[[], str]) -> str:
    """A relative one would put private data into whatever repository mem is run in."""
    try:
        folder = find()
    except RuntimeError:  # from some releases of platformdirs; others leave the `~`
        raise _homeless() from None
    if not os.path.isabs(folder):
        raise _homeless()
    return folder


def locate(env: Environment, db: str | os.PathLike[str] | None = None) -> Paths:
    if env.get("MEM_HOME"):
        data = config = absolute(env["MEM_HOME"])
        cache = os.path.join(data, "cache")
    else:
        from platformdirs.unix import Unix

        folders = Unix("mem")  # on macOS too, where users' files have always been under XDG's folders
        data = _usual_folder(lambda: folders.user_data_dir)
        config = _usual_folder(lambda: folders.user_config_dir)
        cache = _usual_folder(lambda: folders.user_cache_dir)
    return Paths(
        data=data,
        cache=cache,
        models=absolute(env.get("MEM_MODEL_CACHE") or os.path.join(cache, "models")),
        bundled_models=env.get("MEM_BUNDLED_MODELS", ""),
        db=absolute(db or env.get("MEM_DB") or os.path.join(data, "mem.db")),
        user_config=os.path.join(config, "config.toml"),
        system_config=env.get("MEM_SYSTEM_CONFIG") or "/etc/mem/config.toml",
    )
