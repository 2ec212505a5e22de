"""All that is known of each agent host, as neutral types."""

from __future__ import annotations

from memlib.base.text import choice

HOSTS = ("claude", "codex", "opencode", "cursor")


def host_name(text: str) -> str:
    return choice(text.strip().lower().removesuffix("-code"), HOSTS, "host")
