from __future__ import annotations

import json

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command, group, words
from memlib.base.model_choice import normalise
from memlib.base.settings import SETTINGS, Value, canonical_key

_key_argument = click.argument("key", shell_complete=words(*SETTINGS))


def _spelt(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@group("list")
def config() -> None:
    """Read and change settings."""


@config.command("list")
@click.pass_obj
def list_command(app: App) -> None:
    """Show every setting, and where its value comes from."""
    entries = app.workspace.config.entries()
    app.emit(
        entries, lambda: render.table(app, [(each.key, _spelt(each.value), each.origin) for each in entries])
    )


@config.command()
@_key_argument
@click.pass_obj
def get(app: App, key: str) -> None:
    """Print the value in force here."""
    entry = app.workspace.config.entry(canonical_key(key))
    app.emit(entry, _spelt(entry.value), verbatim=True)


@config.command("set")
@_key_argument
@click.argument("value")
@click.pass_obj
def set_command(app: App, key: str, value: str) -> None:
    """Set a value in the user's file."""
    _write(app, canonical_key(key), value)


@config.command()
@_key_argument
@click.pass_obj
def unset(app: App, key: str) -> None:
    """Remove a value from the user's file."""
    _write(app, canonical_key(key), None)


def _write(app: App, key: str, value: str | None) -> None:
    from memlib.base.config_edit import set_user_value

    workspace = app.workspace
    if key == "model" and value:
        value = normalise(value)
    if key == "space" and value:
        from memlib.memories.scopes import space_id

        space_id(value)
    set_user_value(workspace.paths, key, value)
    workspace.reload_config()
    entry = workspace.config.entry(key)
    if value is not None and entry.origin != workspace.paths.user_config:
        workspace.warn(f"{entry.origin} overrides this here")
    app.emit(entry, f"{entry.key} = {_spelt(entry.value)}")


@command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(app: App, shell: str) -> None:
    """Print the shell's completion script.

    For bash or zsh, add `eval "$(mem completion SHELL)"` to its start-up file.
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(click.get_current_context().find_root().command, {}, "mem", "_MEM_COMPLETE").source()
    app.emit({"shell": shell, "script": script}, script, verbatim=True)
