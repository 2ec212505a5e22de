import json

import pytest
from playwright.sync_api import expect

from support.browser import HOSTILE
from support.claude_log import ClaudeLog
from support.history import Past
from support.home import jsonl

RULE = f"Invoices are rounded by `round_half_even`. {HOSTILE}"
PROMPT = "How does round_half_even treat invoices?"


@pytest.fixture
def past(home, mem):
    past = Past(home)
    mem.add(RULE)
    assert past.agent().prompt(PROMPT)
    ClaudeLog(home).says(PROMPT, f"**Evenly**, with tulip-9000. {HOSTILE}").calls(f"echo {HOSTILE}").gets(
        f"printed {HOSTILE}"
    )
    mem.session_sync("claude")
    return past


def test_an_injection_is_shown_in_place_and_can_be_called_irrelevant(past, page):
    page.goto("/conversations")
    page.get_by_role("link", name=PROMPT).click()
    expect(page.locator(".transcript > *")).to_contain_text([PROMPT, "mem recalled", "Evenly", "Bash"])
    expect(page.locator(".turn.assistant .prose strong")).to_have_text("Evenly")
    expect(page.locator(".injection li")).to_contain_text("<script>")
    expect(page.locator(".injection li")).to_contain_text("likely, shares")
    output = page.get_by_text("printed <script>")
    expect(output).to_be_hidden()
    page.locator(".call summary").click()
    expect(output).to_be_visible()

    page.get_by_role("button", name="Irrelevant").click()
    expect(page.locator(".dismissed")).to_be_visible()
    assert not past.agent("s2").prompt(PROMPT)
    page.get_by_role("button", name="It was relevant").click()
    expect(page.get_by_role("button", name="Irrelevant")).to_be_visible()
    assert past.agent("s3").prompt(PROMPT)


def test_the_box_shows_what_a_prompt_would_be_given(past, mem, page):
    log = mem.log()
    page.goto("/conversations")
    page.get_by_label("What would this prompt be given?").fill(PROMPT)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#preview li")).to_contain_text("Invoices are rounded")
    expect(page.locator("#preview li")).to_contain_text("Why:")
    page.get_by_label("What would this prompt be given?").fill("</textarea><h6>weather")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#preview .banner")).to_contain_text("Nothing.")
    expect(page.locator("#prompt")).to_have_value("</textarea><h6>weather")
    page.go_back()
    expect(page.locator("#preview li")).to_contain_text("Invoices are rounded")
    assert mem.log() == log


def test_the_box_quotes_no_file_that_the_index_would_skip(home, mem, page):
    Past(home).commit("Start", {".gitignore": "local.py\n", "local.py": "ledger_port = 4100\n"})
    mem.add("The `ledger_port` is 4100.", about=["local.py"])
    (home.repo / "local.py").write_text("ledger_port = 987123\n")
    assert "987123" in mem.preview("Which ledger_port do we use?")[0].text
    page.goto("/conversations?prompt=Which ledger_port do we use?")
    expect(page.locator("#preview li")).to_contain_text("the index skips this file")
    assert "987123" not in page.content()


def test_redact_forget_restore_and_purge(past, home, page):
    page.goto("/conversations/s1")
    page.get_by_text("Redact…").click()
    page.get_by_label("Secret to remove").fill("tulip-9000")
    page.get_by_role("button", name="Remove it everywhere").click()
    expect(page.get_by_role("status")).to_contain_text("Removed it from")
    assert b"tulip-9000" not in home.bytes_on_disk()
    assert "tulip" not in page.url + page.content()

    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("This conversation is forgotten")).to_be_visible()
    assert not home.json("session", "list")
    page.goto("/conversations?forgotten=yes")
    page.get_by_role("link", name=PROMPT).click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("button", name="Forget")).to_be_visible()

    page.get_by_text("Purge…").click()
    assert home.json("session", "list")
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("No conversations here")).to_be_visible()
    assert b"Evenly" not in home.bytes_on_disk()


def test_long_lists_and_transcripts_are_paged_whatever_they_are_called(home, mem, page):
    name, call = f"../a b?#%2F{HOSTILE[:40]}", json.dumps({HOSTILE: HOSTILE, "path": [HOSTILE]})
    turns = [{"role": "tool", "tool": HOSTILE[-20:], "text": call}]
    turns += [{"role": "user", "speaker": HOSTILE[-20:], "text": f"Request {n}."} for n in range(170)]
    records = [each | {"session": name, "time": "2026-03-02T10:00:00Z"} for each in turns]
    records += [
        {"session": f"old{n}", "role": "user", "text": HOSTILE, "time": "2026-03-01T10:00:00Z"}
        for n in range(50)
    ]
    (home.root / "chat.jsonl").write_text(jsonl(each | {"id": str(n)} for n, each in enumerate(records)))
    mem.session_import(home.root / "chat.jsonl")
    page.goto("/conversations")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#conversations li")).to_have_count(1)
    page.go_back()
    page.locator("#conversations .item").first.click()
    expect(page.locator(".transcript > *")).to_have_count(80)
    assert not page.locator("#planted").count()
    page.get_by_role("link", name="Later").click()
    expect(page.locator(".turn").first).to_contain_text("Request 79.")
    page.get_by_role("link", name="End").first.click()
    expect(page.locator(".turn").last).to_contain_text("Request 169.")
    [hit] = mem.session_search("Request 100.")
    page.goto(f"/turn?turn={hit.id}")
    expect(page.locator(".wanted")).to_contain_text("Request 100.")
    expect(page.locator(".wanted")).to_be_in_viewport()

    page.expected_statuses.add(404)
    page.goto("/conversations/nobody")
    expect(page.get_by_role("alert")).to_contain_text("no session 'nobody'")
