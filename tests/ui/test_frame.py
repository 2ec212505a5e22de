from playwright.sync_api import expect


def test_every_screen_opens_on_an_empty_store_and_creates_nothing(home, page):
    for key, title in zip("mrcdo", ("Memories", "Review", "Conversations", "Code", "Overview"), strict=True):
        with page.expect_navigation():
            page.keyboard.type(f"g{key}")
        expect(page.locator("[aria-current=page]")).to_have_text(title)
    assert not home.db.exists()
