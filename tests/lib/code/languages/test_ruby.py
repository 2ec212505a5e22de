from support.code_project import MemoryProject

CART = """
    module Shop
      RATE = 19

      # What a customer is about to buy.
      class Cart
        attr_reader :line

        def initialize
          @line = Line.new
        end

        def self.create = new

        class << self
          def empty; end
        end

        def total; end
        def note=(text); end
      end

      class Line
        def price; end
      end
    end
"""


def calls(source, origin="App.run", kind="calls", **others):
    project = MemoryProject({"lib/shop/cart.rb": CART, "app.rb": source, **others})
    return {target.partition("::")[2] for target in project.targets(f"app.rb::{origin}", kind)}


def in_run(statements, **others):
    return calls(f"class App\n def run(other)\n {statements}\n end\n def help; end\nend", **others)


def test_modules_classes_methods_and_constants_are_symbols():
    symbols = MemoryProject({"cart.rb": CART}).symbols()
    methods = "Cart.line Cart.initialize Cart.create Cart.empty Cart.total Cart.note= Line.price"
    assert {name.removeprefix("cart.rb::"): found.kind for name, found in symbols.items()} == {
        "Shop": "module",
        "Shop.RATE": "constant",
        "Shop.Cart": "class",
        "Shop.Line": "class",
        **{f"Shop.{name}": "method" for name in methods.split()},
    }
    assert symbols["cart.rb::Shop.Cart"].doc == "What a customer is about to buy."


def test_a_constant_is_found_in_the_modules_around_it_or_in_full():
    assert calls("module Shop\n class App\n def run = Cart.new\n end\nend", "Shop.App.run") == {
        "Shop.Cart.initialize"
    }
    assert in_run("::Shop::Cart.empty") == {"Shop.Cart.empty"}
    assert in_run("Cart.new") == set()
    assert calls("class App\n def run = Shop::RATE\nend", kind="references") == {"Shop.RATE"}


def test_a_bare_name_is_a_call_unless_it_is_a_variable():
    for statements in ("help", "help 1", "self.help", "other.each { help }", "x = help"):
        assert in_run(statements) == {"App.help"}, statements
    for statements in ("help = 1; help", "other.each { |help| help }", "other.help"):
        assert in_run(statements) == set(), statements


def test_what_is_constructed_is_followed_through_variables_attributes_and_results():
    assert in_run("cart = Shop::Cart.create; cart.line.price; cart.note = 1") == {
        f"Shop.{name}" for name in ("Cart.create", "Cart.line", "Line.price", "Cart.note=")
    }
    assert in_run("line = Shop::Line.new; other.each { line = other }; line.price") == {"Shop.Line"}


def test_a_class_and_its_instances_have_different_methods():
    assert in_run("Shop::Cart.total") == set()
    assert in_run("Shop::Cart.new.empty") == {"Shop.Cart.initialize"}
    assert calls("class App < Shop::Cart\n def run = self.class.empty\nend") == {"Shop.Cart.empty"}
    assert calls("class App < Shop::Cart\n empty\n total\nend", "App") == {"Shop.Cart.empty"}


def test_mixins_come_before_the_superclass():
    mixin = {"sum.rb": "module Sum\n def total; end\nend"}
    assert calls("class App < Shop::Cart\n include Sum\n def run = total\nend", **mixin) == {"Sum.total"}
    assert calls("class App < Shop::Cart\n extend Sum\n def run = total\nend", **mixin) == {"Shop.Cart.total"}
    assert calls("class App\n extend Sum\n def self.run = total\nend", **mixin) == {"Sum.total"}
    assert calls("class App < Shop::Cart\n include Vendor\n def run = total\nend") == set()
    assert calls("class App < Shop::Cart\n def total = super\nend", "App.total") == {"Shop.Cart.total"}


def test_a_reopened_class_is_one_class():
    more = {"more.rb": "class Shop::Cart\n def pay = total\nend"}
    assert in_run("Shop::Cart.create.pay", **more) == {"Shop.Cart.create", "Shop.Cart.pay"}
    project = MemoryProject({"cart.rb": CART, **more})
    assert project.targets("more.rb::Shop.Cart.pay") == {"cart.rb::Shop.Cart.total"}
    assert in_run("Hash.new", **{"core.rb": "class Hash\n def deep; end\nend"}) == set()


def test_a_block_in_a_class_body_may_be_run_on_anything():
    assert calls("class App < Shop::Cart\n setup do\n empty\n end\nend", "App") == set()


def test_a_symbol_in_a_class_body_refers_to_its_method():
    source = "class App\n before_action :check\n private :help\n def check; end\n def help; end\nend"
    assert calls(source, "App", "references") == {"App.check"}


def test_requires():
    for line in ('require "shop/cart"', 'require_relative "lib/shop/cart"'):
        assert MemoryProject({"lib/shop/cart.rb": CART, "a.rb": line}).edges("imports") == {
            ("a.rb", "lib/shop/cart.rb")
        }
    assert MemoryProject({"lib/shop/json.rb": "", "a.rb": 'require "json"'}).edges("imports") == set()
