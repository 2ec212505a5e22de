import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import memlib
from support.browser import HOSTILE
from support.history import Past, edit_turn

ODD_FILE = "<b id=planted>&\"'#.py"
FILES = {
    "tax.py": f"def rate(country):\n    '''{HOSTILE}'''\n    return RATES_BY_COUNTRY[country]\n",
    "cart.py": "from tax import rate\n\n\ndef total(cart):\n    return cart.net * rate(cart.country)\n",
    ODD_FILE: "from cart import total\n\n\ndef bill(cart):\n    return total(cart)\n",
}


def test_a_symbol_has_its_memories_story_and_impact(home, mem, page):
    past = Past(home)
    past.commit(f"Tax by country {HOSTILE}", FILES)
    past.chat(
        f"Look the rate up by country. {HOSTILE}",
        edit_turn("tax.py", "pass", "    return RATES_BY_COUNTRY[country]"),
    )
    mem.add(f"Rates are fractions. {HOSTILE}", about=["tax.py::rate"])
    page.goto("/code")
    expect(page.locator("#places li").first).to_contain_text("tax.py 1 memory file", use_inner_text=True)
    page.get_by_label("Find a file or symbol").fill("RAT")
    page.get_by_role("link", name="rate", exact=True).click()

    expect(page.locator("#memories")).to_contain_text("Rates are fractions. <script>")
    expect(page.locator("#story li.commit")).to_contain_text("Tax by country <script>")
    expect(page.locator("#story li.conversation")).to_contain_text("Look the rate up")
    expect(page.locator(".impact a title")).to_have_text(
        ["tax.py::rate", "cart.py::total", f"{ODD_FILE}::bill"]
    )
    expect(page.locator(".impact path")).to_have_count(2)
    assert not page.locator("#planted").count()
    page.locator(".impact a").last.click()
    expect(page.locator("h1")).to_have_text("bill")
    page.get_by_role("link", name="What it uses").click()
    expect(page.locator(".impact a title")).to_have_text(
        [f"{ODD_FILE}::bill", "cart.py::total", "tax.py::rate"]
    )
    page.goto("/code?at=tax.py")
    expect(page.locator(".impact a title")).to_have_text(["tax.py", "cart.py", ODD_FILE])
    page.locator("#story li.conversation a").click()
    expect(page.locator(".wanted")).to_contain_text("Look the rate up")


def test_a_name_of_several_things_lists_them(home, page):
    Past(home).commit("Start", {"a.py": "def run():\n    pass\n", "b.py": "def run():\n    pass\n"})
    page.goto("/code?at=run")
    expect(page.get_by_role("alert")).to_contain_text("ambiguous")
    expect(page.locator("#places li")).to_contain_text(["a.py", "b.py"])


def test_nothing_is_read_that_the_index_would_skip(home, mem, page):
    secret = "def hidden_function():\n    return 1\n"
    (home.root / "outside.py").write_text(secret)
    (home.repo / "link.py").symlink_to(home.root / "outside.py")
    Past(home).commit("Start", {".gitignore": "ignored.py\n", "ignored.py": secret, "open.py": "x = 1\n"})
    assert mem.why("ignored.py").path == "ignored.py"  # which is why the screen does not call it
    for name in ("ignored.py", "link.py", "../outside.py", str(home.root / "outside.py"), ".git/config"):
        for place in (name, f"{name}:1", f"{name}::hidden_function"):
            found = page.goto("/code?" + urlencode({"at": place})).text()
            assert 'role="alert"' in found, place
            assert page.request.get("/code/story", params={"at": place}).status == 404, place
    assert page.request.get("/code/story", params={"at": "open.py"}).ok


@pytest.mark.parametrize("successor", ["a plain folder", "another repository"])
def test_the_folder_that_a_repository_has_left_is_not_read(home, page, successor):
    folder = home.new_repo("other", commit=True)
    with memlib.open(folder) as other:
        scope = other.add("It is here").scope
    page.goto(f"/code?scope={scope}")
    expect(page.get_by_label("Find a file or symbol")).to_be_visible()
    shutil.rmtree(folder / ".git")
    (folder / "private.py").write_text("x = 1\n")
    if successor == "another repository":
        home.git("init", "-q", cwd=folder)
    page.goto(f"/code?scope={scope}&at=private.py")
    expect(page.get_by_text("There is no code here")).to_be_visible()
    assert page.request.get(f"/code/story?scope={scope}&at=private.py").status == 404
