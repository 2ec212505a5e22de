"""Ruby's constants, which are one tree across all files, and its calls, which need no parentheses."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import TYPE_CHECKING

from memlib.code.languages.common import child_of, nearest, quoting_matters
from memlib.code.languages.rules import (
    BARE,
    CALL,
    INSTANCE,
    MODULE,
    NAME,
    SUPER,
    THIS,
    TYPE,
    TYPES,
    Expression,
    Language,
    Style,
    text_of,
)
from memlib.code.parse.scopes import MAX_STEPS, NOTHING, read_expression

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.facts import Project
    from memlib.code.parse.matches import Captures

_ENDINGS = (".rb", ".rake", ".gemspec", ".ru")
_FILE = "/"  # before a module that is a required file. Any other is a constant's full name.
_METHODS = ("method", "singleton_method")
_NAMING = (*_METHODS, "class", "module", "alias", "undef", "setter")
_SAME_OBJECT = frozenset({"freeze", "dup", "clone", "tap", "itself"})


def _read_import(call: Node) -> Iterator[tuple[str, Expression]]:
    arguments = call.child_by_field_name("arguments")
    string = child_of(arguments, "string") if arguments else None
    if string is not None and string.named_child_count == 1:
        start = "./" if text_of(call.child(0)) == "require_relative" else ""
        yield "", (MODULE, _FILE + start + text_of(string.named_child(0)).removesuffix(".rb") + ".rb")


def _find_module(module: str, path: str, project: Project) -> list[str]:
    if not module.startswith(_FILE):
        return _visible(path, module, project)
    if module.startswith("/."):
        file = normpath(join(dirname(path), module[1:]))
        return [file] if project.exists(file) else []
    # The folders that Bundler and the test runners put on the load path.
    places = tuple(f"/{folder}{module}" for folder in ("lib", "test", "spec"))
    return nearest(
        [file for file in project.files_named(basename(module)) if f"/{file}".endswith(places)], path
    )


def _defining(name: str, project: Project) -> list[str]:
    return [file for file in project.files_exporting(name) if file.endswith(_ENDINGS)]


def _visible(path: str, name: str, project: Project) -> list[str]:
    """A method at another file's top level is seldom meant: a bare call there is most often some library's."""
    files = project.shared(_defining, name) if name[:1].isupper() else []
    return files[:1] if files and project.export(files[0], name)[0] in TYPES else nearest(files, path)


def _home(path: str, name: str, project: Project) -> str:
    return project.shared(_chief_file, name) or path


def _chief_file(name: str, project: Project) -> str | None:
    """The file that is named for the type, as `line_item.rb` is for `LineItem`; else the least deep."""
    wanted = name.rpartition(".")[2].lower() + ".rb"
    files = sorted(
        _defining(name, project),
        key=lambda file: (basename(file).replace("_", "") != wanted, file.count("/")),
    )
    return next((file for file in files if project.export(file, name)[0] in TYPES), None)


def _constant(text: str) -> Expression:
    names = text.split("::")
    if not all(name.isidentifier() and name[0].isupper() for name in names[not names[0] :]):
        return NOTHING
    return (NAME, *names) if names[0] else (MODULE, *names[1:])


def _read_type(text: str) -> Expression | None:
    constant = _constant(text)
    return None if constant == NOTHING else (*constant, INSTANCE)


def _call(node: Node | None) -> Expression:
    """With the calls before it. An operator's result, as that of `a[1]`, is unknown."""
    steps: Expression = ()
    while node is not None and node.type == "call":
        method = node.child_by_field_name("method")
        if method is None or len(steps) > MAX_STEPS:
            return NOTHING
        if method.type == "super":
            return (*_super(method), CALL, *steps)
        node, name = node.child_by_field_name("receiver"), text_of(method)
        if name not in _SAME_OBJECT:
            steps = {"new": (INSTANCE,), "class": (TYPE,)}.get(name, (name, CALL)) + steps
    return (THIS, "", *steps) if node is None else read_expression(node, LANGUAGES[0]) + steps


def _identifier(node: Node) -> Expression:
    """As the name in a call, it stands for what is called: the method, or for `new` the type."""
    name, call = text_of(node), node.parent
    if call is None or call.type != "call" or call.child_by_field_name("method") != node:
        return (THIS, "", INSTANCE) if name == "new" else (BARE, name)
    receiver = call.child_by_field_name("receiver")
    target = read_expression(receiver, LANGUAGES[0]) if receiver else (THIS, "")
    if name == "new":
        return (*target, INSTANCE, TYPE)
    above = call.parent
    is_assigned = above is not None and above.type == "assignment" and above.child(0) == call
    return (*target, f"{name}=" if is_assigned else name)


def _super(node: Node) -> Expression:
    method = _around(node, _METHODS)
    if method is None:
        return NOTHING
    return (THIS, "", SUPER, text_of(method.child_by_field_name("name")))


def _around(node: Node, kinds: tuple[str, ...]) -> Node | None:
    around = node.parent
    while around is not None and around.type not in kinds:
        around = around.parent
    return around


def _symbol(symbol: Node) -> Expression:
    """In `attr_reader :total` it stands for `@total`, and in any other call in a type's body for that method."""
    call, name = symbol.parent and symbol.parent.parent, text_of(symbol)[1:]
    if call is None or call.type != "call" or name[:1].isupper():
        return NOTHING
    return (THIS, "", f"@{name}") if text_of(call.child(0)).startswith("attr") else (THIS, "", INSTANCE, name)


def _method_name(node: Node) -> str:
    call = node.parent and node.parent.parent
    is_writer = call is not None and call.type == "call" and text_of(call.child(0)) == "attr_writer"
    return text_of(node).removeprefix(":") + ("=" if is_writer else "")


def _refine(captures: Captures) -> Captures:
    node = captures["_refine"][0]
    parent = node.parent
    if parent is None:
        return {}
    if "name.unbound" in captures:
        return (
            captures | _side(node) | ({"result": [node]} if "_attribute" in captures else _last_value(parent))
        )
    if parent.type in _NAMING and parent.child_by_field_name("body") != node:
        return {}
    if "reference" in captures:
        is_part = parent.type == "scope_resolution" or (
            parent.type == "assignment" and parent.child(0) == node
        )
        return {} if is_part or parent.type == "superclass" else captures
    return captures


def _side(name: Node) -> Captures:
    holder = _around(name, ("singleton_class", "class", "module"))
    if holder is None or holder.type == "class":
        return {}
    if holder.type == "singleton_class":
        return {"static": [holder]}
    body = holder.child_by_field_name("body")
    text = (body.text or b"") if body else b""
    return {"shared": [holder]} if b"module_function" in text or b"extend self" in text else {}


def _last_value(method: Node) -> Captures:
    body = method.child_by_field_name("body") if method.type in _METHODS else None
    if body is not None and body.type == "body_statement":
        body = next((child for child in reversed(body.named_children) if not child.is_extra), None)
    return {"result": [body]} if body is not None and body.type != "return" else {}


def _no_arguments(node: Node, parent: str) -> list[bytes] | None:
    """`a.b()` is `a.b`. Without a receiver, `b` might be a variable or a constant."""
    dot = node.prev_sibling.prev_sibling if node.child_count == 2 and node.prev_sibling else None
    return [] if dot is not None and node.text == b"()" else None


LANGUAGES: list[Language] = [
    Language(
        name="ruby",
        extensions=_ENDINGS,
        queries=("ruby.scm",),
        read_import=_read_import,
        find_module=_find_module,
        read_type=_read_type,
        names=frozenset({"constant"}),
        operations={
            "parenthesized_statements": (-1, ()),
            "assignment": ("right", ()),
            "operator_assignment": ("left", ()),
        },
        constants={"self": (THIS, "")},
        special={
            "call": _call,
            "identifier": _identifier,
            "instance_variable": lambda node: (THIS, "", text_of(node)),
            "scope_resolution": lambda node: _constant(text_of(node)),
            "simple_symbol": _symbol,
            "super": _super,
        },
        nulls=frozenset({"nil"}),
        refine=_refine,
        spellings={
            "name": lambda node: text_of(node).removeprefix("::").replace("::", "."),
            "name.unbound": _method_name,
        },
        style=Style(
            strings=frozenset({"string"}),
            loose_parentheses=frozenset({"argument_list", "method_parameters", "parenthesized_statements"}),
            groups=frozenset(
                """argument_list method_parameters binary unary conditional range assignment operator_assignment
                if_modifier unless_modifier rescue_modifier""".split()
            ),
            optional_semicolons=True,
            special={
                "string": quoting_matters,
                "argument_list": _no_arguments,
                "heredoc_content": lambda node, parent: (node.text or b"").split(),
            },
        ),
        initialisers=("initialize",),
        empty_bases=frozenset("Object BasicObject Comparable Enumerable Singleton Forwardable".split()),
        implicit_this=True,
        home=_home,
        sided_methods=True,
        modules_are_types=True,
        visible=_visible,
    )
]
