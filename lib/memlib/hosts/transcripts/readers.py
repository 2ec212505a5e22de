"""Which reader reads which source."""

from __future__ import annotations

from importlib import import_module

from memlib.base.text import choice
from memlib.hosts.transcripts.types import Reader

SOURCES = ("claude", "codex", "opencode", "cursor", "gemini", "chatgpt")


def reader_for(name: str) -> Reader:
    reader: Reader = import_module(f"{__package__}.{choice(name, SOURCES, 'source')}").READER
    return reader
