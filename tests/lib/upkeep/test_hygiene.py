import shlex
import time

import pytest

from memlib.base import times
from support.hooks import Session

LINT, LINT_AGAIN = "Run the linter before every commit", "Always run the linter before each commit."


@pytest.fixture
def days_pass(monkeypatch):
    def forward(days):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + days * times.DAY)

    return forward


def kinds(mem, **options):
    return [(concern.kind, *concern.ids) for concern in mem.hygiene(**options)]


def neglect(home, mem):
    """One concern of each kind."""
    home.git("commit", "-q", "--allow-empty", "-m", "Start")
    (home.repo / "tax.py").write_text("def rate():\n    return 1\n")
    old = '{"text": "The office printer is upstairs", "created": "2020-01-01"}'
    home.mem("import", "-", stdin=old)
    for text in (LINT, LINT_AGAIN, "Releases go out on Tuesdays", "Releases no longer go out on Tuesdays"):
        mem.add(text)
    mem.add("Tax is a flat share", about="tax.py::rate")
    mem.add("The spike needs a local broker", branch="spike")
    mem.add("The freeze lasts until spring", expires="2021-01-01")
    (home.repo / "tax.py").write_text("def rate():\n    return 2\n")


@pytest.mark.parametrize("choice", [0, -1])
def test_each_concern_comes_with_commands_that_mend_it(home, mem, choice):
    neglect(home, mem)
    concerns = home.json("hygiene")
    expected = ["contradiction", "duplicate", "stale", "expired", "deleted_branch", "unused"]
    assert [each["kind"] for each in concerns] == expected
    report = home.mem("hygiene").stdout
    assert "1 likely contradiction" in report
    assert "tax.py::rate has changed" in report
    for command in (each["remedies"][choice]["command"] for each in concerns):
        assert command in report
        home.run(*shlex.split(command))
    assert home.mem("hygiene").stdout == "Nothing needs mending.\n"


def test_the_newer_side_of_a_contradiction_and_the_pinned_duplicate_are_offered_first(mem, days_pass):
    edited = mem.add("The request timeout is 10 seconds").id
    mem.add("The request timeout is 30 seconds")
    pinned = mem.add(LINT, pin=True).id
    mem.add(LINT_AGAIN)
    days_pass(1)
    mem.edit(edited, "The request timeout is 60 seconds")
    assert [each.remedies[0].command.split()[2] for each in mem.hygiene()] == [edited, pinned]


def test_a_memory_is_pointed_at_code_that_was_rewritten_under_another_name(home, mem):
    (home.repo / "tax.py").write_text("def rate():\n    return 1\n")
    (home.repo / "tax notes.md").write_text("Flat\n")
    saved = mem.add("Tax is a flat share", about=["tax.py::rate", "tax notes.md"])
    (home.repo / "tax.py").write_text("def share(base):\n    return base / 5\n")
    [concern] = home.json("hygiene")
    home.run(*shlex.split(concern["remedies"][1]["command"].replace("TARGET", "tax.py::share")))
    assert {each["target"] for each in home.json("show", saved.id)["about"]} == {
        "tax.py::share",
        "tax notes.md",
    }
    assert home.json("hygiene") == []


def test_a_mistyped_branch_shows_as_the_memory_is_saved(home):
    assert "branch mian, which is not" in home.mem("add", "Half done", "--branch", "mian").stdout
    assert "branch" not in home.mem("add", "Nearly done", "--branch", "main").stdout


def test_an_empty_store_is_not_created(home, mem):
    assert mem.hygiene() == []
    assert not home.db.exists()


def test_use_is_known_after_its_activity_is_pruned(home, mem, days_pass):
    home.mem("config", "set", "activity.days", "10")
    used, unused = mem.add("Invoices are numbered by year").id, mem.add("The printer is upstairs").id
    mem.add("Answer in plain English", pin=True)
    days_pass(50)
    mem.search("invoices")
    days_pass(50)
    assert kinds(mem) == [("unused", unused)]
    db = mem._workspace.db
    assert db.value("SELECT count(*) FROM activity") == 1
    for days in (0, 6, 6):  # a leap of the clock ages nothing, but days of use do
        days_pass(days)
        mem.add("A write asks for the day's pruning")
    mem.embed()
    assert db.value("SELECT count(*) FROM activity") == 0
    assert kinds(mem) == [("unused", unused)]
    days_pass(41)
    assert kinds(mem) == [("unused", used), ("unused", unused)]


def test_a_branch_is_deleted_only_when_no_ref_of_this_repository_has_it(home, mem):
    mem.add("This holds before the first commit", branch="main")
    assert kinds(mem) == []
    home.git("commit", "-q", "--allow-empty", "-m", "Start")
    home.git("branch", "fix/tax")
    home.git("update-ref", "refs/remotes/origin/fix/tax", "HEAD")
    tied = mem.add("The fix needs a local broker", branch="fix/tax").id
    home.git("branch", "-D", "fix/tax")
    assert kinds(mem) == []
    home.git("update-ref", "-d", "refs/remotes/origin/fix/tax")
    assert kinds(mem) == [("deleted_branch", tied)]
    assert home.json("hygiene", "--all-scopes", cwd=home.new_repo("other", commit=True)) == []


def test_a_long_report_is_cut_and_cannot_drive_the_terminal(home):
    lines = (f'{{"text": "Note {n} \\u001b[2J", "expires": "2021-01-01"}}\n' for n in range(12))
    home.mem("import", "-", stdin="".join(lines))
    report = home.mem("hygiene").stdout
    assert report.count("mem forget") == 10
    assert "And 2 more" in report
    assert "\x1b" not in report
    assert home.mem("hygiene", "--all").stdout.count("mem forget") == 12


def test_the_brief_has_one_line_only_when_upkeep_is_due(home, mem, days_pass):
    from memlib.upkeep import checkups

    def lines():
        return [line for line in mem.brief().text.splitlines() if "Upkeep is due" in line]

    def check_up():
        checkups.request(mem._workspace, [scope.id for scope in mem.scopes() if scope.current])
        mem.embed()

    mem.add(LINT)
    check_up()
    assert lines() == []
    mem.add(LINT_AGAIN)
    days_pass(1)
    check_up()
    [line] = lines()
    assert "1 near-duplicate" in line
    mem.hygiene()
    days_pass(6)
    check_up()
    assert lines() == []
    days_pass(2)
    assert lines() == [line]
    home.mem("config", "set", "hygiene.days", "0")
    mem._workspace.reload_config()
    assert lines() == []


def test_the_start_hook_leaves_the_looking_to_the_worker(home, mem):
    mem.add(LINT)
    mem.add(LINT_AGAIN)
    assert "Upkeep is due" not in Session(home, "first").start()
    mem.embed()
    assert "Upkeep is due: 1 near-duplicate." in Session(home, "second").start()
    assert mem._workspace.db.value("SELECT count(*) FROM jobs WHERE kind = 'checkup'") == 0
    assert "Upkeep is due" not in Session(home, "third", cwd=home.new_repo("other")).start()


def test_the_brief_names_the_command_that_cures_and_a_review_quiets_it(home, mem):
    mem.add(LINT)
    mem.add(LINT_AGAIN)
    mem.add("The sale is on", expires="2020-01-01")
    Session(home, "first").start()
    mem.embed()
    assert "through `mem review` and `mem hygiene` at" in mem.brief().text
    home.mem("review")
    assert "Upkeep is due" not in mem.brief().text


def test_a_short_contradiction_is_named_as_it_is_saved(mem):
    first = mem.add("Redirects are capped at 20")
    [near] = mem.add("Redirects are capped at 30").similar
    assert (near.id, near.opposed) == (first.id, True)


def test_an_option_without_its_value_points_to_the_help_of_its_command(home):
    assert "`mem hygiene --help`" in home.error("hygiene", "--scope", status=2)["hint"]
