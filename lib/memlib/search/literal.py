"""Finding rows by a substring or a regular expression."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from memlib.base.errors import InvalidInputError
from memlib.search.corpus import Corpus

REGEX_SECONDS = 10


def _like(text: str) -> str:
    return "%" + re.sub(r"([%_\\])", r"\\\1", text) + "%"


def _contains(corpus: Corpus) -> str:
    return " OR ".join(f"t.{column} LIKE :like ESCAPE '\\'" for column in corpus.text_columns)


def rows_containing(corpus: Corpus, text: str, limit: int) -> list[int]:
    """The newest rows that hold `text`, whatever the case of its ASCII letters. This reads the whole table."""
    return [row for (row,) in corpus.select("n", _contains(corpus), f"LIMIT {limit}", like=_like(text))]


def which_contain(corpus: Corpus, text: str, rows: list[int]) -> list[int]:
    return [
        row for row, holds in corpus.look_up(f"n, {_contains(corpus)}", "n", rows, like=_like(text)) if holds
    ]


def compile_regex(pattern: str) -> re.Pattern[str]:
    """Case is ignored unless the pattern has a capital letter."""
    has_capital = any(letter.isupper() for letter in re.sub(r"\\.", "", pattern))
    try:
        return re.compile(pattern, re.MULTILINE | (0 if has_capital else re.IGNORECASE))
    except (re.error, RecursionError, OverflowError) as error:
        raise InvalidInputError(
            f"not a regular expression: {error}", "Mend it, or leave out --regex."
        ) from None


def rows_matching(corpus: Corpus, pattern: str, limit: int) -> list[int]:
    """The newest rows in which `pattern` is found."""
    regex = compile_regex(pattern)
    rows = corpus.select(", ".join(["n", *corpus.text_columns]), "1")
    with _time_limit():
        return list(
            islice((row for row, *texts in rows if any(regex.search(text) for text in texts if text)), limit)
        )


@contextmanager
def _time_limit() -> Iterator[None]:
    """A pattern can backtrack for ever, and only a signal interrupts it."""
    import signal
    import threading

    def give_up(*_: object) -> None:
        raise InvalidInputError(
            f"the regular expression ran for over {REGEX_SECONDS} seconds", "Simplify it."
        )

    if threading.current_thread() is not threading.main_thread() or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return
    previous = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, REGEX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
