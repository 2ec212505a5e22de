"""What commands say when they have nothing to show, or only a part."""

import pytest

from support.home import jsonl


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--state", "proposed"], "No memory here is proposed."),
        (["--tag", "deploys"], "No memory matches those filters."),
        (["--stale", "--kind", "lesson"], "No memory matches those filters."),
        (["--stale"], "No memory here is stale."),
    ],
)
def test_a_filter_that_matches_nothing_does_not_deny_the_memories(home, mem, options, said):
    mem.add("Releases go out on Tuesdays")
    assert home.mem("list", *options).stderr.strip() == said


def test_no_edges_and_no_pitfalls_are_explained(home):
    (home.repo / "a.py").write_text("x = 1\n")
    assert "No edges here" in home.mem("edges").stderr
    assert "(`capture.output_days`)" in home.mem("pitfalls").stderr


def test_a_folder_of_conversations_needs_its_host(home):
    assert "Name their host with --from" in home.mem("session", "import", home.root, status=1).stderr


def test_an_excerpt_from_the_middle_keeps_its_marks_in_a_pipe(home, mem):
    (home.repo / "a.py").write_text("x = 1\n")
    mem.add("Filler words. " * 60 + "The kiln is hot.", about=["a.py"])
    (home.repo / "a.py").write_text("x = 22\n")
    for command in ("search", "ask"):
        assert "[stale] …" in home.mem(command, "kiln").stdout


def test_conversations_are_dated_in_the_zone_that_since_goes_by(home):
    turn = {"session": "s", "id": "1", "role": "user", "time": "2026-01-05T15:30:00Z", "text": "Round totals"}
    home.mem("session", "import", "-", stdin=jsonl([turn]))
    tokyo = {"TZ": "JST-9"}
    assert "2026-01-06T00:30" in home.mem("session", "list", "--since", "2026-01-06", env=tokyo).stdout
    assert "2026-01-06" in home.mem("search", "totals", env=tokyo).stdout


def test_a_space_may_be_named_in_two_words(home):
    home.mem("config", "set", "spaces.Field Notes.guidance", "Name the river")
    space = {"MEM_SPACE": "Field Notes"}
    assert home.json("add", "Otters hold hands", env=space)["scope"] == "space:field-notes"
    assert "Name the river" in home.mem("brief", env=space).stdout
