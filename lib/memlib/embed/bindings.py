"""llama.cpp's C interface, without the rest of the `llama_cpp` package.

The package's own `__init__` also imports its chat formats, templates and caches, which take several
times as long as loading a model does.
"""

from __future__ import annotations

import ctypes
import importlib
import importlib.util
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from memlib.base.errors import ModelError

_PACKAGE = "llama_cpp"
_LOG_ERROR_LEVELS = (3, 4)  # releases differ on which of these means "error"
recent_errors: deque[str] = deque(maxlen=4)
_log_callbacks: list[object] = []  # C holds only a pointer to it


def _import_bindings_alone() -> Any:
    spec = None if _PACKAGE in sys.modules else importlib.util.find_spec(_PACKAGE)
    if spec is None:
        return importlib.import_module(f"{_PACKAGE}.llama_cpp")
    sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)  # in place, but never run
    try:
        return importlib.import_module(f"{_PACKAGE}.llama_cpp")
    finally:  # a program that imports the package later must get all of it
        for name in [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]:
            del sys.modules[name]


def _note(level: int, text: bytes, _data: object) -> None:
    if level in _LOG_ERROR_LEVELS and (b"error" in text or b"failed" in text):
        recent_errors.append(text.decode(errors="replace").strip())


@cache
def library() -> Any:
    """The bindings, with llama.cpp's logging kept off the standard streams."""
    try:
        bindings = _import_bindings_alone()
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelError(f"cannot load llama.cpp: {error}", "Reinstall mem.") from error
    _log_callbacks.append(bindings.llama_log_callback(_note))
    bindings.llama_log_set(_log_callbacks[0], None)
    bindings.llama_backend_init()
    return bindings


@contextmanager
def unlogged() -> Iterator[None]:
    """Loading logs hundreds of lines, and `_note` would wait for Python's lock at each while another thread works."""
    bindings = library()
    # There is no switch for the log, so it goes to a C function that reads no argument and changes nothing.
    bindings.llama_log_set(ctypes.cast(bindings.llama_max_devices, bindings.llama_log_callback), None)
    try:
        yield
    finally:
        bindings.llama_log_set(_log_callbacks[0], None)
