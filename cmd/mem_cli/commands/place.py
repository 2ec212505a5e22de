from __future__ import annotations

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command, group
from memlib.base.text import count
from memlib.memories import scopes
from memlib.memories.model import Scope


@command()
def context(app: App) -> None:
    """Show the repository, space and database in use here."""
    here = app.mem.context()
    labels = scopes.scope_labels(app.workspace)
    writes = {None: "nowhere: give --scope user", "repo": "this repository (new to mem)"}
    fields: dict[str, object] = {
        "checkout": here.root or "not in a git repository",
        "branch": here.branch,
        "repository": here.repository,
        "space": here.space,
        "agent": here.agent,
        "recalls": ", ".join(labels.get(scope, scope) for scope in here.scopes),
        "writes to": writes.get(here.writes_to) or labels.get(here.writes_to or "", here.writes_to),
        "hooks": "paused" if here.paused else None,
        "database": here.db,
        "config": here.config,
        "cache": here.cache,
    }
    app.emit(here, lambda: render.details(app, fields))


def _emit_scopes(app: App, found: list[Scope]) -> None:
    rows = [
        (
            f"{'*' if each.current else ' '} {each.id}",
            count(each.memories, "memory", "memories"),
            each.path or "",
            " ".join(each.remotes),
        )
        for each in found
    ]
    app.emit(found, lambda: render.table(app, rows))


@group("list")
def scope() -> None:
    """List scopes, and mend a wrong guess at a repository's identity."""


@scope.command("list")
@click.pass_obj
def list_scopes(app: App) -> None:
    """List all scopes. A star marks those that recall covers here."""
    _emit_scopes(app, app.mem.scopes())


@scope.command()
@click.argument("target", metavar="[SCOPE]", required=False)
@click.option("--new", is_flag=True, help="Make this clone a repository of its own.")
@click.pass_obj
def bind(app: App, target: str | None, new: bool) -> None:
    """Say which repository this clone is. No memory is moved."""
    from memlib.app.admin.maintenance import bind_scope

    if new == bool(target):
        raise click.UsageError("Give either a scope or --new.")
    bound = bind_scope(app.workspace, target)
    left = bound.previous not in (None, bound.scope) and not new
    advice = f". To bring its earlier memories along: mem scope merge {bound.previous} repo" if left else ""
    app.emit(bound, f"This clone is now {bound.scope}{advice}")


@scope.command()
@click.argument("origin", metavar="FROM")
@click.argument("target", metavar="INTO")
@click.pass_obj
def merge(app: App, origin: str, target: str) -> None:
    """Move all of one scope into another. Two repositories become one."""
    from memlib.app.admin.maintenance import merge_scopes

    merged = merge_scopes(app.workspace, origin, target)
    app.emit(
        merged, f"Moved {count(merged.memories, 'memory', 'memories')} from {merged.from_} to {merged.to}"
    )


@group("list")
def space() -> None:
    """Keep memories for a topic that spans repositories."""


@space.command("list")
@click.pass_obj
def list_spaces(app: App) -> None:
    """List spaces. A star marks the active one."""
    found = [each for each in app.mem.scopes() if each.id.startswith("space:")]
    _emit_scopes(app, found)
    if not found and app.format == "text":
        app.note("No spaces yet. `mem space use NAME` makes one.")


@space.command()
@click.argument("name")
@click.pass_obj
def create(app: App, name: str) -> None:
    """Make a space without switching to it."""
    made = scopes.scope_to_write(app.workspace, scopes.space_id(name))
    app.emit({"space": made}, f"Created {made}")


@space.command()
@click.argument("name")
@click.pass_obj
def use(app: App, name: str) -> None:
    """Write to this space, and recall from it, in every folder."""
    _switch(app, scopes.scope_to_write(app.workspace, scopes.space_id(name)))


@space.command()
@click.pass_obj
def clear(app: App) -> None:
    """Leave the active space. Its memories are kept."""
    _switch(app, None)


def _switch(app: App, wanted: str | None) -> None:
    from memlib.base.config_edit import set_user_value

    workspace = app.workspace
    set_user_value(workspace.paths, "space", wanted and wanted.removeprefix("space:"))
    workspace.reload_config()
    if (active := scopes.active_space(workspace)) != wanted:
        workspace.warn(f"{workspace.config.entry('space').origin} overrides this here")
    app.emit({"space": active}, f"Writes now go to {active}" if active else "No space is active")
