import json
import shutil

import pytest

import memlib
from support.home import texts
from support.hooks import Session

MARKDOWN = """---
id: refunds
context: Billing
kind: invariant
tags: [money, no]
---
# Refunds

A refund over 500 euros needs approval from the finance team.
"""
TOML = """id = "refunds"
context = "Billing"
kind = "invariant"
title = "Refunds"
body = "A refund over 500 euros needs approval from the finance team."
updated_at = "2026-01-01T10:00:00Z"
tags = ["money", "no"]
"""
TEXT = "Refunds\n\nA refund over 500 euros needs approval from the finance team."


@pytest.fixture
def rules(home):
    (home.repo / "rules").mkdir()
    return home.repo / "rules"


@pytest.fixture
def sync(mem, rules):
    return lambda: mem.domain_sync("file", "rules")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", MARKDOWN.encode()),
        ("a.MD", ("\n" + MARKDOWN).replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.md", MARKDOWN.replace("context: ", "Context:\t").replace("---", "--- ").encode("utf-16")),
        ("a.md", MARKDOWN.replace(" [money, no]", "\xa0money, no").encode()),
        ("a.md", f"+++\n{TOML}+++\n".encode()),
        ("a.toml", TOML.encode()),
        ("a.toml", TOML.replace("title", "Title").replace("\n", "\r\n").encode("utf-8-sig")),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(mem, rules, sync, name, content):
    (rules / name).write_bytes(content)
    assert sync().problems == []
    [memory] = mem.list()
    assert (memory.text, memory.tags) == (TEXT, ["billing", "invariant", "money", "no"])


def test_an_exported_note_needs_no_front_matter(mem, rules):
    (rules / "note.md").write_text("---\nSome prose first.\n\n---\nInvoices are numbered without gaps.")
    (rules / "README.md").write_text("How to write rules.")
    mem.domain_sync("file", rules, context="Tax")
    [memory] = mem.list()
    assert ("Some prose" in memory.text, memory.tags) == (True, ["tax"])


@pytest.mark.parametrize(
    ("name", "broken", "line"),
    [
        ("a.md", MARKDOWN.replace("invariant", "a: b"), 4),
        ("a.md", MARKDOWN.replace("no]", "no"), 5),
        ("a.md", MARKDOWN.replace("kind", "ID"), 4),
        ("a.md", MARKDOWN.replace("---\n#", "#"), 1),
        ("a.md", MARKDOWN.replace("Billing", "{a: b}"), 3),
        ("a.md", MARKDOWN.replace("Billing", "[" * 5000), 3),
        ("a.md", MARKDOWN.replace("Billing", "&a b").replace("invariant", "*a"), 4),
        ("a.md", "", 1),
        ("a.toml", TOML.replace('"invariant"', "invariant"), 3),
        ("a.toml", TOML.replace("body", "bdoy"), 1),
    ],
    ids=range(10),
)
def test_a_broken_file_gets_its_name_and_line_and_keeps_its_memory(mem, rules, sync, name, broken, line):
    (rules / name).write_text(TOML if name.endswith("toml") else MARKDOWN)
    sync()
    (rules / name).write_text(broken)
    (rules / "b.md").write_text("Another rule.")
    [problem] = sync().problems
    assert problem.message.startswith(f"rules/{name}, line {line}: ")
    assert set(texts(mem.list())) == {TEXT, "Another rule."}


def test_a_rule_keeps_its_id_through_edits_renames_and_deletion(mem, rules, sync):
    (rules / "a.md").write_text(MARKDOWN)
    sync()
    [memory] = mem.list()
    (rules / "a.md").unlink()
    (rules / "b.md").write_text(MARKDOWN.replace("500", "900"))
    assert sync().updated == 1
    (rules / "b.md").unlink()
    assert (sync().retired, sync().retired, mem.list()) == (1, 0, [])
    (rules / "c.md").write_text(MARKDOWN)
    assert sync().restored == 1
    assert [revision.action for revision in mem.history(memory.id)] == ["sync", "sync", "retire", "sync"]


def test_moving_files_or_the_folder_makes_no_second_memory(home, mem, rules, sync):
    (rules / "a.md").write_text("Invoices are numbered without gaps.")
    sync()
    before = mem.list()
    (rules / "a.md").rename(rules / "b.md")
    assert sync().retired == 0
    shutil.move(rules, home.repo / "policies")
    mem.domain_sync("file", "policies")
    with pytest.raises(memlib.NotFoundError):
        sync()
    assert mem.list() == before
    assert [rule.uri for rule in mem.domain_rules()] == ["policies/b.md"]


def test_what_the_user_did_to_a_rule_stays(home, mem, rules, sync):
    (home.repo / "pay.py").write_text("x = 1\n")
    for name in "abc":
        (rules / f"{name}.md").write_text(f"Rule {name}")
    sync()
    forgotten, purged, pinned = (rule.id for rule in mem.domain_rules())
    mem.forget(forgotten)
    mem.purge(purged)
    mem.edit(pinned, pin=True, when=["paying out"], about=["pay.py"])
    for name in "abc":
        (rules / f"{name}.md").unlink()
    sync()
    for name in "abc":
        (rules / f"{name}.md").write_text(f"Rule {name}, changed")
    sync()
    [memory] = mem.list()
    assert (memory.text, memory.pinned, memory.when) == ("Rule c, changed", True, ["paying out"])
    assert [anchor.target for anchor in memory.about] == ["pay.py"]


def test_one_folder_retires_no_other_memories(home, mem, rules, sync):
    (home.repo / "one.md").write_text("From another source.")
    mem.domain_sync("file", "one.md")
    mem.add("By hand.", kind="domain")
    assert (sync().retired, len(mem.list())) == (0, 2)


def test_a_copy_with_the_same_id_does_not_replace_the_rule(mem, rules, sync):
    (rules / "b.md").write_text(MARKDOWN)
    sync()
    (rules / "a.md").write_text(MARKDOWN.replace("500", "5"))
    assert [problem.message for problem in sync().problems] == ["rules/a.md: rules/b.md has the same id"]
    assert texts(mem.list()) == [TEXT]


def test_secrets_and_files_outside_the_folder_stay_out(home, mem, rules, sync):
    secret = "ghp_" + "a1B2" * 9
    (rules / "a.md").write_text(f"Pay with {secret}")
    (home.root / "diary.md").write_text("Private thoughts.")
    (rules / "b.md").symlink_to(home.root / "diary.md")
    synced = sync()
    assert (synced.redacted, len(synced.problems), texts(mem.list())) == (1, 1, ["Pay with [redacted]"])
    assert secret.encode() not in home.bytes_on_disk()


def test_a_synced_rule_is_recalled_and_injected(home, rules, minilm):
    (rules / "a.md").write_text(MARKDOWN)
    (rules / "b.toml").write_text("body = ")
    done = home.mem("--json", "domain", "sync", "--source", "file", "--from", "rules", status=1)
    assert json.loads(done.stdout)["data"]["created"] == 1
    assert "rules/b.toml, line 1" in done.stderr
    home.mem("embed")
    assert texts(home.json("ask", "giving money back", "--kind", "domain")) == [TEXT]
    assert "500 euros" in Session(home).prompt("Add the finance approval step to large refunds")
    assert "rules/a.md" in home.mem("domain").stdout


def test_the_place_is_an_argument_or_an_option(home):
    (home.repo / "refunds.md").write_text("# Refunds\n\nRefunds are given within 30 days.\n")
    assert home.json("domain", "sync", "--source", "file", "refunds.md")["created"] == 1
    assert home.json("domain", "sync", "--path", "refunds.md")["unchanged"] == 1
    assert "Name one" in home.error("domain", "sync", status=2)["message"]
