"""Running one search, and showing its hits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from mem_console import render
from mem_console.app import App
from memlib.app.first_sync import synced_if_new
from memlib.base.record import Json
from memlib.base.text import printable
from memlib.facts.model import period
from memlib.memories.anchors.drift.access import with_verdicts
from memlib.memories.model import Memory
from memlib.memories.scopes import scope_labels
from memlib.recall.hits import CodeHit, CommitHit, FactHit, HandoffHit, Hit
from memlib.recall.wording import said, score_sum
from memlib.sessions.model import Turn

CODE_CHARACTERS = 156  # two lines of a narrow terminal
COMMIT_CHARACTERS = 240


def find(app: App, command: str, query: str, *, explain: bool = False, **options: Any) -> None:
    app.note_scopes(options)
    look = app.mem.ask if command == "ask" else app.mem.search
    present(app, synced_if_new(app.workspace, lambda: look(query, **options)), query, explain)


def present(app: App, hits: Sequence[Hit], query: str, explain: bool = False) -> None:
    app.emit([as_record(hit, explain) for hit in hits], lambda: _lines(app, hits, query, explain))
    if not hits and app.format == "text":
        app.note("Nothing found.")


def as_record(hit: Hit, explain: bool) -> Json:
    return {name: value for name, value in hit.to_dict().items() if explain or name != "explain"}


def _lines(app: App, hits: Sequence[Hit], query: str, explain: bool) -> Iterator[str]:
    labels = scope_labels(app.workspace)
    heads, texts = [], []
    memories = with_verdicts(app.workspace, [hit for hit in hits if isinstance(hit, Memory)])
    marks = {memory.id: render.marks(memory) for memory in memories}
    for hit in hits:
        if isinstance(hit, Memory):
            heads.append((hit.id, hit.kind, labels[hit.scope]))
            texts.append((marks[hit.id] + hit.text, hit.matched or [query]))
        elif isinstance(hit, Turn):
            heads.append(
                (
                    hit.id,
                    (hit.speaker or hit.tool or hit.role)[:12],
                    f"{hit.host} {render.local_day(hit.time)}",
                )
            )
            texts.append((said(hit), hit.matched or [query]))
        elif isinstance(hit, FactHit):
            heads.append((hit.id, "kg", labels[hit.scope]))
            texts.append((f"{hit.text} ({period(hit)})", hit.matched or [query]))
        elif isinstance(hit, CommitHit):
            heads.append((hit.short_id, "commit", render.local_day(hit.time)))
            texts.append((hit.gist(COMMIT_CHARACTERS), hit.matched or [query]))
        elif isinstance(hit, HandoffHit):
            heads.append((hit.id, "handoff", f"{hit.status} {render.local_day(hit.time)}"))
            texts.append((hit.text, hit.matched or [query]))
    entries = render.entries(app, heads, texts, render.HIT_LINES)
    for hit in hits:
        yield _code_entry(app, hit, query) if isinstance(hit, CodeHit) else next(entries)
        if explain:
            indent = 0 if app.columns or isinstance(hit, (CodeHit, CommitHit)) else len(hit.id)
            yield render.styled(app, f"{'':{indent}}  {score_sum(hit)}", "dim")


def _code_entry(app: App, hit: CodeHit, query: str) -> str:
    """Paths are too long for a column, so the text goes underneath."""
    words, name = hit.matched or [query], hit.symbol.removeprefix(hit.path).removeprefix("::")
    head = render.styled(app, printable(hit.id), "name")
    label = "  " + render.styled(app, printable(f"{hit.kind} {name}"), "dim") if name else ""
    text = printable(
        render.preview(app, hit.text, CODE_CHARACTERS, [query, *words] if query not in hit.text else [query])
    )
    return f"{head}{label}\n  {render.highlighted(app, text, words)}"
