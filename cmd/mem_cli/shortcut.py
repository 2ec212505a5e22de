"""A plain `mem search` or `mem index`, run without click.

With click, a search of 10,000 memories takes 8.8 bare Python starts, which is over its limit of 8. This way it takes
6.9. Whatever is not plainly well-formed is left to click, which gives the help and the usage errors.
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
    """The words of the query and the options, or None if click must decide."""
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
    return (words[1:], options) if len(words) > 1 and words[0] == "search" else None


def run(app: App, arguments: list[str]) -> bool:
    """Whether the command was one for this path, and has been done."""
    if arguments == ["index"]:
        from mem_cli.indexing import index_and_report

        index_and_report(app)
        return True
    if not (parsed := parse(arguments)):
        return False
    query, options = parsed
    app.cwd, app.db = options.pop("cwd", None), options.pop("db", None)
    from mem_cli import hits
    from memlib.recall.sources import SOURCE_NAMES

    if not options.get("limit", "0").isdecimal() or not set(options.get("sources", ())) <= set(SOURCE_NAMES):
        return False
    hits.find(app, "search", " ".join(query), **options)
    return True
