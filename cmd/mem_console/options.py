"""Commands that take the shared flags, and the options that several of them have."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from memlib.base.errors import MemError
from memlib.memories.model import KINDS

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from mem_console.app import App

Function = TypeVar("Function", bound=Callable[..., Any])
_SHIELD = "\0"  # cannot occur in an argument
_UNLIMITED = 10_000


def _keep(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
    if value and option.name:
        setattr(ctx.obj, option.name, value)


def _shared_options() -> list[click.Parameter]:
    return [
        click.Option(["--json"], is_flag=True, expose_value=False, help="Print one JSON object."),
        click.Option(["--jsonl"], is_flag=True, expose_value=False, help="Print one JSON record a line."),
        click.Option(
            ["--cwd"],
            type=click.Path(),
            metavar="DIR",
            expose_value=False,
            callback=_keep,
            help="Act as if in this folder.",
        ),
        click.Option(
            ["--db"],
            type=click.Path(),
            metavar="FILE",
            expose_value=False,
            callback=_keep,
            help="Use this database.",
        ),
    ]


def _unshielded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_unshielded, value))
    return value.removeprefix(_SHIELD) if isinstance(value, str) else value


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += _shared_options()

    def get_short_help_str(self, limit: int = _UNLIMITED) -> str:
        """The whole first sentence: it is wrapped, and never cut off."""
        return super().get_short_help_str(_UNLIMITED)

    def get_help(self, ctx: click.Context) -> str:
        """On a terminal it is wrapped like all other output, as click would break `--all-scopes` in two."""
        app: App | None = ctx.obj
        if not app or not app.columns:
            return super().get_help(ctx)
        ctx.terminal_width = _UNLIMITED
        return app.fitted(super().get_help(ctx))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A sentence that starts with a dash, such as "--force is banned", is text and not an option."""
        shield = "" if isinstance(self, click.Group) else _SHIELD
        shielded = [
            shield + arg if arg.startswith("-") and " " in arg.partition("=")[0] else arg for arg in args
        ]
        try:
            rest = super().parse_args(ctx, shielded)
        except click.UsageError as error:
            error.ctx = error.ctx or ctx  # so that the hint names this command
            raise
        ctx.params = {name: _unshielded(value) for name, value in ctx.params.items()}
        return rest


class Group(Command, click.Group):
    command_class = Command


def command(name: str | None = None, **options: Any) -> Callable[[Callable[..., Any]], click.Command]:
    """A subcommand whose function takes the App first."""
    return lambda function: click.command(name, cls=Command, **options)(click.pass_obj(function))


def group(default: str) -> Callable[[Callable[[], None]], Group]:
    """A family of subcommands, which runs `default` when none is named."""

    def decorate(function: Callable[[], None]) -> Group:
        @click.pass_context
        def run_default(ctx: click.Context) -> None:
            if not ctx.invoked_subcommand:
                ctx.invoke(family.commands[default])

        family = Group(
            function.__name__, callback=run_default, help=function.__doc__, invoke_without_command=True
        )
        return family

    return decorate


def _stacked(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def words(*choices: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda _ctx, _param, typed: [choice for choice in choices if choice.startswith(typed)]


def complete_id(ctx: click.Context, _param: click.Parameter, typed: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    from memlib.base.text import one_line, printable

    try:
        memories = ctx.obj.mem.list(state="all" if ctx.command.name == "restore" else "active", limit=1000)
    except MemError:
        return []
    return [
        CompletionItem(m.id, help=printable(one_line(m.text, 60))) for m in memories if m.id.startswith(typed)
    ][:50]


def id_argument(
    name: str = "memory_id", metavar: str = "ID", **options: Any
) -> Callable[[Function], Function]:
    return click.argument(name, metavar=metavar, shell_complete=complete_id, **options)


def session_option(help: str) -> Callable[[Function], Function]:
    return click.option("--session", is_flag=False, flag_value="last", metavar="[ID]", help=help)


_KINDS_HELP = ", ".join(KINDS)

field_options = _stacked(
    click.option("--kind", shell_complete=words(*KINDS), help=f"One of: {_KINDS_HELP}."),
    click.option("--tag", "tags", multiple=True, help="A label. Repeatable."),
    click.option(
        "--about", multiple=True, metavar="TARGET", help="A file, folder, glob, symbol or key. Repeatable."
    ),
    click.option("--when", multiple=True, metavar="SITUATION", help="When it applies. Repeatable."),
    click.option(
        "--cue",
        "cues",
        multiple=True,
        metavar="TEXT",
        help="A request, in everyday words, for which it should come back. Up to five.",
    ),
    click.option("--branch", help="The one branch on which it holds."),
    click.option("--expires", metavar="TIME", help="A date, a span such as 30d, or `never`."),
)

filter_options = _stacked(
    click.option(
        "--scope",
        multiple=True,
        shell_complete=words("user", "repo", "space:"),
        help="Only this scope. Repeatable.",
    ),
    click.option("--all-scopes", is_flag=True, help="Every repository and space."),
    click.option("--kind", multiple=True, shell_complete=words(*KINDS), help="Only this kind. Repeatable."),
    click.option("--tag", "tags", multiple=True, help="Only with this tag. Repeatable."),
    click.option("--since", metavar="TIME", help="Changed since a date, or within a span such as 7d."),
    click.option("--until", metavar="TIME", help="Changed up to a date."),
)


def read_text_argument(app: App, text: str) -> str:
    if text != "-":
        return text
    from memlib.base.files import read_text
    from memlib.memories.content import MAX_TEXT_BYTES

    return read_text(app.stdin, MAX_TEXT_BYTES, "standard input")
