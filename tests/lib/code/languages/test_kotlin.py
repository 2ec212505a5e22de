from support.code_project import MemoryProject

CART = """
    package shop

    /** What a customer is about to buy. */
    open class Cart(val line: Line, size: Int = 0) {
        val lines: List<Line> = listOf()
        val first: Line get() = line
        constructor() : this(Line())
        fun add(item: String) = apply { }
        open fun total(): Int = 0
        companion object {
            fun create(): Cart = Cart()
        }
    }
    class Line {
        fun price() = 0
    }
    fun Cart.pay() = total()
    fun String.slug() = this
    fun round(a: Int) = a
"""


def calls(source, origin="run", **others):
    project = MemoryProject({"src/Cart.kt": CART, "App.kt": source, **others})
    return {target.partition("::")[2] for target in project.targets(f"App.kt::{origin}")}


def in_run(statements, **others):
    return calls(f"import shop.*\nfun run(cart: Cart, other: Any) {{\n{statements}\n}}\n", **others)


def test_a_companions_members_and_extensions_are_named_for_their_type():
    symbols = MemoryProject({"Cart.kt": CART}).symbols()
    methods = "Cart.first Cart.constructor Cart.add Cart.total Cart.create Line.price Cart.pay String.slug"
    assert {name.removeprefix("Cart.kt::"): found.kind for name, found in symbols.items()} == {
        "Cart": "class",
        "Line": "class",
        "round": "function",
        **dict.fromkeys(methods.split(), "method"),
    }
    assert symbols["Cart.kt::Cart"].doc == "What a customer is about to buy."


def test_a_name_is_found_by_import_by_package_or_not_at_all():
    for head in ("import shop.Cart", "import shop.*", "package shop"):
        assert calls(head + "\nfun run() = Cart.create()\n") == {"Cart.create"}
    assert calls("import shop.round as r\nfun run() = r(1)\n") == {"round"}
    for head in ("", "import vendor.Cart", "package shop\nimport vendor.Cart"):
        assert calls(head + "\nfun run() = Cart.create()\n") == set()


def test_arguments_choose_the_constructor_and_the_overload():
    assert in_run("Cart(cart.line)") == {"Cart"}
    assert in_run("Cart()") == {"Cart.constructor"}
    assert in_run("round(1, 2)") == set()
    more = {"More.kt": "package shop\nfun round(a: Int, b: () -> Int) = a\n"}
    project = MemoryProject({"Cart.kt": CART, "App.kt": "package shop\nfun run() = round(1) { 2 }\n", **more})
    assert project.targets("App.kt::run") == {"More.kt::round"}


def test_types_are_followed_through_properties_lists_lambdas_and_type_tests():
    for statements in (
        "cart.line.price()",
        "cart.first?.let { it.price() }",
        "for (line in cart.lines) line.price()",
        "cart.lines.forEach { line -> line.price() }",
        "if (other is Line) other.price()",
        "when (other) {\nis Line -> other.price()\n}",
    ):
        assert in_run(statements) == {"Line.price"}, statements


def test_an_extension_needs_its_type_and_its_import():
    assert in_run('cart.pay()\n"a".slug()') == {"Cart.pay", "String.slug"}
    assert in_run("cart.slug()") == set()
    assert calls('fun run() = "a".slug()\n') == set()
    assert calls('import shop.slug\nfun run() = "a".slug()\n') == {"String.slug"}
    assert MemoryProject({"Cart.kt": CART}).targets("Cart.kt::Cart.pay") == {"Cart.kt::Cart.total"}


def test_inheritance():
    heir = "import shop.Cart\nclass A : Cart() {\noverride fun total() = super.total()\n}\n"
    assert calls(heir, "A.total") == {"Cart.total"}


def test_kotlin_and_java_call_each_other():
    java = "package shop; class Tax { static void rate() { Cart.create(); } }"
    assert in_run("Tax.rate()", **{"Tax.java": java}) == {"Tax.rate"}
    assert MemoryProject({"Cart.kt": CART, "Tax.java": java}).targets("Tax.java::Tax.rate") == {
        "Cart.kt::Cart.create"
    }


def test_a_class_that_delegates_keeps_its_members():
    source = "class A(val b: B) : B by b {\nval c: C by lazy { make() }\nfun go() = 1\n}\nfun make() = 1\n"
    project = MemoryProject({"A.kt": source})
    assert "A.kt::A.go" in project.symbols()
    assert project.edges() == {("A.kt::A", "A.kt::make")}
