"""YAML. Nothing is constructed, so any tag can be read."""

from __future__ import annotations

import yaml

from memlib.code.keys.document import Document, KeyPath, check_limits

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MERGE = "tag:yaml.org,2002:merge"


def read(text: str) -> list[Document]:
    try:
        _check_events(text)
        reader = _Reader()
        return [reader.document(top) for top in yaml.compose_all(text, _LOADER)]
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>", ', "at ").split())) from None


def _check_events(text: str) -> None:
    """libyaml's composer would overflow the stack on deep nesting."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            check_limits(0, depth := depth + 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1


class _Reader:
    def __init__(self) -> None:
        self._count = 0
        self._lines: dict[KeyPath, tuple[int, int]] = {}

    def document(self, top: yaml.Node) -> Document:
        self._lines = {}
        return Document(self._value(top, (), top), self._lines)

    def _value(self, node: yaml.Node, path: KeyPath, start: yaml.Node) -> object:
        self._count += 1
        check_limits(self._count, len(path))
        value: object
        if isinstance(node, yaml.MappingNode):
            pairs = self._pairs(node, len(path)).items()
            value = {name: self._value(child, (*path, name), key) for name, (key, child) in pairs}
        elif isinstance(node, yaml.SequenceNode):
            value = [self._value(child, (*path, index), child) for index, child in enumerate(node.value)]
        else:
            value = (node.tag, node.value)
        first = start.start_mark.line + 1
        if isinstance(value, (dict, list)) and value and not getattr(node, "flow_style", False):
            # A block ends only where the next key starts, past any comments.
            steps = value if isinstance(value, dict) else range(len(value))
            last = max(self._lines[(*path, step)][1] for step in steps)
        else:
            last = node.end_mark.line + bool(node.end_mark.column)
        self._lines[path] = (first, max(first, last))
        return value

    def _pairs(self, node: yaml.Node, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """Its own keys, over those that `<<` brings."""
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own = {}
        for key, child in node.value if isinstance(node, yaml.MappingNode) else ():
            if key.tag == _MERGE:
                for source in child.value if isinstance(child, yaml.SequenceNode) else [child]:
                    self._count += len(source.value) or 1
                    check_limits(self._count, depth)
                    merged = self._pairs(source, depth + 1) | merged
            elif isinstance(key, yaml.ScalarNode):
                own[key.value] = (key, child)
        return merged | own
