"""Python files as they come: broken, in other encodings, or nested deeply."""

import codecs

import pytest

from support.code_project import MemoryProject


@pytest.mark.parametrize("broken", ["def broken(:\n    pass", "x = = 1", "print 'old'", "<<<<<<< HEAD", "\0"])
def test_a_syntax_error_spares_the_rest_of_the_file(broken):
    project = MemoryProject({"a.py": f"def first(): ...\n\n{broken}\n\ndef last():\n    first()\n"})
    assert project.targets("a.py::last") == {"a.py::first"}


TEXT = "def café():\n    'Crème.'\n\ndef run():\n    café()\n"


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("latin-1"),
        TEXT.encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-32"),
    ],
    ids=["bom", "crlf", "latin-1", "utf-16", "utf-16-be", "utf-32"],
)
def test_another_encoding_reads_like_utf8(data):
    project = MemoryProject({"a.py": data})
    assert project.parsed == MemoryProject({"a.py": TEXT}).parsed
    assert project.edges() == {("a.py::run", "a.py::café")}


@pytest.mark.parametrize(
    ("coding", "name"), [("koi8-r", "счёт"), ("no-such-coding", "café"), ("hex", "café")]
)
def test_a_declared_coding_is_honoured_if_it_is_one(coding, name):
    data = f"# -*- coding: {coding} -*-\ndef {name}(): ...".encode("koi8-r" if name == "счёт" else "latin-1")
    assert list(MemoryProject({"a.py": data}).symbols()) == [f"a.py::{name}"]


@pytest.mark.parametrize(
    "deep",
    [
        "x = " + "[" * 3000 + "]" * 3000,
        "x = " + " + ".join(["y"] * 3000),
        "x = y" + ".z()" * 3000,
        "x = " + "y(" * 3000 + ")" * 3000,
        "x = " + "type(" * 3000 + "y" + ")" * 3000 + "()",
        "x = " + "y = " * 3000 + "1",
        "x: " + "Optional[" * 3000 + "y" + "]" * 3000,
        "".join(f"{' ' * depth}def f():\n" for depth in range(90)) + " " * 90 + "pass",
        "".join(f"x{n + 1} = x{n}\n" for n in range(1500)) + "x1500()",
        "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1500)) + "C1500().f()",
    ],
    ids=["lists", "sum", "chain", "calls", "types", "targets", "annotation", "functions", "aliases", "bases"],
)
def test_deep_nesting_is_survived(deep):
    project = MemoryProject({"a.py": f"def first(): ...\n{deep}\ndef last(): first()\n"})
    assert project.targets("a.py::last") == {"a.py::first"}
