import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlib.code.facts import Definition, ParsedFile
from memlib.code.index.chunks import SCHEMA, add_chunks, chunks_of, remove_chunks
from memlib.code.roles import role_of
from memlib.store.connection import Connection
from memlib.store.database import Database
from memlib.store.redactions import Redactor

NO_BANS = Redactor(Database("/nowhere/mem.db", print))


def parsed(*spans):
    definitions = [Definition(name, "function", first, last, "", "", "") for name, first, last in spans]
    return ParsedFile("python", definitions, "", {}, None)


def pieces(path, text, file=None):
    return [(line, owner, body) for _, line, owner, *_, body in chunks_of(path, text, file, NO_BANS)]


def test_a_line_belongs_to_the_innermost_definition_and_a_comment_to_what_follows():
    text = "import os\n\nclass A:\n    # why\n    def b(self):\n        pass\n    size = 1\n\nrun()\n"
    assert pieces("a.py", text, parsed(("A", 3, 7), ("A.b", 5, 6))) == [
        (1, "", "import os"),
        (3, "A", "class A:"),
        (4, "A.b", "    # why\n    def b(self):\n        pass"),
        (7, "A", "    size = 1"),
        (9, "", "run()"),
    ]


@given(st.integers(1, 200), st.lists(st.tuples(st.integers(1, 210), st.integers(0, 90)), max_size=8))
def test_every_line_is_in_one_piece_however_definitions_overlap(length, spans):
    lines = [f"{'# ' * (number % 3 == 0)}line{number}" for number in range(1, length + 1)]
    file = parsed(*((f"f{at}", first, first + more) for at, (first, more) in enumerate(spans)))
    found = [
        (line + offset, text)
        for line, _, body in pieces("a.py", "\n".join(lines), file)
        for offset, text in enumerate(body.split("\n"))
    ]
    assert found == list(enumerate(lines, 1))


def test_prose_is_cut_at_headings_but_not_inside_a_code_block():
    text = "# One\n\nwords\n```sh\n# a comment\n```\n## Two\nmore\n\nThree\n-----\nlast\n"
    assert [line for line, _, _ in pieces("README.md", text)] == [1, 7, 10]


def test_secrets_are_left_out_and_later_lines_keep_their_numbers():
    key = (
        "-----BEGIN RSA PRIVATE KEY-----\n"
        + ("MIIEowIBAAKCAQEA" * 4 + "\n") * 70
        + "-----END RSA PRIVATE KEY-----"
    )
    token = "ghp_" + "a1B2" * 9
    file = ParsedFile(
        "python", [Definition("after", "function", 73, 74, "", f"Uses {token}", "")], "", {}, None
    )
    chunks = chunks_of("a.py", f'KEY = """{key}"""\ndef after():\n    "Uses {token}"\n', file, NO_BANS)
    assert "MIIE" not in repr(chunks)
    assert token not in repr(chunks)
    assert (chunks[-1][1], chunks[-1][-1]) == (73, 'def after():\n    "Uses [redacted]"')


def test_unit_tests_inside_a_rust_file_count_as_tests():
    text = "fn add() {}\nmod tests {\n    fn adds() {}\n}\n"
    chunks = chunks_of(
        "src/lib.rs", text, parsed(("add", 1, 1), ("tests", 2, 4), ("tests.adds", 3, 3)), NO_BANS
    )
    assert [role for role, *_ in chunks] == ["source", "test", "test"]


def test_removing_a_file_leaves_the_word_index_sound():
    db = Connection(":memory:")
    db.run(SCHEMA)
    add_chunks(db, {path: chunks_of(path, "sharedWord here", None, NO_BANS) for path in ("a.txt", "b.txt")})
    remove_chunks(db, ["a.txt"])
    db.run("INSERT INTO chunks_fts (chunks_fts, rank) VALUES ('integrity-check', 1)")
    assert db.column("SELECT rowid FROM chunks_fts('word')") == [2]


@pytest.mark.parametrize(
    ("role", "paths"),
    [
        (
            "source",
            "src/app.py pkg/contest.go src/Latest.java src/main/java/com/example/App.java src/testing.py",
        ),
        ("test", "tests/a.py a_test.go src/a.spec.ts src/test/java/A.java AppTest.java conftest.py"),
        ("test", "Shop.Tests/Cart.cs app/src/androidTest/Cart.kt db/db_bench.cc"),
        ("example", "examples/a.py docs/conf.py"),
        ("copy", "dist/a.js index.d.ts vendor/a/b.go a.pb.go"),
        ("prose", "README.md LICENSE docs/a.rst"),
        ("data", "locale/de/a.po package.json"),
    ],
)
def test_roles(role, paths):
    assert {path: role_of(path) for path in paths.split()} == dict.fromkeys(paths.split(), role)
