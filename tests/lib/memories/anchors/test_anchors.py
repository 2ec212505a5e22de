import pytest

import memlib
from support.claude_log import ClaudeLog
from support.home import texts
from support.hooks import Session, context_of
from support.mcp_client import connect

RATE = "def tax_rate(region):\n    base = RATES[region]\n    return round(base, 2)\n"
OTHER = "\n\nclass Basket:\n    def total(self):\n        return sum(self.items) * tax_rate('eu')\n"


def write(folder, path, text):
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(text)


def commit(home, message="change"):
    home.git("add", "-A")
    home.git("commit", "-q", "-m", message)


@pytest.fixture(autouse=True)
def project(home):
    write(home.repo, "shop/tax.py", RATE + OTHER)
    write(home.repo, "notes.md", "# Notes\n")
    commit(home, "Add tax")


def about(mem, memory):
    return [(each.target, each.status) for each in mem.show(memory.id).about]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "shop/tax.py": "# new\n\n"
                + RATE.replace("(base, 2)", "(\n        base,  # why\n        2,\n    )")
            },
            ("shop/tax.py::tax_rate", "fresh"),
        ),
        ({"shop/tax.py": RATE.replace("2", "3")}, ("shop/tax.py::tax_rate", "changed")),
        ({"shop/tax.py": RATE.replace("tax_rate", "vat")}, ("shop/tax.py::vat", "fresh")),
        ({"shop/tax.py": OTHER, "shop/rates.py": RATE}, ("shop/rates.py::tax_rate", "fresh")),
        (
            {"shop/tax.py": OTHER, "shop/rates.py": RATE.replace("tax_rate", "vat")},
            ("shop/rates.py::vat", "fresh"),
        ),
        (
            {"shop/tax.py": OTHER, "shop/rates.py": RATE.replace("2", "3")},
            ("shop/rates.py::tax_rate", "changed"),
        ),
        ({"shop/tax.py": OTHER}, ("shop/tax.py::tax_rate", "missing")),
    ],
    ids=["reformatted", "edited", "renamed", "moved", "moved and renamed", "moved and edited", "deleted"],
)
def test_a_symbol_anchor_follows_its_code(home, mem, files, expected):
    saved = mem.add("Rates are rounded to cents", about="tax_rate")
    for path, text in files.items():
        write(home.repo, path, text)
    assert about(mem, saved) == [expected]


def test_a_twin_that_was_always_there_is_not_taken_for_a_move(home, mem):
    write(home.repo, "legacy.py", RATE)
    commit(home)
    with pytest.raises(memlib.InvalidInputError, match=r"legacy\.py::tax_rate"):
        mem.add("Rates are rounded", about="tax_rate")
    saved = mem.add("Rates are rounded", about="shop/tax.py::tax_rate")
    write(home.repo, "shop/tax.py", OTHER)
    assert about(mem, saved) == [("shop/tax.py::tax_rate", "missing")]


def test_files_change_and_move_while_folders_globs_and_mentions_only_vanish(home, mem):
    named = mem.add("On tax", about=["shop/tax.py", "shop", "**/*.py"])
    mentioning = mem.add("All tax code is in shop/tax.py.")
    write(home.repo, "shop/tax.py", RATE + OTHER + "X = 1\n")
    assert [status for _, status in about(mem, named) + about(mem, mentioning)] == [
        "changed",
        "fresh",
        "fresh",
        "fresh",
    ]
    home.git("mv", "shop", "store")
    assert about(mem, named)[:2] == [("store/tax.py", "changed"), ("store/", "fresh")]
    assert about(mem, mentioning) == [("store/tax.py", "fresh")]
    home.git("rm", "-rf", "store")
    assert {status for _, status in about(mem, named) + about(mem, mentioning)} == {"missing"}


def test_a_text_is_anchored_to_the_identifiers_that_it_names(home, mem):
    mem.index()
    saved = mem.add("tax_rate feeds `Basket`, but the total and unknown_name are just words")
    assert about(mem, saved) == [("shop/tax.py::tax_rate", "fresh"), ("shop/tax.py::Basket", "fresh")]
    write(home.repo, "shop/tax.py", (RATE + OTHER).replace("2", "3").replace("eu", "us"))
    assert [status for _, status in about(mem, saved)] == ["changed", "fresh"]
    assert mem.add("I like tax_rate", scope="user").about == []


def test_each_worktree_has_its_own_status_and_confirming_or_editing_renews_it(home, mem):
    saved = mem.add("Rates are rounded", about="shop/tax.py::tax_rate")
    home.git("worktree", "add", "-q", "../other")
    for places, renew in (
        ("3", lambda: mem.confirm(saved.id)),
        ("4", lambda: mem.edit(saved.id, "Rates have 4 places")),
    ):
        write(home.repo, "shop/tax.py", RATE.replace("2", places))
        assert "stale: shop/tax.py::tax_rate is changed" in mem.brief().text
        assert mem.edit(saved.id, tags=places).about[0].status == "changed"
        assert renew().about[0].status == "fresh"
    behind = memlib.open(home.root / "other").show(saved.id)
    assert (behind.text, behind.about[0].status) == ("Rates are rounded", "fresh")


def test_an_agent_gets_a_files_memories_once_and_is_told_when_its_edit_makes_one_stale(home, mem):
    saved = mem.add("Rates are rounded", about="shop/tax.py::tax_rate")
    folder, unrelated = mem.add("No floats here", about="shop"), mem.add("Keep it short", about="notes.md")
    session, path = Session(home), str(home.repo / "shop/tax.py")

    def after(tool, **given):
        return context_of(session.send("PostToolUse", tool_name=tool, tool_input=given))

    read = after("Read", file_path=path)
    assert [each.id in read for each in (saved, folder, unrelated)] == [True, True, False]
    assert after("Bash", command="sed -n 1,5p shop/tax.py") == ""
    write(home.repo, "shop/tax.py", RATE.replace("2", "3") + OTHER)
    warning = after("apply_patch", command="*** Begin Patch\n*** Update File: shop/tax.py\n*** End Patch")
    assert (saved.id in warning, folder.id in warning, "has changed" in warning) == (True, False, True)
    assert after("Edit", file_path=path) == ""
    with connect(home) as client:
        assert "stale" in client.call("recall", query="rounded", **{"in": "memories"})
        client.call("revise", id=saved.id)
    assert about(mem, saved)[0][1] == "fresh"


def test_a_moved_symbols_memory_arrives_with_its_new_file(home, mem):
    saved = mem.add("Rates are rounded", about="shop/tax.py::tax_rate")
    write(home.repo, "shop/tax.py", OTHER)
    write(home.repo, "rates.py", RATE)
    told = context_of(
        Session(home).send("PostToolUse", tool_name="Read", tool_input={"file_path": "rates.py"})
    )
    assert saved.id in told
    assert "stale" not in told


def test_injection_favours_the_files_that_a_session_has_touched(home, mem):
    from memlib.recall import relevance
    from memlib.recall.evidence import Evidence

    gathered = [Evidence(row, [], {}) for row in (1, 2)]
    assert [each.row for each in relevance.choose(relevance.favouring(gathered, {2}), {"bias": -0.5}, 3)] == [
        2
    ]


def test_changes_names_symbols_callers_and_doubted_memories(home, mem):
    doubted = mem.add("Rates are rounded", about="shop/tax.py::tax_rate")
    mem.add("Totals include tax", about="shop/tax.py::Basket.total")
    home.git("switch", "-q", "-c", "work")
    write(home.repo, "shop/tax.py", RATE.replace("2", "3") + OTHER)
    write(home.repo, "new.py", "def fresh():\n    pass\n")
    found = mem.changes()
    assert [(each.symbol, each.change, each.callers) for each in found.symbols] == [
        ("new.py::fresh", "added", []),
        ("shop/tax.py::tax_rate", "changed", ["shop/tax.py::Basket.total"]),
    ]
    assert texts(found.memories) == [doubted.text]
    commit(home)
    assert (mem.changes().symbols, mem.changes("main").symbols) == ([], found.symbols)
    assert "no commit" in home.error("changes", "--", "--output=x")["message"]


def test_changes_finds_what_still_names_a_removed_symbol(home, mem):
    write(home.repo, "cart.py", "from shop.tax import tax_rate\n")
    commit(home)
    write(home.repo, "shop/tax.py", "")
    assert {each.symbol: each.callers for each in mem.changes().symbols}["shop/tax.py::tax_rate"] == [
        "cart.py"
    ]


def test_why_joins_a_line_to_its_request_its_memories_and_its_commit(home, mem):
    def edits(session, request, old, new):
        log, path = ClaudeLog(home, session), home.repo / "shop/tax.py"
        given = {"file_path": str(path), "old_string": old, "new_string": new}
        log.says(request, "Shall I?").says("yes")
        log.append(
            log.record("assistant", [{"type": "tool_use", "id": session, "name": "Edit", "input": given}])
        )
        log.call_id = session
        log.gets("ok").says("thanks")
        path.write_text(path.read_text().replace(old, new))

    edits("first", "The auditors want four places", "base, 2)", "base, 4)")
    edits(
        "second",
        "Allow unknown regions",
        "RATES[region]\n    return round(base, 4)",
        "RATES.get(region)\n    return round(base, 4)",
    )
    commit(home, "Round to four places")
    home.git("mv", "shop/tax.py", "shop/vat.py")
    commit(home, "Rename")
    mem.session_sync()
    mem.add("Rates are rounded", about="shop/vat.py::tax_rate")
    mem.add("Totals include tax", about="shop/vat.py::Basket.total")

    found = mem.why("shop/vat.py:3")
    assert [each.request.text for each in found.conversations] == ["The auditors want four places"]
    assert (found.symbol, texts(found.memories)) == ("shop/vat.py::tax_rate", ["Rates are rounded"])
    assert [each.summary for each in found.commits] == ["Round to four places"]
    assert mem.why("shop/vat.py:1").conversations == []
    assert len(mem.why("shop/vat.py").conversations) == 2
    assert "lines 1 to 8" in home.error("why", "shop/vat.py:99")["message"]
    with connect(home) as client:
        assert "auditors" in client.call("code", action="why", target="shop/vat.py:3")
        assert "Basket.total" in client.call("code", action="impact", target="tax_rate")
        assert "Rates are rounded" in client.call("code", action="symbol", target="tax_rate")
        assert "0 symbols" in client.call("code", action="changes")


RENEW = """def renew(token):
    if token.age > 900:
        log("renewing", token.owner)
        return issue(token.owner, scope="all")
    return token
"""
KEEP_ALIVE = RENEW.replace("renew(", "keep_alive(").replace("900", "60")
UNLIKE = "def revoke(token):\n    BANNED.add(token.id)\n    audit.write(now(), token)\n"


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (KEEP_ALIVE, ("auth.py::keep_alive", "changed")),
        (UNLIKE + KEEP_ALIVE, ("auth.py::keep_alive", "changed")),
        (UNLIKE, ("auth.py::renew", "missing")),
        (KEEP_ALIVE + KEEP_ALIVE.replace("keep_alive", "refresh"), ("auth.py::renew", "missing")),
    ],
    ids=["alone", "beside another", "replaced", "two heirs"],
)
def test_a_symbol_that_is_renamed_and_edited_at_once_is_followed(home, mem, now, expected, committed):
    write(home.repo, "auth.py", RENEW)  # so the memory's own commit does not have it
    saved = mem.add("Tokens last 15 minutes", about="auth.py::renew")
    commit(home)
    write(home.repo, "auth.py", now)
    if committed:
        commit(home)
    assert about(mem, saved) == [expected]


def test_a_deleted_symbol_does_not_take_its_siblings_new_name(home, mem):
    sibling = RENEW.replace("renew(", "extend(").replace('"all"', '"read"')
    write(home.repo, "auth.py", RENEW + sibling)
    commit(home)
    saved = [mem.add(f"On {name}", about=f"auth.py::{name}") for name in ("renew", "extend")]
    write(home.repo, "auth.py", sibling.replace("extend", "prolong").replace("900", "60"))
    assert [about(mem, each) for each in saved] == [
        [("auth.py::renew", "missing")],
        [("auth.py::prolong", "changed")],
    ]


@pytest.mark.parametrize(
    ("typo", "hint"),
    [
        ("tax_rat", "shop/tax.py::tax_rate"),
        ("shop/tax.py::Basket.totl", "shop/tax.py::Basket.total"),
        ("shop/taxx.py", "shop/tax.py"),
        ("notes.md::Nowhere", ""),
        ("NoSuch.symbol", ""),
        ("**/*.nothing", ""),
    ],
)
def test_anchoring_again_to_what_is_not_there_is_refused(home, mem, typo, hint):
    saved = mem.add("Rates are rounded", about="shop/tax.py::tax_rate")
    write(home.repo, "shop/tax.py", RATE.replace("2", "3") + OTHER)
    with pytest.raises(memlib.NotFoundError, match="nothing here is called") as refusal:
        mem.edit(saved.id, about=["notes.md", typo])
    assert hint in refusal.value.hint
    assert about(mem, saved) == [("shop/tax.py::tax_rate", "changed")]
    assert mem.edit(saved.id, about="").about == []


def test_naming_a_missing_anchor_again_leaves_it_missing(home, mem):
    write(home.repo, "Makefile", "all:\n")
    saved = mem.add("Build with make", about="Makefile")
    (home.repo / "Makefile").unlink()
    mem.edit(saved.id, about=["Makefile", "notes.md"])
    assert about(mem, saved) == [("Makefile", "missing"), ("notes.md", "fresh")]


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize("move", ["git mv", "mv", "cut and paste"])
def test_the_first_brief_after_a_move_calls_nothing_missing(home, mem, move, others, indexed):
    for n in range(others):
        write(home.repo, f"other{n}.py", f"X = {n}\n")
    if others:
        commit(home, "More")
    targets = ["shop/tax.py::tax_rate"] + ([] if move == "cut and paste" else ["shop/tax.py"])
    saved = mem.add("Rates are rounded", about=targets)
    if indexed:
        mem.index()
    for n in range(others):
        write(home.repo, f"other{n}.py", f"X = -{n}\n")
    if others:
        commit(home, "Sweep")
    if move == "cut and paste":
        write(home.repo, "shop/tax.py", OTHER)
        write(home.repo, "vat.py", RATE)
    else:
        (home.repo / "shop/tax.py").rename(home.repo / "vat.py")
    if move != "mv":
        commit(home)
    brief = context_of(Session(home).send("SessionStart"))
    assert saved.id in brief
    assert "stale" not in brief


def test_a_missing_symbol_has_candidates(home, mem):
    write(home.repo, "auth.py", RENEW)
    commit(home)
    saved = mem.add("Tokens last 15 minutes", about="auth.py::renew")
    write(home.repo, "auth.py", UNLIKE + KEEP_ALIVE + KEEP_ALIVE.replace("keep_alive", "refresh"))
    assert mem.diff(saved.id).stale[0].candidates == ["auth.py::keep_alive", "auth.py::refresh"]
    assert "it may now be auth.py::keep_alive or" in home.mem("show", saved.id, "--diff").stdout


def test_a_symbol_is_followed_to_the_file_that_changed_as_it_went(home, mem):
    write(home.repo, "auth.py", RENEW + UNLIKE)
    commit(home)
    saved = mem.add("Tokens last 15 minutes", about="auth.py::renew")
    write(home.repo, "auth.py", UNLIKE)
    write(home.repo, "tokens.py", KEEP_ALIVE)
    commit(home)
    write(home.repo, "later.py", KEEP_ALIVE.replace("keep_alive", "copied"))
    commit(home)
    assert about(mem, saved) == [("tokens.py::keep_alive", "changed")]


def test_a_neighbour_is_no_candidate_for_what_it_only_lies_beside(home, mem):
    write(home.repo, "a.toml", "[tool.ruff]\nline-length = 1\nlint = 2\n")
    write(home.repo, "shop/_compat.py", "A = 1\n")
    write(home.repo, "shop/_content.py", "B = 2\n")
    saved = mem.add("On settings", about=["a.toml::line-length", "shop/_compat.py"])
    write(home.repo, "a.toml", "[tool.ruff]\nlint = 2\n[tool.black]\nline_length = 1\n")
    (home.repo / "shop/_compat.py").unlink()
    assert [each.candidates for each in mem.diff(saved.id).stale] == [["a.toml::tool.black.line_length"], []]
