from contextlib import closing
from datetime import date
from itertools import permutations

import pytest

import memlib
from memlib.facts import table
from memlib.store.database import Database

OWNERS = [("Red", "2021-01-01"), ("Green", "2022-01-01"), ("Blue", "2023-01-01")]


def objects(facts):
    return [fact.object for fact in facts]


def windows(facts):
    return [(fact.object, fact.valid_from[:10], fact.valid_to and fact.valid_to[:10]) for fact in facts]


@pytest.mark.parametrize("order", list(permutations(OWNERS)))
def test_history_can_be_entered_in_any_order_and_twice(mem, order):
    for team, day in order * 2:
        mem.kg_add("billing", "owned_by", team, valid_from=day, replace=True)
    assert windows(mem.kg_timeline("billing")) == [
        ("Red", "2021-01-01", "2022-01-01"),
        ("Green", "2022-01-01", "2023-01-01"),
        ("Blue", "2023-01-01", None),
    ]
    assert objects(mem.kg_timeline(limit=2)) == ["Green", "Blue"]
    for day, held in [
        (None, ["Blue"]),
        ("2020", []),
        ("31 Dec 2021", ["Red"]),
        (date(2022, 1, 1), ["Green"]),
    ]:
        assert objects(mem.kg_query("billing", as_of=day)) == held


def test_a_value_can_change_and_change_back_at_once(mem):
    for version in ("14", "15", "14"):
        saved = mem.kg_add("shop", "runs_on", version, replace=True)
    assert objects(saved.replaced) == ["15"]
    assert objects(mem.kg_query("shop")) == objects(mem.kg_query("shop", as_of="today")) == ["14"]
    assert objects(mem.kg_timeline("shop")) == ["14", "15", "14"]


def test_a_dated_value_replaces_an_undated_one_unless_it_is_over(mem):
    mem.kg_add("shop", "uses", "MySQL")
    mem.kg_add("shop", "uses", "Oracle", valid_from="2001", valid_to="2005", replace=True)
    assert objects(mem.kg_query("shop")) == ["MySQL"]
    mem.kg_add("shop", "uses", "Postgres", valid_from="2020", replace=True)
    assert objects(mem.kg_query("shop")) == ["Postgres"]


def test_a_planned_change_waits_for_its_day(mem):
    mem.kg_add("shop", "region", "east")
    mem.kg_add("shop", "region", "west", valid_from="in 30d", replace=True)
    assert objects(mem.kg_query("shop")) == objects(mem.search("region")) == ["east"]
    assert objects(mem.kg_query("shop", as_of="in 31d")) == ["west"]
    mem.kg_invalidate("shop", "region", "west")
    assert mem.kg_query("shop", as_of="in 31d") == []


def test_names_match_whatever_their_case_and_repeats_do_not_pile_up(mem):
    first = mem.kg_add("Straße API", "depends_on", "Redis")
    again = mem.kg_add(" STRASSE  api", "Depends On", "redis", valid_from="2020-05-01")
    assert (again.id, again.existing, again.valid_from) == (first.id, True, "2020-05-01T00:00:00Z")
    mem.kg_add("redis", "hosted_in", "100% 'east'")
    assert objects(mem.kg_query("REDIS", direction="in")) == ["Redis"]
    assert objects(mem.kg_query("REDIS", direction="outgoing")) == ["100% 'east'"]
    assert len(mem.kg_query("redis")) == len(mem.kg_timeline()) == 2
    assert objects(mem.kg_query(predicate="depends-on")) == ["Redis"]
    assert mem.kg_query("%") == []


def test_ending_facts_keeps_them_and_can_be_undone(mem):
    first, *_ = [mem.kg_add("shop", "uses", name, valid_from="2020") for name in "ABCD"]
    assert objects(mem.kg_invalidate(first.id, at="2021-02-03")) == ["A"]
    assert objects(mem.kg_invalidate("Shop", "USES", "b")) == ["B"]
    assert sorted(objects(mem.kg_invalidate("shop", "uses"))) == ["C", "D"]
    assert mem.kg_query("shop") == []
    assert objects(mem.kg_query("shop", as_of="2021-02-03")) == ["B", "C", "D"]
    mem.kg_add("shop", "uses", "A", valid_from="2020")
    assert objects(mem.kg_query("shop")) == ["A"]
    assert objects(mem.kg_query("shop", as_of="2020")) == ["A", "B", "C", "D"]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda mem: mem.kg_add("a", "b", "c", valid_from="03/04/2025"), "ambiguous"),
        (lambda mem: mem.kg_query("a", as_of="soon"), "no year"),
        (lambda mem: mem.kg_add("a", "b", "c", valid_from="2025", valid_to="2024"), "end before"),
        (lambda mem: mem.kg_add("a", " ", "c"), "predicate is empty"),
        (lambda mem: mem.kg_add("a", "b", "c" * 1001), "over the limit"),
        (lambda mem: mem.kg_query("a", direction="up"), "not a direction"),
        (lambda mem: mem.kg_invalidate("shop", "uses", at="2019"), "does not hold then"),
        (lambda mem: mem.kg_invalidate("shop"), "there is no fact"),
        (lambda mem: mem.kg_invalidate("", "uses"), "there is no fact"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(mem, attempt, message):
    mem.kg_add("shop", "uses", "Redis", valid_from="2020")
    with pytest.raises(memlib.MemError, match=message):
        attempt(mem)
    assert windows(mem.kg_timeline()) == [("Redis", "2020-01-01", None)]


def test_copies_of_a_fact_merge_alike_in_any_order(mem, tmp_path):
    mem.kg_add("I", "use", "vim", valid_from="2020", scope="user")
    [fact] = mem.kg_query()
    copies = [
        fact.replace(valid_from="2019-01-01T00:00:00Z"),
        fact.replace(valid_to="2023-01-01T00:00:00Z"),
        fact.replace(valid_to="2022-01-01T00:00:00Z"),
    ]
    for number, order in enumerate(permutations(copies)):
        path = str(tmp_path / f"{number}.db")
        with closing(Database(path, print)) as db, db.write():
            for copy in order * 2:
                table.merge(db, copy)
        with memlib.open(db=path) as other:
            assert other.kg_timeline() == [copies[2].replace(valid_from=copies[0].valid_from)]
