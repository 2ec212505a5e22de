"""The languages of which only the definitions are read."""

from textwrap import dedent

import pytest

from memlib.code.contents import contents_of
from memlib.code.languages.detection import language_of
from support.indexed import contents, settle, write
from support.samples import SAMPLES

each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda each: each.path)


def spans(path, text):
    return contents_of(path, dedent(text).encode()).spans


def lines(path, text):
    return {name: (span.line, span.end_line) for name, span in spans(path, text).items()}


@each_sample
def test_definitions_are_found(sample):
    assert list(spans(sample.path, sample.text)) == sample.names
    assert lines(sample.path, sample.text)[sample.name] == sample.lines


@each_sample
def test_an_anchor_ignores_comments_and_layout_but_not_a_value(home, mem, sample):
    write(home.repo, {sample.path: sample.text})
    saved = mem.add("Totals include VAT", about=[f"{sample.path}::{sample.name}", sample.path])

    def statuses(text):
        write(home.repo, {sample.path: text})
        return [each.status for each in mem.show(saved.id).about]

    assert statuses(sample.restyled) == ["fresh", "fresh"]
    assert statuses("\ufeff" + sample.text.replace("\n", "\r\n")) == ["fresh", "fresh"]
    assert statuses(sample.text.replace("19", "21")) == ["changed", "changed"]
    assert statuses(sample.text.replace("77", "78")) == ["fresh", "changed"]


@each_sample
def test_every_command_takes_the_name_as_people_spell_it(home, mem, sample):
    write(home.repo, {sample.path: sample.text})
    home.git("add", "-A")
    home.git("commit", "-qm", "Charge VAT")
    symbol = f"{sample.path}::{sample.name}"

    for written in sample.spellings:
        assert mem.symbol(written).symbol == symbol
        assert mem.symbol(f"{sample.path}::{written}").symbol == symbol
        for about in (written, f"{sample.path}::{written}"):
            assert [each.target for each in mem.add(f"On {len(about)}", about=about).about] == [symbol]
    assert [each.summary for each in mem.why(sample.spellings[0]).commits] == ["Charge VAT"]
    assert mem.ask(sample.name, sources="code")[0].path == sample.path
    write(home.repo, {sample.path: sample.text.replace("19", "21")})
    assert [(each.symbol, each.change) for each in mem.changes().symbols] == [(symbol, "changed")]


@pytest.mark.parametrize(
    ("path", "text", "signature"),
    [
        (
            "a.ex",
            '@doc "With VAT."\n@spec f(a) :: b\ndef f(0), do: 1\ndef f(net), do: net\n',
            "def f(0), do: 1",
        ),
        ("a.hs", "a = 1\n-- | With VAT.\nf :: Int\nf = 100 + 19\n", "f :: Int"),
        ("a.dart", "/// With VAT.\nint f() {\n  return 100 + 19;\n}\n", "int f()"),
    ],
)
def test_the_first_part_of_a_definition_gives_its_signature_and_doc(home, mem, path, text, signature):
    write(home.repo, {path: text})
    assert (mem.symbol("f").signature, mem.symbol("f").doc) == (signature, "With VAT.")


def test_an_updated_index_equals_a_fresh_one(home, mem):
    write(home.repo, {each.path: each.text for each in SAMPLES})
    edits = [
        lambda: write(home.repo, {each.path: each.restyled.replace("total", "gross") for each in SAMPLES}),
        lambda: write(home.repo, {each.path: each.text[: len(each.text) // 2] for each in SAMPLES}),
        lambda: write(home.repo, {f"moved/{each.path}": each.text for each in SAMPLES}),
        lambda: write(home.repo, {"bin/pay": "#!/usr/bin/env python3\ndef total(): ...\n"}),
        lambda: [(home.repo / each.path).unlink() for each in SAMPLES],
    ]
    for edit in edits:
        settle(home.repo)
        mem.index()
        before = contents(home.repo)
        edit()
        mem.index()
        updated = contents(home.repo)
        mem.index(rebuild=True)
        assert before != updated == contents(home.repo)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.sh", "f() {\n a\n b\n}", "f() {\n a b\n}"),
        ("a.sh", "f() { rm $a/b; }", "f() { rm $a /b; }"),
        ("a.sh", "f() { a '$x'; }", 'f() { a "$x"; }'),
        ("a.sh", "f() { a 0<<<x; }", "f() { a 0<x; }"),
        ("a.sh", "f() { cat <<E\none $x\nE\n}", "f() { cat <<E\ntwo $x\nE\n}"),
        ("a.hs", "f = do\n  when a $ do\n    b\n    c\n", "f = do\n  when a $ do\n    b\n  c\n"),
        ("a.hs", "f :: Int\nf = 1\n", "f :: Double\nf = 1\n"),
        ("a.scala", "def f =\n  if a then\n    b\n    c\n", "def f =\n  if a then\n    b\n  c\n"),
        ("a.scala", 'def f = s"one $x"', 'def f = s"two $x"'),
        ("a.dart", "f() => 'one $x';", "f() => 'two $x';"),
        ("a.ex", 'def f, do: "a b "', 'def f, do: "a b"'),
        ("a.zig", "fn f() u8 { return @min(a, b); }", "fn f() u8 { return @max(a, b); }"),
        ("a.sql", "create view f as select 'A'", "create view f as select 'a'"),
        ("a.nix", "{ f = [ (a b) ]; }", "{ f = [ a b ]; }"),
    ],
)
def test_what_looks_like_layout_and_is_meaning_counts(path, one, other):
    assert spans(path, one)["f"].fingerprint != spans(path, other)["f"].fingerprint


@pytest.mark.parametrize(
    ("first_line", "language"),
    [
        ("#!/bin/sh -e", "bash"),
        ("#! /usr/bin/env -S LC_ALL=C bash", "bash"),
        ("#!/usr/bin/python3.12", "python"),
        ("#!/usr/bin/env shellcheck", None),
        ("# sh", None),
    ],
)
def test_a_script_with_no_ending_goes_by_its_shebang(first_line, language):
    assert {language_of(path, f"{first_line}\n".encode()) for path in ("bin/run", "run.prod")} == {language}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "CREATE TRIGGER t AFTER INSERT ON a BEGIN\n SELECT CASE WHEN 1 THEN 2 END;\n SELECT 1;\nEND;\nSELECT 1;",
            {"t": (1, 4)},
        ),
        (
            "CREATE FUNCTION f() RETURNS int AS $f$\nBEGIN\nCREATE TABLE x (a int);\nEND $f$\nLANGUAGE plpgsql;",
            {"f": (1, 5)},
        ),
        (
            "DELIMITER $$\nCREATE DEFINER=`a`@`b` PROCEDURE `p`()\nBEGIN\n IF a THEN SELECT 'it\\'s'; END IF;\nEND$$\n"
            "DELIMITER ;\n# it's\nCREATE TABLE `t` (a int);",
            {"p": (2, 5), "t": (8, 8)},
        ),
        (
            "CREATE PROC [dbo].[p] AS\nSELECT 1;\nSELECT 2;\nGO\nCREATE TABLE [dbo].[Order Lines] (a int)\nGO",
            {"dbo.p": (1, 3), "dbo.Order Lines": (5, 5)},
        ),
        (
            "GRANT CREATE ON SCHEMA a TO b; CREATE INDEX ON t (a); -- create table c\nSELECT 'create table d'; CREATE",
            {},
        ),
    ],
    ids=["SQLite", "PostgreSQL", "MySQL", "SQL Server", "nothing"],
)
def test_sql_is_read_in_its_dialects(text, expected):
    assert lines("a.sql", text) == expected


def test_only_real_headings_count():
    text = """\
        ---
        title: x
        ---
        Shop
        ====
        ````sh
        # code
        ```
        ````
        <!--
        # hidden
        -->
        ## [1.2](https://example.com) `--fast` ##
        - item
        ---
        ### Fixed
        ### Fixed

        Old
        ---
        #hashtag
        """
    assert lines("a.md", text) == {
        "Shop": (4, 21),
        "1.2 --fast": (13, 17),
        "1.2 --fast.Fixed": (16, 16),
        "1.2 --fast.Fixed#2": (17, 17),
        "Old": (19, 21),
    }
