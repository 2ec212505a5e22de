"""Whatever a parser is given, it answers or raises a MemError; and what mem writes, it reads back."""

import copy
import io
import json
import re
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import memlib
from memlib.base.dates import parse_time
from memlib.base.errors import MemError
from memlib.base.text import storable
from memlib.exchange.mirror.files import MirrorFile, parse, render
from memlib.gate.rules.built_in import RULES
from memlib.gate.rules.layers import RuleBook
from memlib.gate.rules.model import ACTIONS
from memlib.memories.model import DEFAULTS
from memlib.search.periods import period_in
from memlib.sessions.handoff_input import read_handoff
from memlib.upkeep.distill.sections import split_sections
from support.home import jsonl, read_jsonl, workspace_in

STORED_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"
ODD_VALUES = [None, True, -1, 10**30, 1.5, float("nan"), "", " ", "\0", "\ud800", "x", "user", "9999-12-31"]
ODD_VALUES += [[], [None], [[]], ["\ud800"], {}, {"a": {}}, [{}], '["', "0001-01-01", "../..", "a::"]


def soup(*pieces, size=12):
    """Texts made of a format's own pieces, which reach further into a parser than random letters do."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=size).map("".join)


FIELDS = "id created kind state tags when about pinned branch expires other".split()
VALUES = soup(
    *"[ ] { } , ' \" ? | > # &a *a !!set - ~ 1 no x target 2027-01-01".split(), ": ", "\n  ", size=6
)
TOML_VALUES = st.sampled_from(
    [
        *"1 nan true 07:30:00 2027-01-01 [] [[]] [1,{}] {} {a=1} {target=1} '' '(' 'x' ['x'] '\"' '['".split(),
        *"'deny' 'advise' 'workflow' false '**/' '\\u0000' 'a{99999999999}'".split(),
    ]
)
MARKDOWN = soup(
    *("\n", "\n\n", "\r\n", "- ", "1. ", "  ", "```", "~~~", "# ", "---", "===", "**", ":", "word", "{", "["),
    *(
        "\n## Decisions\n",
        "\n## Summary\n",
        "\n### Why\n",
        "\nNext steps:",
        "\nFiles: ",
        "<private>",
        "\ufeff",
    ),
)


@pytest.fixture
def workspace():
    with closing(workspace_in()) as opened:
        yield opened


def head(mark, sign, values):
    fields = st.dictionaries(st.sampled_from(FIELDS), values, max_size=3)
    return fields.map(lambda f: "\n".join([mark, *(k + sign + v for k, v in f.items()), mark, "Text"]))


@settings(max_examples=300)
@given(head("---", ": ", VALUES) | head("+++", " = ", TOML_VALUES) | MARKDOWN)
@example("+++\nother = 07:30:00\n+++\nText")
@example('---\nother: "\\UFFFFFFFF"\n---\nText')
@example('---\ntags: "\\ud800"\n---\nText')
def test_a_memory_file_that_can_be_read_can_be_rewritten(text):
    try:
        file = parse("a.md", text.encode())
    except MemError as error:
        assert "a.md" in error.message  # noqa: PT017
    else:
        json.dumps(file.content, ensure_ascii=False).encode()
        assert parse("a.md", render(file)).content["text"] == file.content["text"]


CLEAN = (
    soup(
        "---\n",
        "+++\n",
        "<<<<<<< ",
        "\\",
        "\n",
        ": ",
        " #",
        "null",
        "~",
        "no",
        "'",
        "\t",
        "\xa0",
        "\x85",
        " ",
    )
    .map(lambda text: storable(text).strip())
    .filter(bool)
)


@settings(max_examples=150)
@given(CLEAN, st.lists(CLEAN, max_size=2, unique=True), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("Text", ["a\x85b"], "utf-8")
@example("Text", ["Note:\xa0this"], "utf-8")
def test_a_shared_memory_comes_back_from_its_file_however_that_is_saved(text, when, encoding):
    content = DEFAULTS | {"text": text, "when": when}
    file = MirrorFile(path="a.md", id="abc123", created=None, content=content, extras={})
    assert parse("a.md", render(file)) == file
    assert parse("a.md", render(file).decode().replace("\n", "\r\n").encode(encoding)) == file


@given(MARKDOWN, MARKDOWN)
def test_sections_keep_a_decision_whatever_follows_it(first, rest):
    with suppress(MemError):
        assert all(text.strip() for _, text in split_sections(first + rest, lambda _: None))
    found = split_sections(f"## Decisions\n- Use quokkas\n{rest}", lambda _: None)
    assert found[0][0] == "decision"
    assert found[0][1].startswith("Use quokkas")


@given(MARKDOWN, MARKDOWN)
def test_a_handoff_drops_no_line(workspace, before, after):
    text = f"Notes\n{before}\nquokkas are next\n{after}".replace("<private>", "")
    assert "quokkas are next" in str(read_handoff(workspace, text, {}))


@given(st.dictionaries(st.sampled_from(["goal", "next", "files", "other"]), st.sampled_from(ODD_VALUES)))
def test_a_handoff_in_json_is_storable_or_refused(workspace, document):
    with suppress(MemError):
        json.dumps(read_handoff(workspace, json.dumps(document), {}), ensure_ascii=False).encode()


def places(value):
    """Each container within a record, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.fixture
def exported(home, mem):
    first = mem.add("Prices are cents", tags=["money"], when="pricing", about="cart.py", expires="2999-01-01")
    mem.link(first.id, mem.add("Totals are rounded").id)
    mem.feedback(first.id, "up")
    mem.kg_add("shop", "uses", "postgres")
    home.mem("session", "handoff", "--goal", "Ship", "--next", "Test")
    home.mem("focus", "add", "Refunds")
    turn = {"session": "s", "id": "1", "role": "user", "time": "2024-05-01", "text": "Hello"}
    home.mem("session", "import", "-", stdin=jsonl([turn]))
    plain = {"text": "Plain", "scope": "user", "created": "2024-01-01", "about": ["a.py"], "tags": ["t"]}
    return [*read_jsonl(home.mem("export", "--sessions").stdout), plain]


@given(st.integers(0, 10**6), st.sampled_from(ODD_VALUES))
def test_an_export_with_any_value_spoilt_is_imported_whole_or_not_at_all(home, exported, where, value):
    records = copy.deepcopy(exported)
    spots = [spot for record in records for spot in places(record)]
    container, key = spots[where % len(spots)]
    container[key] = value
    for path in home.root.glob("other.db*"):
        path.unlink()
    with memlib.open(db=home.root / "other.db") as other:
        try:
            other.import_jsonl(io.BufferedReader(io.BytesIO(jsonl(records).encode())))
        except MemError as error:
            assert "line" in error.message, (key, value)  # noqa: PT017
            assert other.list(all_scopes=True) == []
        else:
            assert other.list(all_scopes=True)
            assert list(other.export(all_scopes=True, sessions=True))
            other.brief()


RULE_FIELDS = st.sampled_from("tool path command content action message workflow enabled lesson id".split())


@settings(max_examples=150)
@given(
    st.sampled_from(["mine", "reset-hard", "Reset-Hard", '" reset-hard"', '""', "a.b"]),
    st.dictionaries(RULE_FIELDS, TOML_VALUES, max_size=3),
    st.sampled_from([{}, {"message": "'No.'", "command": "'git'"}, {"message": "'No.'", "path": "'*'"}]),
)
def test_no_rules_of_a_repository_loosen_or_break_the_gate(home, mem, workspace, name, fields, sound):
    (home.repo / ".mem").mkdir(exist_ok=True)
    lines = [f"[rules.{name}]", *(f"{key} = {value}" for key, value in (sound | fields).items())]
    (home.repo / ".mem/rules.toml").write_text("\n".join(lines))
    book = RuleBook(workspace)
    assert all(re.search(r"rules\.toml:\d+: ", problem.message) for problem in book.problems)
    for rule in RULES:
        assert book.rules[rule.id].enabled >= rule.enabled
        assert ACTIONS.index(book.rules[rule.id].action) <= ACTIONS.index(rule.action)
    assert "reset-hard" in str(mem.rule_check("git reset --hard > out.txt"))


DATES = soup(
    *"2027 0001 9999 31 12 0 99999999999 - / . : T Z + March may ago d y pm UTC 1e9 ² ٣ 2027-03-31".split(),
    *(" ", "in ", "last ", "on ", " days", " years ago", "9999-12-31", "23:59", "-23:59", "+99:99"),
    size=7,
)


@settings(max_examples=400)
@given(DATES, st.booleans())
@example("9999-12-31T23:59-05:00", False)
def test_a_time_is_refused_or_stored_in_a_form_that_sorts(text, ahead):
    if period := period_in(text):
        assert period.start < period.end
    try:
        stored = parse_time(text, ahead=ahead, end_of_day=ahead)
    except MemError:
        return
    assert re.fullmatch(STORED_TIME, stored)
    assert parse_time(stored) == stored


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2999, 1, 1), timezones=st.just(UTC)),
    st.sampled_from(["%Y-%m-%d %H:%M", "%d %B %Y %H:%M", "%b %d, %Y %I:%M %p", "%Y/%m/%d %H:%M UTC"]),
    st.sampled_from([str, str.upper, " {}\r\n".format]),
)
def test_any_moment_is_read_from_its_usual_spellings(moment, form, retype):
    assert parse_time(retype(moment.strftime(form))) == f"{moment:%Y-%m-%dT%H:%M}:00Z"
