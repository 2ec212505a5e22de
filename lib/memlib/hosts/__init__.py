"""The agent hosts. Each has a folder, and no code outside that folder asks which host it deals with.

A host's folder holds these, and each is loaded only when it is needed:

    __init__.py     HOST, an `interface.Host`. Every hook loads it, so it imports little
    transcripts.py  READER, a `transcripts.types.Reader`
    wiring.py       SETUP, a subclass of `wiring.setup.Setup`, if mem can be wired into the host
    one_shot.py     ask, a `one_shot.Ask`, if `Host.answers_once`
"""

from __future__ import annotations

from functools import lru_cache
from importlib import import_module

from memlib.base.text import choice
from memlib.hosts.interface import Host

_WIRED, _TRANSCRIPTS_ONLY = "wired", "transcripts only"
_REGISTRY = {
    "claude": _WIRED,
    "codex": _WIRED,
    "opencode": _WIRED,
    "cursor": _WIRED,
    "copilot": _WIRED,
    "gemini": _WIRED,
    "chatgpt": _TRANSCRIPTS_ONLY,
    "claudeai": _TRANSCRIPTS_ONLY,
}
SOURCES = tuple(_REGISTRY)  # of conversations
HOSTS = tuple(name for name, support in _REGISTRY.items() if support == _WIRED)
DEFAULT_HOST = HOSTS[0]  # for an event written by hand


def host_name(text: str) -> str:
    return choice(text.strip().lower().removesuffix("-code"), HOSTS, "host")


@lru_cache
def get_host(name: str) -> Host:
    """An unknown one has the defaults: a hook answers even a wrong --host, and a session may come from anywhere."""
    if name not in _REGISTRY:
        return Host()
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host


def wired_hosts() -> dict[str, Host]:
    return {name: get_host(name) for name in HOSTS}


def hook_switches() -> list[str]:
    return [key for host in wired_hosts().values() for key in host.hook_switches]
