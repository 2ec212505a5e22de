"""Changing one value of a JSON file, and no byte elsewhere."""

from __future__ import annotations

import json
import re
from typing import Any

from memlib.hosts.wiring.jsonc import Node, Route, get, parse
from memlib.hosts.wiring.lines import append_paragraph, in_style_of, newline_of

_SPACE = " \t\r\n"


def _node(text: str, route: Route) -> Node:
    root = parse(text)
    if not (node := root.find(route) if root else None):
        raise KeyError(route)
    return node


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    root = _node(text, ())
    return (_indent_at(text, root.children[0].lead) if root.children else "") or "  "


def _is_spread(text: str, container: Node) -> bool:
    """Whether its members have lines of their own. An empty one follows the file."""
    if container.children:
        first, last = container.children[0], container.children[-1]
        return "\n" in text[container.start : first.lead] + text[last.end : container.end]
    root = _node(text, ())
    return not root.children or "\n" in text[root.start : root.end]


def _render(text: str, value: Any, indent: str | None) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    lines = json.dumps(value, ensure_ascii=False, indent=_indent_step(text))
    return lines.replace("\n", newline_of(text) + indent)


def _insert(text: str, container: Node, label: str, value: Any) -> str:
    """Add a last member, after any comment that ends the container."""
    at = len(text[: container.end - 1].rstrip(_SPACE))
    last = container.children[-1] if container.children else None
    comma = "," if last and last.comma else ""
    if _is_spread(text, container):
        outer = _indent_at(text, container.start)
        indent = (_indent_at(text, last.lead) if last else "") or outer
        if indent == outer:
            indent += _indent_step(text)
        member = newline_of(text) + indent + label + _render(text, value, indent) + comma
        if not last and "\n" not in text[at : container.end]:
            member += newline_of(text) + outer
    else:
        member = (" " if last else "") + label + _render(text, value, None) + comma
    if last and not comma:
        return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"
    return text[:at] + member + text[at:]


def _replace(text: str, route: Route, value: Any) -> str:
    node = _node(text, route)
    indent = _indent_at(text, node.lead) if _is_spread(text, _node(text, route[:-1])) else None
    return text[: node.start] + _render(text, value, indent) + text[node.end :]


def put(text: str, route: Route, value: Any) -> str:
    """Set the value at `route`, adding the objects that lead to it."""
    if not (root := parse(text)):
        return put(
            append_paragraph(text, "{}\n") if text.strip() else in_style_of(text, "{}\n"), route, value
        )
    if root.find(route):
        return _replace(text, route, value)
    parent = get(text, route[:-1])
    if parent is None:
        return put(text, route[:-1], {route[-1]: value})
    if not isinstance(parent, dict):
        raise ValueError(f"`{route[-2]}` is not an object")
    return _insert(text, _node(text, route[:-1]), json.dumps(route[-1]) + ": ", value)


def append(text: str, route: Route, value: Any) -> str:
    items = get(text, route)
    if items is None:
        return put(text, route, [value])
    if not isinstance(items, list):
        raise ValueError(f"`{route[-1]}` is not a list")
    return _insert(text, _node(text, route), "", value)


def delete(text: str, route: Route) -> str:
    """Remove a member, and the containers that then hold nothing, not even a comment."""
    parent, node = _node(text, route[:-1]), _node(text, route)
    before = text[: node.lead]
    after = text[node.end : node.comma] + text[node.comma + 1 :] if node.comma else text[node.end :]
    if not node.comma and len(parent.children) > 1 and (comma := parent.children[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    trimmed = before.rstrip(_SPACE)
    if "\n" in before[len(trimmed) :] and not re.match(r"[ \t]*\r?\n", after):
        after = after.lstrip(" \t")  # the line goes on, and must not join a comment on the one above
    else:
        before = trimmed
    if len(before.rstrip(_SPACE)) == parent.start + 1 and after.lstrip(_SPACE).startswith(("}", "]")):
        return delete(text, route[:-1]) if route[:-1] else before.rstrip(_SPACE) + after.lstrip(_SPACE)
    return before + after


def holds_only(text: str, fixed: dict[str, Any]) -> bool:
    """Whether there is nothing but these members: no other, and no comment."""
    try:
        return all(fixed.get(key, ...) == value for key, value in json.loads(text).items())
    except ValueError:
        return not text.strip()
