"""The `gate` tool: what an agent may say to the gate. Approving is no part of it."""

from __future__ import annotations

from memlib.app.api.mem import Mem
from memlib.app.tools.tool import Argument, Tool
from memlib.base.errors import InvalidInputError
from memlib.base.text import choice, count, framed
from memlib.gate import overrides
from memlib.gate.workflows import Workflow
from memlib.store.workspace import Workspace

_ACTIONS = ("override", "nothing_to_save", "start", "advance", "complete", "abandon", "status")
_ANSWERS = {
    "requested": "Asked. Tell the user why, and that they can run `mem override approve {id}` in a terminal of "
    "their own; you cannot. Once they have, repeat the call unchanged.",
    "approved": "The user has approved {id}. Repeat the call unchanged: it passes once.",
    "rejected": "The user has rejected {id}. Do not make this call, or another to the same effect.",
}


def _status(workspace: Workspace) -> str:
    asked = [each for each in overrides.listed(workspace.db) if each.session == workspace.session]
    lines = [f"Override {each.id}: {each.state}" for each in asked]
    for each in Mem(workspace).workflow_list():
        lines += (
            each.lines() if each.session else [f"{each.name}: {count(len(each.steps), 'step')}, not started"]
        )
    return framed("Overrides and workflows.", "\n".join(lines)) if lines else "No overrides or workflows."


def _progress(workflow: Workflow) -> str:
    shown = framed("A workflow's steps.", "\n".join(workflow.lines()))
    if workflow.state != "running":
        return shown
    if workflow.open_steps:
        return f"{shown}\nCall `advance` once step {workflow.done + 1} is done."
    return f"{shown}\nCall `complete` to end it."


def _run(
    workspace: Workspace,
    action: str,
    reason: str = "",
    id: str = "",
    name: str = "",
    steps: list[str] | None = None,
    step: str = "",
) -> str:
    mem = Mem(workspace)
    match choice("_".join(action.replace("-", " ").split()), _ACTIONS, "gate action"):
        case "override":
            asked = overrides.request(workspace, reason, id)
            return _ANSWERS[asked.state].format(id=asked.id)
        case "nothing_to_save":
            from memlib.gate.debt import settle

            return f"Noted: nothing to save from {count(settle(workspace, reason), 'edit')}."
        case "start":
            if not name:
                raise InvalidInputError("`start` needs the workflow's `name`", "`status` lists them.")
            return _progress(mem.workflow_start(name, steps))
        case "advance":
            return _progress(mem.workflow_advance(name, step=step))
        case "complete":
            return _progress(mem.workflow_complete(name))
        case "abandon":
            return _progress(mem.workflow_abandon(name, reason=reason))
        case _:
            return _status(workspace)


TOOLS = [
    Tool(
        "gate",
        "override: ask the user to allow a blocked call once (id, reason). nothing_to_save: your edits taught "
        "nothing worth remembering (reason). Workflows: start (name; steps if it has none), advance (a step is "
        "done), complete, abandon (reason), status.",
        {
            "action": Argument(str, required=True, choices=_ACTIONS),
            "reason": Argument(str),
            "id": Argument(str),
            "name": Argument(str),
            "steps": Argument(list),
            "step": Argument(str),
        },
        _run,
    )
]
