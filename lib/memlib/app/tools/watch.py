"""The `watch` tool: waiting for GitHub or a command without polling."""

from __future__ import annotations

from typing import Any

from memlib.app.api.mem import Mem
from memlib.app.tools.tool import Argument, Tool
from memlib.base.errors import InvalidInputError
from memlib.base.text import choice, framed, one_line
from memlib.store.workspace import Workspace

_ACTIONS = ("pr", "branch", "command", "list", "cancel")
_TARGET_CHARACTERS = 200


def _listed(mem: Mem) -> str:
    lines = [
        f"[{each.id}] {each.kind} {one_line(each.target, _TARGET_CHARACTERS)}, until {each.expires}"
        + (f"; last poll: {each.last}" if each.last else "")
        for each in mem.watch_list()
    ]
    return framed("Watches.", "\n".join(lines)) if lines else "No watches."


def _run(workspace: Workspace, action: str, target: str = "", **options: Any) -> str:
    mem, action = Mem(workspace), choice(action, _ACTIONS, "watch action")
    if action == "list":
        return _listed(mem)
    if action == "cancel":
        if not target:
            raise InvalidInputError("`cancel` needs the watch's id as `target`", "`list` gives it.")
        return f"Cancelled {mem.watch_cancel(target)[0].id}."
    watch = mem.watch_add(action, target, **options)
    delivery = (
        "Its events will reach you as mail, so do not poll: go on with other work, or end your turn."
        if workspace.session
        else "mem cannot tell which session you are, so its events go to the user's desktop and `mem-watch events`."
    )
    return f"Added the watch {watch.id}, until {watch.expires}. {delivery}"


TOOLS = [
    Tool(
        "watch",
        "Get mail when a GitHub PR or branch changes, or a shell command, rerun until then, exits 0. "
        "Use instead of polling.",
        {
            "action": Argument(str, required=True, choices=_ACTIONS),
            "target": Argument(str, "PR, branch, command or watch id"),
            "repo": Argument(str),
            "events": Argument(list),
            "match": Argument(str),
            "once": Argument(bool),
            "exit_codes": Argument(list),
            "timeout": Argument(int),
            "expires": Argument(str),
        },
        _run,
        destructive=True,  # it can run a command outside the host's sandbox, so the host must ask
        open_world=True,
    )
]
