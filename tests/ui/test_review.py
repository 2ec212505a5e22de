from playwright.sync_api import expect

from support.browser import HOSTILE
from support.review import BILLING, conflict, contradicted, missing, pair, proposal


def test_each_kind_of_item_is_settled_by_one_key(home, mem, page):
    gone, wrong = missing(home, mem), contradicted(home, mem)
    (home.repo / "billing.py").write_text(BILLING.replace("1.19", f"1.21  # {HOSTILE}"))
    forked, proposed, (_, second) = conflict(home, mem), proposal(home, mem), pair(home, mem)

    def press(key, *, seeing):
        expect(page.locator(".compared")).to_contain_text(seeing)
        page.wait_for_load_state()
        with page.expect_navigation():
            page.keyboard.press(key)

    page.goto("/review")
    expect(page.locator(".diff .added")).to_contain_text(HOSTILE)
    press("c", seeing="1.19")
    assert mem.show(wrong.id).text == "Prices are multiplied by 1.21"
    press("u", seeing="Text is cut short")
    assert mem.show(wrong.id).text == wrong.text
    press("s", seeing="1.19")
    press("2", seeing="trim_right")
    press("2", seeing="Backups run at dawn")
    press("k", seeing="Never run the linter")
    press("2", seeing="release script")
    expect(page.locator(".empty")).to_contain_text("You settled 4 and skipped 1")
    assert mem.show(gone.id).about[0].target == "cut.py::trim_right"
    assert {each.id for each in mem.list()} == {gone.id, wrong.id, forked.id, proposed.id, second.id}
    assert mem.show(forked.id).text == "Backups run at dawn"


def test_what_changed_while_it_was_shown_is_not_settled_and_the_draft_is_kept(home, mem, page):
    wrong = contradicted(home, mem)
    page.goto(f"/review/stale-{wrong.id}-now")
    page.keyboard.press("e")
    page.get_by_label("New text").fill(HOSTILE)
    mem.edit(wrong.id, tags=["tax"])
    page.expected_statuses.add(409)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("changed since it was shown")
    assert mem.show(wrong.id).text == wrong.text
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".empty")).to_contain_text("All settled")
    assert mem.show(wrong.id).text == HOSTILE
