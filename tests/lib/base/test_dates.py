import pytest

from memlib import InvalidInputError
from memlib.base import times
from memlib.base.dates import parse_time


@pytest.mark.parametrize(
    "text",
    ["2027-03-31", "2027/3/31", "31 March 2027", "Mar 31, 2027", "31.03.2027", "03/31/2027", " 20270331 "],
)
def test_spellings_of_one_day_agree(text):
    assert parse_time(text) == "2027-03-31T00:00:00Z"
    assert parse_time(text, end_of_day=True) == "2027-03-31T23:59:59Z"


def test_a_zone_is_converted_to_utc():
    assert parse_time("2027-03-31T01:30:00+02:00") == "2027-03-30T23:30:00Z"


def test_a_span_counts_back_or_ahead():
    assert parse_time("30d") < parse_time("2 weeks ago") < parse_time("yesterday") < times.now()
    assert times.now() < parse_time("30d", ahead=True) < parse_time("in 2 months")


def test_an_ambiguous_date_names_both_readings():
    with pytest.raises(InvalidInputError, match="2027-02-01 or 2027-01-02"):
        parse_time("01/02/2027")


@pytest.mark.parametrize(
    "text", ["soon", "5", "3m", "2027-13-45", "March 5", "999999999y", "1 May 2027 10:00 XQZ"]
)
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(InvalidInputError):
        parse_time(text)
