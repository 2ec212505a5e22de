"""The `notify` tool."""

from __future__ import annotations

import os

from memlib.app.tools.tool import Argument, Tool
from memlib.store.workspace import Workspace


def _run(workspace: Workspace, text: str, title: str = "", mode: str = "") -> str:
    from memlib.mail import desktop

    project = os.path.basename(workspace.checkout.root if workspace.checkout else workspace.cwd)
    notified = desktop.notify(workspace, text, title=title or project, mode=mode)
    for problem in notified.problems:
        workspace.warn(problem)
    reached = notified.shown or notified.spoken
    return f"{notified.summary()}." + ("" if reached else " Tell the user in your reply instead.")


TOOLS = [
    Tool(
        "notify",
        "Call the user back with a desktop banner or speech, when they asked for it or must act. One short line.",
        {
            "text": Argument(str, required=True),
            "title": Argument(str),
            "mode": Argument(str, "Default: the user's choice", choices=("banner", "voice", "both")),
        },
        _run,
    )
]
