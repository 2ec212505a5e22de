import pytest

from support.indexed import write

FILES = {
    "src/Cart.cs": "namespace Shop.Core; partial class Cart { Cart() {} void Total() {} }",
    "src/Cart.Lines.cs": "namespace Shop.Core; partial class Cart {}",
    "src/Old.cs": "namespace Shop.Old; class Basket { class Cart { void Total() {} } }",
    "Tax.php": "<?php namespace Shop\\Money; class Tax { function rate() {} }",
    "Order.swift": "class Order { func add(_ a: Int, to b: Int) {} }",
    "Order+Mail.swift": "extension Order {}",
    "lib/store.rb": "module Store\nend",
    "lib/store/shelf.rb": "module Store\n class Shelf\n end\nend",
}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Shop.Core.Cart", "src/Cart.cs::Cart"),
        ("Core.Cart.Total", "src/Cart.cs::Cart.Total"),
        ("\\Shop\\Money\\Tax::rate", "Tax.php::Tax.rate"),
        ("Order", "Order.swift::Order"),
        ("Order.add(_:to:)", "Order.swift::Order.add"),
        ("Store", "lib/store.rb::Store"),
    ],
)
def test_a_name_in_its_languages_own_spelling_means_one_symbol(home, mem, written, meant):
    write(home.repo, FILES)
    mem.index()
    assert mem.symbol(written).symbol == meant
    assert [anchor.target for anchor in mem.add("A note", about=written).about] == [meant]
