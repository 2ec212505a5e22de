from support.code_project import MemoryProject

CART = """
    /// What a customer is about to buy.
    public class Cart {
        let lines: [Line] = []
        var first: Line? { lines[0] }
        init(size: Int = 0) {}
        static func make() throws -> Cart { Cart() }
        func add(_ line: Line, count: Int = 1) {}
        func each(do body: () -> Void) {}
    }
    struct Line { func price() -> Int { 0 } }
    private func help() {}
"""
AT = "Sources/Shop/Cart.swift"


def targets(source, origin="run", path="Sources/Shop/App.swift", **others):
    return MemoryProject({AT: CART, path: source, **others}).targets(f"{path}::{origin}")


def in_run(statements, **others):
    found = targets(f"func run(cart: Cart, count: Int) {{\n{statements}\n}}\n", **others)
    return {target.partition("::")[2] for target in found}


def test_symbols():
    symbols = MemoryProject({"Cart.swift": CART, "More.swift": "extension Cart { func pay() {} }"}).symbols()
    assert symbols["Cart.swift::Cart"].doc == "What a customer is about to buy."
    assert symbols["Cart.swift::Cart.make"].signature == "static func make() throws -> Cart"
    kinds = {"Cart.swift::Line": "struct", "More.swift::Cart": "extension", "More.swift::Cart.pay": "method"}
    assert {name: symbols[name].kind for name in kinds} == kinds


def test_initialisers():
    assert in_run("_ = Cart(size: 1)") == in_run("_ = Cart.init()") == {"Cart.init"}
    assert in_run("_ = Line()") == {"Line"}


def test_types_are_followed_through_results_optionals_and_arrays():
    for statements in (
        "cart.first?.price()",
        "if let line = cart.first { line.price() }",
        "guard let cart = cart.first else { return }\ncart.price()",
        "for line in cart.lines { line.price() }",
        "_ = count + cart.lines[0].price()",
    ):
        assert in_run(statements) == {"Line.price"}, statements
    assert in_run("let made = try Cart.make()\nmade.each { }") == {"Cart.make", "Cart.each"}


def test_labels_choose_among_the_parts_of_a_type():
    more = {"Sources/Shop/More.swift": "extension Cart { func add(named: String) {} }"}
    run = "func run(cart: Cart) { cart.add(%s) }"
    assert targets(run % "a, count: 2", **more) == {f"{AT}::Cart.add"}
    assert targets(run % 'named: ""', **more) == {"Sources/Shop/More.swift::Cart.add"}
    assert targets(run % "other: 1", **more) == set()


def test_twins_that_only_types_tell_apart_have_no_edge():
    assert (
        in_run("cart.add(1)", **{"Sources/Shop/More.swift": "extension Cart { func add(_ a: Int) {} }"})
        == set()
    )


def test_an_extension_adds_a_protocol_with_its_methods():
    more = "protocol Paid {}\nextension Paid { func pay() {} }\nextension Cart: Paid {}"
    assert in_run("cart.pay()", **{"Sources/Shop/More.swift": more}) == {"Paid.pay"}


def test_extensions_of_standard_types():
    more = {
        "Sources/Shop/More.swift": "extension String { func slug() {} }\nextension Collection { func sum() {} }"
    }
    assert in_run('"a".slug()\ncart.lines.sum()\n_ = String(count)', **more) == {
        "String.slug",
        "Collection.sum",
    }


def test_another_target_needs_an_import_and_what_is_private_stays_in_its_file():
    package = {"Package.swift": 'let package = Package(targets: [.target(name: "Shop")])'}
    run, path = "func run() { _ = Cart() }", "Tests/ShopTests/A.swift"
    assert targets(run, path=path, **package) == set()
    assert targets("@testable import Shop\n" + run, path=path, **package) == {f"{AT}::Cart.init"}
    assert in_run("help()") == set()
