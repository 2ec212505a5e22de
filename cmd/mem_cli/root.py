"""The `mem` group, which loads each subcommand only when it is named."""

from __future__ import annotations

from importlib import import_module

import click

import memlib
from mem_console.options import Group

# Under each heading of the help, the modules and the commands that they hold.
AREAS = {
    "Memories": {
        "add": "add",
        "edit": "edit",
        "view": "list show history graph",
        "change": "forget restore move link feedback",
        "redact": "redact",
    },
    "Finding": {"find": "ask search"},
    "Context": {"brief": "brief log", "focus": "focus", "place": "context scope space"},
    "Sessions": {"session": "session", "pitfalls": "pitfalls"},
    "Code": {"code": "index symbol impact edges", "code_history": "changes why"},
    "Discipline": {"override": "override", "workflow": "workflow", "rule": "rule"},
    "Facts": {"kg": "kg", "domain": "domain"},
    "Upkeep": {
        "distill": "distill confirm",
        "consolidate": "consolidate",
        "review": "review",
        "ui": "ui",
        "hygiene": "hygiene",
        "health": "doctor stats",
        "evaluate": "eval",
        "models": "model prefetch embed worker",
        "store": "backup migrate reindex",
        "config": "config completion",
    },
    "Exchange": {"exchange": "export import resolve", "sync": "share sync", "serve": "serve"},
    "Hosts": {"setup": "setup uninstall", "prime": "prime", "hooks": "hook pause resume", "notify": "notify"},
}
FIRST_STEPS = "setup prime add ask ui doctor"
_MODULE_OF = {
    name: module for area in AREAS.values() for module, names in area.items() for name in names.split()
}


class Root(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _MODULE_OF:
            return None
        members = vars(import_module(f"mem_cli.commands.{_MODULE_OF[name]}"))
        command: click.Command = members.get(f"{name}_command") or members[name]
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULE_OF and not ctx.resilient_parsing:
            import difflib

            near = difflib.get_close_matches(args[0], _MODULE_OF, n=1)
            ctx.fail(f"No such command {args[0]!r}." + (f" The nearest is `{near[0]}`." if near else ""))
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands come first."""
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        areas = {heading: " ".join(modules.values()) for heading, modules in AREAS.items()}
        for heading, names in {"Start here": FIRST_STEPS, **areas}.items():
            commands = {name: self.get_command(ctx, name) for name in names.split()}
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(11), each.get_short_help_str())
                        for name, each in commands.items()
                        if each and not each.hidden
                    ]
                )


@click.group(cls=Root, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(memlib.__version__, message="mem %(version)s")
@click.pass_context
def root(ctx: click.Context) -> None:
    """Long-term memory for coding agents. `mem COMMAND --help` explains a command."""
    if not ctx.invoked_subcommand:
        click.echo(ctx.get_help())
