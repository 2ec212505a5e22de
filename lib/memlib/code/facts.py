"""What parsing learns of one file, and what resolving may ask of the others."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

Answer = TypeVar("Answer")


class Definition(NamedTuple):
    name: str  # within its file, such as `Class.method`; unique there
    kind: str  # function, method, class, interface, type, module, variable and the like
    line: int  # from 1
    end_line: int
    signature: str
    doc: str  # the start of its docstring or leading comment
    # Of its tokens, less its own name, comments, docstrings and what a formatter changes. It starts with a version.
    fingerprint: str


class ParsedFile(NamedTuple):
    """It depends only on the file's language and content, so worktrees share it. `marshal` can store each field."""

    language: str
    definitions: list[Definition]
    fingerprint: str
    exports: dict[str, Any]  # all that resolving another file may need of this one; no line numbers
    uses: Any  # what only resolving this file needs


class Reference(NamedTuple):
    """An edge of the graph. A symbol is spelt `path::Class.method`, and a file's top level `path`."""

    origin: str
    target: str
    kind: str  # calls, imports, extends or references
    confidence: float  # below GUESS if only the name suggests it
    line: int


GUESS = 0.5


class Project(Protocol):
    """The other files. The index notes each question, and resolves a file again when an answer changes.

    So a resolver must keep nothing that it learned here from one file to the next, except through `shared`.
    """

    def exists(self, path: str) -> bool: ...

    def export(self, path: str, key: str) -> Any:
        """That entry of the file's `exports`, or None."""

    def files_exporting(self, key: str) -> list[str]:
        """Sorted, as are the next two."""

    def files_in(self, folder: str) -> list[str]:
        """The files directly in a folder; "" is the root."""

    def files_named(self, name: str) -> list[str]:
        """The files anywhere with this last component."""

    def shared(self, function: Callable[..., Answer], *arguments: object) -> Answer:
        """`function(*arguments, self)`, worked out once for all files. The answer must not be changed."""

    def text(self, path: str) -> str | None:
        """A small file of settings, such as go.mod or tsconfig.json."""
