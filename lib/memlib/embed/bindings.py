"""llama.cpp's C interface, without the rest of the `llama_cpp` package."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections import deque
from functools import cache
from typing import Any

from memlib.base import programs
from memlib.base.errors import ModelError

_PACKAGE = "llama_cpp"
_LOG_ERROR_LEVELS = (3, 4)  # releases differ on which of these means "error"
recent_errors: deque[str] = deque(maxlen=4)
_log_callbacks: list[object] = []  # C holds only a pointer to it


def _import_bindings_alone() -> Any:
    """The package's `__init__` also imports its chat formats, templates and caches, so a stand-in takes its place.

    With 10,000 memories, the prompt hook takes 15 to 16 bare Python starts this way, and 19 to 22 with a plain
    import. Its limit is 20.
    """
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
    with programs.own_variable("GGML_METAL_DEVICES", "0"):  # to list one is to compile its shaders
        bindings.llama_backend_init()
        bindings.llama_supports_gpu_offload()  # any question about devices lists them, once and for all
    return bindings
