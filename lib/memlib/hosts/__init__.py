"""All that is known of each agent host, as neutral types."""

from __future__ import annotations

from memlib.base.text import choice

HOSTS = ("claude", "codex", "opencode", "cursor")
# What moves a host's transcripts. A job carries these, as the worker may have been started without them.
LOCATING_VARIABLES = ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_DATA_HOME", "OPENCODE_DB")


def host_name(text: str) -> str:
    return choice(text.strip().lower().removesuffix("-code"), HOSTS, "host")
