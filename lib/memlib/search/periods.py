"""The time that a question speaks of, such as "yesterday" or "in March"."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from memlib.base.times import iso

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMBERS = {
    "a": 1,
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "a few": 3,
    "a couple of": 2,
}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + "|sept)"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
Span = tuple[datetime, datetime]


class Period(NamedTuple):
    start: str
    end: str  # just after it
    words: str  # as the question has them


def _days(first: datetime, count: int = 1) -> Span:
    return first, first + timedelta(days=count)


def _month(year: int, month: int) -> Span:
    return datetime(year, month, 1), datetime(year + month // 12, month % 12 + 1, 1)


def _by_calendar(match: re.Match[str], today: datetime) -> Span:
    """Without a year, the latest such date that has begun."""
    fields = match.groupdict()
    year = int(fields.get("year") or today.year)
    if not (name := fields.get("month")):
        return datetime(year, 1, 1), datetime(year + 1, 1, 1)
    month = int(name) if name.isdecimal() else [each[:3] for each in _MONTHS].index(name[:3]) + 1
    day = int(fields.get("day") or 0)
    if not fields.get("year") and (month, day) > (today.month, today.day):
        year -= 1
    return _days(datetime(year, month, day)) if day else _month(year, month)


def _this_or_last(match: re.Match[str], today: datetime) -> Span:
    back = match["which"] == "last"
    if match["unit"] == "week":
        return _days(today - timedelta(days=today.weekday() + 7 * back), 7)
    if match["unit"] == "month":
        inside = today.replace(day=1) - timedelta(days=back)
        return _month(inside.year, inside.month)
    return datetime(today.year - back, 1, 1), datetime(today.year - back + 1, 1, 1)


def _counted(match: re.Match[str], today: datetime) -> Span:
    unit = _UNIT_DAYS[match["unit"]]
    then = today - timedelta(days=unit * (_NUMBERS.get(match["count"]) or int(match["count"])))
    return (
        _days(then - timedelta(days=unit // 2), unit) if match[0].endswith("ago") else (then, _days(today)[1])
    )


def _weekday(match: re.Match[str], today: datetime) -> Span:
    return _days(today - timedelta(days=(today.weekday() - _WEEKDAYS.index(match[1]) - 1) % 7 + 1))


_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) (?P<unit>day|week|month|year)s?"
_FORMS: list[tuple[str, Callable[[re.Match[str], datetime], Span]]] = [
    (rf"{_YEAR}-(?P<month>\d\d)-{_DAY}", _by_calendar),
    (rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}", _by_calendar),
    (rf"{_MONTH}\.? {_DAY}, ?{_YEAR}", _by_calendar),
    (rf"{_MONTH}\.? {_DAY} {_YEAR}", _by_calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _by_calendar),
    (rf"on (?:the )?{_DAY} (?:of )?{_MONTH}", _by_calendar),
    (rf"on {_MONTH} {_DAY}", _by_calendar),
    (rf"(?:in|during|last|early|late|mid) {_MONTH}", _by_calendar),
    (rf"(?:in|during|of) {_YEAR}", _by_calendar),
    ("yesterday|last night", lambda _, today: _days(today - timedelta(days=1))),
    ("today|this (?:morning|afternoon|evening)", lambda _, today: _days(today)),
    (rf"{_COUNT} ago", _counted),
    (rf"(?:last|past) {_COUNT}", _counted),
    ("(?P<which>this|last) (?P<unit>week|month|year)", _this_or_last),
    (f"(?:on|last) ({'|'.join(_WEEKDAYS)})", _weekday),
]
_CUES = frozenset(
    [
        *(name[:3] for name in _MONTHS),
        "yes",
        "tod",
        "ago",
        "las",
        "pas",
        "thi",
        *(name[:3] for name in _WEEKDAYS),
    ]
)


def period_in(question: str, now: datetime | None = None) -> Period | None:
    """In local time."""
    text = question.lower()
    if not any(word[:3] in _CUES or word[:2] in ("19", "20") for word in text.split()):
        return None  # compiling the patterns takes longer than most searches
    today = (now or datetime.now()).replace(hour=0, minute=0, second=0, microsecond=0)
    for form, read in _FORMS:
        if match := re.search(rf"\b(?:{form})\b", text):
            try:
                start, end = read(match, today)
                return Period(iso(start.timestamp()), iso(end.timestamp()), match[0])
            except (ValueError, OverflowError):  # no such day
                continue
    return None
