"""The languages of which mem reads the definitions, but not the uses.

In a style, `groups` has the nodes whose extent only layout shows, and `special` the text that no leaf covers.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memlib.code.languages.rules import Language, Style, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.parse.matches import Captures


def _verbatim(node: Node, parent: str) -> list[bytes]:
    return [node.text or b""]


def _by_line(node: Node, parent: str) -> list[bytes]:
    """A string whose indentation the language takes off, so that a formatter may move it."""
    return re.split(rb"\n[ \t]*", node.text or b"")


def _dotted(node: Node) -> str:
    """Lua's `Cart:total`, Bash's `log::info` and Nix's `a."b"`."""
    return re.sub(r":+", ".", re.sub(r'["\s]', "", text_of(node)))


def _elixir_documentation(node: Node, parent: str) -> list[bytes] | None:
    return [] if re.match(rb"@(?:module|type)?doc\b", node.text or b"") else None


def _with_elixir_doc(captures: Captures) -> Captures:
    """It is among the attributes above the function. A query for it takes too long to compile."""
    above = captures["_refine"][0].prev_named_sibling
    while above is not None and above.type in ("unary_operator", "comment"):
        if text_of(above).startswith('@doc "') and (doc := above.named_children[-1].named_children[1:]):
            return captures | {"doc": doc}
        above = above.prev_named_sibling
    return captures


def _with_dart_signature(captures: Captures) -> Captures:
    """A body is named by the signature before it."""
    before = captures["_refine"][0].prev_named_sibling
    while before is not None and before.is_extra:
        before = before.prev_named_sibling
    return captures | {"name": [before]} if before is not None and before.type.endswith("_signature") else {}


def _dart_name(signature: Node) -> str:
    """`Cart.empty()` is `empty`, as it is in the class already."""
    if signature.type == "method_signature":
        signature = signature.named_children[0]
    if signature.type == "operator_signature":
        head = text_of(signature).partition("operator")[2].partition("(")[0]
        return "operator" + "".join(head.split())
    name = signature
    for child in signature.children:
        if child.type == "formal_parameter_list":
            break
        name = child if child.type == "identifier" else name
    return text_of(name)


def _haskell_name(node: Node) -> str:
    """An instance is `Show Cart`, and an operator has no parentheses."""
    if node.type != "instance":
        return text_of(node).strip("() ")
    head = " ".join(text_of(node.child_by_field_name(part)) for part in ("name", "patterns"))
    return " ".join(head.replace(".", " ").split())


def _terraform_name(node: Node) -> str:
    """As other blocks refer to it."""
    if node.type == "attribute":
        return f"local.{text_of(node.children[0])}"
    words = [text_of(each).strip('"') for each in node.children if each.type in ("identifier", "string_lit")]
    if not words:
        return text_of(node)
    return ".".join({"resource": [], "variable": ["var"]}.get(words[0], words[:1]) + words[1:])


def _zig_docs_as_comments(data: bytes) -> bytes:
    return re.sub(rb"(?m)^([ \t]*//)[/!]", rb"\1 ", data)


def _outlined(name: str, endings: str) -> Language:
    return Language(name, tuple(endings.split()), (f"{name}.scm",), definitions_only=True)


LANGUAGES = [
    _outlined("bash", ".sh .bash .zsh .ksh")._replace(
        spellings={"name": _dotted},
        style=Style(
            groups=frozenset({"command", "declaration_command", "unset_command", "concatenation"}),
            optional_semicolons=True,
            special=dict.fromkeys(("string", "heredoc_body"), _verbatim),
        ),
    ),
    _outlined("dart", ".dart")._replace(
        spellings={"name": _dart_name},
        refine=_with_dart_signature,
        preludes=frozenset({"annotation"}),
        style=Style(special={"string_literal": _verbatim}),
    ),
    _outlined("elixir", ".ex .exs")._replace(
        refine=_with_elixir_doc,
        style=Style(
            groups=frozenset({"arguments"}),
            loose_parentheses=frozenset({"arguments"}),
            special={"unary_operator": _elixir_documentation, "quoted_content": _by_line},
        ),
    ),
    _outlined("haskell", ".hs")._replace(
        spellings={"name": _haskell_name},
        style=Style(groups=frozenset({"do", "exp", "bind", "function", "let", "alternative", "local_binds"})),
    ),
    _outlined("lua", ".lua")._replace(
        spellings={"name": _dotted},
        style=Style(strings=frozenset({"string"}), optional_semicolons=True),
    ),
    _outlined("nix", ".nix")._replace(
        spellings={"name": _dotted}, style=Style(special={"indented_string_expression": _by_line})
    ),
    _outlined("scala", ".scala .sc .sbt")._replace(
        style=Style(
            groups=frozenset({"indented_block", "template_body", "indented_cases"}),
            optional_semicolons=True,
            special=dict.fromkeys(("string", "interpolated_string"), _verbatim),
        )
    ),
    _outlined("terraform", ".tf .tofu")._replace(
        spellings={"name": _terraform_name},
        style=Style(special={"quoted_template": _verbatim, "heredoc_template": _by_line}),
    ),
    _outlined("zig", ".zig")._replace(
        prepare=_zig_docs_as_comments,
        preludes=frozenset({"pub"}),
        style=Style(
            special=dict.fromkeys(
                ("STRINGLITERALSINGLE", "LINESTRING", "CHAR_LITERAL", "BUILTINIDENTIFIER"), _verbatim
            )
        ),
    ),
    # These are read by `code/scan`.
    _outlined("markdown", ".md .markdown .mdx")._replace(queries=()),
    _outlined("sql", ".sql .ddl .pgsql .psql")._replace(queries=()),
]
