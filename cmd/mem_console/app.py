"""What every command is handed: the store, and a way to answer in the format that was asked for."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TextIO, cast

from mem_console.colours import with_marks_painted
from memlib.base.errors import MemError
from memlib.base.record import plain
from memlib.base.text import printable

if TYPE_CHECKING:
    from memlib.app.api.mem import Mem
    from memlib.store.workspace import Workspace

Text = str | Callable[[], str | Iterable[str]]


class App:
    def __init__(self, arguments: list[str], program: str = "mem") -> None:
        self.program = program
        self.cwd: str | None = None
        self.db: str | None = None
        self.searched_scopes: list[str] | None = None
        # Known before parsing, so that a usage error is reported in that format too.
        flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
        self.format = next((flag[2:] for flag in reversed(flags) if flag in ("--json", "--jsonl")), "text")
        self.colour = (
            sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding=None if self.format == "text" else "utf-8", errors="replace")

    @cached_property
    def workspace(self) -> Workspace:
        from memlib.hosts.callers import caller_in_environment
        from memlib.store.workspace import Workspace

        workspace = Workspace(self.cwd, self.db, env=os.environ, on_warning=self.warn)
        if caller := caller_in_environment(os.environ):
            workspace.author, (workspace.session, workspace.host) = "agent", caller
        return workspace

    @cached_property
    def mem(self) -> Mem:
        from memlib.app.api.mem import Mem

        return Mem(self.workspace)

    @property
    def columns(self) -> int:
        """The terminal's width, or 0 for a pipe or a file."""
        return _columns(sys.stdout)

    @property
    def stdin(self) -> io.BufferedReader:
        return cast(io.BufferedReader, sys.stdin.buffer)

    def path(self, name: str) -> str:
        """A file named on the command line, which `--cwd` applies to."""
        return os.path.join(self.workspace.cwd, name) if self.cwd else name

    def close(self) -> None:
        if "workspace" in self.__dict__:
            self.workspace.close()

    def warn(self, message: str) -> None:
        self.note(f"{self.program}: warning: {message}")

    def note(self, message: str) -> None:
        """A remark for a person, kept off standard output."""
        print(_fitted(printable(message), _columns(sys.stderr)), file=sys.stderr)

    def fitted(self, text: str) -> str:
        """Printable text as standard output should get it: unchanged, unless that is a terminal."""
        return _fitted(with_marks_painted(text) if self.colour else text, self.columns)

    def say(self, text: str) -> None:
        print(self.fitted(text))

    def confirm(self, question: str, *, default: bool) -> bool:
        import click

        room = self.columns and max(self.columns - len(" [Y/n]: yes"), 1)
        return click.confirm(_fitted(question, room), default=default)

    def emit(
        self, data: object, text: Text, *, error: MemError | None = None, verbatim: bool = False
    ) -> None:
        """Print a command's result. `text` may be a function, so that it is built only for people.

        `verbatim` is for a script or a snippet, which a terminal too must get as it is.
        """
        if self.format == "text":
            lines = printable(text) if isinstance(text, str) else text()
            write = print if verbatim or not sys.stdout.isatty() else self.say
            for line in [lines] if isinstance(lines, str) else lines:
                write(line)
        elif self.format == "jsonl":
            for record in data if isinstance(data, (list, Iterator)) else [data]:
                self.print_json(record)
        else:
            data = list(data) if isinstance(data, Iterator) else data
            envelope = {
                "ok": not error,
                "data": data,
                "context": self._context(),
                "warnings": self.workspace.warnings,
            }
            self.print_json(envelope | ({"error": _described(error)} if error else {}))

    def report(self, error: MemError) -> None:
        if self.format == "json":
            self.print_json({"ok": False, "error": _described(error)})
        else:
            self.note(f"{self.program}: " + " ".join(str(error).splitlines()))

    def print_json(self, value: object) -> None:
        # JSON leaves these as they are, but some readers split lines at them, and terminals obey them.
        line = json.dumps(plain(value), ensure_ascii=False)
        if not line.isascii():
            line = line.translate({code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)})
        print(line)

    def note_scopes(self, filters: Mapping[str, Any]) -> None:
        """So that `--json` names the scopes that were searched."""
        if self.format == "json":
            from memlib.memories.scopes import scopes_to_read

            named, everywhere = filters.get("scope", ()), filters.get("all_scopes", False)
            self.searched_scopes = scopes_to_read(self.workspace, named, everywhere=everywhere)

    def _context(self) -> dict[str, Any]:
        from memlib.memories.scopes import visible_scopes

        scopes = self.searched_scopes or []
        if self.searched_scopes is None:
            with suppress(MemError):  # `doctor` and `config` work without a sound database
                scopes = visible_scopes(self.workspace)
        return {"db": self.workspace.db.path, "scopes": scopes}


def _columns(stream: TextIO | None) -> int:
    return os.get_terminal_size(stream.fileno()).columns if stream and stream.isatty() else 0


def _fitted(text: str, columns: int) -> str:
    if not columns:
        return text
    from mem_console import layout

    return "\n".join(layout.fitted(text, columns))


def _described(error: MemError) -> dict[str, str]:
    return {"code": error.code, "message": error.message, "hint": error.hint}
