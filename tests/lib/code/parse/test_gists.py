"""An index must hold the gist with which an anchor's fingerprint starts, or the anchor loses its code."""

from pathlib import Path

import pytest

from memlib.code.parse import gists
from memlib.code.parse.parser import parse_file

SOURCES = {
    "a.py": '''"""A module."""
def walk(node, size=.50, big=1E+3):  # walk(node)
    """Calls walk()."""
    print(U'it\\'s', r"a" r"b", f"{walk(1)}", "walk(", node[1,], node.walk(), \\
        sidewalk())
    return walk (node)
class Tree():
    def walk(self):
        return super().walk(), (self  # a long way.
            .walk()), walk()
''',
    "a.ts": "/** Doc. */ export const f = (a) => { a?.f(); return [...f({'k': `x ${f(a)}`})] } // f()",
    "a.go": "package a\ntype Render interface {\n// It draws.\nRender(a int) error\n}\n",
    "a.rs": '/// Doc.\n#[inline]\nfn f(a: u8) { /* f() */ f(a); println!(r#"f({})"#, a.f()) }',
    "A.java": 'class A { /** Doc. */ int f() { return this.f() + f() + "f(".length(); } }',
    "a.c": "#define TWICE(a) ((a) * 2)  // doubled\nint f(void) { return f(); }\n",
    "a.h": "class API_EXPORT A {\n#if B\n  void f() { /* so */ f(); }\n#endif\n};\n",
    "parsing.py": (Path(gists.__file__).parent / "parser.py").read_text(),
}


@pytest.mark.parametrize("path", SOURCES)
def test_the_text_gives_the_same_gists_as_the_tokens(path):
    exact, quick = (parse_file(path, SOURCES[path].encode(), exact=each) for each in (True, False))
    assert exact.definitions
    assert [gists.gist_in(each.fingerprint) for each in [exact, *exact.definitions]] == [
        gists.gist_in(each.fingerprint) for each in [quick, *quick.definitions]
    ]


def test_a_gist_survives_a_rename_and_tells_bodies_apart():
    def gist(source):
        return parse_file("a.py", source, exact=False).definitions[0].fingerprint

    before = gist(b"def walk(a):\n    return walk(a.left)\n")
    assert gist(b"def visit(a):\n    # Down.\n    return visit(\n        a.left,\n    )\n") == before
    assert gist(b"def walk(a):\n    return walk(a.right)\n") != before
