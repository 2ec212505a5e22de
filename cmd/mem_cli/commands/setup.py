from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from mem_console.app import App
from mem_console.options import command, words
from memlib.app.setup import offers
from memlib.base.errors import MemError, NotFoundError
from memlib.base.text import choice, count, printable
from memlib.hosts import HOSTS, get_host, host_name, wired_hosts

if TYPE_CHECKING:
    from memlib.app.setup.apply import HostReport, Report

_hosts = click.argument("hosts", nargs=-1, metavar="[HOST]...", shell_complete=words(*HOSTS))
_global = click.option(
    "--global", "everywhere", is_flag=True, help="For all your projects, not just this one."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")

_WOULD = {"created": "would create", "updated": "would update", "deleted": "would delete"}


def _one_of(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}"


@command(
    help=f"Wire mem into {_one_of([host.title for host in wired_hosts().values()])}.\n\n"
    f"HOST is {_one_of(HOSTS)}; by default, those that are installed."
)
@_hosts
@_global
@_dry_run
@click.option(
    "--with", "extras", multiple=True, metavar="FEATURES", help="Also wire gate,chat,alerts or all."
)
@click.option(
    "--skills",
    metavar="core|all|none",
    shell_complete=words("core", "all", "none"),
    help="Which skills to install. Default: as last time, or core.",
)
@click.option(
    "--hooks",
    metavar="warm|command",
    shell_complete=words("warm", "command"),
    help="Answer hooks from a running process where the host allows, or start a command for each. "
    "Default: as last time, or warm.",
)
@click.option("--skills-only", is_flag=True, help="Only skills and commands: no MCP server or hooks.")
@click.option("--print", "by_hand", is_flag=True, help="Print the snippet for any other MCP client.")
def setup(
    app: App,
    hosts: tuple[str, ...],
    everywhere: bool,
    dry_run: bool,
    extras: tuple[str, ...],
    skills: str | None,
    hooks: str | None,
    skills_only: bool,
    by_hand: bool,
) -> None:
    from memlib.app.setup.apply import set_up
    from memlib.hosts.assets import LEVELS
    from memlib.hosts.wiring.features import choose_features

    named, features = [host_name(host) for host in hosts], choose_features(extras)
    level = None if skills is None else choice(skills, list(LEVELS), "set of skills")
    kind = None if hooks is None else choice(hooks, ["warm", "command"], "kind of hook")
    if skills_only and (extras or kind):
        raise click.UsageError(
            f"{'--with' if extras else '--hooks'} needs hooks, which --skills-only leaves out."
        )
    if by_hand:
        if hosts:
            raise click.UsageError("--print is for other clients, and takes no host. Try --dry-run.")
        _print_snippet(app)
        return
    chosen = named or _detect(app, ask=not dry_run)
    report = set_up(
        app.workspace,
        chosen,
        everywhere=everywhere,
        features=features,
        skills=level,
        skills_only=skills_only,
        hooks=kind,
        dry_run=dry_run,
    )
    if dry_run or not chosen:
        _emit(app, report)
    elif _can_ask(app):
        _emit(app, report)
        _offer_backfill(app, everywhere)
        _offer_distilling(app, chosen)
    else:
        _emit(
            app, report.replace(offers=offers.offered_commands(app.workspace, chosen, everywhere=everywhere))
        )


@command(
    help=f"Take mem out of hosts' settings. Memories stay.\n\nHOST is {_one_of(HOSTS)}; by default, all of them."
)
@_hosts
@_global
@_dry_run
def uninstall(app: App, hosts: tuple[str, ...], everywhere: bool, dry_run: bool) -> None:
    from memlib.app.setup import apply

    chosen = [host_name(host) for host in hosts] or HOSTS
    report = apply.uninstall(app.workspace, chosen, everywhere=everywhere, dry_run=dry_run)
    other = "" if everywhere else " For your global settings, add --global."
    touched = [each for each in report.hosts if each.changes or each.error]
    _emit(app, report.replace(hosts=touched), nothing=f"Nothing to remove.{other}")


def _can_ask(app: App) -> bool:
    return app.format == "text" and sys.stdin.isatty() and sys.stdout.isatty()


def _offer_backfill(app: App, everywhere: bool) -> None:
    whose = "all your" if everywhere else "this project's"
    if offers.can_backfill(app.workspace) and app.confirm(
        f"\nMake {whose} past conversations searchable? They stay on this machine.", default=True
    ):
        from memlib.app.sessions import capture

        synced = capture.sync(app.workspace, all_projects=everywhere)
        app.say(f"Captured {count(synced.turns, 'turn')} from {count(synced.sessions, 'session')}")


def _offer_distilling(app: App, wired: list[str]) -> None:
    from memlib.base.config_edit import set_user_value

    workspace = app.workspace
    if not offers.distilling_is_undecided(workspace):
        return
    if not (clients := offers.usable_clients(workspace, wired)):
        app.say("\nTo have a language model distil sessions: mem config set llm.provider NAME")
        return
    app.say(
        "\nmem can distil each session into memories. That sends the conversations of all your agents to a model "
        f"through the client that you choose, on your account, up to {workspace.config.number('llm.daily_tokens'):,} "
        "tokens a day."
    )
    provider = "none"  # recorded, so that setup does not ask again
    if app.confirm(f"Distil sessions with {' or '.join(clients)}?", default=False):
        provider = clients[0]
        if len(clients) > 1:
            provider = click.prompt("With which", type=click.Choice(clients), default=provider)
        if app.confirm("Approve each memory yourself before it is used?", default=False):
            set_user_value(workspace.paths, "llm.propose", True)
    set_user_value(workspace.paths, "llm.provider", provider)
    app.say("To change this later: mem config set llm.provider NAME")


def _detect(app: App, *, ask: bool) -> list[str]:
    from memlib.hosts.wiring.setup import setup_of

    found = [host for host in HOSTS if setup_of(host, None, app.workspace.env).is_installed()]
    if not found:
        raise NotFoundError(
            "found no agent host on this machine",
            f"Name one ({', '.join(HOSTS)}), or run `mem setup --print` for another MCP client.",
        )
    if ask and _can_ask(app):
        return [host for host in found if app.confirm(f"Set up {get_host(host).title}?", default=True)]
    return found


def _print_snippet(app: App) -> None:
    from memlib.app.setup.manual import manual_setup

    manual = manual_setup(os.environ)
    lead = "Add this server to the client's MCP settings, and have it start in the project's folder:"
    app.emit(
        manual,
        f"{app.fitted(lead)}\n\n"
        f"{json.dumps(manual.config, indent=2, ensure_ascii=False)}\n\n"
        f"Add this to the instructions that its agent reads:\n\n{manual.instructions.rstrip()}",
        verbatim=True,
    )


def _emit(app: App, report: Report, nothing: str = "Nothing was changed.") -> None:
    errors = [MemError(e.message, e.hint, code=e.code) for each in report.hosts if (e := each.error)]
    app.emit(
        report,
        lambda: map(printable, _lines(report)) if report.hosts else nothing,
        error=errors[0] if errors else None,
    )
    if errors:
        if app.format != "json":
            sys.stdout.flush()
            for error in errors:
                app.report(error)
        raise click.exceptions.Exit(1)


def _lines(report: Report) -> Iterator[str]:
    for each in report.hosts:
        yield from _host_lines(report, each)
    if report.links:
        folder = os.path.dirname(report.links[0])
        yield f"{'Would link' if report.dry_run else 'Linked'} mem's programs in {folder}"
    if report.model:
        yield f"Model: {report.model}"
    if not report.dry_run and (steps := [step for each in report.hosts for step in each.steps]):
        yield "\nLeft for you, unless already done:"
        yield from (f"  - {step}" for step in steps)
    if report.offers:
        yield "\nIf you wish:"
        yield from (f"  - {offer}" for offer in report.offers)


def _host_lines(report: Report, host: HostReport) -> Iterator[str]:
    where = f"in {report.project}" if report.project else "for all projects"
    yield f"{get_host(host.host).title}, {where}" + (": failed, so nothing was changed" if host.error else "")
    for change in host.changes:
        action = _WOULD.get(change.action, change.action) if report.dry_run else change.action
        path = os.path.relpath(change.path, report.project) if report.project else change.path
        why = ", as you wrote or edited it" if change.action == "kept" else ""
        yield f"  {action:{12 if report.dry_run else 9}}  {path} ({change.part}{why})"
        if change.snippet:
            yield f"\n{change.snippet}"
