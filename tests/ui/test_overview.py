import re

from playwright.sync_api import expect

from support.browser import HOSTILE
from support.history import Past
from support.pitfalls import Archive, fails, runs


def test_an_empty_store_says_what_to_do_first(page):
    expect(page.locator(".steps pre")).to_have_text(["mem setup", "mem prime", "mem session sync"])
    expect(page.locator("#health")).to_contain_text("No host is wired here")


def test_it_shows_what_was_given_what_waits_and_what_is_wrong(home, mem, page):
    past = Past(home)
    past.commit("Start", {"tax.py": "RATE = 19\n"})
    mem.add(f"The rate is 19. {HOSTILE}", about=["tax.py"])
    Archive(mem).twice(
        fails("python tools/report.py", "zsh: command not found: python"), runs("python3 tools/report.py")
    )
    [pitfall] = mem.pitfalls()
    assert past.agent().read("tax.py")
    assert past.agent("s2").send("SessionStart", source="startup")
    past.commit("Raise it", {"tax.py": "RATE = 21\n"})
    home.mem("pause")

    page.goto("/")
    tokens = sum(mem.stats().tokens.values())
    expect(page.locator(".figures dd")).to_have_text(["2", "2", f"{tokens:,}", "0"])
    brief, recalled = (bar.bounding_box() for bar in page.locator(".chart").first.locator("rect").all())
    assert brief["height"] == recalled["height"] > 50
    assert recalled["y"] + recalled["height"] == brief["y"]
    expect(page.locator("#pitfalls")).to_contain_text(pitfall.record, ignore_case=True)
    expect(page.locator("#most-given")).to_contain_text("<script>")
    expect(page.locator("#health")).to_contain_text("Hooks are paused Run mem resume.", use_inner_text=True)
    expect(page.locator("#waiting")).to_contain_text("The rate is 19. <script>")
    expect(page.get_by_role("link", name=re.compile("Review (at least )?1 item$"))).to_be_visible()

    page.get_by_role("link", name="Week", exact=True).click()
    expect(page.locator(".chart").first.locator("g")).to_have_count(7)
    page.get_by_label("Repository or space").select_option("user")
    expect(page.locator("h1")).to_have_text("mem knows nothing here yet")


def test_a_period_that_is_too_long_is_explained(page):
    page.expected_statuses.add(400)
    page.goto("/?days=999999")
    expect(page.get_by_role("alert")).to_contain_text("must be from 1 to 3,660")
