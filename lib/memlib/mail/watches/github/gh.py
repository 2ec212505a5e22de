"""One request to GitHub, made by the user's own `gh`."""

from __future__ import annotations

import json
import subprocess
import time
from typing import Any

from memlib.base.errors import MemError, NotFoundError
from memlib.base.paths import Environment
from memlib.base.record import Json, Record
from memlib.base.text import one_line, printable

TIMEOUT_SECONDS = 30
_NEEDS_LOGIN = 4  # gh's exit status
_SHORTEST_UNSTATED_WAIT = 60  # what GitHub asks for when a limit names no time
_LONGEST_WAIT = 3600  # its limits are by the hour
_DECORATING_VARIABLES = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")


class Backoff(MemError):  # noqa: N818
    """GitHub cannot be asked now. `seconds` is how long it wants to be left alone, if it said."""

    code = "github"

    def __init__(
        self, seconds: float | None, reason: str, hint: str = "", *, code: str | None = None
    ) -> None:
        super().__init__(reason, hint, code=code)
        self.seconds = seconds
        self.reason = str(self)


class Reply(Record):
    status: int
    headers: dict[str, str]
    body: Any


def signed_out(host: str) -> Backoff:
    return Backoff(
        None,
        f"gh is not signed in to {host}",
        f"Run `gh auth login --hostname {host}`.",
        code="gh_signed_out",
    )


def has_account(env: Environment, host: str) -> bool:
    return _run(env, ["auth", "status", f"--hostname={host}"]).returncode == 0


def get(env: Environment, host: str, path: str, etag: str | None = None) -> Reply:
    """With the `etag` of an earlier reply, status 304 says that nothing changed, and uses no quota."""
    return _request(env, host, [*([f"--header=If-None-Match: {etag}"] if etag else []), path])


def graphql(env: Environment, host: str, query: str, variables: Json) -> Any:
    reply = _request(
        env, host, ["--input=-", "graphql"], json.dumps({"query": query, "variables": variables})
    )
    if errors := reply.body.get("errors"):  # these come with status 200
        if _is_limited(reply) or any("RATE_LIMIT" in error.get("type", "") for error in errors):
            raise _rate_limit(reply)
        raise Backoff(None, f"GitHub refused a query: {_quoted(errors[0].get('message'))}")
    return reply.body["data"]


def _run(env: Environment, arguments: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
    plain = {name: value for name, value in env.items() if name not in _DECORATING_VARIABLES}
    try:
        return subprocess.run(
            ["gh", *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd="/",
            env=plain | {"GH_NO_UPDATE_NOTIFIER": "1", "GH_PROMPT_DISABLED": "1"},
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Backoff(None, f"GitHub did not answer within {TIMEOUT_SECONDS} seconds") from None
    except OSError as error:
        raise Backoff(
            None,
            f"watching GitHub needs its command line, `gh`, which cannot be run: {error.strerror}",
            "Install it from https://cli.github.com, then run `gh auth login`.",
            code="gh_missing",
        ) from None


def _request(env: Environment, host: str, arguments: list[str], stdin: str = "") -> Reply:
    done = _run(env, ["api", "--include", f"--hostname={host}", *arguments], stdin)
    # gh fails on any status above 299, even 304, so the status line is what counts.
    if not done.stdout.startswith("HTTP/"):
        if done.returncode == _NEEDS_LOGIN:
            raise signed_out(host)
        raise Backoff(None, f"gh cannot reach {host}: {_quoted(done.stderr)}")
    reply = _parse(done.stdout)
    if reply.status == 304 or (reply.status == 200 and reply.body is not None):
        return reply
    raise _failure(host, reply)


def _parse(printed: str) -> Reply:
    head, _, text = printed.partition("\n\n")
    status_line, *lines = head.split("\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    return Reply(status=int(status_line.split()[1]), headers=headers, body=body)


def _failure(host: str, reply: Reply) -> MemError:
    message = _quoted(reply.body.get("message")) if isinstance(reply.body, dict) else "an unreadable reply"
    if reply.status == 401:
        return signed_out(host)
    if reply.status == 404:
        return NotFoundError(f"{host} has no such thing, or hides it from gh's account")
    if reply.status == 429 or (reply.status == 403 and (_is_limited(reply) or "rate limit" in message)):
        return _rate_limit(reply)
    return Backoff(_stated_wait(reply), f"GitHub answered {reply.status}: {message}")


def _is_limited(reply: Reply) -> bool:
    return "retry-after" in reply.headers or reply.headers.get("x-ratelimit-remaining") == "0"


def _stated_wait(reply: Reply) -> int | None:
    after, reset = (reply.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        seconds = int(after)
    elif reset.isdecimal() and reply.headers.get("x-ratelimit-remaining") == "0":
        seconds = int(reset) - int(time.time())
    else:
        return None
    return min(seconds, _LONGEST_WAIT) if seconds > 0 else None


def _rate_limit(reply: Reply) -> Backoff:
    seconds = _stated_wait(reply) or _SHORTEST_UNSTATED_WAIT
    return Backoff(
        seconds, "GitHub's rate limit is reached", f"Try again in {seconds} seconds.", code="rate_limited"
    )


def _quoted(text: object) -> str:
    return printable(one_line(str(text or "no reason given"), 200))
