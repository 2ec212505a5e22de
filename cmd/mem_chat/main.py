"""The command line of `mem-chat`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import click

import memlib
from mem_console import boundary, render
from mem_console.app import App
from mem_console.options import Group, command
from memlib.base.files import read_text
from memlib.base.programs import prepare_process
from memlib.base.text import count, printable
from memlib.mail import inbox
from memlib.mail.chat import MAX_CHARACTERS
from memlib.mail.inbox import Message
from memlib.mail.roster import Member
from memlib.sessions.handoffs import age

FOLLOW_SECONDS = 0.3

_as_option = click.option(
    "--as",
    "name",
    metavar="NAME",
    help="Who you are. An agent's own shell needs none.",
    callback=lambda ctx, _option, value: ctx.find_root().params.get("name") if value is None else value,
)


@click.group(cls=Group, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(memlib.__version__, message="mem-chat %(version)s")
@_as_option
@click.pass_context
def root(ctx: click.Context, name: str | None) -> None:
    """Talk to agent sessions, and let them talk to each other. `mem-chat --as NAME` joins."""
    if ctx.invoked_subcommand:
        return
    if name is None:
        click.echo(ctx.get_help())
    else:
        ctx.invoke(join, name=name)


def _subcommand(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    def decorate(function: Callable[..., Any]) -> click.Command:
        made: click.Command = _as_option(command(name)(function))
        root.add_command(made)
        return made

    return decorate


def _lines(app: App, messages: list[Message]) -> Iterator[str]:
    for message in messages:
        yield render.styled(app, printable(inbox.heading(message)), "name")
        yield from map(printable, inbox.quoted(message))


def _show(app: App, messages: list[Message], otherwise: str) -> None:
    if not messages:
        app.emit(messages, otherwise)
    elif app.workspace.author == "agent":
        app.emit(messages, inbox.for_agent(messages))
    else:
        app.emit(messages, lambda: _lines(app, messages))


def _roster(app: App, members: list[Member]) -> Iterator[str]:
    rows = [
        (
            each.name,
            each.host or "person",
            each.status,
            age(app.workspace.db, each.seen),
            each.unread,
            each.project or "-",
            each.topic or "",
        )
        for each in members
    ]
    return render.table(app, [("NAME", "HOST", "STATUS", "SEEN", "UNREAD", "PROJECT", "TOPIC"), *rows])


@_subcommand("join")
@click.option("--topic", metavar="TEXT", help="What you are working on, for the roster.")
def join(app: App, name: str | None, topic: str | None) -> None:
    """Join, or come back after leaving."""
    me = app.mem.chat_join(name=name, topic=topic)
    app.emit(me, f"You are in chat as {me.name}, with {count(me.unread, 'unread message')}.")


@_subcommand("who")
@click.option("--all", "everyone", is_flag=True, help="Also those who have gone, within a week.")
def who(app: App, name: str | None, everyone: bool) -> None:
    """List who is here."""
    members = app.mem.chat_who(name=name, all=everyone)
    nobody = "Nobody is in chat. Sessions join by themselves after `mem setup --with chat`."
    app.emit(members, (lambda: _roster(app, members)) if members else nobody)


@_subcommand("send")
@click.argument("to", metavar="NAME")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
def send(app: App, name: str | None, to: str, words: tuple[str, ...]) -> None:
    """Send TEXT to NAME, or to `all`. `-` reads it from standard input."""
    text = read_text(app.stdin, MAX_CHARACTERS, "the message") if words == ("-",) else " ".join(words)
    sent = app.mem.chat_send(to, text, name=name)
    app.emit(sent, sent.summary())


@_subcommand("inbox")
def read(app: App, name: str | None) -> None:
    """Read your new mail. Each message is given once."""
    _show(app, app.mem.chat_inbox(name=name), "No new mail.")


@_subcommand("tail")
@click.option("-n", "limit", type=click.IntRange(0), default=20, metavar="N", help="How many. Default: 20.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing messages until stopped.")
def tail(app: App, name: str | None, limit: int, follow: bool) -> None:
    """Show everyone's latest messages, and leave them unread."""
    if follow and app.format == "json":
        raise click.UsageError("--follow never ends, so it cannot print one object. Use --jsonl.")
    latest = app.mem.chat_tail(name=name, limit=max(limit, 1))
    after, messages = latest[-1].position if latest else 0, latest if limit else []
    if not follow:
        _show(app, messages, "No messages.")
    while follow:
        if messages:
            _show(app, messages, "")
            sys.stdout.flush()
            after = messages[-1].position
        time.sleep(FOLLOW_SECONDS)
        messages = app.mem.chat_tail(name=name, after=after)


@_subcommand("leave")
def leave(app: App, name: str | None) -> None:
    """Leave, and get no more messages."""
    me = app.mem.chat_leave(name=name)
    app.emit(me, f"{me.name} has left chat.")


def run(arguments: list[str]) -> int:
    return boundary.run("mem-chat", arguments, lambda app: boundary.dispatch(root, app, arguments))


def main() -> None:
    prepare_process()
    sys.exit(run(sys.argv[1:]))
