from __future__ import annotations

import os

import click

from mem_console.app import App
from mem_console.options import Group, command, id_argument
from memlib.base.errors import MemError
from memlib.base.text import count, one_line, printable
from memlib.exchange.mirror import Mirrored

FORGOTTEN_SHOWN = 20
_scope_option = click.option(
    "--scope",
    type=click.Choice(("repo", "user"), case_sensitive=False),
    default="repo",
    help="Default: repo.",
)


@command()
@id_argument("ids", "ID…", nargs=-1, required=True)
def share(app: App, ids: tuple[str, ...]) -> None:
    """Publish memories to the team, as files in .mem/memories/."""
    done = app.mem.share(*ids)
    paths = [os.path.relpath(os.path.join(done.folder, path), app.workspace.cwd) for path in done.written]
    lines = [*(f"Wrote {path}" for path in paths), "Commit to pass it on to the team."]
    _report(app, done, lines if paths else [] if done.problems else ["Already shared."], done.problems)


@click.group(cls=Group, invoke_without_command=True)
@click.pass_context
def sync(ctx: click.Context) -> None:
    """Sync shared memories with their files, and with the server if there is one."""
    if not ctx.invoked_subcommand:
        report = ctx.obj.mem.sync()
        lines = [_summary(ctx.obj, each) for each in report.folders]
        if remote := report.remote:
            lines.append(f"{remote.url}: {count(remote.pulled, 'record')} pulled, {remote.pushed:,} pushed")
        _report(ctx.obj, report, lines, report.problems)


@sync.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@click.option("--all", "everything", is_flag=True, help="Share every memory of this repository.")
@_scope_option
@click.pass_obj
def init(app: App, folder: str | None, everything: bool, scope: str) -> None:
    """Opt this clone in to the memories in .mem/memories/.

    With `--scope user DIR`, mirror your personal memories to that folder instead.
    """
    done = app.mem.sync_init(folder, scope=scope, all=everything)
    writes = "every save is written out" if everything or folder else "`mem share ID` publishes a memory"
    _report(
        app,
        done,
        [_summary(app, done), f"The files are read at each session's start, and {writes}."],
        done.problems,
    )


@sync.command()
@_scope_option
@click.pass_obj
def stop(app: App, scope: str) -> None:
    """Undo `sync init`. Memories and files stay as they are."""
    app.mem.sync_stop(scope=scope)
    app.emit({"scope": scope}, "The files are no longer read or kept up to date.")


def _summary(app: App, done: Mirrored) -> str:
    outcomes = {
        "added": done.added,
        "updated": done.updated,
        "restored": done.restored,
        "forgotten": done.forgotten,
    }
    parts = [f"{count(len(ids), 'memory', 'memories')} {verb}" for verb, ids in outcomes.items() if ids]
    for verb, paths in {
        "written": done.written,
        "removed": done.removed,
        "left alone": done.problems,
    }.items():
        parts += [f"{count(len(paths), 'file')} {verb}"] if paths else []
    lines = [f"{done.folder}: {', '.join(parts) or 'up to date'}"]
    if forgotten := done.forgotten[:FORGOTTEN_SHOWN]:
        lines.append("Forgotten, as their files are gone:")
        lines += [f"  {each}  {printable(one_line(app.mem.show(each).text, 80))}" for each in forgotten]
        if len(done.forgotten) > len(forgotten):
            lines.append("  `mem list --state forgotten` shows the rest.")
        lines.append(f"To undo it: mem restore {' '.join(forgotten)}")
    return "\n".join(lines)


def _report(app: App, data: object, lines: list[str], problems: list[str]) -> None:
    for problem in problems:
        app.workspace.warn(problem)
    error = MemError("not everything could be synced", code="partial") if problems else None
    app.emit(data, "\n".join(lines), error=error)
    if error:
        raise click.exceptions.Exit(1)
