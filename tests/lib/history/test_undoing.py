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
