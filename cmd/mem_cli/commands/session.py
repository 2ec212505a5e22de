from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from mem_cli import hits
from mem_cli.commands.handoff import handoff
from mem_cli.commands.pitfalls import closing_lines
from mem_console import render
from mem_console.app import App
from mem_console.options import group, read_text_argument, words
from memlib.base.errors import MemError
from memlib.base.text import count, printable
from memlib.hosts import SOURCES
from memlib.sessions.model import Session, Synced

if TYPE_CHECKING:
    from memlib.app.sessions.pitfalls import Pitfall

_SOURCES_HELP = ", ".join(SOURCES)
_since = click.option("--since", metavar="TIME", help="Since a date, or within a span such as 7d.")
_until = click.option("--until", metavar="TIME", help="Up to a date.")
_all_scopes = click.option("--all-scopes", is_flag=True, help="Every repository and space.")
_scope = click.option("--scope", multiple=True, help="Only this scope. Repeatable.")
_session = click.argument("name", metavar="[SESSION]", default="last")


@group("list")
def session() -> None:
    """Capture, read and search conversations."""


session.add_command(handoff)


@session.command("list")
@click.option(
    "-n", "--limit", type=click.IntRange(min=0), default=20, show_default=True, help="At most this many."
)
@click.option("--all", "everything", is_flag=True, help="Lift the limit.")
@click.option(
    "--from", "host", shell_complete=words(*SOURCES), help=f"Only from one of: {_SOURCES_HELP}, import."
)
@click.option("--forgotten", is_flag=True, help="Those that were forgotten.")
@_since
@_until
@_scope
@_all_scopes
@click.pass_obj
def list_command(app: App, /, limit: int, everything: bool, **options: Any) -> None:
    """List conversations, the latest first."""
    app.note_scopes(options)
    found = app.mem.session_list(limit=None if everything else limit, **options)
    heads = [
        (each.id, each.host, render.local_time(each.ended) if each.ended else "", count(each.turns, "turn"))
        for each in found
    ]
    titles = [(("[sub-agent] " if each.parent else "") + (each.title or ""), ()) for each in found]
    app.emit(found, lambda: render.entries(app, heads, titles, 1))
    if not found and app.format == "text":
        app.note("No conversations here. `mem session sync` reads those that your agents have kept.")


@session.command()
@_session
@click.pass_obj
def get(app: App, name: str) -> None:
    """Show a conversation's digest; by default the latest one's."""
    from memlib.sessions.digest import digest_lines, digest_of
    from memlib.sessions.reads import find_session

    row, found = find_session(app.workspace, name)
    digest = digest_of(app.workspace.db, row)
    app.emit(
        found.to_dict() | {"digest": digest},
        lambda: [*_details(app, found), "", *map(printable, digest_lines(digest))],
    )


def _details(app: App, found: Session) -> Iterator[str]:
    shown = {
        name: value for name, value in found.fields().items() if name != "worktree" and value != "active"
    }
    return render.details(app, shown)


@session.command()
@_session
@click.pass_obj
def transcript(app: App, name: str) -> None:
    """Print every turn of a conversation."""
    turns = app.mem.session_transcript(name)
    app.emit(turns, lambda: (render.turn_in_full(app, turn) for turn in turns))


@session.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--regex", is_flag=True, help="The query is a regular expression.")
@click.option(
    "-n", "--limit", type=click.IntRange(min=0), default=50, show_default=True, help="At most this many."
)
@_since
@_until
@_scope
@_all_scopes
@click.pass_obj
def search(app: App, /, query: tuple[str, ...], **options: Any) -> None:
    """Find a substring or a pattern, in tool calls too; the latest first."""
    app.note_scopes(options)
    text = read_text_argument(app, " ".join(query))
    hits.present(app, app.mem.session_search(text, **options), text)


def _report(app: App, done: Synced, pitfalls: list[Pitfall] | None = None) -> None:
    sessions = count(done.sessions, "session")
    lines = (
        [f"Would read {sessions}", *done.paths]
        if done.dry_run
        else [f"Read {sessions}: {count(done.turns, 'new turn')}"]
    )
    if done.excluded:
        lines.append(f"Left out {done.excluded}, for which capture is switched off")
    error = (
        MemError(f"{count(len(done.unread), 'file')} could not be read", code="partial")
        if done.unread
        else None
    )
    fields = done if pitfalls is None else done.to_dict() | {"pitfalls": pitfalls}
    app.emit(fields, "\n".join([*lines, *closing_lines(pitfalls or [])]), error=error)
    if error:
        raise click.exceptions.Exit(1)


@session.command()
@click.option(
    "--from",
    "sources",
    multiple=True,
    metavar="HOST",
    shell_complete=words(*SOURCES),
    help="Only this host. Repeatable.",
)
@click.option("--all-projects", is_flag=True, help="Not only this repository's.")
@_since
@click.option(
    "-n", "--limit", type=click.IntRange(min=0), help="At most this many sessions, the latest first."
)
@click.option("--dry-run", is_flag=True, help="Only say what would be read.")
@click.pass_obj
def sync(app: App, /, **options: Any) -> None:
    """Read the conversations that your agents have kept."""
    done = app.mem.session_sync(**options)
    found = [] if done.dry_run else app.mem.pitfalls(all_scopes=options["all_projects"])
    _report(app, done, found)


@session.command("import")
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--from",
    "source",
    shell_complete=words(*SOURCES),
    help=f"Its format, if not neutral JSONL: {_SOURCES_HELP}.",
)
@click.option("--scope", help="Where to put it. Default: the current scope.")
@click.pass_obj
def import_command(app: App, /, file: str, **options: Any) -> None:
    """Import JSON Lines of {session, id, role, time, text}, or a host's own file or data export."""
    _report(app, app.mem.session_import(app.stdin if file == "-" else app.path(file), **options))


@session.command()
@click.argument("name", metavar="[SESSION]", required=False)
@click.pass_obj
def save(app: App, name: str | None) -> None:
    """Capture a running session now; by default this one."""
    _report(app, app.mem.session_save(name))


@session.command()
@click.argument("name", metavar="[SESSION]", required=False)
@click.option(
    "--then",
    metavar="compact|exit",
    shell_complete=words("compact", "exit"),
    help="What is to follow. mem does it where the host allows.",
)
@click.pass_obj
def wrap(app: App, name: str | None, then: str | None) -> None:
    """Capture a session, and check that nothing is left open. Fails if something is."""
    done = app.mem.session_wrap(name, then=then)
    error = None if done.clear else MemError("the session is not wrapped up", code="not_clear")
    app.emit(done, "\n".join([done.verdict(), *done.lines()]), error=error)
    if error:
        raise click.exceptions.Exit(1)


@session.command()
@click.argument("name", metavar="SESSION")
@click.option("--purge", is_flag=True, help="Erase it for good.")
@click.pass_obj
def forget(app: App, name: str, purge: bool) -> None:
    """Take a conversation out of search. No sync brings it back."""
    found = app.mem.session_forget(name, purge=purge)
    app.emit(
        found,
        f"Purged {found.id}" if purge else f"Forgot {found.id}. To undo: mem session restore {found.id}",
    )


@session.command()
@click.argument("name", metavar="SESSION")
@click.pass_obj
def restore(app: App, name: str) -> None:
    """Bring back a forgotten conversation."""
    found = app.mem.session_restore(name)
    app.emit(found, f"Restored {found.id}")
