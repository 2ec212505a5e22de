"""What counts as a change in the languages whose grammars hide some of the text, or whose styles differ."""

import pytest

from memlib.code.parse.gists import gist_in
from memlib.code.parse.parser import parse_file

AROUND = {
    "a.rb": "def f\n%s\nend\n",
    "a.php": "<?php function f() { %s; }",
    "a.kt": "fun f() {\n%s\n}\n",
    "a.swift": "func f() {\n%s\n}\n",
    "a.cs": "class A { void F() {\n%s\n} }",
}


def fingerprints(path, code):
    data = (AROUND[path] % code).encode()
    exact, quick = parse_file(path, data), parse_file(path, data, exact=False)
    found = exact.fingerprint, exact.definitions[-1].fingerprint
    assert list(map(gist_in, found)) == list(
        map(gist_in, (quick.fingerprint, quick.definitions[-1].fingerprint))
    )
    return found


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.rb", "g 'a', 1", 'g("a", 1) # why'),
        ("a.rb", "a.b()", "a.b"),
        ("a.rb", "if a = g then 1 end", "if (a = g) then 1 end"),
        ("a.php", "g('a')", '/* why */ g("a",)'),
        ("a.kt", "g(1);", "/* why */ g(1,)"),
        ("a.swift", "g(1);", "/* why */ g( 1 )"),
        ("a.cs", "G();", "#region Why\n/// why\nG();\n#endregion"),
    ],
)
def test_style_is_no_change(path, before, after):
    assert fingerprints(path, before) == fingerprints(path, after)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.rb", "'#{a}'", '"#{a}"'),
        ("a.rb", "super", "super()"),
        ("a.rb", "(a + b) * c", "a + b * c"),
        ("a.php", "'$a'", '"$a"'),
        ("a.kt", "val a: B = c", "val a: B? = c"),
        ("a.kt", "g('a')", "g('c')"),
        ("a.swift", "#if A\ng()\n#endif", "#if C\ng()\n#endif"),
        ("a.cs", "#if A\nG();\n#endif", "G();"),
        ("a.cs", "G(\n#if A\n1\n#else\n2\n#endif\n);", "G(\n#if A\n1\n#else\n3\n#endif\n);"),
    ],
)
def test_meaning_is_a_change(path, before, after):
    assert all(
        old != new for old, new in zip(fingerprints(path, before), fingerprints(path, after), strict=True)
    )


def test_a_verbatim_string_has_one_fingerprint_under_the_grammars_of_pypi_and_nixpkgs():
    assert fingerprints("a.cs", 'G(@"a b");')[1] == "1:eb0b9c5f-c30830a98d6cf7da"
