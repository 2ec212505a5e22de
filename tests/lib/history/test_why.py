import pytest

from memlib.base.errors import InvalidInputError, NotFoundError
from support.history import LIMIT, REASON, edit_turn

GAPS = "uptime/gaps.py"
RULE = "No, downtime_minutes must never count more than 60 seconds, because the probe sleeps that long."


def told(why):
    return [(event.kind, event.lines[0]) for event in why.story]


def test_a_symbols_story_is_told_in_order(home, mem, past):
    past.decide()
    past.commit("Shout the label", {GAPS: LIMIT.format(60).replace("site.name", "site.name.upper()")})
    past.chat(RULE, edit_turn(GAPS, "limit = 300", "limit = 60"), day="2020-03-01")
    mem.add("Gaps are capped", about=f"{GAPS}::downtime_minutes")
    mem.add("Labels are loud", about=f"{GAPS}::label")

    why = mem.why("downtime_minutes")

    assert told(why) == [
        ("conversation", f"user: {RULE}"),
        ("commit", "Start"),
        ("commit", "Cap a gap at 60 seconds"),
        ("memory", "Gaps are capped"),
    ]
    assert (why.path, why.line, why.symbol) == (GAPS, 1, f"{GAPS}::downtime_minutes")
    assert why.commits[0].reason == REASON.partition("\n\n")[2]
    said = home.mem("why", "downtime_minutes").stdout
    assert said.index(RULE) < said.index("The probe sleeps between") < said.index("Gaps are capped")


def test_rewritten_lines_renames_and_unsaved_edits_lose_no_commit(mem, past):
    past.decide()
    past.commit("Allow more", {GAPS: LIMIT.format(90)})
    past.git("mv", GAPS, "uptime/outages.py")
    past.commit("Rename", {})
    past.write("uptime/outages.py", "import os\n" * 9 + LIMIT.format(90))

    summaries = [each.summary for each in mem.why("downtime_minutes").commits]

    assert summaries == ["Allow more", "Cap a gap at 60 seconds", "Start"]


def test_talk_counts_if_it_can_only_be_about_this_symbol(mem, past):
    past.decide()
    past.chat(RULE, "Understood.")
    assert ("conversation", f"user: {RULE}") in told(mem.why("downtime_minutes"))

    past.commit("Copy", {"legacy.py": "def downtime_minutes():\n    return 0\n"})
    assert told(mem.why("legacy.py::downtime_minutes")) == [("commit", "Copy")]


def test_a_long_story_keeps_its_start_its_end_and_its_reasons(mem, past):
    past.decide()
    for number in range(10):
        past.commit(f"Try {number}", {GAPS: LIMIT.format(number)})

    why = mem.why("downtime_minutes")

    assert {"Start", "Cap a gap at 60 seconds", "Try 9"} <= {each.summary for each in why.commits}
    assert (len(why.commits), why.more_commits) == (8, 4)


def test_a_commits_secret_is_not_told(mem, past):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    past.commit(f"Use {key}\n\nIt must be {key}, because the old one expired.", {GAPS: LIMIT.format(1)})
    assert key not in repr(mem.why(GAPS))


def test_an_unknown_name_gets_a_suggestion(mem, past):
    past.decide()
    with pytest.raises(NotFoundError) as caught:
        mem.why("downtime_minute")
    assert "downtime_minutes" in caught.value.hint


@pytest.mark.parametrize(
    "note",
    [
        "Conflicts:\n\ta.py\n\tb.py",
        "Conflicts:\n\n\ta.py",
        "# Conflicts:\n#\ta.py",
        "git-svn-id: svn://a@1 b",
    ],
)
@pytest.mark.parametrize("reason", ["", "Too slow."])
def test_gits_own_notes_are_no_reason(mem, past, note, reason):
    past.commit(f"Revert the cache\n\n{note}\n\n{reason}", {"a.py": "cache = None\n"})
    assert mem.why("a.py").commits[0].reason == reason


def test_the_lines_of_an_ignored_file_are_not_read(mem, past):
    past.commit("Start", {".gitignore": "local.py\n"})
    past.write("local.py", "def private_setting(): ...\n")
    mem.add("Each machine has its own", about="local.py")

    with pytest.raises(InvalidInputError, match=r"git ignores local\.py"):
        mem.why("local.py:1")
    assert told(mem.why("local.py")) == [("memory", "Each machine has its own")]
