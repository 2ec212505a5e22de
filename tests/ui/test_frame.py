from playwright.sync_api import expect

from support.browser import HOSTILE


def test_every_screen_opens_on_an_empty_store_and_creates_nothing(home, page):
    for key, title in zip("mrcdo", ("Memories", "Review", "Conversations", "Code", "Overview"), strict=True):
        with page.expect_navigation():
            page.keyboard.type(f"g{key}")
        expect(page.locator("[aria-current=page]")).to_have_text(title)
        expect(page.locator("[data-awaits]")).to_have_count(0)
        page.wait_for_load_state()
    assert not home.db.exists()


def test_the_switch_and_the_search_box_reach_other_repositories(home, mem, page):
    name = "<b id=planted>"
    other = home.new_repo(name)
    (other / "ledger.py").write_text("def balance():\n    return 0\n")
    home.mem("add", f"The ledger is there {HOSTILE}", cwd=other)
    home.mem("index", cwd=other)
    home.mem("kg", "add", "ledger", "owned_by", HOSTILE, cwd=other)
    mem.add("The ledger is here")
    logged = mem.log()
    page.goto("/memories")
    page.keyboard.type("/ledger\n")
    expect(page.locator(".list .item")).to_have_text(["The ledger is here"])
    page.get_by_label("Repository or space").select_option(label=name)
    for kind in ("code", "fact"):
        expect(page.locator(".list .badge.accent", has_text=kind)).to_be_visible()
    page.get_by_label("Screens").get_by_role("link", name="Memories").click()
    expect(page.locator(".list .item")).to_have_text([f"The ledger is there {HOSTILE}"])
    page.get_by_label("Repository or space").select_option(label="Everything")
    expect(page.locator(".list .item")).to_have_count(2)
    assert mem.log() == logged
