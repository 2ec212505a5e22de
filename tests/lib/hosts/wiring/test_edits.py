import re
import tomllib

import pytest

from memlib.hosts.wiring import json_edit, jsonc, launch, toml_edit
from support.home import PROJECT


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a": 1}', '{"a": 1, "k": [2]}'),
        ('{\n\t"a": 1 // why\n}\n', '{\n\t"a": 1, // why\n\t"k": [\n\t\t2\n\t]\n}\n'),
        ('{\r\n "a": 1,\r\n}', '{\r\n "a": 1,\r\n "k": [\r\n  2\r\n ],\r\n}'),
        ('{"a": "// }" /* , */}', '{"a": "// }", /* , */ "k": [2]}'),
        ("{\n  // none yet\n}", '{\n  // none yet\n  "k": [\n    2\n  ]\n}'),
    ],
)
def test_a_member_is_added_in_the_files_style_and_removed_exactly(before, after):
    assert json_edit.put(before, ["k"], [2]) == after
    assert json_edit.delete(after, ["k"]) == before


@pytest.mark.parametrize(
    "text",
    ['{"k": 1, "a": 1}', '{"a": 1, // c\n "k": 1}', '{ // c\n"k": 1, "a": 1}', '{"a": 1\n, "k": 1\n,}'],
)
def test_a_member_is_removed_from_any_place(text):
    assert jsonc.get(json_edit.delete(text, ["k"])) == {"a": 1}


@pytest.mark.parametrize(
    "text", ['{"a": 1', '{"a" 1}', "{,}", "[]", "{} {}", "{a: 1}", "{/* }", '{"a":' + "[" * 5000]
)
def test_broken_json_is_refused_with_its_line(text):
    with pytest.raises(ValueError, match="line 1"):
        jsonc.parse(text)


def test_removing_a_table_takes_its_subtables_and_spares_the_next_ones_comment():
    ours = '[s.mem]\nargs = [\n  "a",\n]\n\n[s."mem".env]\nA = "1"\n\n'
    rest = "# about memo\n[s.memo]\nb = 1\n"
    assert toml_edit.put(f"x = 1\n\n{ours}{rest}", "s", "mem", None) == f"x = 1\n\n{rest}"


@pytest.mark.parametrize(
    "text", ["s = { other = { b = 1 } } # c\n", "s.other.b = 1", 'n = """\n[s.mem]\n"""\n[s.other]\nb = 1\n']
)
def test_a_table_is_added_to_unusual_layouts(text):
    edited = toml_edit.put(text, "s", "mem", {"a": ["x"]})
    assert tomllib.loads(edited) == tomllib.loads(text) | {"s": {"other": {"b": 1}, "mem": {"a": ["x"]}}}
    assert tomllib.loads(toml_edit.put(edited, "s", "mem", None)) == tomllib.loads(text)


def test_the_hook_command_is_the_released_one():
    assert launch.hook_command("mem hook", "codex") == (
        'PATH="$PATH:$HOME/.local/share/mem/bin" mem hook --host codex 2>/dev/null || true'
    )


def test_codex_passes_on_every_variable_that_mem_reads():
    source = "".join(
        path.read_text() for folder in ("lib", "cmd") for path in (PROJECT / folder).rglob("*.py")
    )
    read = set(re.findall(r'"((?:MEM|XDG)_[A-Z_]+)"', source))
    assert "MEM_HOME" in read
    assert read <= set(launch.server_variables())
