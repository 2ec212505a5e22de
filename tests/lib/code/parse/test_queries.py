"""A query that is cut down to one file finds what the whole query does."""

from pathlib import Path

import pytest
from tree_sitter import Parser, Query, QueryCursor

from memlib.base.grammars import grammar_of
from memlib.code import languages
from memlib.code.parse import queries
from memlib.code.parse.parser import parse_file
from memlib.code.parse.patterns import Shape, patterns_in

SAMPLES = {
    "a.py": Path(queries.__file__).read_text(),
    "a.ts": "import {B} from './b'\n/** Doc. */\nexport class A extends B { f = () => { const g = () => h(); } }",
    "a.js": "exports.f = function () { for (const x of y) { function g() {} } }\nA.prototype.m = () => f(",
    "a.rb": "class A < B\n  include C\n  attr_reader :d\n  def e = f(d)\nend",
    "a.rs": "// Doc.\nimpl A { fn f(&self) { let x = B::new(); fn g() {} x.h(); } }",
    "a.cpp": "namespace n { struct A : B { int f(); }; int A::f() { return g(1); } }",
}


def parsed(monkeypatch, path, few_files, **options):
    queries.matcher_of.cache_clear()
    monkeypatch.setattr(queries, "FEW_FILES", few_files)
    return parse_file(path, SAMPLES[path].encode(), **options)


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_parses_alike_with_less_of_the_query(monkeypatch, path):
    whole = parsed(monkeypatch, path, 0)
    assert whole.definitions
    assert whole.uses
    assert parsed(monkeypatch, path, 1) == whole
    assert parsed(monkeypatch, path, 1, only_definitions=True) == whole._replace(exports={}, uses=[])


@pytest.mark.parametrize("name", [name for name, each in languages.by_name().items() if each.queries])
def test_each_query_is_split_where_tree_sitter_splits_it(name):
    language = languages.by_name()[name]
    text = "\n".join(Path(languages.FOLDER, file).read_text() for file in language.queries)
    query = Query(grammar_of(language.grammar or name), text)
    spans = [
        (query.start_byte_for_pattern(n), query.end_byte_for_pattern(n)) for n in range(query.pattern_count)
    ]
    assert [each.text.strip() for each in patterns_in(text)] == [
        text.encode()[start:end].decode().strip() for start, end in spans
    ]


@pytest.mark.parametrize(
    ("pattern", "kept"),
    [
        ("(call function: (identifier) @a)", True),
        ("(call function: (attribute) @a)", False),
        ("(call [(attribute) (identifier)] @a)", True),
        ("(call (attribute)? @a)", True),
        ("(call (attribute)+ @a)", False),
        ("(call (integer) @a)", False),
        ("(call (_ (integer) @a))", True),
        ("(call (primary_expression) @a)", True),
        ("((call) . (lambda))", False),
        ('((call) @a (#eq? @a "f(1)"))', True),
        ('((call) @a (#eq? @a "(lambda) ; ["))', False),
        ('((identifier) @a (#any-of? @a "g" "f"))', True),
        ('((identifier) @a (#not-eq? @a "g"))', True),
        ('(call (identifier) (attribute)? @a (#eq? @a "g"))', True),
        ('(call [(identifier) (attribute) @a] (#eq? @a "g"))', True),
        ("(lambda)", False),
    ],
)
def test_only_patterns_that_cannot_match_are_left_out(pattern, kept):
    grammar = grammar_of("python")
    shape = Shape(grammar, Parser(grammar).parse(b"f(1)").root_node, b"f(1)")
    (only,) = patterns_in(pattern)
    assert shape.may_match(only) == kept


@pytest.mark.parametrize("unknown", ["(spaceship)", "(call rudder: (_))", "(integer (call))", '"<=>"'])
def test_a_pattern_that_the_grammar_does_not_know_costs_only_itself(unknown):
    grammar = grammar_of("python")
    query = queries.compiled(grammar, f"(identifier) @before\n{unknown} @unknown\n(integer) @after")
    assert set(QueryCursor(query).captures(Parser(grammar).parse(b"f(1)").root_node)) == {"before", "after"}
