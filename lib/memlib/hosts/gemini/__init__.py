"""Gemini CLI, of which mem reads only the transcripts."""

from __future__ import annotations

from memlib.hosts.interface import Host


class Gemini(Host):
    title = "Gemini CLI"


HOST = Gemini()
