"""Which reader reads which source."""

from __future__ import annotations

from importlib import import_module

from memlib.base.text import choice
from memlib.hosts import SOURCES
from memlib.hosts.transcripts.types import Reader


def reader_for(name: str) -> Reader:
    reader: Reader = import_module(f"memlib.hosts.{choice(name, SOURCES, 'source')}.transcripts").READER
    return reader
