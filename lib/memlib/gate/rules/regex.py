"""Running rules' regular expressions in a child process, which the system ends if one takes too long.

A signal handler would not do: it needs the main thread, and `re` can run for seconds before it looks for signals.
"""

from __future__ import annotations

import os
import re
import signal
import time
import warnings
from collections.abc import Sequence

PATTERN_SECONDS = 0.25  # of processor time, so that a busy machine costs no rule its turn
TOTAL_SECONDS = 1.5
_FOUND, _ABSENT = "+", "-"


def search_each(searches: Sequence[tuple[str, str]]) -> list[bool | str]:
    """For each pattern and text, whether it is found, or else what is wrong with the pattern."""
    deadline = time.monotonic() + TOTAL_SECONDS
    answers: list[bool | str] = []
    while len(answers) < len(searches) and time.monotonic() < deadline:
        lines, was_ended = _in_child(searches[len(answers) :], deadline)
        answers += [line == _FOUND if line in (_FOUND, _ABSENT) else line for line in lines]
        if was_ended:
            answers.append(f"ran for over {PATTERN_SECONDS} seconds")
    answers += ["was not tried, because other patterns used up the time"] * (len(searches) - len(answers))
    return answers[: len(searches)]


def _in_child(searches: Sequence[tuple[str, str]], deadline: float) -> tuple[list[str], bool]:
    reader, writer = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of forking with threads: the child takes no lock of theirs
        child = os.fork()
        if not child:
            try:
                signal.signal(signal.SIGPROF, signal.SIG_DFL)
                for pattern, text in searches:
                    if time.monotonic() < deadline:
                        signal.setitimer(signal.ITIMER_PROF, PATTERN_SECONDS)
                        os.write(writer, _search(pattern, text).encode("unicode_escape") + b"\n")
            finally:
                os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        lines = pipe.read().decode().splitlines()
    return lines, os.waitpid(child, 0)[1] != 0


def _search(pattern: str, text: str) -> str:
    try:
        return _FOUND if re.search(pattern, text, re.MULTILINE) else _ABSENT
    except Exception as error:  # besides re.error: too deep, too large, too many repeats
        return f"is not a regular expression: {error}"
