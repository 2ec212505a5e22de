"""Which session a shell command or an MCP call comes from."""

from __future__ import annotations

import json
from typing import NamedTuple

from memlib.base.ids import text_key
from memlib.base.paths import Environment
from memlib.base.record import Json
from memlib.base.text import storable
from memlib.hosts import get_host, wired_hosts
from memlib.hosts.interface import Event


class Caller(NamedTuple):
    session: str
    host: str


def caller_in_environment(env: Environment) -> Caller | None:
    # The first host is asked last: the others are often started from its shell, and so have its variable too.
    for name, host in reversed(wired_hosts().items()):
        if session := env.get(host.session_variable):
            return Caller(session, name)
    return None


def in_agent_shell(env: Environment) -> bool:
    return any(
        env.get(host.session_variable) or env.get(host.shell_variable) for host in wired_hosts().values()
    )


def project_in_environment(env: Environment) -> str | None:
    """A host may start a server outside the project."""
    for host in wired_hosts().values():
        if project := env.get(host.projects_variable, "").split(",")[0]:
            return project
    return None


def caller_named_in_call(meta: Json, arguments: Json) -> Caller | None:
    for name, host in wired_hosts().items():
        for session in host.sessions_in_call(meta, arguments):
            if session and isinstance(session, str):
                return Caller(storable(session), name)
    return None


def tools_arguments(arguments: Json) -> Json:
    """Less those that a host adds for its own ends."""
    added = {name for host in wired_hosts().values() for name in host.added_arguments}
    return {name: value for name, value in arguments.items() if name not in added}


def _content_key(tool: str, arguments: Json) -> str:
    return str(text_key(tool + json.dumps(arguments, sort_keys=True)))


def announced_key(event: Event) -> str:
    """What a before-tool event shares with the MCP call that follows: its id, or else its content."""
    host = get_host(event.host)
    if host.announces_call_ids:
        return event.call_id
    return _content_key(event.tool.removeprefix(host.own_tool_prefix).rpartition(":")[2], event.tool_input)


def arriving_key(tool: str, meta: Json, arguments: Json) -> str:
    for host in wired_hosts().values():
        if host.call_id_meta and meta.get(host.call_id_meta):
            return str(meta[host.call_id_meta])
    return _content_key(tool, arguments)
