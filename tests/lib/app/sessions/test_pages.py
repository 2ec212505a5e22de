"""Transcripts a page at a time, what was injected into them, and what would be."""

import time
from contextlib import closing
from datetime import date

import pytest

import memlib
from memlib.base import times
from memlib.store import activity
from support.claude_log import ClaudeLog
from support.history import Past
from support.home import workspace_in

RULE = "Invoices are rounded by `round_half_even`, as the zanzibar auditors demand."
PROMPT = "How does round_half_even treat invoices?"


@pytest.fixture
def past(home):
    return Past(home)


def told(mem, past, session="s1"):
    """A captured conversation, in which a brief came first and a prompt then recalled a memory."""
    agent = past.agent(session)
    agent.send("SessionStart", source="startup")
    saved = mem.add(RULE)
    log = ClaudeLog(past.home, session).says("Hello there", time=times.now(60))
    given = agent.prompt(PROMPT)
    log.says(PROMPT)
    mem.session_sync("claude")
    return saved, given


def test_an_injection_follows_its_prompt_with_its_words_reason_and_cost(mem, past):
    saved, given = told(mem, past)
    page = mem.session_page("s1")
    brief, recalled = page.injections
    assert (brief.kind, brief.after) == ("brief", None)
    assert [turn.text for turn in page.turns if turn.id == recalled.after] == [PROMPT]
    assert (recalled.text, recalled.tokens) == (given, activity.estimate_tokens(given))
    [item] = recalled.items
    assert (item.id, item.kind, item.labels, item.text) == (saved.id, "memory", "fact", RULE)
    assert "likely, shares" in item.reason
    mem.edit(saved.id, "Invoices are truncated.")
    assert mem.session_page("s1").injections[1].items[0].text == RULE


def test_each_injection_is_on_one_page_after_its_own_call(mem, past, home):
    log, agent = ClaudeLog(home), past.agent()
    past.commit("Start", {f"part{n}.py": "x = 1\n" for n in range(7)})
    for n in range(7):
        mem.add(f"Part {n} is generated.", about=[f"part{n}.py"])
        log.says(f"Look at part {n}").calls(f"cat part{n}.py").gets("x = 1")
        read = {"tool_name": "Read", "tool_input": {"file_path": str(home.repo / f"part{n}.py")}}
        assert agent.send("PostToolUse", tool_use_id=log.call_id, tool_response={}, **read)
    mem.session_sync("claude")
    pages = [mem.session_page("s1", limit=4)]
    while pages[-1].later:
        pages.append(mem.session_page("s1", start=pages[-1].later, limit=4))
    assert [turn for page in pages for turn in page.turns] == list(mem.session_transcript("s1"))
    assert [
        (turn.text, each.items[0].text)
        for page in pages
        for each in page.injections
        for turn in page.turns
        if turn.id == each.after
    ] == [(f"cat part{n}.py", f"Part {n} is generated.") for n in range(7)]
    assert sum(len(page.injections) for page in pages) == 7
    assert [page.earlier for page in pages] == [None, *(page.turns[0].id for page in pages[:-1])]
    assert mem.session_page("s1", start="end", limit=4).turns == [*pages[-2].turns[1:], *pages[-1].turns]
    assert mem.session_around(pages[2].turns[3].id, limit=4) == pages[2]


def test_what_names_no_page_is_refused(mem, past):
    one, other = past.chat("a", "b"), past.chat("c", "d")
    with pytest.raises(memlib.NotFoundError, match="has no turn"):
        mem.session_page(one, start=mem.session_page(other).turns[0].id)
    with pytest.raises(memlib.NotFoundError, match="no turn"):
        mem.session_around("' OR 1")
    with pytest.raises(memlib.InvalidInputError, match="limit"):
        mem.session_page(one, limit=0)


def test_irrelevant_keeps_a_memory_from_that_prompt_until_it_is_undone(mem, past):
    saved, _ = told(mem, past)
    assert past.agent("later").prompt("What do the zanzibar auditors demand?")  # it last fired elsewhere
    recalled = mem.session_page("s1").injections[1]
    for _ in range(2):
        mem.irrelevant(recalled.id, saved.id)
    assert mem.session_page("s1").injections[1].items[0].irrelevant is True
    assert not past.agent("s2").prompt(PROMPT)
    assert past.agent("s3").prompt("What do the zanzibar auditors demand?")
    mem.irrelevant(recalled.id, saved.id, undo=True)
    assert mem.session_page("s1").injections[1].items[0].irrelevant is False
    assert past.agent("s4").prompt(PROMPT)
    with pytest.raises(memlib.NotFoundError):
        mem.irrelevant(recalled.id, mem.add("Something else").id)


def test_irrelevant_keeps_a_memory_from_that_file_only(mem, past, home):
    past.commit("Start", {"src/a.py": "a = 1\n", "src/b.py": "b = 1\n"})
    saved = mem.add("Keep these modules small.", about=["src/"])
    assert past.agent().read("src/a.py")
    ClaudeLog(home).says("Read it")
    mem.session_sync("claude")
    mem.irrelevant(mem.session_page("s1").injections[0].id, saved.id)
    assert not past.agent("s2").read("src/a.py")
    assert saved.id in past.agent("s3").read("src/b.py")


def test_a_stale_memory_can_be_irrelevant_too(mem, past, home):
    past.commit("Start", {"a.py": "a = 1\n"})
    saved = mem.add("Keep this module small.", about=["a.py"])
    past.write("a.py", "a = 2\n")
    assert "stale" in past.agent().read("a.py")
    ClaudeLog(home).says("Read it")
    mem.session_sync("claude")
    mem.irrelevant(mem.session_page("s1").injections[0].id, saved.id)
    assert not past.agent("s2").read("a.py")


def test_irrelevant_silences_a_quoted_commit(mem, past, home):
    commit, prompt = past.decide(), "Why does downtime_minutes cap a gap at 60 seconds?"
    past.index()
    assert [each.items[0].id for each in mem.preview(prompt)] == [commit]
    assert commit in past.agent().prompt(prompt)
    ClaudeLog(home).says(prompt)
    mem.session_sync("claude")
    [quoted] = mem.session_page("s1").injections
    assert (quoted.items[0].kind, quoted.items[0].irrelevant) == ("passage", False)
    assert "The probe sleeps" in quoted.items[0].text
    mem.irrelevant(quoted.id, commit)
    assert mem.session_page("s1").injections[0].items[0].irrelevant
    assert commit not in past.agent("s2").prompt(prompt)


def test_a_preview_is_what_the_hook_says_and_leaves_no_trace(mem, past, home):
    mem.add(RULE)
    log = mem.log()
    [first], [again] = mem.preview(PROMPT), mem.preview(PROMPT)
    assert (mem.log(), mem.preview("thanks")) == (log, [])
    assert first.text == again.text == past.agent().prompt(PROMPT)
    assert mem.add("Saved afterwards").source.author == "user"


def test_the_words_go_when_their_memory_is_purged(mem, past, home):
    saved, _ = told(mem, past)
    assert RULE in past.agent("s2").send("SessionStart", source="startup")
    mem.purge(saved.id)
    assert b"zanzibar" not in home.bytes_on_disk()
    [item] = mem.session_page("s1").injections[1].items
    assert (item.text, item.irrelevant) == ("", None)


def test_the_words_are_redacted(mem, past, home):
    told(mem, past)
    mem.redact("zanzibar")
    assert b"zanzibar" not in home.bytes_on_disk()
    assert "auditors demand" in mem.session_page("s1").injections[1].text


def test_a_brief_that_told_of_a_conversation_goes_when_that_is_purged(mem, past, home):
    mem.add("Something to brief with")
    ClaudeLog(home, "first").says("Migrate the zanzibar ledger to the new schema").calls("make").gets("ok")
    mem.session_sync("claude")
    assert "zanzibar" in past.agent("s2").send("SessionStart", source="startup")
    mem.session_forget("first", purge=True)
    assert b"zanzibar" not in home.bytes_on_disk()


def test_the_words_expire_with_the_log(mem, past):
    told(mem, past)
    with closing(workspace_in()) as workspace, workspace.db.write():
        workspace.db.run("UPDATE activity SET time = '2001-01-01T00:00:00Z' WHERE kind = 'injection'")
        activity.prune(workspace.db, 90)
        assert workspace.db.column("SELECT action FROM injections") == ["start"]


def test_usage_adds_up_the_log_by_local_day_and_purpose(mem, past, monkeypatch):
    saved, given = told(mem, past)
    mem.ask("invoices")  # a person's search costs no agent anything
    monkeypatch.setenv("TZ", "AAA-14" if time.gmtime().tm_hour >= 12 else "AAA+12")  # another day than in UTC
    time.tzset()
    usage = mem.usage(days=3)
    *before, today = usage.days
    assert [sum(day.times.values()) for day in before] == [0, 0]
    assert (today.day, today.times["briefs"], today.times["memories"]) == (str(date.today()), 1, 1)
    assert today.tokens["memories"] == activity.estimate_tokens(given)
    assert (usage.conversations, usage.times, usage.tokens) == (1, 2, sum(mem.stats().tokens.values()))
    assert [(each.memory.id, each.times) for each in usage.most_given] == [(saved.id, 1)]
    assert mem.usage(scope="space:other").times == 0
