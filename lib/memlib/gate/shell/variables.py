"""The values that a script gives its own variables. What it does not say stays as written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

BREAK = "\uffff"  # stands where an expansion splits a word
MAX_ALTERNATIVES = 100
MAX_EXPANDED_CHARACTERS = 1_000_000

Value = tuple[str, ...]  # an array's items; a plain value has one

_REFERENCE = (
    r"(?s)\$(\w+|[@*])|\$\{(\w+|[@*])(?:\[([@*]|\d{1,9})\])?(?:(:?[-=?]|%%?(?=/\})|%(?=/\*\}))(.*))?\}"
)
_WORKING_FOLDER = ("$PWD", "${PWD}", "$(pwd)", "`pwd`")


class Variables:
    """A variable that is set on only some paths through the script has several alternative values."""

    def __init__(self) -> None:
        self._alternatives: dict[str, list[Value]] = {}
        self._is_certain = True
        self._expanded_characters = 0
        self._choice = self._choices = 0

    @property
    def past_limit(self) -> bool:
        return self._expanded_characters > MAX_EXPANDED_CHARACTERS

    def bind(self, name: str, values: Iterable[Value]) -> None:
        """With no values, it is unknown from here on."""
        self._alternatives[name] = list(dict.fromkeys(values))[-MAX_ALTERNATIVES:]

    def assign(self, target: str, values: Sequence[Value], *, is_array: bool = False) -> None:
        """`target` is what stands before the `=`."""
        name = target.rstrip("+").partition("[")[0]
        earlier = self._alternatives.get(name, [])
        if "[" in target or (is_array and target.endswith("+")):
            values = [(*old, *new) for old in earlier or [()] for new in values[-1:]]
        elif target.endswith("+"):
            values = [("".join((*old, *new)),) for old in earlier for new in values[-1:]]
        # The folder may be another by the time that the value is used.
        values = [value for value in values if not "".join(value[:1]).startswith(_WORKING_FOLDER)]
        self.bind(name, values if self._is_certain else [*earlier, *values])

    def set_arguments(self, arguments: Sequence[str]) -> None:
        self.bind("@", [tuple(arguments)] if arguments else [])

    def shift(self) -> None:
        self.bind("@", [value[1:] for value in self._alternatives.get("@", [])])

    @contextmanager
    def branch(self, *, is_certain: bool) -> Iterator[None]:
        before, self._is_certain = self._is_certain, self._is_certain and is_certain
        yield
        self._is_certain = before

    @contextmanager
    def subshell(self) -> Iterator[None]:
        before = self._alternatives, self._is_certain
        self._alternatives, self._is_certain = dict(self._alternatives), True
        yield
        self._alternatives, self._is_certain = before

    @contextmanager
    def called_with(self, arguments: Sequence[str]) -> Iterator[None]:
        before = self._alternatives.get("@", [])
        self.set_arguments(arguments)
        yield
        self.bind("@", before)

    def each_choice(self) -> Iterator[None]:
        """Repeats until `expand` has given each alternative of the variables that it was asked for."""
        self._choice, self._choices = 0, 1
        while self._choice < self._choices:
            yield
            self._choice += 1

    def expand(self, reference: str, is_quoted: bool) -> str:
        """`reference` is one expansion or substitution. The output of the latter is bound under its own text."""
        found = re.fullmatch(_REFERENCE, reference)
        name = (found[1] or found[2]) if found else reference
        index, operator, operand = found.groups("")[2:] if found else ("@", "", "")
        if name.isdecimal() and len(name) <= 2 and int(name):
            name, index = "@", str(int(name) - 1)
        elif name in ("@", "*"):
            name, index = "@", "@"
        items = self._chosen(name)
        if items is not None and index not in ("@", "*"):
            items = items[int(index or 0) :][:1]
        if operator.endswith(("-", "=")) and name != "HOME" and not any(items or ()):
            items = (operand.strip("\"'"),)
        if items is None or self.past_limit:
            return reference
        if operator.startswith("%"):
            items = tuple(
                item.removesuffix("/") if operand == "/" else item.rpartition("/")[0] or item
                for item in items
            )
        text = (" " if is_quoted and not found else BREAK).join(items)
        self._expanded_characters += len(text)
        return text if is_quoted or "$(" in text or "`" in text else re.sub(r"\s+", BREAK, text)

    def _chosen(self, name: str) -> Value | None:
        alternatives = self._alternatives.get(name)
        if not alternatives:
            return None
        self._choices = max(self._choices, len(alternatives))
        return alternatives[self._choice % len(alternatives)]


def split_fields(words: Iterable[str]) -> list[str]:
    return [field for word in words for field in word.split(BREAK) if field or not word]
