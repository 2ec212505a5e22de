"""Dates as people type them."""

from __future__ import annotations

import re
import warnings
from datetime import UTC, datetime, timedelta

from memlib.base.errors import InvalidInputError
from memlib.base.times import DAY, iso

_UNIT_SECONDS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), DAY),
    **dict.fromkeys(("w", "wk", "week"), 7 * DAY),
    **dict.fromkeys(("mo", "month"), 30 * DAY),
    **dict.fromkeys(("y", "yr", "year"), 365 * DAY),
}
_SPAN = re.compile(
    r"(?P<ahead>in |next )?(?P<back>last )?(?P<count>\d{1,9})? ?(?P<unit>[a-z]+?)s?(?P<ago> ago)?"
)
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_HINT = "Write it as 2027-03-31, 2027-03-31T12:00Z, 31 March 2027, yesterday or 30d."
_MAX_LENGTH = 100


def parse_time(text: str | datetime, *, ahead: bool = False, end_of_day: bool = False) -> str:
    """`text` as a stored time. A time without a zone is local.

    A bare span such as `30d` counts back from now, or forward if `ahead`.
    A bare day means its first second, or its last if `end_of_day`.
    """
    try:
        moment = text if isinstance(text, datetime) else _parse(" ".join(text.split()), ahead, end_of_day)
        return iso(moment.astimezone(UTC).timestamp())  # which overflows past the year 9999
    except (ValueError, OverflowError, OSError):
        raise InvalidInputError(f"cannot read {str(text)[:_MAX_LENGTH]!r} as a time", _HINT) from None


def _parse(text: str, ahead: bool, end_of_day: bool) -> datetime:
    now, word = datetime.now(), text.lower()
    clock = (23, 59, 59) if end_of_day else (0, 0, 0)
    today = datetime(now.year, now.month, now.day, *clock)
    if len(text) > _MAX_LENGTH or re.fullmatch(r"\d{1,3}|\d+ ?m", word):  # minutes or months?
        raise ValueError(text)
    if word == "now":
        return now
    if word in _NAMED_DAYS:
        return today + timedelta(days=_NAMED_DAYS[word])
    span = _SPAN.fullmatch(word)
    if span and span["unit"] in _UNIT_SECONDS:
        forward = span["ahead"] or (ahead and not span["ago"] and not span["back"])
        length = timedelta(seconds=int(span["count"] or 1) * _UNIT_SECONDS[span["unit"]])
        return now + length if forward else now - length
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return datetime.fromisoformat(text).replace(hour=clock[0], minute=clock[1], second=clock[2])
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?", text):
        return datetime.fromisoformat(text)
    return _parse_spelled(
        text, today.replace(month=12, day=31) if end_of_day else today.replace(month=1, day=1)
    )


def _parse_spelled(text: str, default: datetime) -> datetime:
    from dateutil import parser

    if not re.search(r"\d{4}|\d+[./-]\d+[./-]\d+", text):
        raise InvalidInputError(f"the date {text!r} has no year", _HINT)
    if ":" in text:
        default = default.replace(hour=0, minute=0, second=0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # dateutil would only warn, and then ignore an unknown zone
        try:
            month_first = parser.parse(text, default=default)
            day_first = parser.parse(text, default=default, dayfirst=True)
        except Warning:
            raise ValueError(text) from None
    if month_first != day_first and not re.match(r"\d{4}", text):
        raise InvalidInputError(
            f"the date {text!r} is ambiguous", f"Write {day_first:%Y-%m-%d} or {month_first:%Y-%m-%d}."
        )
    return month_first
