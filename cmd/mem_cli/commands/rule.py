from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import group, read_text_argument, words
from memlib.base.errors import InvalidInputError
from memlib.base.text import count, one_line
from memlib.gate.rules import survey
from memlib.gate.rules.model import ACTIONS, Rule, conditions


def _table(app: App, rules: Sequence[Rule]) -> Iterator[str]:
    rows = []
    for each in rules:
        action = f"workflow {each.workflow}" if each.action == "workflow" else each.action
        when = "".join(f"[{name}: {one_line(value, 80)}] " for name, value in conditions(each).items())
        rows.append(
            (each.id, each.layer, action if each.enabled else "off", when + one_line(each.message, 200))
        )
    return render.table(app, rows)


@group("list")
def rule() -> None:
    """List, add and try out the gate's rules."""


@rule.command("list")
@click.pass_obj
def list_rules(app: App) -> None:
    """List the built-in rules, yours and the repository's."""
    rules = app.mem.rules()
    app.emit(rules, lambda: _table(app, rules))


@rule.command()
@click.argument("id")
@click.argument("message", required=False)
@click.option("--command", multiple=True, metavar="WORDS", help="Such as 'terraform apply'. Repeatable.")
@click.option("--path", multiple=True, metavar="GLOB", help="A file that would be changed. Repeatable.")
@click.option("--content", metavar="REGEX", help="Text that would be written.")
@click.option("--tool", multiple=True, help="edit, shell, read, or a tool's name. Repeatable.")
@click.option("--action", shell_complete=words(*ACTIONS), help=f"One of: {', '.join(ACTIONS)}. Default: ask.")
@click.option("--workflow", metavar="NAME", help="Require this workflow to be running.")
@click.option("--from", "lesson", metavar="MEMORY", help="Promote a lesson: take its text, files and scope.")
@click.option("--scope", shell_complete=words("user", "repo"), help="user (default), or repo to share it.")
@click.pass_obj
def add(app: App, /, id: str, message: str | None, **fields: Any) -> None:
    """Add a rule named ID. When all its conditions hold, the agent is told MESSAGE."""
    added = app.mem.rule_add(id, message, **fields)
    app.emit(added, f"Added the rule {added.id} ({added.action}) at {added.source}")


def _switched(app: App, changed: Rule) -> None:
    app.emit(changed, f"{changed.id} is {'on' if changed.enabled else 'off'}. {changed.source}".rstrip())


@rule.command()
@click.argument("id")
@click.pass_obj
def enable(app: App, id: str) -> None:
    """Switch a rule on."""
    _switched(app, app.mem.rule_enable(id))


@rule.command()
@click.argument("id")
@click.pass_obj
def disable(app: App, id: str) -> None:
    """Switch a rule off. A repository's rule is switched off in the repository's file."""
    _switched(app, app.mem.rule_disable(id))


@rule.command()
@click.argument("command", nargs=-1)
@click.option("--path", multiple=True, metavar="FILE", help="Try an edit of this file. Repeatable.")
@click.option("--content", default="", metavar="TEXT", help="Try an edit that writes this text.")
@click.option("--tool", help="Try a call of this tool.")
@click.pass_obj
def check(app: App, command: tuple[str, ...], path: tuple[str, ...], content: str, tool: str | None) -> None:
    """Show the rules that a quoted COMMAND or an edit would match; nothing is run. Alone, check the files."""
    if command or path or content or tool:
        import shlex

        script = read_text_argument(app, command[0]) if len(command) == 1 else shlex.join(command)
        found = app.mem.rule_check(script, path=path, content=content, tool=tool)
        app.emit(found, (lambda: _table(app, found)) if found else "No rule matches.")
        return
    rules, problems = survey(app.workspace)
    for problem in problems:
        app.workspace.warn(str(problem))
    if problems:
        raise InvalidInputError(f"the rules have {count(len(problems), 'mistake')}", code="config")
    app.emit(rules, f"{count(len(rules), 'rule')}, and no mistakes.")
