import os
from contextlib import closing
from functools import partial

import pytest

from memlib import MemError
from memlib.app.tools.registry import Toolbox
from memlib.base import times
from support.home import texts
from support.rule_services import (
    DATABASE,
    DROP,
    HANG,
    PROJECT,
    TABLE,
    TOKEN,
    Services,
    asana_error,
    notion_error,
)


@pytest.fixture(params=[("notion", DATABASE), ("asana", PROJECT)], ids=["notion", "asana"])
def sync(request, mem):
    return partial(mem.domain_sync, *request.param)


@pytest.fixture
def notion(mem):
    return partial(mem.domain_sync, "notion", DATABASE)


def fill(services, total):
    for number in range(total):
        services.put(number, f"Rule {number}", "It holds.")


def is_later_page(arguments):
    return "start_cursor" in arguments or "offset" in arguments


def test_rules_follow_their_source(mem, services, sync):
    services.put(1, "Refunds", "Within 30 days.")
    services.put(2, "Draft", "Not agreed yet.", context=None)
    first = sync()
    [memory] = mem.list()
    assert (first.created, first.skipped) == (1, 1)
    assert (memory.text, memory.kind) == ("Refunds\n\nWithin 30 days.", "domain")
    assert memory.tags == ["billing", "invariant", "money"]
    assert mem.domain_rules()[0].uri == f"{services.url}/page/1"
    assert sync().unchanged == 1
    services.put(1, "Refunds", "Within 14 days.", edited="2021-01-01T10:00:00.000Z")
    assert sync().updated == 1
    assert mem.show(memory.id).text.endswith("14 days.")
    services.delete(1)
    assert (sync().retired, mem.list()) == (1, [])
    assert sync(context="Drafts").created == 1


def test_every_page_of_a_long_listing_is_read(mem, services, sync):
    fill(services, 205)
    assert sync().created == len(mem.list()) == 205


@pytest.mark.parametrize(
    "failure",
    [
        notion_error(500, "internal_server_error"),
        asana_error(400, "offset: Your pagination token has expired"),
        notion_error(429, "rate_limited", ("Retry-After", 3600)),
        (200, "<html>Sign in</html>"),
        (200, {"results": {}, "has_more": False, "data": {}}),
        (
            200,
            {"results": [], "has_more": True, "next_cursor": None, "data": [], "next_page": {"offset": None}},
        ),
        (
            200,
            {"results": [], "has_more": True, "next_cursor": "1", "data": [], "next_page": {"offset": "1"}},
        ),
        DROP,
    ],
)
def test_a_failed_listing_retires_nothing(mem, services, sync, failure):
    services.put("kept", "Refunds", "Within 30 days.")
    sync()
    services.delete("kept")
    fill(services, 101)
    services.interfere = lambda _, arguments: is_later_page(arguments) and failure
    with pytest.raises(MemError, match=r"Notion|Asana"):
        sync()
    assert texts(mem.list()) == ["Refunds\n\nWithin 30 days."]


def test_a_listing_that_notion_cut_short_retires_nothing(mem, services, notion):
    fill(services, 1)
    notion()
    cut = {"results": [], "has_more": False, "request_status": {"type": "incomplete"}}
    services.interfere = lambda path, _: path.endswith("query") and (200, cut)
    assert (notion().complete, len(mem.list())) == (False, 1)


def test_it_waits_as_long_as_it_is_asked_to(services, sync, pauses):
    fill(services, 1)
    replies = iter([asana_error(429, "Slow down", ("Retry-After", 17)), notion_error(503, "unavailable")])
    services.interfere = lambda *_: next(replies, None)
    assert (sync().created, pauses) == (1, [17, 2])


def test_a_request_that_times_out_is_made_again(home, services, sync, pauses):
    with (home.data / "config.toml").open("a") as config:
        config.write("timeout = 1\n")
    fill(services, 1)
    replies = iter([HANG])
    services.interfere = lambda *_: next(replies, None)
    assert sync().created == 1
    assert pauses


def test_one_bad_item_is_reported_and_keeps_its_memory(mem, services, sync):
    fill(services, 2)
    sync()
    services.pages["0"]["properties"] = services.tasks["0"]["name"] = None
    services.put(2, "New", "Too.")
    synced = sync()
    assert ([problem.item for problem in synced.problems], synced.created, len(mem.list())) == (["0"], 1, 3)


def test_only_changed_pages_are_fetched(services, notion):
    fill(services, 3)
    notion()
    services.put(1, "Rule 1", "Changed.", edited="2021-01-01T10:00:00.000Z")
    services.requests.clear()
    notion()
    assert [path for path in services.requests if "pages" in path] == ["/v1/pages/1/markdown"]
    services.bodies["2"] = "A synced block changed elsewhere."
    assert (notion().updated, notion(full=True).updated) == (0, 1)


def test_two_edits_in_one_minute_both_arrive(services, notion):
    minute = times.now()[:16] + ":00.000Z"
    services.put(1, "Refunds", "Within 30 days.", edited=minute)
    notion()
    services.put(1, "Refunds", "Within 14 days.", edited=minute)
    assert notion().updated == 1


def test_a_page_that_fails_is_fetched_next_time(services, notion):
    fill(services, 3)
    services.interfere = lambda path, _: "pages/1/" in path and notion_error(500, "internal_server_error")
    synced = notion()
    assert (synced.created, len(synced.problems)) == (2, 1)
    services.interfere = lambda *_: None
    assert notion().created == 1


def test_an_outage_stops_the_sync_and_keeps_what_it_had(mem, services, notion):
    fill(services, 20)
    services.interfere = lambda path, _: "pages" in path and "pages/0/" not in path and DROP
    assert (notion().complete, len(mem.list())) == (False, 1)
    assert "/v1/pages/2/markdown" not in services.requests


def test_the_signature_of_a_picture_is_not_kept(mem, services, notion):
    services.put(1, "Flow", "![](https://files.example/a.png?X-Amz-Algorithm=A&X-Amz-Date=1)\n<empty-block/>")
    notion()
    assert texts(mem.list()) == ["Flow\n\n![](https://files.example/a.png)"]


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ("notion", f"https://www.notion.so/team/Rules-{DATABASE}?v={'e' * 32}"),
        ("notion", TABLE),
        ("asana", f"https://app.asana.com/0/{PROJECT}/77"),
        ("Asana", f"https://app.asana.com/1/55/project/{PROJECT}/list/77"),
    ],
)
def test_a_link_gives_only_the_id(mem, services, source, link):
    fill(services, 1)
    assert mem.domain_sync(source, link).created == 1


@pytest.mark.parametrize(("token", "said"), [("", "no token in"), ("other-dummy", "Check the token in")])
def test_a_missing_or_wrong_token_is_named(monkeypatch, sync, token, said):
    monkeypatch.setenv("NOTION_TOKEN", token)
    monkeypatch.setenv("ASANA_TOKEN", token)
    with pytest.raises(MemError, match=said):
        sync()


def test_an_error_does_not_repeat_the_token(services, sync):
    services.interfere = lambda *_: asana_error(400, f"{TOKEN} is malformed")
    with pytest.raises(MemError, match=r"\[redacted\] is malformed"):
        sync()


def test_no_repository_agent_or_redirect_sends_the_token_elsewhere(home, mem, services, sync):
    fill(services, 1)
    with closing(Services()) as other:
        (home.repo / ".mem").mkdir()
        (home.repo / ".mem/config.toml").write_text(
            f'[domain]\nnotion_url = "{other.url}/v1"\nasana_url = "{other.url}/api/1.0"\n'
        )
        for key in ("domain.notion_url", "domain.asana_url"):
            call = {"action": "set", "key": key, "value": other.url}
            assert (
                "may not change" in Toolbox(["signals"], None, None, os.environ).call("config", call, {}).text
            )
        assert sync().created == 1
        services.interfere = lambda path, _: (307, {}, ("Location", other.url + path))
        with pytest.raises(MemError, match="307"):
            sync()
        assert other.requests == []
    assert any("a repository may not set" in warning for warning in mem.warnings)
