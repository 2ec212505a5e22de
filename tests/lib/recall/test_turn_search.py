from datetime import datetime

import pytest

from memlib.base import times
from memlib.embed.reranker import RERANKER
from memlib.search.periods import period_in
from support.history import Past, edit_turn
from support.home import jsonl, read_jsonl, texts
from support.mcp_client import connect


def turn(session, number, text, **fields):
    return {
        "session": session,
        "id": number,
        "role": "user",
        "time": "2026-01-05T10:00:00Z",
        "text": text,
    } | fields


def stock(home, turns):
    return home.json("session", "import", "-", stdin=jsonl(turns))


def test_an_import_is_idempotent_and_its_transcript_imports_elsewhere(home):
    turns = [
        turn("a", 1, "hello", speaker="Ops", role="Human", time=1767607200),
        turn("a", 2, "hi", role="assistant"),
    ]
    assert [stock(home, turns)["turns"] for _ in range(2)] == [2, 0]
    printed = home.mem("session", "transcript", "a", "--jsonl").stdout
    home.mem("--db", "other.db", "session", "import", "-", stdin=printed)
    copied = home.json("--db", "other.db", "session", "transcript")
    expected = [
        ("1", "user", "Ops", "2026-01-05T10:00:00Z"),
        ("2", "assistant", None, "2026-01-05T10:00:00Z"),
    ]
    assert [(each["turn"], each["role"], each["speaker"], each["time"]) for each in copied] == expected


@pytest.mark.parametrize("bad", [{"text": None}, {"role": "oracle"}, {"time": "01/02/2026"}, {"session": ""}])
def test_a_bad_line_is_named_and_no_turn_is_imported(home, bad):
    lines = jsonl([turn("a", 1, "good"), turn("b", 1, "bad") | bad])
    assert "line 2" in home.error("session", "import", "-", stdin=lines)["message"]
    assert home.json("session", "list") == []


def test_an_answer_is_found_through_the_question_before_it(home, mem):
    filler = [turn("b", number, f"unrelated remark number {number}") for number in range(30)]
    stock(
        home,
        [turn("a", 1, "Which broker did we settle on?"), turn("a", 2, "NATS, for its simplicity."), *filler],
    )
    assert set(texts(mem.ask("broker"))) == {"Which broker did we settle on?", "NATS, for its simplicity."}


def test_an_explanation_keeps_the_fields_of_the_first_release(home, mem):
    stock(home, [turn("a", 1, "Which broker did we settle on?")])
    assert mem.ask("broker")[0].explain["session's words"] == 0


def test_a_named_speaker_and_a_named_time_count(home, mem):
    moments = {
        "yesterday": times.now(-times.DAY),
        "march": "2020-03-10T09:00:00Z",
        "june": "2020-06-10T09:00:00Z",
    }
    stock(
        home,
        [
            turn(name, 1, f"we changed the cache {name[0]}", time=time, speaker=name[0] + "bot")
            for name, time in moments.items()
        ],
    )
    for query, session in [
        ("cache change yesterday", "yesterday"),
        ("the cache in March 2020", "march"),
        ("what did jbot say of the cache", "june"),
        ("what did we do yesterday?", "yesterday"),
    ]:
        assert mem.ask(query)[0].session == session


def test_a_period_reaches_its_turns_among_others_in_a_large_archive(home, mem):
    """More turns have the word than are read for it, and the wanted one was stored between them."""
    before, after = ([turn(name, n, f"cache {name} {n}") for n in range(2_100)] for name in ("old", "new"))
    march = [turn("march", n, f"other talk {n}", time="2020-03-10T09:00:00Z") for n in range(300)]
    march[150]["text"] = "the cache was replaced"
    stock(home, before + march + after)
    assert mem.ask("cache in March 2020")[0].text == "the cache was replaced"
    assert "cache" in mem.ask("cache in March 2019")[0].text


@pytest.mark.parametrize(
    ("question", "first", "after"),
    [
        ("what broke yesterday", "2026-02-10", "2026-02-11"),
        ("the plan in March", "2025-03-01", "2025-04-01"),
        ("last week", "2026-02-02", "2026-02-09"),
        ("last month's outage", "2026-01-01", "2026-02-01"),
        ("on Monday", "2026-02-09", "2026-02-10"),
        ("3 days ago", "2026-02-08", "2026-02-09"),
        ("on May 8, 2023", "2023-05-08", "2023-05-09"),
        ("8th of December 2023", "2023-12-08", "2023-12-09"),
    ],
)
def test_periods(question, first, after):
    period = period_in(question, datetime(2026, 2, 11, 15))
    assert (period.start[:10], period.end[:10]) == (first, after)


@pytest.mark.parametrize(
    "question", ["may I march on", "port 2020 is open", "on February 31", "the last commit"]
)
def test_what_only_looks_like_a_period(question):
    assert period_in(question) is None


def test_a_memory_is_not_buried_under_chatter(home, mem, minilm):
    stock(
        home,
        [turn(f"s{number}", 1, f"when does our car coverage expire? ({number})") for number in range(40)],
    )
    saved = mem.add("The automobile fleet is insured until March")
    hits = mem.ask("when does our car coverage expire?")
    assert (hits[0].id, hits[1].type) == (saved.id, "turn")
    assert {hit.type for hit in mem.ask("car coverage", kind="fact")} == {"memory"}


def test_substring_and_regex_reach_tool_calls(home):
    stock(
        home,
        [
            turn(
                "a",
                1,
                "grep -rn foo",
                role="tool",
                tool="Bash",
                time=times.now(),
                output="src/x.py:41: ERR_9917",
            ),
            turn("a", 2, "no"),
        ],
    )
    for query in (["--", "-rn fo"], ["rr_99"], ["--regex", r"ERR_\d{4}$"]):
        assert [
            hit["turn"] for hit in read_jsonl(home.mem("session", "search", "--jsonl", *query).stdout)
        ] == ["1"]


def test_recall_finds_a_turn_and_show_gives_its_neighbours(home):
    stock(home, [turn("a", number, f"remark{number}") for number in range(9)])
    turn_id = home.json("search", "remark4")[0]["id"]
    assert texts(home.json("show", turn_id)) == [f"remark{number}" for number in range(2, 7)]
    with connect(home) as client:
        assert turn_id in client.call("recall", query="remark4", **{"in": "sessions"})
        shown = client.call("show", ids=turn_id)
    assert [number for number in range(9) if f"remark{number}" in shown] == [2, 3, 4, 5, 6]


def test_deep_follows_links_and_reranks(home, mem, minilm):
    home.fetch(RERANKER)
    museums = mem.add("Many people visit the museums in Berlin, and many live nearby")
    count = mem.add("Berlin had 3,520,031 registered inhabitants")
    linked = mem.add("zzz")
    mem.link(count.id, linked.id)
    hits = {hit.id: hit for hit in mem.ask("How many people live in Berlin?", deep=True)}
    assert hits[count.id].explain["reranker"] > hits[museums.id].explain["reranker"]
    assert hits[linked.id].explain.keys() == {"linked"}
    assert "reranker" in home.error("model", "use", RERANKER)["message"]


def test_merged_scopes_take_their_conversations_along(home, mem, minilm):
    other = home.new_repo("other")
    home.mem(
        "session", "import", "-", stdin=jsonl([turn("a", 1, "The automobile fleet is insured")]), cwd=other
    )
    home.mem("scope", "merge", other, "repo")
    assert len(mem.ask("car coverage")) == 1


@pytest.mark.parametrize(
    "correction",
    [
        "No, don't fake the HTTP layer. Tests start a real server on loopback.",
        "No, never fake that. Use loopback.",
    ],
)
def test_a_persons_correction_comes_before_the_code_that_it_removed(home, mem, correction):
    fake = "def test_http_server():\n    server = FakeHTTPServer()  # test against a fake HTTP server\n"
    edits = [edit_turn(f"test_{name}.py", "", fake) for name in "abc"]
    Past(home).chat("Cover the client", "Will do.", *edits, correction, "Done.")
    hits = mem.ask("how do I test against an HTTP server?")
    assert hits[0].text == correction
    assert [hit.role for hit in hits].count("tool") == 3
