import os
import re
import sys
import termios
from contextlib import closing

import pytest

import memlib
from memlib.app.tools import code as code_tool
from support.home import read_jsonl, workspace_in
from support.indexed import write
from support.mcp_client import connect

SHOP = {
    "shop/__init__.py": "",
    "shop/tax.py": 'def rate(region="uk"):\n    """The rate of VAT."""\n    return 20\n\ndef load():\n    pass\n',
    "shop/cart.py": (
        "from shop.tax import rate\n\n"
        "class Cart:\n    def __init__(self):\n        pass\n\n    def subtotal(self):\n        return rate()\n\n"
        "    def load(self):\n        self.load()\n\nclass Gift(Cart):\n    pass\n"
    ),
    "pay.py": (
        "from shop.cart import Cart\n\ndef charge(cart: Cart):\n    return cart.subtotal()\n\n"
        "def fresh():\n    return Cart()\n\ndef vague(thing):\n    thing.subtotal()\n"
    ),
    "tests/test_pay.py": "import pay\n\ndef test_charge():\n    pay.charge(None)\n",
}
SUBTOTAL = "shop/cart.py::Cart.subtotal"


@pytest.fixture(autouse=True)
def shop(home):
    write(home.repo, SHOP)


def names(records):
    return [each.symbol for each in records]


def test_symbol_builds_the_index_and_gives_its_memories(home, mem):
    saved = mem.add("It is a percentage, not a fraction", about="shop/tax.py::rate")
    found = home.json("symbol", "rate")
    assert (found["symbol"], found["kind"], found["path"], found["line"]) == (
        "shop/tax.py::rate",
        "function",
        "shop/tax.py",
        1,
    )
    assert [each["symbol"] for each in found["callers"]] == [SUBTOTAL]
    text = home.mem("symbol", "rate").stdout
    assert [
        part for part in ('rate(region="uk")', "The rate of VAT.", saved.id, SUBTOTAL) if part not in text
    ] == []


def test_a_class_has_members_subclasses_and_the_callers_of_its_initialiser(mem):
    cart = mem.symbol("Cart")
    assert names(cart.subclasses) == ["shop/cart.py::Gift"]
    assert names(cart.callers) == ["pay.py::fresh"]
    assert names(cart.references) == ["pay.py::charge"]
    assert SUBTOTAL in names(cart.members)
    assert names(mem.symbol("shop/cart.py").members) == ["shop/cart.py::Cart", "shop/cart.py::Gift"]


@pytest.mark.parametrize(
    "name",
    [
        "subtotal",
        "Cart.subtotal",
        "cart.py::Cart.subtotal",
        "cart.py::subtotal",
        "shop.cart.Cart.subtotal",
        "Cart::subtotal",
        "Cart#subtotal",
        "shop/cart.py:8",
    ],
)
def test_spellings(mem, name):
    assert mem.symbol(name).symbol == SUBTOTAL


def test_a_module_s_name_stands_for_its_file(mem):
    found = [mem.symbol(name).symbol for name in ("shop.tax", "tax", "shop/", "shop/cart.py:1")]
    assert found == ["shop/tax.py", "shop/tax.py", "shop/__init__.py", "shop/cart.py"]


def test_names_that_do_not_pick_one_symbol(home, mem):
    error = home.error("impact", "load")
    assert error["code"] == "ambiguous"
    assert "shop/cart.py::Cart.load, shop/tax.py::load" in error["message"]
    with pytest.raises(memlib.NotFoundError, match="Did you mean `subtotal`"):
        mem.symbol("subtotl")
    assert home.error("symbol", "CART")["hint"] == "Did you mean `Cart`?"
    for partial in ("art.subtotal", "ax.py"):
        with pytest.raises(memlib.NotFoundError):
            mem.symbol(partial)


def test_impact_up_by_depth_with_tests(home, mem):
    found = mem.impact("rate")
    assert [(each.depth, each.symbol) for each in found.reached] == [
        (1, "shop/cart.py"),
        (1, SUBTOTAL),
        (2, "pay.py::charge"),
        (3, "tests/test_pay.py::test_charge"),
    ]
    assert found.tests == ["tests/test_pay.py::test_charge"]
    assert mem.impact("rate", depth=2).tests == []
    assert "\n    pay.py::charge  line 3  [calls]\n      tests/" in home.mem("impact", "rate").stdout


def test_impact_down_and_of_a_class_or_file(home, mem):
    assert "shop/tax.py::rate" in names(mem.impact("charge", direction="down").reached)
    reached = names(mem.impact("Cart", depth=1).reached)
    assert {"pay.py::charge", "pay.py::fresh", "shop/cart.py::Gift"} <= set(reached)
    assert "shop/cart.py::Cart.load" not in reached
    of_file = home.json("impact", "./tax.py", "--depth", 1, cwd=home.repo / "shop")
    assert SUBTOTAL in [each["symbol"] for each in of_file["reached"]]


def test_mermaid(home):
    assert home.mem("impact", "subtotal", "--depth", 1, "--mermaid").stdout.splitlines() == [
        "flowchart LR",
        f'  n0["{SUBTOTAL}"]',
        '  n1["pay.py::charge"]',
        "  n1 -->|calls| n0",
    ]


def test_guesses_only_on_request(home, mem):
    def callers(*flags):
        edges = read_jsonl(home.mem("edges", "--jsonl", "--kind", "calls", *flags).stdout)
        assert {edge["kind"] for edge in edges} == {"calls"}
        return {edge["from"]: edge["confidence"] >= 0.5 for edge in edges if edge["to"] == SUBTOTAL}

    assert callers() == {"pay.py::charge": True}
    assert callers("--guesses") == {"pay.py::charge": True, "pay.py::vague": False}
    assert "pay.py::vague" in names(mem.impact("subtotal", guesses=True).reached)


def test_a_method_knows_what_it_overrides(home, mem):
    deeper = "from shop.cart import Gift\n\nclass Hamper(Gift):\n    def subtotal(self):\n        pass\n"
    write(home.repo, {"hamper.py": deeper + "\nclass Other:\n    def subtotal(self):\n        pass\n"})
    assert names(mem.symbol("Cart.subtotal").overridden_by) == ["hamper.py::Hamper.subtotal"]
    assert names(mem.symbol("Hamper.subtotal").overrides) == [SUBTOTAL]
    assert mem.symbol("Other.subtotal").overrides == []
    assert f"in place of (1):\n  {SUBTOTAL}" in home.mem("impact", "Hamper.subtotal").stdout


def test_an_ignored_file_and_an_include_that_matches_nothing_are_explained(home):
    write(home.repo, {".gitignore": "build/", "build/made.py": "def made():\n    pass\n"})
    assert "ignored" in home.error("symbol", "build/made.py")["hint"]
    write(home.repo, {".mem/config.toml": 'index.include = ["shpo"]\n'})
    assert "no file matches index.include (shpo)" in home.mem("index").stderr


def test_a_terminal_gets_a_progress_bar(home):
    slowed = (
        "import memlib, time; from memlib.code.index import update; examine = update.examine;"
        "update.examine = lambda *given: time.sleep(0.12) or examine(*given); memlib.open().index()"
    )
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    home.run(sys.executable, "-c", slowed, stderr=terminal)
    os.write(terminal, b"end")
    assert re.search(r"Parsing: .*5/5", os.read(screen, 10_000).decode())
    os.close(screen)
    os.close(terminal)


def ask_tool(home, **arguments):
    with closing(workspace_in(home.repo)) as workspace:
        return code_tool.TOOLS[0].call(workspace, arguments)


def test_the_code_tool_offers_the_same(home):
    with connect(home) as client:
        assert "pay.py::charge" in client.call("code", action="symbol", target="subtotal")
        assert "shop/tax.py::load" in client.call("code", action="impact", target="load", fails=True)
    assert "Tests reached (1)" in ask_tool(home, action="impact", target="rate")
    assert "n1 -->|calls| n0" in ask_tool(home, action="impact", target="subtotal", mermaid=True)
    assert "pay.py::vague  line 9  (guess)" in ask_tool(
        home, action="symbol", target="subtotal", guesses=True
    )
    edges = ask_tool(home, action="edges", target="shop/tax.py")
    assert f"{SUBTOTAL}  calls  shop/tax.py::rate" in edges
    assert "pay.py" not in edges


def test_the_code_tool_keeps_to_a_size(home):
    callers = "".join(f"def test_number_{n}():\n    rate()\n" for n in range(2000))
    write(home.repo, {"tests/test_many.py": f"from shop.tax import rate\n{callers}"})
    for arguments in ({"action": "symbol"}, {"action": "impact"}, {"action": "impact", "mermaid": True}):
        text = ask_tool(home, target="rate", **arguments)
        assert len(text) < 10_000
        assert re.search(r"and 1,9\d\d more", text)
    text = ask_tool(home, action="edges")
    assert len(text) < 16_500
    assert "more lines; ask about something narrower" in text
