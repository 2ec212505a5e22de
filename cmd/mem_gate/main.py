"""The entry point. It skips click for speed, and because a usage error's status 2 would mean "deny" to a host."""

from __future__ import annotations

import gc
import os
import sys

from memlib.app.hooks.overseer import Overseer, oversee, read_standard_input, say

TYPE_CHECKING = False  # `typing` is better loaded after the fork
if TYPE_CHECKING:
    from mem_console.app import App

HELP = """\
Usage: mem-gate --host HOST [--explain]

  Answer one before-tool event, read as JSON from standard input. Hosts run
  this once `mem setup --with gate` has wired it. If the gate fails, the call
  goes ahead and `mem doctor` says why.

Options:
  --host HOST  {hosts} or {last}.
  --explain    Change nothing; print the intent, the decision and its reasons.
               It takes --cwd and --json, and the host is {default} by default.
  --db FILE    Use this database.
  --version    Show the version and exit.
  -h, --help   Show this message and exit."""


def main() -> None:
    gc.disable()  # the process is too short to gain from it
    status = run(sys.argv[1:])
    os._exit(status)  # all is written and closed, and taking the interpreter down costs a tenth of the run


def run(arguments: list[str]) -> int:
    if "--version" in arguments:
        from memlib import __version__

        return _say(f"mem-gate {__version__}")
    if {"-h", "--help"} & set(arguments) or not sys.stdin or sys.stdin.isatty():
        return _say(_help())
    host, db = _option(arguments, "--host"), _option(arguments, "--db")
    if "--explain" in arguments:
        return _explain(arguments, host, read_standard_input(), db)

    def answer(overseer: Overseer | None) -> str:
        from memlib.app.gate.answer import answer_call
        from memlib.app.hooks.boundary import Delivery

        return answer_call(Delivery(host, read_standard_input(), os.environ, db, overseer=overseer))

    return _say(oversee(answer, os.environ, db))


def _help() -> str:
    from memlib.hosts import DEFAULT_HOST, HOSTS

    return HELP.format(hosts=", ".join(HOSTS[:-1]), last=HOSTS[-1], default=DEFAULT_HOST)


def _option(arguments: list[str], name: str) -> str:
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        given, equals, value = argument.partition("=")
        if given == name:
            return value if equals else following
    return ""


def _explain(arguments: list[str], host: str, raw: bytes, db: str) -> int:
    import json

    from mem_console import boundary
    from memlib.app.gate.answer import explain_call
    from memlib.app.hooks.boundary import Delivery
    from memlib.hosts import DEFAULT_HOST
    from memlib.hosts.events import completed_call

    def work(app: App) -> int:
        app.cwd, app.db = _option(arguments, "--cwd") or None, db or None
        told = explain_call(
            Delivery(host or DEFAULT_HOST, completed_call(raw, app.cwd or ""), os.environ, db)
        )
        app.emit(told, json.dumps(told))
        return 0

    return boundary.run("mem-gate", arguments, work)


def _say(text: str) -> int:
    say(text)
    return 0
