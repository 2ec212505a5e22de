"""Connections that a living process puts by between two uses, so that no answer waits for one to close.

SQLite itself notices what other processes write. A file that was removed or replaced is noticed here.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import apsw

if TYPE_CHECKING:
    from threading import Event

MOST = 8


class Handle(apsw.Connection):
    """It knows how it was set up, since setting it up again would throw away its prepared statements."""

    def __init__(self, name: str, flags: int = apsw.SQLITE_OPEN_READWRITE) -> None:
        self.inode = inode_of(name)
        super().__init__(name, flags)
        self.is_durable: bool | None = None
        self.closes_at = 0.0
        self._functions: dict[str, Callable[..., Any]] = {}

    def define(self, name: str, function: Callable[..., Any]) -> None:
        functions = self._functions
        if name not in functions:
            self.create_scalar_function(name, lambda *arguments: functions[name](*arguments))
        functions[name] = function


# By path. Only `pop` and `setdefault` change it, so two threads never hold one connection.
_spares: dict[str, Handle] = {}
_news: Event | None = None  # for the thread that closes them, in a process that keeps any


def inode_of(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def keep() -> None:
    """For a process that answers many events."""
    import atexit
    import threading

    global _news
    if not _news:
        _news = threading.Event()
        threading.Thread(target=_close_when_due, args=(_news,), daemon=True).start()
        atexit.register(stop_keeping)
        os.register_at_fork(after_in_child=_disown)


def _disown() -> None:
    """A child may neither use its parent's connections nor close them."""
    global _news
    _news = None


def stop_keeping() -> None:
    global _news
    news, _news = _news, None
    if news:
        news.set()
        for path in list(_spares):
            _close(path)


def put_by(path: str, handle: Handle, seconds: float) -> bool:
    """To be closed unless it is taken within `seconds`. False if it is still the caller's to close."""
    if not (news := _news) or len(_spares) >= MOST:
        return False
    handle.closes_at = time.monotonic() + seconds
    is_kept = _spares.setdefault(path, handle) is handle
    news.set()
    return is_kept


def take(path: str) -> Handle | None:
    """One that has this very file open."""
    handle = _spares.pop(path, None) if _news else None
    if handle and handle.inode != inode_of(path):
        handle.close(force=True)
        return None
    return handle


def _close(path: str) -> None:
    if handle := _spares.pop(path, None):
        handle.close(force=True)


def _close_when_due(news: Event) -> None:
    while news is _news:
        news.clear()
        when, path = min(((each.closes_at, path) for path, each in _spares.copy().items()), default=(0, ""))
        if not news.wait(when - time.monotonic() if path else None):
            _close(path)
