"""ChatGPT, of which mem reads only the data export."""

from __future__ import annotations

from memlib.hosts.interface import Host


class ChatGpt(Host):
    title = "ChatGPT"
    export_endings = (".zip", "conversations.json")


HOST = ChatGpt()
