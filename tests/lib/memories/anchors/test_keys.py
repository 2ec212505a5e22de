import json

import pytest

import memlib
from memlib.code.contents import contents_of
from memlib.memories.anchors.status import locate
from memlib.memories.anchors.worktree import Worktree
from support.home import workspace_in

FILES = {
    "a.toml": """# settings
needs = ["click>=8"]

[tool.ruff]
width = 110  # wide
"a.b" = 1

[[steps]]
run = "lint"
[[steps]]
run = "test"
""",
    "a.yaml": """# settings
needs: [click>=8]
tool:
  ruff:
    width: 110  # wide
    a.b: 1

steps:
  - run: lint
  - run: !Ref test
""",
    "a.json": """// settings
{"needs": ["click>=8", "http://x/*",],
 "tool": {"ruff": {
    /* wide */
    "width": 110,
    "a.b": 1}},
 "steps": [{"run": "lint"}, {"run": "test"},],
}
""",
}
each_format = pytest.mark.parametrize("path", FILES)


def about(mem, memory):
    return [(each.target, each.status) for each in mem.show(memory.id).about]


def spans(path, text):
    return contents_of(path, text.encode()).spans


@each_format
@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("click>=8", "click>=9", "fresh"),
        ("wide", "narrow", "fresh"),
        ("110", "100", "changed"),
        ("width", "length", "missing"),
        ("110", "[110", "unknown"),
    ],
)
def test_a_key_goes_stale_only_with_its_own_value(home, mem, path, old, new, status):
    (home.repo / path).write_text(FILES[path])
    saved = mem.add("Lines are 110 wide", about=f"{path}::tool.ruff.width")
    (home.repo / path).write_text(FILES[path].replace(old, new))
    assert about(mem, saved) == [(f"{path}::tool.ruff.width", status)]


@each_format
def test_keys_are_found_as_people_write_them(home, mem, path):
    (home.repo / path).write_text(FILES[path])
    saved = mem.add("On keys", about=[f"{path}::{key}" for key in ("width", "tool.ruff.a.b", "steps[1].run")])
    assert about(mem, saved) == [
        (f"{path}::{key}", "fresh") for key in ("tool.ruff.width", 'tool.ruff."a.b"', "steps.1.run")
    ]
    with pytest.raises(memlib.InvalidInputError, match="ambiguous"):
        mem.add("On steps", about=f"{path}::run")


@each_format
def test_a_key_knows_its_lines_however_the_file_is_saved(path):
    clean = spans(path, FILES[path])
    assert clean["tool.ruff.width"][1:3] == (5, 5)
    assert clean["tool.ruff"].end_line == 6
    assert spans(path, "\ufeff" + FILES[path].replace("\n", "\r\n")) == clean
    assert contents_of(path.upper(), FILES[path].encode("utf-16")).spans == clean


def test_yaml_has_documents_aliases_and_merges():
    text = "base: &base {port: 80}\nweb:\n  <<: *base\n  on: 'x'\n---\nweb: 2\n"
    before, after = spans("a.yml", text), spans("a.yml", text.replace("80", "81").replace("'", '"'))
    assert {name: before[name] == after[name] for name in ("web.port", "web.on", "#2.web")} == {
        "web.port": False,
        "web.on": True,
        "#2.web": True,
    }


LAUGHS = "a0: &a0 {k: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("path", "text", "problem"),
    [
        ("a.json", "[" * 100_000, "nested"),
        ("a.json", "[" * 100 + "]" * 100, "nested"),
        ("a.yaml", "[" * 100_000, "nest"),
        ("a.yaml", "a: &a [*a]", "nested"),
        ("a.yaml", "a: &a {<<: *a}", "nested"),
        ("a.toml", "a." * 100_000 + "a = 1", "nested"),
        ("a.toml", "a = " + "[" * 100_000, "nested"),
        ("a.yaml", LAUGHS, "20,000 keys"),
        ("a.yaml", LAUGHS.replace(" [", " {<<: [").replace("]", "]}"), "20,000 keys"),
        ("a.json", json.dumps([0] * 30_000), "20,000 keys"),
        ("a.json", json.dumps("x" * 600_000), "500 kB"),
        ("a.yaml", "a: {{ template }}: b", "line 1"),
        ("secrets.yaml", "a: 1", "secrets"),
    ],
    ids=range(13),
)
def test_a_file_whose_keys_cannot_be_read_says_why(path, text, problem):
    assert problem in contents_of(path, text.encode()).problem


def test_a_broken_file_takes_no_new_anchor_and_loses_no_old_one(home, mem):
    file = home.repo / "a.toml"
    file.write_text("a = 1\nb = 2\n")
    saved = mem.add("It is one", about="a.toml::a")
    file.write_text("a = \n")
    with pytest.raises(memlib.NotFoundError, match=r"cannot be read .*line 1"):
        mem.edit(saved.id, about="a.toml::b")
    mem.confirm(saved.id)
    file.write_text("a = 2\n")
    assert about(mem, saved) == [("a.toml::a", "changed")]


def test_a_key_moves_with_its_file_and_is_no_symbol(home, mem):
    (home.repo / "a.toml").write_text(FILES["a.toml"])
    home.git("add", "-A")
    home.git("commit", "-qm", "Add")
    saved = mem.add("Lines are wide", about="a.toml::width")
    (home.repo / "a.toml").rename(home.repo / "b.toml")
    assert about(mem, saved) == [("b.toml::tool.ruff.width", "fresh")]
    assert mem.changes().symbols == []


def test_anchors_of_the_first_release_keep_their_status(home):
    (home.repo / "a.toml").write_text("a = 1\n")
    workspace = workspace_in(home.repo)
    tree = Worktree(workspace, workspace.checkout)
    whole = {"target": "a.toml", "fingerprint": "t1:c644290e1f5cf81f"}
    stored = [whole, {"target": "a.toml::a"}, {"target": "a.toml::b"}]
    assert [locate(tree, anchor, None)[1] for anchor in stored] == ["fresh", "unknown", "unknown"]
    workspace.close()
