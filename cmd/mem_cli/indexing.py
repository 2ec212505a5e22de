"""Running `mem index`, and saying what it did."""

from __future__ import annotations

from mem_console.app import App
from memlib.app.code import graph_text


def index_and_report(app: App, folder: str | None = None, *, rebuild: bool = False) -> None:
    from memlib.code.index.run import index_now

    done = index_now(app.workspace, folder, rebuild=rebuild)
    app.emit(done, lambda: graph_text.indexed_lines(done))
