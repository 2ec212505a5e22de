"""Wherever a contradicted memory is given, it comes first and with its correction."""

import pytest

from support.history import Past
from support.mcp_client import connect

TAX = "def total(net):\n    gross = net * {}\n    return round(gross, {})\n"
VERDICT = "contradicted: says 1.19; now 1.21"
CORRECTED = "Invoice totals are the net times 1.21"


@pytest.fixture
def past(home):
    past = Past(home)
    past.commit("Start", {"shop/tax.py": TAX.format("1.19", 2), "shop/cart.py": "items = []\n"})
    return past


@pytest.fixture
def ids(past, mem):
    """Of a contradicted memory, and of an unclear one that is newer."""
    texts = ("Invoice totals are the net times 1.19", "Invoice totals are rounded for the auditors")
    found = [mem.add(text, about="shop/tax.py::total").id for text in texts]
    past.commit("Raise VAT", {"shop/tax.py": TAX.format("1.21", 2)})
    return found


def assert_corrected_first(text, ids):
    wrong, unclear = (text.index(each) for each in ids)
    assert wrong < text.index(VERDICT) < unclear


def test_in_a_session(past, ids):
    started = past.agent("a").send("SessionStart", source="startup")
    prompted = past.agent("b").prompt("Why are invoice totals rounded for the auditors, net times what?")
    for text in (started, prompted, past.agent("c").read("shop/tax.py")):
        assert_corrected_first(text, ids)
        assert CORRECTED in text


@pytest.mark.parametrize(("kind", "doubts_code"), [("decision", True), ("convention", True), ("fact", False)])
def test_code_that_goes_against_a_decision_may_itself_be_wrong(past, mem, kind, doubts_code):
    mem.add("Invoice totals are the net times 1.19", kind=kind, about="shop/tax.py::total")
    past.write("shop/tax.py", TAX.format("1.21", 2))
    said = past.agent().read("shop/tax.py")
    assert ("The code may be what is wrong" in said) == doubts_code
    assert ("Suggested correction" in said) != doubts_code
    assert CORRECTED in said


def test_with_a_lesson(past, mem):
    mem.add("Expect a factor of 1.19", kind="lesson", when="command:make bill", about="shop/tax.py::total")
    past.write("shop/tax.py", TAX.format("1.21", 2))
    assert VERDICT in past.agent().call("Bash", command="make bill")


def test_in_the_terminal(home, ids):
    for command in ("list --stale", "hygiene --all", "changes HEAD~1", "symbol total"):
        assert_corrected_first(home.mem(*command.split()).stdout, ids)
    for command in ("list", "search invoice --in memories", "why shop/tax.py::total"):
        assert VERDICT in home.mem(*command.split()).stdout
    assert [each["verdict"] for each in home.json("list", "--stale")] == ["contradicted", "unclear"]


def test_over_mcp(home, ids):
    with connect(home) as client:
        assert CORRECTED in client.call("recall", query="invoice totals")
        shown = client.call("show", ids=[ids[0]])
    assert all(each in shown for each in (VERDICT, CORRECTED, "Raise VAT", "+    gross = net * 1.21"))


def test_a_notice_carries_the_few_lines_that_matter(past, mem):
    mem.add("Invoice totals are the net times 1.19", about="shop/tax.py::total")
    noise = "".join(f"    step{number}()\n" for number in range(30))
    notice = past.agent().edit("shop/tax.py", "    gross = net * 1.19", f"{noise}    gross = net * 1.21")
    lines = [line.strip() for line in notice.split("\n") if line.startswith("    ")]
    assert len(lines) == 4
    assert {"- gross = net * 1.19", "+ gross = net * 1.21"} <= set(lines)


def test_a_memory_that_was_unclear_is_told_again_once_it_is_contradicted(past, mem):
    mem.add("Invoice totals are the net times 1.19", about="shop/tax.py::total")
    agent = past.agent()
    assert "has changed" in agent.edit("shop/tax.py", "gross, 2", "gross, 3")
    assert not agent.edit("shop/tax.py", "gross, 3", "gross, 4")
    assert VERDICT in agent.edit("shop/tax.py", "1.19", "1.21")
    assert not agent.edit("shop/tax.py", "gross, 4", "gross, 5")


def test_a_notice_belongs_to_the_file_that_changed(past, mem):
    mem.add("Everything in shop/ is billed at 1.19", about="shop/tax.py::total")
    past.commit("Raise VAT", {"shop/tax.py": TAX.format("1.21", 2)})
    agent = past.agent()
    elsewhere = agent.read("shop/cart.py")
    assert "has changed" not in elsewhere
    assert VERDICT in elsewhere
    assert "has changed" in agent.read("shop/tax.py")


def test_a_hook_finds_old_code_far_back_in_git(past, mem):
    mem.add("Invoice totals are the net times 1.19", about="shop/tax.py::total")
    with mem._workspace.db.write():
        mem._workspace.db.run("DELETE FROM kept_code_uses")
    for digits in range(3, 18):
        past.commit("Change", {"shop/tax.py": TAX.format("1.21", digits)})
    assert VERDICT in past.agent().read("shop/tax.py")


def test_long_notices_fit_in_a_reply_with_their_verdicts(past, mem):
    for number in range(5):
        mem.add(f"Totals are the net times 1.19. {'Ünïcödé prose. ' * 60}{number}", about="shop/tax.py")
    notice = past.agent().edit("shop/tax.py", "1.19\n", "1.21\n" + f"    total('{'長' * 200}')\n" * 4)
    assert notice.count(VERDICT) == 5
    assert notice.endswith(">")
    assert len(notice.encode()) <= 9_500


def test_a_notice_pairs_the_old_line_with_the_one_that_took_its_place(past, mem):
    notes = "".join(f"# Pool {n} will keep connections alive for 10.0 s\n" for n in range(5))
    past.commit("Old", {"pool.py": f"{notes}POOL_LIMITS = PoolLimits(max_keepalive=10)\n"})
    mem.add("The pool limits keep 10 connections alive", about="pool.py")
    past.write("pool.py", notes.replace("will", "may") + "LIMITS = Limits(max_keepalive=20)\n")
    assert "+ LIMITS = Limits(max_keepalive=20)" in past.agent().read("pool.py")
