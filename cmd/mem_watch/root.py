"""The commands of `mem-watch`."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import memlib
from mem_console.app import App
from mem_console.options import Group, command
from mem_watch import resident
from memlib.base.text import one_line

if TYPE_CHECKING:
    from memlib.mail.watches.table import Watch

TARGET_CHARACTERS = 60


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]}, no_args_is_help=False)
@click.version_option(memlib.__version__, message="mem-watch %(version)s")
def root() -> None:
    """Wait for a pull request, a branch or a command, and report what happens."""


@root.group(cls=Group, no_args_is_help=False)
def add() -> None:
    """Add a watch on a pr, a branch or a command."""


def _options(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    shared = (
        click.option("--every", type=int, metavar="SECONDS", help="How long to wait between polls."),
        click.option("--expires", metavar="TIME", help="A span such as 30min or 2d, or a date. Default: 8h."),
        click.option("--label", help="A few words to name it by in its events."),
    )

    def decorate(function: Any) -> Any:
        for option in reversed((*options, *shared)):
            function = option(function)
        return function

    return decorate


_github_options = _options(
    click.option("--repo", metavar="OWNER/NAME", help="Default: this checkout's."),
    click.option("--events", "--event", multiple=True, metavar="TYPE,…", help="Only these. Default: all."),
    click.option("--match", metavar="TEXT", help="Only events that say this: a check's name, or `failure`."),
    click.option("--once", is_flag=True, help="End at the first event."),
)


def _add(app: App, kind: str, target: str, options: dict[str, Any]) -> None:
    watch = app.mem.watch_add(kind, target, **options)
    where = (
        "reach this session as mail" if app.workspace.session else "go to `mem-watch events` and the desktop"
    )
    app.emit(watch, f"Added {watch.id}: {_subject(watch)}, until {watch.expires}. Its events {where}.")
    if not app.workspace.config.flag("jobs.background"):
        app.warn("`jobs.background` is off, so nothing is polled until you run `mem-watch run`")


def _subject(watch: Watch) -> str:
    return f"{watch.kind} {one_line(watch.target, TARGET_CHARACTERS)}"


def _add_on_github(app: App, kind: str, words: tuple[str, ...], options: dict[str, Any]) -> None:
    if len(words) > (1 if options["repo"] else 2):
        raise click.UsageError(f"Give one repository and one {kind}.")
    if len(words) == 2:
        options["repo"] = words[0]
    _add(app, kind, words[-1] if words else "", options)


@command()
@click.argument("words", metavar="[OWNER/NAME] NUMBER|URL", nargs=-1, required=True)
@_github_options
def pr(app: App, words: tuple[str, ...], **options: Any) -> None:
    """Watch a pull request: comments, reviews, commits, state, description and checks."""
    _add_on_github(app, "pr", words, options)


@command()
@click.argument("words", metavar="[[OWNER/NAME] BRANCH]", nargs=-1)
@_github_options
def branch(app: App, words: tuple[str, ...], **options: Any) -> None:
    """Watch a branch on GitHub: commits, checks and workflow runs. Default: the one checked out."""
    _add_on_github(app, "branch", words, options)


@command("command")
@click.argument("words", metavar="-- COMMAND…", nargs=-1, required=True)
@_options(
    click.option(
        "--exit-codes", "--exit-code", multiple=True, metavar="N,…", help="Fire on these. Default: 0."
    ),
    click.option("--timeout", type=int, metavar="SECONDS", help="Kill a run after this long. Default: 30."),
)
def shell_command(app: App, words: tuple[str, ...], **options: Any) -> None:
    """Run a command again and again until it succeeds. One quoted word is read as a shell script."""
    _add(app, "command", words[0] if len(words) == 1 else shlex.join(words), options)


@command("list")
def list_watches(app: App) -> None:
    """List the watches that have not ended."""
    from mem_console.render import table
    from memlib.mail.inbox import DESK

    found = app.mem.watch_list()
    rows = [
        (
            each.id,
            each.state,
            "yours" if each.mailbox in (DESK, app.workspace.session) else f"session {each.mailbox[:8]}",
            f"until {each.expires}",
            each.label or _subject(each),
            each.last,
        )
        for each in found
    ]
    app.emit(found, lambda: table(app, rows))
    if not found and app.format == "text":
        app.note("No watches.")


@command()
@click.argument("ids", metavar="ID…", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every watch that `list` shows.")
def cancel(app: App, ids: tuple[str, ...], everything: bool) -> None:
    """End watches."""
    from memlib.mail.watches import table as watches

    if bool(ids) == everything:
        raise click.UsageError("Give ids, or --all.")
    ids = ids or tuple(each.id for each in watches.listed(app.workspace.db, app.workspace.session))
    ended = app.mem.watch_cancel(*ids)
    app.emit(ended, "\n".join(f"Cancelled {each.id}: {_subject(each)}" for each in ended) or "No watches.")


for _kind in (pr, branch, shell_command):
    add.add_command(_kind)
for _command in (list_watches, cancel, resident.events, resident.run, resident.index):
    root.add_command(_command)
