"""What a Python project's graph holds, and above all what it does not."""

import pytest

from memlib.code.facts import GUESS
from support.code_project import MemoryProject

STORE = """
    class Store:
        def __init__(self): ...
        def save(self): ...
        def __enter__(self):
            return self
        @classmethod
        def open(cls):
            return cls()

    class Other:
        def save(self): ...

    def rate(): ...
"""
INIT, SAVE, RATE = "store.py::Store.__init__", "store.py::Store.save", "store.py::rate"


def project_with(code, **files):
    return MemoryProject({"store.py": STORE, "app.py": code} | files)


def called_by_run(code):
    """`code` is the source of `run`, in a file that imports everything from store.py."""
    return project_with(f"from store import Store, Other, rate\n{code}\n").targets("app.py::run")


def test_definitions_have_kinds_lines_signatures_and_docs():
    symbols = MemoryProject(
        {
            "a.py": '''\
            LIMIT: int = 3

            class Cart(Base):
                """Holds items."""
                size = 0

                @cached
                async def total(self,  # in cents
                                tax: bool = True) -> int:
                    """Adds up."""
                    local = 1
                    def inner(): ...

            # Rounds down.
            def floor(x): ...
            '''
        }
    ).symbols()
    assert [(each.name, each.kind, each.line, each.end_line, each.doc) for each in symbols.values()] == [
        ("LIMIT", "variable", 1, 1, ""),
        ("Cart", "class", 3, 12, "Holds items."),
        ("Cart.total", "method", 7, 12, "Adds up."),
        ("Cart.total.inner", "function", 12, 12, ""),
        ("floor", "function", 15, 15, "Rounds down."),
    ]
    assert symbols["a.py::Cart.total"].signature == "async def total(self, tax: bool = True) -> int"


# Scopes


@pytest.mark.parametrize(
    "code",
    [
        "def run(rate): rate()",
        "def run(rate=None): rate()",
        "def run(*, rate: int): rate()",
        "def run(*rate): rate()",
        "def run(**rate: int): rate()",
        "def run(x):\n rate()\n rate = x",
        "def run(x):\n a, rate = x\n rate()",
        "def run(x):\n a, *rate = x\n rate()",
        "def run(x):\n a = rate = x\n rate()",
        "def run(x):\n for rate in x: rate()",
        "def run(x):\n for a, (b, rate) in x: rate()",
        "def run(x):\n with x as rate: rate()",
        "def run(x):\n with x as (a, rate): rate()",
        "def run(x):\n with x as [a, rate]: rate()",
        "def run(x):\n try: x()\n except E as rate: rate()",
        "def run(x):\n if rate := x: rate()",
        "def run(x):\n match x:\n  case [rate]: rate()",
        "def run(x):\n match x:\n  case {'a': rate}: rate()",
        "def run(x):\n match x:\n  case A(b=rate): rate()",
        "def run(x):\n match x:\n  case A() as rate: rate()",
        "def run(x): return [rate() for rate in x]",
        "def run(): return lambda rate: rate()",
        "def run():\n from decimal import rate\n rate()",
    ],
)
def test_a_local_name_hides_an_outer_one(code):
    assert called_by_run(code) == set()


@pytest.mark.parametrize(
    "code",
    [
        "def run(x):\n [rate for rate in x]\n rate()",
        "def run():\n f = lambda rate: 1\n rate()",
        "def run():\n def inner(rate): ...\n rate()",
        "def run(x):\n x.rate = 1\n x(rate=1)\n rate()",
        "def run(): return f'{rate()}'",
        "def run(x): return x(*rate())",
        "def run(x): return [*rate(), x]",
        "def run(x):\n x = *rate(), x",
        "async def run(): await rate()",
        "@rate\ndef run(): ...",
        "@rate()\ndef run(): ...",
    ],
)
def test_an_outer_name_is_seen_where_nothing_hides_it(code):
    assert called_by_run(code) == {RATE}


def test_a_method_is_not_in_scope_in_its_siblings():
    project = project_with("""
        from store import rate
        class A:
            def rate(self): ...
            def run(self): rate()
    """)
    assert project.targets("app.py::A.run") == {RATE}


def test_an_inner_function_is_seen_only_from_inside():
    code = """
        def outer():
            def inner(): inner()
            inner()
        def run():
            inner()
            outer.inner()
    """
    assert MemoryProject({"app.py": code}).edges() == {
        ("app.py::outer", "app.py::outer.inner"),
        ("app.py::outer.inner", "app.py::outer.inner"),
    }


def test_text_in_strings_and_comments_is_no_call():
    assert called_by_run("def run():\n # rate()\n return 'rate()'") == set()


# Imports


@pytest.mark.parametrize(
    ("statement", "call"),
    [
        ("from shop import tax as t", "t.rate()"),
        ("from shop.tax import rate as r", "r()"),
        ("from shop.tax import (\n  other,\n  rate,  # why\n)", "rate()"),
        ("import shop.tax", "shop.tax.rate()"),
        ("import os, shop.tax as t", "t.rate()"),
        ("from shop.tax import *", "rate()"),
        ("from . import tax", "tax.rate()"),
        ("from .tax import rate", "rate()"),
        ("from ..shop.tax import rate", "rate()"),
        ("from shop import tax\nr = tax.rate", "r()"),
        ("try:\n from shop.tax import rate\nexcept ImportError:\n rate = None", "rate()"),
        ("", "from shop.tax import rate; rate()"),
    ],
)
@pytest.mark.parametrize("root", ["", "src/", "services/billing/"])
def test_an_alias_does_not_hide_a_call(statement, call, root):
    project = MemoryProject(
        {
            f"{root}shop/__init__.py": "",
            f"{root}shop/tax.py": "def rate(): ...",
            f"{root}shop/cart.py": f"{statement}\ndef total(): {call}",
            "tax.py": "def rate(): ...",
        }
    )
    assert project.edges() == {(f"{root}shop/cart.py::total", f"{root}shop/tax.py::rate")}
    assert f"{root}shop/tax.py" in project.targets(f"{root}shop/cart.py", "imports")


@pytest.mark.parametrize("root", ["", "src/", "lib/"])
def test_tests_reach_the_package_through_its_re_exports(root):
    project = MemoryProject(
        {
            f"{root}shop/__init__.py": "from .api import *",
            f"{root}shop/api.py": "from ._tax import rate as tax_rate",
            f"{root}shop/_tax.py": "def rate(): ...",
            "tests/test_tax.py": "import shop\ndef test_it(): shop.tax_rate()",
        }
    )
    assert project.edges() == {("tests/test_tax.py::test_it", f"{root}shop/_tax.py::rate")}


def test_a_package_may_re_export_a_function_under_its_modules_name():
    project = MemoryProject(
        {
            "shop/__init__.py": "from .rate import rate\nfrom . import tax",
            "shop/rate.py": "def rate(): ...",
            "shop/tax.py": "def due(): ...",
            "app.py": "from shop import rate, tax\nrate()\ntax.due()",
        }
    )
    assert project.targets("app.py") == {"shop/rate.py::rate", "shop/tax.py::due"}


def test_a_folder_without_an_init_file_is_a_package_too():
    files = {"shop/tax.py": "def rate(): ...", "app.py": "from shop import tax\ntax.rate()"}
    assert MemoryProject(files).targets("app.py") == {"shop/tax.py::rate"}


@pytest.mark.parametrize(
    ("public", "taken"),
    [("", "ab"), ("__all__ = ['a', '_c']", ["a", "_c"]), ("__all__ = ('a',)\n__all__ += ['b']", "ab")],
)
def test_a_star_takes_only_public_names(public, taken):
    library = f"{public}\ndef a(): ...\ndef b(): ...\ndef _c(): ..."
    project = MemoryProject({"lib.py": library, "app.py": "from lib import *\na(); b(); _c()"})
    assert project.targets("app.py") == {f"lib.py::{name}" for name in taken}


def test_outside_modules_are_not_confused_with_the_projects_own():
    project = MemoryProject(
        {
            "shop/__init__.py": "",
            "shop/json.py": "def loads(): ...",
            "shop/yaml.py": "def load(): ...",
            "tests/fakes/redis/__init__.py": "def connect(): ...",
            "shop/app.py": "import json, yaml, redis\njson.loads(); yaml.load(); redis.connect()",
        }
    )
    assert project.references() == []


def test_a_root_that_is_a_package_is_known_by_the_name_that_it_gives_itself():
    project = MemoryProject(
        {
            "__init__.py": "from shop.utils import quote",
            "utils.py": "def quote(): ...",
            "own.py": "from shop.utils import quote\nquote()",
            "script.py": "from utils import quote\nquote()",
            "foreign.py": "from werkzeug.utils import quote\nquote()",
        }
    )
    assert project.edges() == {("own.py", "utils.py::quote"), ("script.py", "utils.py::quote")}


def test_circles_of_imports_bases_and_values_end():
    project = MemoryProject(
        {
            "a.py": "from b import *\nfrom b import x, B\nclass A(B): ...\ny = z\nz = y\nx(); y(); w(); A().f()",
            "b.py": "from a import *\nfrom a import x, A\nclass B(A): ...",
        }
    )
    assert project.edges("extends") == {("a.py::A", "b.py::B"), ("b.py::B", "a.py::A")}


# Classes

FAMILY = """
    from outside import Foreign

    class Base:
        def __init__(self): ...
        def save(self): ...
        def load(self): ...
    class Left(Base): ...
    class Right(Base):
        def save(self): ...
"""


@pytest.mark.parametrize(
    ("bases", "method", "target"),
    [
        ("Base", "def run(self): self.load()", "Base.load"),
        ("Base", "def run(self): self.save()", "Base.save"),
        ("Base", "def run(self): self.run()", "Heir.run"),
        ("Base", "def run(self: 'Heir'): self.load()", "Base.load"),
        ("Base[int]", "def run(self): self.load()", "Base.load"),
        ("Left, Right", "def run(self): self.save()", "Right.save"),
        ("Generic[T], Base, metaclass=Meta", "def run(self): self.load()", "Base.load"),
        ("Right", "def run(self): super().save()", "Right.save"),
        ("Right", "def run(self): super(Heir, self).save()", "Right.save"),
        ("Right", "def run(self): super(Right, self).save()", "Base.save"),
        ("Right", "def run(self): Base.save(self)", "Base.save"),
        ("Right", "def run(self): super().__init__()", "Base.__init__"),
        ("Right", "def run(self): return lambda: self.save()", "Right.save"),
        ("Right", "def run(cls): cls.save()", "Right.save"),
        ("Right", "def run(cls): cls()", "Base.__init__"),
        ("Right", "def run(self): type(self)()", "Base.__init__"),
        ("Right", "def run(self): self.__class__()", "Base.__init__"),
        ("Base, Foreign", "def run(self): self.save()", "Base.save"),
        ("Foreign, Base", "def run(self): self.save()", None),
        ("", "def run(self): self.save()", None),
        ("Base", "def run(self, other): other.save()", None),
        ("Base", "def run(self):\n            self.save = print\n            self.save()", None),
    ],
)
def test_self_follows_inheritance(bases, method, target):
    project = MemoryProject({"a.py": f"{FAMILY}\n    class Heir({bases}):\n        {method}\n"})
    assert project.targets("a.py::Heir.run") == ({f"a.py::{target}"} if target else set())


def test_bases_in_other_files_are_extended():
    project = project_with("import store\nclass A(store.Store, store.Other[int], Unknown): ...")
    assert project.targets("app.py::A", "extends") == {"store.py::Store", "store.py::Other"}


@pytest.mark.parametrize(
    "body",
    ["with Heir() as h: h.save()", "Heir.open().save()", "h = Heir()\n h.__enter__().__enter__().save()"],
)
def test_a_method_that_returns_self_returns_the_heir(body):
    called = called_by_run(f"class Heir(Store):\n def save(self): ...\ndef run():\n {body}")
    assert {target for target in called if target.endswith(".save")} == {"app.py::Heir.save"}


def test_a_type_variable_is_not_called():
    assert called_by_run("T = TypeVar('T')\ndef run(make: type[T]): make()") == set()


def test_a_generic_class_is_constructed_but_a_table_is_not_called():
    code = "TABLE = {}\ndef run(key): Store[int]().save(), TABLE[key]()"
    assert called_by_run(code) == {INIT, SAVE}


def test_a_constructor_call_leads_to_the_initialiser_or_else_the_class():
    assert called_by_run("def run(): Store(), Other()") == {INIT, "store.py::Other"}


def test_calling_an_instance_leads_to_its_call_method():
    code = "class A:\n def __call__(self): ...\ndef run(a: A): a()"
    assert called_by_run(code) == {"app.py::A.__call__"}


# Receivers


@pytest.mark.parametrize(
    "code",
    [
        "def run(s: Store): s.save()",
        "def run(s: 'Store' = None): s.save()",
        "def run(s: Store | None): s.save()",
        "def run(s: t.Optional['Store']): s.save()",
        "def run(s: Union[None, Store]): s.save()",
        "def run(s: Annotated[Store, Depends(x, 'y')]): s.save()",
        "def run(s: type[Store]): s().save()",
        "def run(x):\n s: Store = x\n s.save()",
        "def run(x): cast(Store, x).save()",
        "def run(x):\n s = t.cast('Store', x)\n s.save()",
        "def run(): Store().save()",
        "def run():\n s = Store()\n s.save()",
        "def run():\n a = s = Store()\n a.save()",
        "def run():\n s = None\n s = Store()\n s.save()",
        "def run():\n if s := Store(): s.save()",
        "def run():\n with Store() as s: s.save()",
        "def run(x):\n try: x()\n except Store as s: s.save()",
        "def run(): Store.open().save()",
        "s = Store()\ndef run(): s.save()",
        "def make() -> Store: ...\ndef run(): make().save()",
        "def make(): return Store()\ndef run(): make().save()",
        "async def make() -> Store: ...\nasync def run(): (await make()).save()",
        "s = None\ndef start():\n global s\n s = Store()\ndef run(): s.save()",
        "class A:\n async def __aenter__(self) -> Store: ...\nasync def run():\n async with A() as s: s.save()",
        "class A(Store):\n def again(self: T) -> T: return self\ndef run(a: A): a.again().save()",
        "class A:\n @property\n def s(a) -> Store: ...\n @s.setter\n def s(a, b) -> None: ...\ndef run(): A().s.save()",
        "class A:\n s: Store\ndef run(a: A): a.s.save()",
        "class A:\n def __init__(self): self.s = Store()\ndef run(a: A): a.s.save()",
        "class A:\n def __init__(self, s: Store): self.s = s\ndef run(a: A): a.s.save()",
        "class A:\n @property\n def s(self) -> Store: ...\ndef run(a: A): a.s.save()",
        "class A(Store):\n def again(self) -> Self: ...\ndef run(a: A): a.again().save()",
    ],
)
def test_a_receiver_whose_type_is_declared_or_constructed_is_followed(code):
    assert {target for target in called_by_run(code) if target.endswith(".save")} == {SAVE}


@pytest.mark.parametrize(
    "code",
    [
        "def run(s): s.save()",
        "def run(s: Store | Other): s.save()",
        "def run(s: list[Store]): s.save()",
        "def run(*s: Store): s.save()",
        "def run(x):\n s = Store()\n if x: s = Other()\n s.save()",
        "def run(x):\n s = Store()\n s = x\n s.save()",
        "def run(s):\n s.save()\n s = Store()",
        "def run(x):\n s = Store() if x else Other()\n s.save()",
        "def run():\n for s in Store(): s.save()",
        "def run():\n with Other() as s: s.save()",
        "def run(): Store()[0].save()",
        "def run(x):\n try: x()\n except Store as s: ...\n except (A, B) as s: s.save()",
        "async def run():\n async with Store() as s: s.save()",
        "def run(): Store().field.save()",
        "def run(x):\n try: x()\n except* Store as s: s.save()",
        "def run(x):\n s = Store()\n def swap():\n  nonlocal s\n  s = x\n s.save()",
        "s = Store()\ndef swap(x):\n global s\n s = x\ndef run(): s.save()",
        "def make(x):\n if x: return x\n return Store()\ndef run(): make().save()",
        "class A:\n def a(self): self.s = Store()\n def b(self, x): self.s = x\ndef run(a: A): a.s.save()",
    ],
)
def test_a_receiver_that_could_be_anything_is_not(code):
    assert {target for target in called_by_run(code) if target.endswith(".save")} == set()


def test_a_shared_name_invents_no_call():
    project = MemoryProject(
        {
            "job.py": """
                import outside
                client = outside.Client()
                def run(): client.flush()
                def declared(client: outside.Client): client.flush()
            """,
            "tests/fakes.py": "class FakeSink:\n def flush(self): ...",
        }
    )
    assert [edge for edge in project.references() if "FakeSink" in edge.target] == []


def test_only_a_rare_name_on_an_unknown_receiver_is_guessed_and_with_low_confidence():
    project = project_with(
        "def run(x): x.reticulate(), x.save(), x.get()",
        **{"spline.py": "class Spline:\n def reticulate(self): ...\n def get(self): ..."},
    )
    [guess] = [edge for edge in project.references() if edge.origin == "app.py::run"]
    assert guess.target == "spline.py::Spline.reticulate"
    assert guess.confidence < GUESS


@pytest.mark.parametrize(
    "use",
    ["x(rate)", "x(key=rate)", "return rate", "return {'a': rate}", "yield rate", "x(*rate)", "assert rate"],
)
def test_naming_a_function_is_a_reference_and_no_call(use):
    project = project_with(f"from store import rate\ndef run(x): {use}")
    assert project.targets("app.py::run", "references") == {RATE}
    assert project.targets("app.py::run") == set()
