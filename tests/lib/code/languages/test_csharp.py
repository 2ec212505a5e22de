from support.code_project import MemoryProject

CART = """
    namespace Shop.Core;

    /// What a customer is about to buy.
    public partial class Cart : Holder
    {
        public Cart() {}
        public static Cart Create() => new();
        public Cart Add(string item) => this;
        public Cart Add(string item, int count) { return this; }
        public Line Line { get; }
        public List<Line> Lines { get; }
        public async Task<Line?> FetchAsync() => null;
    }
    public class Line { public int Price() => 0; }
    public class Holder { public Holder(int size) {} public void Add(int a, int b, int c) {} }
"""


def calls(source, origin="App.Run", **others):
    project = MemoryProject({"src/Cart.cs": CART, "App.cs": source, **others})
    return {target.partition("::")[2] for target in project.targets(f"App.cs::{origin}")}


def in_run(statements, **others):
    return calls(f"using Shop.Core; class App {{ async void Run(Cart cart) {{ {statements} }} }}", **others)


def test_types_methods_and_properties_are_symbols_without_their_namespace():
    symbols = MemoryProject({"Cart.cs": CART}).symbols()
    assert symbols["Cart.cs::Cart"].doc == "What a customer is about to buy."
    assert symbols["Cart.cs::Cart.Create"].signature == "public static Cart Create()"
    assert {name: symbols[f"Cart.cs::{name}"].kind for name in ("Cart", "Cart.Cart", "Cart.Line")} == {
        "Cart": "class",
        "Cart.Cart": "method",
        "Cart.Line": "method",
    }


def test_a_type_is_found_by_using_by_an_enclosing_namespace_or_in_full():
    for head in ("using Shop.Core;", "namespace Shop.Core.Web;", "using Cart = Shop.Core.Cart;"):
        assert calls(head + "class App { void Run() { new Cart(); } }") == {"Cart.Cart"}
    for name in ("Shop.Core.Cart", "global::Shop.Core.Cart"):
        assert calls(f"class App {{ void Run() {{ {name}.Create(); }} }}") == {"Cart.Create"}
    assert calls("namespace Shop { class App { void Run() { Core.Cart.Create(); } } }") == {"Cart.Create"}
    assert calls("using static Shop.Core.Cart; class App { void Run() { Create(); } }") == {"Cart.Create"}


def test_a_namesake_from_another_namespace_is_not_linked():
    for head in ("", "using Vendor;", "namespace Shop;", "using Cart = Vendor.Cart;"):
        assert calls(head + 'class App { void Run(Cart cart) { cart.Add("a"); } }') == set()


def test_a_global_using_holds_in_its_own_project():
    source, using = "class App { void Run() { new Cart(); } }", "global using Shop.Core;"
    assert calls(source, **{"Usings.cs": using}) == {"Cart.Cart"}
    assert calls(source, **{"App.csproj": '<Using Include="Shop.Core" />'}) == {"Cart.Cart"}
    assert calls(source, **{"tests/Usings.cs": using, "tests/Tests.csproj": ""}) == set()


def test_types_are_followed_through_results_properties_tasks_and_lists():
    for statements in (
        "cart.Line.Price();",
        "cart?.Line.Price();",
        "foreach (var line in cart.Lines) line.Price();",
        "cart.Lines[0].Price();",
        "object o = null; if (o is Line line) line.Price();",
    ):
        assert in_run(statements) == {"Line.Price"}, statements
    assert in_run("var line = await cart.FetchAsync(); line!.Price();") == {"Cart.FetchAsync", "Line.Price"}


def test_the_number_of_arguments_chooses_among_overloads():
    assert in_run('cart.Add("a", 1);') == {"Cart.Add"}
    assert in_run("cart.Add(1, 2, 3);") == {"Holder.Add"}
    assert in_run("cart.Add();") == set()


def test_a_constructor_is_not_inherited_and_a_list_of_a_type_makes_none():
    heir = "using Shop.Core; class App : Holder { void Run() { new App(); new List<Line>(); } }"
    assert calls(heir) == {"App"}
    assert calls("class App : Shop.Core.Holder { App() : base(1) {} }", "App.App") == {"Holder.Holder"}
    assert in_run("Cart other = new();") == {"Cart.Cart"}


def test_the_parts_of_a_partial_class_are_one_type():
    part = "namespace Shop.Core; partial class Cart { public void Pay() { Create(); } }"
    project = MemoryProject({"src/Cart.cs": CART, "src/Cart.Pay.cs": part})
    assert project.targets("src/Cart.Pay.cs::Cart.Pay") == {"src/Cart.cs::Cart.Create"}
    assert in_run("cart.Pay();", **{"src/Cart.Pay.cs": part}) == {"Cart.Pay"}


def test_an_extension_method_is_found_for_its_type_where_its_namespace_is_used():
    def extension(namespace, extended):
        return {
            "E.cs": f"namespace {namespace}; static class E {{ public static void Go(this {extended} a) {{}} }}"
        }

    assert in_run("cart.Go();", **extension("Shop.Core", "Holder")) == {"E.Go"}
    assert in_run('"a".Go();', **extension("Shop.Core", "string")) == {"E.Go"}
    assert in_run("cart.Go();", **extension("Shop.Core", "Line")) == set()
    assert in_run("cart.Go();", **extension("Shop.Core.Other", "Cart")) == set()


def test_a_directive_inside_a_member_does_not_derail_the_rest():
    source = """
        interface I {
            void A()
        #if DEFAULTS
            { B(); }
        #else
            ;
        #endif
            void B();
        }
    """
    assert MemoryProject({"I.cs": source}).edges() == {("I.cs::I.A", "I.cs::I.B")}


def test_imports_and_bases():
    project = MemoryProject(
        {"Cart.cs": CART, "A.cs": "using C = Shop.Core.Cart; class A : C, IDisposable {}"}
    )
    assert project.targets("A.cs::A", "extends") == {"Cart.cs::Cart"}
    assert "Cart.cs" in project.targets("A.cs", "imports")
