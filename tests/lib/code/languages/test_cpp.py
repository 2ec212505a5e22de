from support.code_project import MemoryProject

HEADER = """
    namespace acme::shop {
    class Priced {
     public:
      virtual int price() const = 0;
      void log() {}
    };
    class SHOP_EXPORT Cart : public Priced {
     public:
      explicit Cart(int size);
      Cart(const Cart&) = delete;
      ~Cart();
      static Cart* create();
      Cart& add(int item) EXCLUSIVE_LOCKS_REQUIRED(mutex_);
      void reset() {}
      bool operator==(const Cart& other) const { return true; }
     private:
      Priced* gift_ GUARDED_BY(mutex_);
    };
    template <class T> T twice(T value) { return value; }
    }
"""
SOURCE = """
    #include "cart.h"
    namespace acme { namespace shop {
    Cart::Cart(int size) : gift_(nullptr) { reset(); }
    Cart::~Cart() {}
    Cart& Cart::add(int item) { log(); gift_->price(); this->reset(); return *this; }
    }}
    acme::shop::Cart* acme::shop::Cart::create() { return new Cart(1); }
"""
LIBRARY = {"cart.h": HEADER, "cart.cpp": SOURCE}


def short(names):
    return {name.replace("acme.shop.", "") for name in names}


def calls(body, before="using namespace acme::shop;"):
    source = f'#include "cart.h"\n{before}\nint main() {{ {body} }}'
    return short(MemoryProject({**LIBRARY, "main.cpp": source}).targets("main.cpp::main"))


def test_a_method_is_a_symbol_where_its_body_is():
    methods = [name for name, found in MemoryProject(LIBRARY).symbols().items() if found.kind == "method"]
    assert short(methods) == {
        *(f"cart.h::{name}" for name in ["Priced.price", "Priced.log", "Cart.reset", "Cart.operator=="]),
        *(f"cart.cpp::Cart.{name}" for name in ["Cart", "~Cart", "add", "create"]),
    }


def test_a_method_outside_its_class_sees_members_and_bases():
    project = MemoryProject(LIBRARY)
    assert short(project.targets("cart.cpp::acme.shop.Cart.add")) == {
        "cart.h::Priced.log",
        "cart.h::Priced.price",
        "cart.h::Cart.reset",
    }
    assert short(project.targets("cart.cpp::acme.shop.Cart.Cart")) == {"cart.h::Cart.reset"}
    assert project.edges("extends") == {("cart.h::acme.shop.Cart", "cart.h::acme.shop.Priced")}


def test_namespaces_are_entered_by_name_alias_or_using():
    twice = {"cart.h::twice"}
    assert calls("acme::shop::twice<int>(1);", "") == twice
    assert calls("::acme::shop::twice(1);", "") == twice
    assert calls("s::twice(1);", "namespace s = acme::shop;") == twice
    assert calls("twice(1);", "using acme::shop::twice;") == twice
    assert calls("twice(1);", "") == set()
    assert calls("std::twice(1);") == set()


def test_each_way_of_constructing_leads_to_the_constructor():
    for body in (
        "Cart a(1);",
        "Cart a(size);",
        "Cart a{1};",
        "new Cart(1);",
        "Cart(1);",
        "std::make_unique<Cart>(1);",
    ):
        assert calls(body) == {"cart.cpp::Cart.Cart"}, body
    assert calls("Cart* a(nullptr); Cart many[] = {}; auto all = new Cart*[2];") == set()


def test_a_receiver_is_known_by_its_declaration_or_its_value():
    for body in ("Cart* a; a->reset();", "Cart* a; (*a).reset();", "static_cast<Cart*>(a)->reset();",
                 "for (const Cart& a : all) a.reset();", "using C = Cart; C a; a.reset();"):  # fmt: skip
        assert calls(body) == {"cart.h::Cart.reset"}, body
    assert calls("auto* a = Cart::create(); a->add(1).log();") == {
        "cart.cpp::Cart.create",
        "cart.cpp::Cart.add",
        "cart.h::Priced.log",
    }


def test_a_smart_pointer_has_members_of_its_own():
    assert calls("std::unique_ptr<Cart> a; a->reset();") == {"cart.h::Cart.reset"}
    assert calls("std::unique_ptr<Cart> a; a.reset();") == set()
    handle = "struct Handle { acme::shop::Cart* operator->() {} void reset() {} };"
    assert calls("Handle a; a->reset();", handle) == {"cart.h::Cart.reset"}


def test_a_receiver_of_unknown_type_is_not_linked():
    for body in ("std::vector<Cart> a; a.reset();", "Cart a; [](auto a) { a.reset(); };",
                 "Cart a; for (auto& [a, b] : all) a.reset();", "auto twice = [] {}; twice();"):  # fmt: skip
        assert calls(body) == set(), body


def test_a_method_defined_after_using_namespace_is_found():
    files = {
        "a.h": "namespace n { struct A { void f(); void g() {} }; }",
        "a.cpp": '#include "a.h"\nusing namespace n;\nvoid A::f() { g(); }',
        "b.cpp": '#include "a.h"\nvoid run(n::A a) { a.f(); }',
    }
    assert MemoryProject(files).edges() == {("b.cpp::run", "a.cpp::A.f"), ("a.cpp::A.f", "a.h::n.A.g")}


def test_each_test_macro_is_a_symbol():
    source = """
        struct Shop { void fill() {} };
        void parse() {}
        TEST(Shop, parse) { parse(); fill(); }
        TEST_F(Shop, full) { fill(); }
    """
    assert MemoryProject({"a.cc": source}).edges() == {
        ("a.cc::TEST_Shop_parse", "a.cc::parse"),
        ("a.cc::Shop.TEST_F_Shop_full", "a.cc::Shop.fill"),
    }


def test_many_namespaces_may_be_in_use_at_once():
    usings = "".join(f"namespace n{number} {{}} using namespace n{number};" for number in range(8))
    assert calls("unknown(); twice(1);", f"using namespace std; using namespace acme::shop; {usings}") == {
        "cart.h::twice"
    }


def test_using_inside_a_namespace():
    source = '#include "cart.h"\nnamespace acme { using shop::twice; void run() { twice(1); } }'
    assert short(MemoryProject({**LIBRARY, "a.cc": source}).targets("a.cc::acme.run")) == {"cart.h::twice"}
