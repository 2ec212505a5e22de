"""`mem hook`. It skips click for speed, and because a usage error's status 2 would mean "deny" to a host."""

from __future__ import annotations

import os
from contextlib import suppress

from memlib.app.hooks.overseer import Overseer, oversee, read_standard_input, say

TYPE_CHECKING = False  # `typing` is better loaded after the fork
if TYPE_CHECKING:
    from memlib.app.hooks.boundary import Delivery

_VALUED = ("--host", "--db", "--cwd", "--with")


def _split(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    words, options = [], {}
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, value = argument.partition("=")
        if name in _VALUED:
            options[name] = value if equals else next(remaining, "")
        elif not name.startswith("-"):
            words.append(argument)
    return words, options


def is_hook(arguments: list[str]) -> bool:
    return _split(arguments)[0][:1] == ["hook"] and not {"-h", "--help"} & set(arguments)


def _wait(options: dict[str, str]) -> int:
    from memlib.app.hooks.boundary import reply_to
    from memlib.app.hooks.waiter import wait
    from memlib.hosts.wakers import WAKE_STATUS

    reply = reply_to(_delivery(options), wait, waits=True)[2]
    with suppress(OSError):
        os.write(2, reply.follow_up.encode())
    return WAKE_STATUS if reply.follow_up else 0


def _delivery(options: dict[str, str], overseer: Overseer | None = None) -> Delivery:
    from memlib.app.hooks.boundary import Delivery

    host, db, features = options.get("--host", ""), options.get("--db"), options.get("--with", "")
    return Delivery(host, read_standard_input(), os.environ, db, features, overseer)


def run(arguments: list[str]) -> int:
    options = _split(arguments)[1]
    if "--wait" in arguments:
        return _wait(options)
    if "--serve" in arguments:
        from mem_cli.hook_server import serve

        serve(options.get("--host", ""), options.get("--db"), options.get("--cwd"))
        return 0

    def answer(overseer: Overseer | None) -> str:
        from memlib.app.hooks.boundary import answer_event

        return answer_event(_delivery(options, overseer))

    say(oversee(answer, os.environ, options.get("--db")))
    return 0
