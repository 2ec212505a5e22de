"""An edit that undoes a correction, a fix or a revert is noticed."""

import pytest

from support.history import LIMIT, edit_turn

PATH = "uptime/gaps.py"
FIX = "Fix outages that were counted twice"
PATCH = f"*** Begin Patch\n*** Update File: {PATH}\n@@\n-    limit = 60\n+    limit = 120\n*** End Patch"
RULE = "No, keep the limit at sixty seconds."


@pytest.fixture
def fixed(past):
    past.commit("Start", {PATH: LIMIT.format(300)})
    past.commit(FIX, {PATH: LIMIT.format(60)})
    past.index()
    return past.agent()


def test_removing_what_a_fix_put_there_is_told_once(fixed):
    told = fixed.edit(PATH, "= 60", "= 120")
    assert "removes lines put there by this fix" in told
    assert FIX in told
    fixed.edit(PATH, "= 120", "= 60")
    assert fixed.edit(PATH, "= 60", "= 120") == ""


def test_bringing_back_what_a_revert_removed_is_told(past):
    past.commit("Start", {PATH: LIMIT.format(60)})
    past.commit("Cache it", {PATH: "@cached_forever\n" + LIMIT.format(60)})
    past.git("revert", "--no-edit", "HEAD")
    past.index()
    told = past.agent().edit(PATH, "def downtime", "@cached_forever\ndef downtime")
    assert "brings back lines removed by this revert" in told


def test_the_person_who_asked_is_quoted(past):
    past.commit("Start", {PATH: LIMIT.format(60)})
    past.chat(RULE, edit_turn(PATH, "limit = 300", "limit = 60"))
    past.index()
    assert f"user: {RULE}" in past.agent().edit(PATH, "    limit = 60\n", "")


@pytest.mark.parametrize(("old", "new"), [("site.name", "site.title"), ("limit = 60", "limit=60")])
def test_other_edits_and_reformatting_are_not(fixed, old, new):
    assert fixed.edit(PATH, old, new) == ""


def test_a_fix_that_says_nothing_is_not_guarded(past):
    past.commit("Start", {PATH: LIMIT.format(300)})
    past.commit("Fix up a few more things.", {PATH: LIMIT.format(60)})
    past.index()
    assert past.agent().edit(PATH, "= 60", "= 120") == ""


def test_the_gate_tells_before_the_edit_and_the_hook_does_not_repeat_it(fixed):
    assert FIX in fixed.before_edit(PATH, "= 60", "= 120")
    assert fixed.edit(PATH, "= 60", "= 120") == ""


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Write", {"file_path": PATH, "content": LIMIT.format(120)}),
        ("Bash", {"command": f"sed -i s/60/120/ {PATH}"}),
        (
            "apply_patch",
            {"command": PATCH},
        ),
    ],
)
def test_however_the_file_is_changed(past, fixed, tool, given):
    fixed.read(PATH)
    past.write(PATH, LIMIT.format(120))
    assert "undoes earlier work" in fixed.call(tool, **given)


CALL = "    send(report, to=owner, retries=3)\n"


@pytest.mark.parametrize("when", ["before_edit", "edit"])
@pytest.mark.parametrize(
    ("old", "new", "is_told"),
    [("retries=3", "retries=3, quiet=True", False), (", retries=3", "", True), ("send(", "# send(", True)],
)
def test_a_long_line_that_only_gains_something_is_still_there(past, when, old, new, is_told):
    past.commit("Start", {PATH: "def notify(report):\n    print(report)\n"})
    past.commit(FIX, {PATH: "def notify(report):\n" + CALL})
    past.index()
    assert (FIX in getattr(past.agent(), when)(PATH, CALL, CALL.replace(old, new))) == is_told


def test_a_short_line_that_gains_something_is_not(fixed):
    assert FIX in fixed.edit(PATH, "= 60", "= 60 * 2")


@pytest.mark.parametrize(
    ("reason", "removed", "is_told"),
    [
        ("", 3, False),
        ("", 4, True),
        (", because probes overlap", 1, False),
        (", because probes overlap", 2, True),
    ],
)
def test_half_of_a_fix_must_go_or_all_of_one_that_gives_no_reason(past, reason, removed, is_told):
    checks = [f"check_probe({n})\n" for n in range(4)]
    past.commit("Start", {PATH: "start_probes()\n"})
    past.commit(FIX + reason, {PATH: "start_probes()\n" + "".join(checks)})
    past.index()
    assert (FIX in past.agent().edit(PATH, "".join(checks[:removed]), "")) == is_told


def test_a_correction_is_told_without_the_commit_of_the_same_lines(past):
    past.commit("Start", {PATH: LIMIT.format(300)})
    past.chat(RULE, edit_turn(PATH, "    limit = 300", "    limit = 60"))
    past.commit(FIX, {PATH: LIMIT.format(60)})
    past.index()
    told = past.agent().edit(PATH, "= 60", "= 120")
    assert RULE in told
    assert FIX not in told


@pytest.mark.parametrize(("ending", "is_told"), [("retries=3, quiet=True", False), ("retries=0", True)])
def test_an_edit_is_judged_by_what_it_wrote_though_a_formatter_followed(past, ending, is_told):
    past.commit("Start", {PATH: "def notify(report):\n    print(report)\n"})
    past.commit(FIX, {PATH: "def notify(report):\n" + CALL})
    past.index()
    new = CALL.replace("retries=3", ending)
    past.write(PATH, "def notify(report):\n" + new.replace(", ", ",\n        "))
    told = past.agent().call("Edit", file_path=str(past.root / PATH), old_string=CALL, new_string=new)
    assert (FIX in told) == is_told
