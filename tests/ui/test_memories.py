from playwright.sync_api import expect

from support.browser import HOSTILE
from support.home import jsonl, texts
from support.review import contradicted


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def undo(page):
    with page.expect_navigation():
        page.keyboard.press("u")
    expect(page.locator(".toast")).to_have_text("Undone")


def test_the_list_narrows_as_you_type_and_back_widens_it(home, mem, page):
    mem.add(HOSTILE, tags=["<i>odd"])
    mem.add("Migrations run before the deploy", kind="procedure", tags=["db"])
    mem.forget(mem.add("Migrations are optional").id)
    contradicted(home, mem)
    rows = page.locator(".list .item")
    page.goto("/memories")
    expect(rows).to_have_count(3)
    page.keyboard.type("fmigratio")
    expect(rows).to_have_text(["Migrations run before the deploy"])
    page.get_by_label("State").select_option("forgotten")
    expect(rows).to_have_text(["Migrations are optional"])
    page.reload()
    expect(rows).to_have_text(["Migrations are optional"])
    page.go_back()
    expect(rows).to_have_text(["Migrations run before the deploy"])
    page.goto("/memories")
    page.get_by_label("Stale only").check()
    expect(rows).to_have_text(["Prices are multiplied by 1.19"])
    page.goto("/memories?q=<script>")
    expect(rows).to_have_text([HOSTILE])
    page.get_by_role("link", name="#<i>odd").click()
    expect(page.get_by_label("Tag", exact=True)).to_have_value("<i>odd")


def test_a_memory_is_added_edited_linked_and_taken_back_to_how_it_was(home, mem, page):
    (home.repo / "a.py").write_text("def greet():\n    pass\n")
    other = mem.add(f"Another {HOSTILE}")
    page.goto("/memories/new")
    page.locator("[name=text]").fill(f"**Greet** first\n\n| a |\n|--:|\n| b |\n\n{HOSTILE}")
    page.get_by_label("Anchors").fill("a.py::greet\n")
    page.get_by_label("Triggers").fill(f"saying hello\n{HOSTILE}")
    page.get_by_label("Cues").fill("how do we greet?")
    page.get_by_label("Expires").fill("whenever")
    page.expected_statuses.add(400)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("whenever")
    page.get_by_label("Expires").fill("")
    press(page, "Save")
    expect(page.locator(".prose strong")).to_have_text("Greet")
    expect(page.locator(".prose")).to_contain_text(HOSTILE)
    [saved] = mem.browse("Greet first").memories
    assert (saved.when, saved.cues) == (["saying hello", HOSTILE], ["how do we greet?"])
    assert [each.target for each in saved.about] == ["a.py::greet"]

    page.keyboard.press("e")
    page.locator("[name=text]").fill(saved.text.replace("first", "last"))
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    expect(page.locator(".timeline del")).to_have_text("first")
    expect(page.locator(".timeline ins")).to_have_text("last")
    press(page, "Go back to this")
    assert mem.show(saved.id).text == saved.text

    page.get_by_text("Link it to another memory").click()
    page.get_by_label("The other memory's id").fill(other.id)
    press(page, "Link")
    page.locator(".graph a").click()
    expect(page.locator("h1")).to_contain_text(other.id)


def test_an_agents_edit_is_shown_as_a_conflict_and_both_survive(home, mem, page):
    saved = contradicted(home, mem)
    page.goto(f"/memories/{saved.id}/edit")
    page.get_by_label("Tags").fill("tax")
    mem.edit(saved.id, cues=["which rate?"])
    page.expected_statuses.add(409)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Another writer")
    expect(page.locator("ins")).to_have_text("which rate?")
    assert mem.show(saved.id).tags == []
    press(page, "Save")
    now = mem.show(saved.id)
    assert (now.tags, now.cues, now.about[0].status) == (["tax"], ["which rate?"], "changed")
    expect(page.locator(".diff .added")).to_contain_text("1.21")


def test_all_that_match_are_forgotten_and_brought_back(home, mem, page):
    home.mem("import", "-", stdin=jsonl({"text": f"Noise {number}"} for number in range(60)))
    mem.add("Worth keeping")
    page.expected_statuses.add(409)
    for late in ("Noise that nobody has seen", None):
        page.goto("/memories?q=noise")
        expect(page.locator(".list .item")).to_have_count(50)
        page.keyboard.press("a")
        page.get_by_label("that match").check()
        if late:
            mem.add(late)
        press(page, "Forget")
        assert len(mem.list()) == (62 if late else 1)
    undo(page)
    page.keyboard.press("]")
    expect(page.locator(".list .item")).to_have_count(11)


def test_the_selected_are_tagged_pinned_shared_moved_and_purged(home, mem, page):
    mem.add("Left alone")
    saved = mem.add(HOSTILE)
    page.goto("/memories")
    page.keyboard.type("jx")
    page.locator("summary", has_text="Tag").click()
    with page.expect_navigation():
        page.keyboard.type("Odd, risky\n")
    page.keyboard.type("jx")
    press(page, "Pin")
    assert [(each.tags, each.pinned) for each in mem.list()] == [(["odd", "risky"], True), ([], False)]
    page.keyboard.type("jx")
    press(page, "Share")
    assert len(list(home.repo.glob(".mem/memories/*.md"))) == 1
    undo(page)
    assert not list(home.repo.glob(".mem/memories/*.md"))
    page.keyboard.type("jx")
    page.locator("summary", has_text="Move").click()
    page.get_by_label("Move to").select_option("user")
    press(page, "Move there")
    assert mem.show(saved.id).scope == "user"
    page.keyboard.type("jx")
    press(page, "Purge…")
    assert len(mem.list()) == 2
    press(page, "Purge 1 memory")
    assert texts(mem.list(state="all")) == ["Left alone"]
