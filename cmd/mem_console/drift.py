"""Why a memory is stale, for people."""

from __future__ import annotations

from collections.abc import Iterator

from mem_console.app import App
from mem_console.render import styled
from memlib.base.text import printable
from memlib.memories.anchors.drift.model import Judged
from memlib.memories.anchors.drift.text import explanation

_STYLES = {"+": "ok", "-": "fault", "@": "dim"}


def drift_lines(app: App, memory: Judged) -> Iterator[str]:
    for line in explanation(memory):
        style = _STYLES.get(line[:1])
        yield styled(app, printable(line), style) if style else printable(line)
