"""A question about a type covers its initialiser and all its parts."""

import pytest

from memlib.base.errors import NotFoundError
from support.indexed import write


@pytest.mark.parametrize(
    ("ending", "source"),
    [
        ("rb", "class Cart\n  def initialize; end\nend\ndef pay\n  Cart.new\nend\n"),
        ("php", "<?php\nclass Cart { function __construct() {} }\nfunction pay() { new Cart(); }\n"),
        ("swift", "class Cart {\n  init() {}\n}\nfunc pay() { _ = Cart() }\n"),
    ],
)
def test_what_makes_one_is_a_caller(home, mem, ending, source):
    write(home.repo, {f"shop.{ending}": source})
    assert [each.symbol for each in mem.symbol("Cart").callers] == [f"shop.{ending}::pay"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "Cart.swift": "class Cart {}\nfunc make() -> Cart { Cart() }\n",
            "Tax.swift": "extension Cart {\n  func tax() {}\n}\n",
            "Pay.swift": "func pay() { make().tax() }\n",
        },
        {
            "Cart.cs": "partial class Cart {}\nclass Shop { public static Cart Make() => null; }\n",
            "Tax.cs": "partial class Cart { public void Tax() {} }\n",
            "Pay.cs": "class Till { void pay() { Shop.Make().Tax(); } }\n",
        },
        {
            "cart.rb": "class Cart\nend\nCART = Cart.new\n",
            "tax.rb": "class Cart\n  def tax; end\nend\n",
            "pay.rb": "def pay\n  CART.tax\nend\n",
        },
    ],
)
def test_users_of_its_other_parts_are_reached(home, mem, files):
    write(home.repo, files)
    assert any(each.symbol.endswith("pay") for each in mem.impact("Cart", depth=1).reached)


def test_a_ruby_writer_is_a_method(home, mem):
    source = "class Cart\n  attr_writer :owner\n  def clear\n    self.owner = nil\n  end\nend\n"
    write(home.repo, {"cart.rb": source})
    assert [each.symbol for each in mem.symbol("Cart#owner=").callers] == ["cart.rb::Cart.clear"]
    with pytest.raises(NotFoundError) as raised:
        mem.symbol("Cart#claer")
    assert "`clear`" in raised.value.hint
