"""`mem index`, as both click and the shortcut run it."""

from __future__ import annotations

from mem_console.app import App
from memlib.app import code_text
from memlib.app.indexing import index_now


def index(app: App, folder: str | None = None, *, rebuild: bool = False) -> None:
    done = index_now(app.workspace, folder, rebuild=rebuild)
    app.emit(done, lambda: code_text.indexed_lines(done))
