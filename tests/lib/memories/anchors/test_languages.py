"""Anchors in files that mem reads only in part, and those made before it could read them."""

import json

import pytest

from memlib.code.contents import contents_of, text_fingerprint
from memlib.code.languages.others import GRAMMARS
from memlib.code.parse import trial
from memlib.history.subjects import defined_in, named_in
from memlib.memories import table, writes
from support.home import workspace_in
from support.hooks import Session, context_of
from support.indexed import write
from support.samples import SAMPLES

LEARNED = {each.path: each.text for each in SAMPLES} | {
    "Cart.cs": "class Cart { int Total() => 19; }\n",
    "cart.rb": "class Cart\n  def total = 19\nend\n",
    "cart.php": "<?php\nfunction total() { return 19; }\n",
    "Cart.kt": "fun total() = 19\n",
    "Cart.swift": "func total() -> Int { 19 }\n",
    "Cart.vue": "<script>\nfunction total() { return 19 }\n</script>\n",
    "Cart.svelte": "<script>\nconst total = 19\n</script>\n",
    "cart.css": ".total { width: 19px }\n",
    "cart.yaml": "total: 19\n",
}


def commit(home):
    home.git("add", "-A")
    home.git("commit", "-qm", "Change")


def about(mem, memory):
    return [(each.target, each.status) for each in mem.show(memory.id).about]


def saved_with(home, mem, anchors):
    """A memory with anchors as release 0.1.0 stored them."""
    saved = mem.add("Totals include VAT")
    workspace = workspace_in(home.repo)
    with writes.changing(workspace) as source:
        table.revise(workspace.db, saved.id, "edit", {"anchors": anchors}, source)
    workspace.close()
    return saved


def as_text(path):
    return {"target": path, "fingerprint": text_fingerprint(LEARNED[path].encode())}


def test_the_text_fingerprint_is_that_of_the_first_release():
    assert text_fingerprint(b"total: 19\n") == "t1:441302ead107c6a3"


def test_old_file_anchors_keep_their_status_and_follow_renames(home, mem):
    write(home.repo, LEARNED)  # never committed, so git knows of no rename
    saved = saved_with(home, mem, [*map(as_text, LEARNED)])
    assert dict(about(mem, saved)) == dict.fromkeys(LEARNED, "fresh")

    write(home.repo, {path: text.replace("19", "21") for path, text in LEARNED.items()})
    assert dict(about(mem, saved)) == dict.fromkeys(LEARNED, "changed")

    renamed = {"new-" + path.replace("/", "-"): text for path, text in LEARNED.items()}
    write(home.repo, renamed)
    for path in LEARNED:
        (home.repo / path).unlink()
    assert dict(about(mem, saved)) == dict.fromkeys(renamed, "fresh")


def test_old_symbol_anchors_stay_unknown_until_confirmed(home, mem):
    write(home.repo, LEARNED)
    saved = saved_with(home, mem, [{"target": f"{path}::total"} for path in LEARNED])
    assert {status for _, status in about(mem, saved)} == {"unknown"}

    mem.confirm(saved.id)
    write(home.repo, {"cart.lua": LEARNED["cart.lua"].replace("19", "21")})
    assert ("cart.lua::Cart.total", "changed") in about(mem, saved)


def test_an_old_anchor_gets_its_diff_and_commit_from_git(home, mem):
    write(home.repo, LEARNED)
    commit(home)
    saved = saved_with(home, mem, [as_text("cart.lua")])
    write(home.repo, {"cart.lua": LEARNED["cart.lua"].replace("19", "21")})
    commit(home)

    [anchor] = home.json("show", saved.id, "--diff")["about"]
    assert "+  return net * 21" in anchor["diff"]
    assert (len(anchor["commits"]), anchor["uncommitted"]) == (1, False)


@pytest.mark.parametrize(
    ("path", "text", "restyled", "changed"),
    [
        ("a.css", "a .b{top:0}", "/* x */\na .b {\n  top: 0\n}", "a.b{top:0}"),
        ("a.pl", 'f("a b");', '# x\nf( "a b" );', 'f("a  b");'),
        ("a.proto", "message A{int32 a=1;}", "// x\nmessage A {\n int32 a = 1;\n}", "message A{int32 a=2;}"),
        ("a.html", "<p>a b</p>", "<!-- x -->\n<p>\n a\n b\n</p>", "<p>a c</p>"),
        ("Dockerfile.dev", "FROM a\nRUN b c", "# x\nFROM a\nRUN b \\\n  c", "# syntax=d\nFROM a\nRUN b c"),
        ("Makefile", "a:\n\tb\n\tc: d\n", "# x\na:\n\tb\n\n\tc: d", "a:\n\tb\nc: d\n"),
        ("a.yaml", "a:\n  b: 1\n  c: 2\n", "a: # x\n    b: 1\n    c: 2\n", "a:\n  b: 1\nc: 2\n"),
        ("setup.cfg", "[a]\nb =\n  c#1\n", "# x\n[a]\nb =\n  c#1\n", "[a]\nb =\n  c#2\n"),
        ("a.toml", "a=[1,2]", "# x\na = [\n  1,\n  2,\n]", "a=[2,1]"),
        ("a.bzl", "if a:\n  b\n  c\n", "if a:  # x\n  b\n\n  c\n", "if a:\n  b\nc\n"),
    ],
    ids=lambda each: each[:8],
)
def test_other_files_ignore_comments_and_layout_unless_it_is_meaning(path, text, restyled, changed):
    first, second, third = (
        contents_of(path, each.encode()).fingerprint for each in (text, restyled, changed)
    )
    assert first == second != third


def test_every_listed_grammar_loads_and_sees_a_change():
    for name in {grammar: name for name, grammar in GRAMMARS.items()}.values():
        path = f"a{name}" if name.startswith(".") else name
        assert contents_of(path, b"a 19\n").fingerprint != contents_of(path, b"a 21\n").fingerprint, name


def test_a_renamed_file_of_another_grammar_is_followed(home, mem):
    write(home.repo, {"a.css": "a { top: 0 }\n"})
    saved = mem.add("Links start at the top", about="a.css")
    (home.repo / "a.css").unlink()
    write(home.repo, {"b.css": "/* links */ a { top: 0 }\n"})
    assert about(mem, saved) == [("b.css", "fresh")]


@pytest.mark.parametrize("path", ["cart.css", "cart.lua"])
def test_a_symbol_that_is_not_found_anchors_its_file_and_says_so(home, mem, path):
    write(home.repo, LEARNED)
    added = home.mem("add", "Totals include VAT", "--about", f"{path}::gross", "--jsonl")
    assert f"so the whole of {path} is anchored" in added.stderr
    write(home.repo, {path: LEARNED[path].replace("19", "21")})
    assert about(mem, mem.show(json.loads(added.stdout)["id"])) == [(path, "changed")]


def test_a_grammar_that_takes_too_long_leaves_a_symbol_unknown(home, mem, monkeypatch):
    write(home.repo, LEARNED)
    saved = mem.add("Totals include VAT", about="cart.lua::total")
    monkeypatch.setattr(trial, "CPU_SECONDS", 0.001)
    write(home.repo, {"cart.lua": LEARNED["cart.lua"] * 10_000})
    assert about(mem, saved) == [("cart.lua::Cart.total", "unknown")]


@pytest.mark.parametrize("path", ["a.kt", "a.pl"])
def test_a_file_that_crashes_its_grammar_does_not_take_a_hook_down(home, mem, path):
    write(home.repo, {path: "a\n"})
    mem.add("Totals include VAT", about=path)
    write(home.repo, {path: '"${\n' * 3000})

    read = {"tool_name": "Read", "tool_input": {"file_path": str(home.repo / path)}}
    assert "Totals include VAT" in context_of(Session(home).send("PostToolUse", **read))


def test_a_heading_is_followed_and_missed(home, mem):
    write(home.repo, LEARNED)
    commit(home)
    saved = mem.add("The limit is for guests", about="guide.md#limits")
    write(home.repo, {"guide.md": LEARNED["guide.md"].replace("Limits", "Caps")})
    assert about(mem, saved) == [("guide.md::Caps", "fresh")]
    write(home.repo, {"guide.md": "Nothing\n", "limits.py": "class Limits: ...\n"})
    assert about(mem, saved) == [("guide.md::Limits", "missing")]


def test_headings_are_not_taken_for_code(home, mem):
    write(home.repo, {"tax.py": "def tax_rate():\n    return 19\n", "api.md": "## tax_rate\n\n## `Usage`\n"})
    mem.index()
    workspace = workspace_in(home.repo)

    assert mem.symbol("tax_rate").path == "tax.py"
    assert [each.target for each in mem.add("See `Usage` for tax_rate").about] == ["tax.py::tax_rate"]
    named = named_in(workspace, str(home.repo), "Change `Usage` and tax_rate").symbols
    assert [each.path for each in named] == ["tax.py"]
    assert [len(defined_in(workspace, path)) for path in ("tax.py", "api.md")] == [1, 0]
    workspace.close()
