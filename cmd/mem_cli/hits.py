"""Running one search, and showing its hits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mem_cli import render
from mem_cli.app import App
from memlib.base.record import Json
from memlib.memories.model import Memory
from memlib.memories.scopes import scope_labels
from memlib.recall.hits import Hit


def find(app: App, command: str, query: str, *, explain: bool = False, **options: Any) -> None:
    app.note_scopes(options)
    hits = (app.mem.ask if command == "ask" else app.mem.search)(query, **options)
    app.emit([as_record(hit, explain) for hit in hits], lambda: _lines(app, hits, query, explain))
    if not hits and app.format == "text":
        app.note("Nothing found.")


def as_record(hit: Hit, explain: bool) -> Json:
    return {name: value for name, value in hit.to_dict().items() if explain or name != "explain"}


def _lines(app: App, hits: list[Hit], query: str, explain: bool) -> Iterator[str]:
    labels = scope_labels(app.workspace)
    heads, texts = [], []
    for hit in hits:
        assert isinstance(hit, Memory)
        heads.append((hit.id, hit.kind, labels[hit.scope]))
        texts.append((render.marks(hit) + hit.text, hit.matched or [query]))
    for hit, line in zip(hits, render.entries(app, heads, texts, render.HIT_LINES), strict=True):
        yield line
        if explain:
            parts = " + ".join(f"{name} {part:.2f}" for name, part in hit.explain.items())
            yield render.styled(app, f"{'':{len(hit.id)}}  {hit.score:.2f} = {parts}", "dim")
