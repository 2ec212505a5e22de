"""`mem index`, as both click and the shortcut run it."""

from __future__ import annotations

from mem_console.app import App
from memlib.app.code import graph_text
from memlib.code.index.run import index_now


def index(app: App, folder: str | None = None, *, rebuild: bool = False) -> None:
    done = index_now(app.workspace, folder, rebuild=rebuild)
    app.emit(done, lambda: graph_text.indexed_lines(done))
