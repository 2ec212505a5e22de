from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import group, words
from memlib.base.text import printable
from memlib.facts.model import DIRECTIONS, Fact, period, statement
from memlib.memories.scopes import scope_labels

TIMELINE_LIMIT = 50

_scope_words = words("user", "repo", "space:")
scopes_option = click.option(
    "--scope", multiple=True, shell_complete=_scope_words, help="Only this scope. Repeatable."
)
all_scopes_option = click.option("--all-scopes", is_flag=True, help="Every repository and space.")
predicate_option = click.option("--predicate", help="Only facts with this predicate.")


def _line(verb: str, fact: Fact) -> str:
    return printable(f"{verb} {fact.id}: {statement(fact)} ({period(fact)})")


def _list(app: App, facts: Sequence[Fact], if_none: str) -> None:
    labels = scope_labels(app.workspace)
    rows = [(fact.id, labels[fact.scope], period(fact), statement(fact)) for fact in facts]
    app.emit(facts, lambda: render.table(app, rows))
    if not facts and app.format == "text":
        app.note(if_none)


def _none_about(name: str | None) -> str:
    if name:
        return "No facts. A name must match in full; `mem search --in facts` finds part of one."
    return "No facts here. `mem kg add` records one; --all-scopes looks everywhere."


@group("query")
def kg() -> None:
    """Keep facts that change over time."""


@kg.command()
@click.argument("subject")
@click.argument("predicate")
@click.argument("object")
@click.option("--from", "valid_from", metavar="TIME", help="When it began. Default: now.")
@click.option("--to", "valid_to", metavar="TIME", help="When it stopped holding, or will.")
@click.option("--replace", is_flag=True, help="End the other values of this subject and predicate.")
@click.option("--scope", shell_complete=_scope_words, help="user, repo or space:NAME.")
@click.pass_obj
def add(app: App, /, **fields: Any) -> None:
    """Record a fact, such as: billing owned_by "Team Red"."""
    saved = app.mem.kg_add(**fields)
    lines = [_line("Already saved as" if saved.existing else "Saved", saved)]
    app.emit(saved, lambda: lines + [_line("Ended", fact) for fact in saved.replaced])


@kg.command()
@click.argument("name", required=False)
@click.option("--as-of", metavar="TIME", help="What held then. Default: now.")
@click.option(
    "--direction",
    default="both",
    shell_complete=words(*DIRECTIONS),
    help="out: NAME is the subject. in: it is the object. Default: both.",
)
@predicate_option
@scopes_option
@all_scopes_option
@click.pass_obj
def query(app: App, /, name: str | None, as_of: str | None, direction: str, **filters: Any) -> None:
    """Show the facts that hold: all, or those about NAME."""
    app.note_scopes(filters)
    facts = app.mem.kg_query(name, as_of=as_of, direction=direction, **filters)
    at_other_times = not facts and app.mem.kg_timeline(name, limit=1, **filters)
    _list(
        app,
        facts,
        "None holds. `mem kg timeline` shows other times." if at_other_times else _none_about(name),
    )


@kg.command()
@click.argument("subject", metavar="ID|SUBJECT")
@click.argument("predicate", required=False)
@click.argument("object", required=False)
@click.option("--at", metavar="TIME", help="When it stopped holding. Default: now.")
@scopes_option
@click.pass_obj
def invalidate(app: App, /, **fields: Any) -> None:
    """End a fact, or with no OBJECT every value. It stays in the timeline."""
    ended = app.mem.kg_invalidate(**fields)
    app.emit(ended, lambda: [_line("Ended", fact) for fact in ended])


@kg.command()
@click.argument("fact_id", metavar="ID")
@click.pass_obj
def remove(app: App, /, fact_id: str) -> None:
    """Take back a fact that was a mistake. It leaves the timeline too."""
    removed = app.mem.kg_remove(fact_id)
    app.emit(removed, printable(f"Removed {removed.id}: {statement(removed)}"))


@kg.command()
@click.argument("name", required=False)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(min=1),
    default=TIMELINE_LIMIT,
    show_default=True,
    help="Only the latest so many.",
)
@click.option("--all", "everything", is_flag=True, help="Lift the limit.")
@predicate_option
@scopes_option
@all_scopes_option
@click.pass_obj
def timeline(app: App, /, name: str | None, limit: int, everything: bool, **filters: Any) -> None:
    """Show facts, ended ones too, in the order in which they began."""
    app.note_scopes(filters)
    facts = app.mem.kg_timeline(name, limit=None if everything else limit + 1, **filters)
    shown = facts if everything else facts[-limit:]
    _list(app, shown, _none_about(name))
    if len(shown) < len(facts):
        app.note("There are earlier ones; --all shows them.")
