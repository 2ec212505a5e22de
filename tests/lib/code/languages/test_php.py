from support.code_project import MemoryProject

CART = r"""<?php
    namespace Shop\Core;

    /** What a customer is about to buy. */
    class Cart {
        const RATE = 19;
        /** @var Line[] */
        public array $lines;
        private $last;
        public function __construct(public Line $total) { $this->last = new Line(); }
        public static function create(): static {}
        public function total(): int {}
        /** @return Line|null */
        public function first() {}
        public function last() { return $this->last; }
    }
    class Line { public function price() {} }
    function round_up() {}
"""


def calls(source, origin="run", kind="calls", **others):
    project = MemoryProject({"src/Cart.php": CART, "app.php": "<?php " + source, **others})
    return {target.partition("::")[2] for target in project.targets(f"app.php::{origin}", kind)}


def in_run(statements):
    return calls(rf"use Shop\Core\Cart; function run(Cart $cart, $other) {{ {statements} }}")


def test_symbols_go_without_their_namespace():
    symbols = MemoryProject({"Cart.php": CART}).symbols()
    assert symbols["Cart.php::Cart"].doc == "What a customer is about to buy."
    assert symbols["Cart.php::Cart.total"].signature == "public function total(): int"
    assert [symbols[f"Cart.php::{name}"].kind for name in ("Cart.RATE", "round_up")] == [
        "constant",
        "function",
    ]


def test_a_class_is_found_by_use_by_namespace_or_in_full():
    for head, name in [
        (r"use Shop\Core\Cart;", "Cart"),
        (r"use Shop\Core\{Line, Cart as C};", "C"),
        (r"use Shop\Core;", r"Core\Cart"),
        (r"namespace Shop\Core;", "Cart"),
        ("namespace Shop;", r"Core\Cart"),
        ("namespace Web;", r"\Shop\Core\Cart"),
    ]:
        assert calls(f"{head} function run() {{ new {name}(); }}") == {"Cart.__construct"}, head


def test_a_namesake_from_another_namespace_is_not_linked():
    for head in ("", r"use Vendor\Cart;", r"namespace Shop\Core; use Vendor\Cart;"):
        assert calls(head + "function run(Cart $cart) { $cart->total(); }") == set()


def test_a_function_falls_back_to_the_global_one_and_a_class_does_not():
    others = {"lib.php": "<?php function help() {} class Help {}"}
    assert calls("namespace Web; function run() { help(); new Help; }", **others) == {"help"}
    assert calls(r"use function Shop\Core\round_up; function run() { round_up(); }") == {"round_up"}


def test_types_come_from_declarations_doc_comments_and_assignments():
    assert in_run("$cart->total->price();") == {"Line.price"}
    assert in_run("foreach ($cart->lines as $key => $line) { $line->price(); }") == {"Line.price"}
    assert in_run("$cart->first()?->price();") == {"Cart.first", "Line.price"}
    assert in_run("$cart->last()->price();") == {"Cart.last", "Line.price"}
    assert in_run("$made = Cart::create(); $made->total();") == {"Cart.create", "Cart.total"}
    assert calls(r"/** @param \Shop\Core\Line $a */ function run($a) { $a->price(); }") == {"Line.price"}


def test_a_name_in_a_variable_is_unknown():
    assert in_run("$cart->$total(); $other->total(); $total();") == set()


def test_traits_come_before_the_parent():
    heir = r"class A extends \Shop\Core\Cart { %s function run() { %s; } } trait T { function total() {} }"
    assert calls(heir % ("use T;", "$this->total()"), "A.run") == {"T.total"}
    assert calls(heir % ("", "parent::total()"), "A.run") == {"Cart.total"}
    assert calls(heir % ("use T;", "1"), "A", "extends") == {"Cart", "T"}


def test_imports_and_required_files():
    for line in (r"use Shop\Core\Cart;", "require_once __DIR__ . '/src/Cart.php';"):
        project = MemoryProject({"src/Cart.php": CART, "app.php": "<?php " + line})
        assert "src/Cart.php" in project.targets("app.php", "imports")
