"""Finding the objects in a JSON document that is too big to parse whole."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import BinaryIO

from memlib.hosts.transcripts.places import CHUNK_BYTES

_OUTSIDE = re.compile(rb'(?s)(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+')
_INSIDE = re.compile(rb'(?s)(?:[^"\\]++|\\.)*+')


def _braces(file: BinaryIO, offset: int) -> Iterator[tuple[int, bool]]:
    """Where each brace outside a string is, and whether it opens."""
    in_string = False
    while chunk := os.pread(file.fileno(), CHUNK_BYTES, offset):
        at, size = 0, len(chunk)
        while at < size:
            skipped = (_INSIDE if in_string else _OUTSIDE).match(chunk, at)
            at = skipped.end() if skipped else at
            mark = chunk[at : at + 1]
            if mark == b'"':
                in_string = not in_string
            elif mark == b"\\":  # what it escapes starts the next chunk
                at += 1
            elif mark:
                yield offset + at, mark == b"{"
            at += len(mark)
        offset += at


def objects_from(file: BinaryIO, offset: int) -> Iterator[tuple[int, int]]:
    """The offset and size of each outermost object after `offset`. One that is cut short runs to the end."""
    depth = start = 0
    for at, opens in _braces(file, offset):
        if opens:
            start, depth = start if depth else at, depth + 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, at + 1 - start
    if depth:
        yield start, os.fstat(file.fileno()).st_size - start
