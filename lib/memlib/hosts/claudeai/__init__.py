"""claude.ai, of which mem reads only the data export."""

from __future__ import annotations

from memlib.hosts.interface import Host


class ClaudeAi(Host):
    title = "claude.ai"
    export_endings = (".zip", "conversations.json")


HOST = ClaudeAi()
