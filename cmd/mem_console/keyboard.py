"""Single key presses from a terminal."""

from __future__ import annotations

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

END = "\x04"  # Ctrl-D, which also stands for a terminal that has gone
_SEQUENCE_SECONDS = 0.05  # between the bytes of one key
_MARK_PASTES, _PLAIN_PASTES = "\x1b[?2004h", "\x1b[?2004l"
_PASTE_START, _PASTE_END = b"[200~", b"[201~"


class Keyboard:
    """While it is entered, keys come one by one and are not echoed."""

    def __init__(self) -> None:
        self._fd = sys.stdin.fileno()
        self._settings = termios.tcgetattr(self._fd)

    def __enter__(self) -> Keyboard:
        tty.setcbreak(self._fd, termios.TCSANOW)
        print(_MARK_PASTES, end="", flush=True)
        return self

    def __exit__(self, *_: object) -> None:
        print(_PLAIN_PASTES, end="", flush=True)
        termios.tcsetattr(self._fd, termios.TCSANOW, self._settings)

    @contextmanager
    def released(self) -> Iterator[None]:
        """For an editor, a pager or a line of input."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def has_key(self, seconds: float = 0) -> bool:
        return bool(select.select([self._fd], [], [], seconds)[0])

    def key(self) -> str:
        """Empty for an arrow or the like, and for pasted text: their letters are no commands."""
        first = os.read(self._fd, 1)
        if first != b"\x1b":
            return first.decode(errors="ignore") if first else END
        rest = b""
        while not _is_whole(rest) and self.has_key(1 if rest.startswith(_PASTE_START) else _SEQUENCE_SECONDS):
            if not (more := os.read(self._fd, 1)):
                return END
            rest += more
        return ""


def _is_whole(sequence: bytes) -> bool:
    """Of the bytes after an escape."""
    if sequence.startswith(_PASTE_START):
        return sequence.endswith(_PASTE_END)
    if sequence[:1] in (b"[", b"O"):
        return len(sequence) > 1 and sequence[-1:] >= b"@"
    return bool(sequence)
