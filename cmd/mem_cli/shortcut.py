"""Plain `ask`, `search` and `index` commands, run without click, whose import takes longer than a search does.

Whatever is not plainly well-formed is left to click, which gives the help and the usage errors.
"""

from __future__ import annotations

from typing import Any

from mem_console.app import App

_REPEATABLE = {"--in": "sources", "--scope": "scope", "--kind": "kind", "--tag": "tags"}
_SINGLE = {
    "-n": "limit",
    "--limit": "limit",
    "--since": "since",
    "--until": "until",
    "--cwd": "cwd",
    "--db": "db",
}
_FLAGS = {"--all-scopes": "all_scopes"}


def parse(arguments: list[str]) -> tuple[list[str], dict[str, Any]] | None:
    """The words and the options, or None if click must decide."""
    words: list[str] = []
    options: dict[str, Any] = {}
    remaining = iter(arguments)
    for argument in remaining:
        if not argument.startswith("-"):
            words.append(argument)
        elif argument in ("--json", "--jsonl") or (words and argument in _FLAGS):
            options |= {_FLAGS[argument]: True} if argument in _FLAGS else {}
        elif (not words and argument not in ("--cwd", "--db")) or (value := next(remaining, "-")).startswith(
            "-"
        ):
            return None
        elif argument in _REPEATABLE:
            options.setdefault(_REPEATABLE[argument], []).append(value)
        elif argument in _SINGLE:
            options[_SINGLE[argument]] = value
        else:
            return None
    finds = len(words) > 1 and words[0] in ("ask", "search")
    indexes = words == ["index"] and options.keys() <= {"cwd", "db"}
    return (words, options) if finds or indexes else None


def run(app: App, arguments: list[str]) -> bool:
    """Whether the command was one for this path, and has been done."""
    if not (parsed := parse(arguments)):
        return False
    (name, *query), options = parsed
    app.cwd, app.db = options.pop("cwd", None), options.pop("db", None)
    if name == "index":
        from mem_cli import indexing

        indexing.index(app)
        return True
    from mem_cli import hits
    from memlib.recall.sources import SOURCE_NAMES

    if not options.get("limit", "0").isdecimal() or not set(options.get("sources", ())) <= set(SOURCE_NAMES):
        return False
    hits.find(app, name, " ".join(query), **options)
    return True
