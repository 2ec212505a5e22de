"""What a person decided reaches the next agent."""

import pytest

from support.history import LIMIT, Past, edit_turn
from support.home import jsonl

ASK = "fix downtime_minutes"
RULE = "No, a gap must never count for more than sixty seconds, because the probe sleeps between its rounds."
TALK = (
    "The status page shows long outages at night.",
    "I would have downtime_minutes add up every gap.",
    RULE,
)
PATH = "uptime/gaps.py"


@pytest.fixture
def past(home):
    past = Past(home)
    past.commit("Start", {PATH: LIMIT.format(60)})
    return past


def test_talk_that_names_a_symbol_is_quoted_with_an_id_that_show_opens(home, past):
    past.chat(*TALK)
    past.index()
    told = past.agent().prompt(ASK)
    assert f"user: {RULE}" in told
    assert "(conversation, 2026-03-01, names downtime_minutes)" in told
    assert RULE in home.mem("show", told.partition("- [")[2].partition("]")[0]).stdout


def test_a_correction_is_tied_by_the_lines_that_it_led_to(past):
    past.chat(RULE, edit_turn(PATH, "= 300", "= 60"), "Done.")
    past.index()
    told = past.agent("one").prompt(ASK)
    assert RULE in told
    assert "old_string" not in told
    assert past.agent("two").prompt("fix `label`") == ""


def test_an_amendment_comes_first_though_it_names_no_code(past):
    later = (
        "From now on a gap counts for ninety seconds at most, since the probe sleeps longer between rounds."
    )
    past.chat(*TALK)
    past.chat(later, "Understood.", day="2026-04-01")
    past.chat(
        "From now on the invoices go out on Mondays, since the bank is shut at weekends.", day="2026-05-01"
    )
    past.index()
    told = past.agent().prompt(ASK)
    assert told.index(later) < told.index(RULE)
    assert "invoices" not in told


def test_an_edit_through_the_shell_counts_once_a_commit_shows_it(home, past):
    command = {"role": "tool", "tool": "Bash", "text": f"sed -i 's/60$/45/' {PATH}"}
    past.chat(RULE, command, day=past.git("log", "-1", "--format=%as"))
    past.chat(
        "No, you must never print that file, because it is long.",
        command | {"text": f"cat {PATH}"},
        day=past.git("log", "-1", "--format=%as"),
    )
    home.env["GIT_AUTHOR_DATE"] = past.git("log", "-1", "--format=%asT23:59:59Z")
    past.write(PATH, LIMIT.format(45))
    past.git("commit", "-qa", "--amend", "--reset-author", "-m", "Start")
    past.index()
    told = past.agent().prompt(ASK)
    assert RULE in told
    assert "print" not in told


def test_without_git_conversations_still_count(home):
    past = Past(home, home.root / "plain")
    past.write(PATH, LIMIT.format(60))
    transcript = home.root / ".claude/projects/plain/old.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(
        jsonl(
            {
                "type": role,
                "uuid": str(number),
                "sessionId": "old",
                "cwd": str(past.root),
                "timestamp": f"2026-03-01T10:0{number}:00Z",
                "message": {"role": role, "content": text},
            }
            for number, (role, text) in enumerate(zip(("user", "assistant", "user"), TALK, strict=True))
        )
    )
    home.mem("session", "sync", "--all-projects", cwd=past.root)
    past.index()
    assert RULE in past.agent().prompt(ASK)


def test_a_session_is_not_told_its_own_words(past):
    session = past.chat(*TALK)
    past.index()
    assert past.agent(session).prompt(ASK) == ""


def test_forgetting_redacting_and_purging_take_effect_at_once(home, past, mem):
    session = past.chat(*TALK, edit_turn("private_plan.py", "", "hidden = True"))
    past.index()
    mem.session_forget(session)
    assert past.agent("one").prompt(ASK) == ""
    mem.session_restore(session)
    mem.redact("sixty seconds")
    past.index()
    assert "more than [redacted], because" in past.agent("two").prompt(ASK)
    mem.session_forget(session, purge=True)
    assert past.agent("three").prompt(ASK) == ""
    assert not any(b"private_plan" in file.read_bytes() for file in (home.data / "cache/history").iterdir())


def test_feedback_silences_a_passage_for_good_and_up_undoes_it(home, past):
    past.chat(*TALK)
    past.index()
    turn = past.agent("one").prompt(ASK).partition("- [")[2].partition("]")[0]
    home.mem("feedback", turn, "irrelevant")
    for file in (home.data / "cache/history").iterdir():
        file.unlink()
    past.index()
    assert past.agent("two").prompt(ASK) == ""
    home.mem("feedback", turn, "up")
    assert RULE in past.agent("three").prompt(ASK)


def test_a_saved_memory_on_the_same_point_replaces_the_quotation(past, mem):
    past.chat(*TALK)
    past.index()
    saved = mem.add("A gap counts for sixty seconds at most: the probe sleeps.", about=PATH)
    told = past.agent().prompt(ASK)
    assert told.count(saved.id) == 1
    assert RULE not in told


def test_one_setting_turns_it_all_off(home, past):
    past.chat(RULE, edit_turn(PATH, "= 300", "= 60"))
    past.index()
    home.mem("config", "set", "hooks.history", "false")
    agent = past.agent()
    assert agent.prompt(ASK) + agent.read(PATH) + agent.before_edit(PATH, "= 60", "= 5") == ""
    assert agent.edit(PATH, "= 60", "= 5") == ""
