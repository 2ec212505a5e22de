"""`mem hook`. It skips click for speed, and because a usage error's status 2 would mean "deny" to a host."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from memlib.base.files import read_bytes

if TYPE_CHECKING:
    from memlib.app.hooks.boundary import Delivery

MAX_EVENT_BYTES = 256_000_000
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


def _wait(delivery: Delivery) -> int:
    from memlib.app.hooks.boundary import reply_to
    from memlib.app.hooks.waiter import wait
    from memlib.hosts.wakers import WAKE_STATUS

    reply = reply_to(delivery, wait, waits=True)[2]
    with suppress(OSError):
        os.write(2, reply.follow_up.encode())
    return WAKE_STATUS if reply.follow_up else 0


def run(arguments: list[str]) -> int:
    from memlib.app.hooks.boundary import Delivery, answer_event

    options = _split(arguments)[1]
    raw = b"" if not sys.stdin or sys.stdin.isatty() else read_bytes(sys.stdin.buffer, MAX_EVENT_BYTES)
    delivery = Delivery(
        options.get("--host", ""),
        raw,
        os.environ,
        options.get("--db"),
        options.get("--with", ""),
        may_fork=True,
    )
    if "--wait" in arguments:
        return _wait(delivery)
    if answer := answer_event(delivery):
        with suppress(OSError), open(os.dup(1), "w") as out:  # the host may have stopped listening
            out.write(answer + "\n")
    return 0
