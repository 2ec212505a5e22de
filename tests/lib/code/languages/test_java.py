from support.code_project import MemoryProject

CART = """
    package shop;

    /** What a customer is about to buy. */
    public class Cart {
        public static final Cart EMPTY = new Cart();
        public Cart() {}
        public static Cart create() { return null; }
        public Cart add(String item) { return this; }
        public Cart add(String item, int count) { return this; }
        public int total() { return 0; }
        public static class Line { public int price() { return 0; } }
    }
"""
AT = "src/shop/Cart.java::"


def calls(source, origin="App.run"):
    project = MemoryProject({"src/shop/Cart.java": CART, "App.java": source})
    return {target.partition("::")[2] for target in project.targets(f"App.java::{origin}")}


def test_types_and_methods_are_symbols_and_overloads_are_one():
    symbols = MemoryProject({"src/shop/Cart.java": CART}).symbols()
    assert {name.removeprefix(AT): found.kind for name, found in symbols.items()} == {
        "Cart": "class",
        "Cart.Line": "class",
        **dict.fromkeys(["Cart.Cart", "Cart.create", "Cart.add", "Cart.total", "Cart.Line.price"], "method"),
    }
    assert symbols[AT + "Cart"].doc == "What a customer is about to buy."
    assert symbols[AT + "Cart.total"].signature == "public int total()"


def test_a_type_is_found_by_import_by_package_or_in_full():
    for head in ("import shop.Cart;", "import shop.*;", "package shop;"):
        assert calls(head + "class App { void run() { new Cart(); } }") == {"Cart.Cart"}
    assert calls("class App { void run() { shop.Cart.create(); } }") == {"Cart.create"}
    assert calls("import shop.Cart.Line; class App { void run(Line l) { l.price(); } }") == {
        "Cart.Line.price"
    }


def test_a_namesake_from_another_package_is_not_linked():
    for head in ("", "import vendor.Cart;", "package shop; import vendor.Cart;", "import vendor.*;"):
        assert calls(head + "class App { void run(Cart cart) { cart.total(); } }") == set()


def test_static_imports():
    for name in ("create", "*"):
        assert calls(f"import static shop.Cart.{name}; class App {{ void run() {{ create(); }} }}") == {
            "Cart.create"
        }


def test_a_receiver_is_known_by_its_declaration_or_its_value():
    for body in ("cart.total();", "this.cart.total();", "((Cart) any).total();", "Cart.EMPTY.total();",
                 "for (Cart each : all) each.total();", "if (any instanceof Cart it) it.total();"):  # fmt: skip
        assert calls(f"package shop; class App {{ Cart cart; void run(Object any) {{ {body} }} }}") == {
            "Cart.total"
        }
    source = 'package shop; class App { void run() { var cart = Cart.create(); cart.add("a").total(); } }'
    assert calls(source) == {"Cart.create", "Cart.add", "Cart.total"}


def test_a_receiver_of_unknown_type_is_not_linked():
    for body in (
        "all.add(null);",
        "all.forEach(cart -> cart.total());",
        "String cart; cart.total();",
        "many.total();",
    ):
        source = (
            f"package shop; class App {{ Cart cart; void run(List<Cart> all, Cart[] many) {{ {body} }} }}"
        )
        assert calls(source) == set()


def test_a_field_and_a_method_may_share_a_name():
    source = "package shop; class App { Cart cart; int cart() {} void run() { int cart = cart(); this.cart.total(); } }"
    assert calls(source) == {"App.cart", "Cart.total"}


def test_inherited_methods_and_constructors():
    source = """
        package shop;
        class App extends Cart {
            App() { super(); }
            App(int size) { this(); }
            public int total() { return super.total(); }
            void run(Cart other) { add("a"); total(); other.total(); }
        }
    """
    assert calls(source) == {"Cart.add", "App.total", "Cart.total"}
    assert calls(source, "App.total") == {"Cart.total"}
    assert calls(source, "App.App") == {"Cart.Cart", "App.App"}


def test_an_anonymous_class_has_its_own_members_and_those_around_it():
    source = """
        package shop;
        class App {
            int total() { return 1; }
            void log() {}
            void run() { new Cart() { void check() { total(); log(); } }; }
        }
    """
    assert calls(source, "App.run.Cart.check") == {"Cart.total", "App.log"}
    assert calls(source) == {"Cart.Cart"}


def test_imports_bases_and_method_references_are_edges():
    source = "import shop.Cart; class App extends Cart.Line { void run() { use(Cart::total); } }"
    project = MemoryProject({"src/shop/Cart.java": CART, "App.java": source})
    assert project.targets("App.java", "imports") == {"src/shop/Cart.java", AT + "Cart"}
    assert project.edges("extends") == {("App.java::App", AT + "Cart.Line")}
    assert AT + "Cart.total" in project.targets("App.java::App.run", "references")


def test_each_module_of_a_build_uses_its_own_copy_of_a_class():
    app = "package shop; class App { void run() { Cart.create(); } }"
    project = MemoryProject({"a/main/Cart.java": CART, "b/main/Cart.java": CART, "b/test/App.java": app})
    assert project.targets("b/test/App.java::App.run") == {"b/main/Cart.java::Cart.create"}


def test_deep_nesting_and_syntax_errors_spare_the_rest():
    deep = "(" * 3000 + "a" + ").b()" * 3000
    assert calls(f"package shop; class App {{ void run() {{ Cart.create(); {deep}; int = ; }} }}") == {
        "Cart.create"
    }
