"""The tools as a server offers them: they see the store, and none of the machine that it is on."""

from __future__ import annotations

import re
import threading
from typing import Any

from memlib.app.brief import continuity, remembered
from memlib.app.brief.compose import SECTIONS, compose_brief
from memlib.app.tools.registry import Result, Toolbox
from memlib.app.tools.tool import Argument, Tool
from memlib.base.errors import InvalidInputError
from memlib.base.paths import Environment
from memlib.base.record import Json
from memlib.base.text import choice
from memlib.recall.sources import STORED
from memlib.store.workspace import Workspace

# Named one by one, so that a new tool or argument is not served until someone decides that it is safe. Left out:
# `deep`, which may download a model, and `regex`, whose time limit does not work in a thread.
_FIELDS = "kind tags about when cues branch expires pin"
_SERVED = {
    "recall": "query in limit scope all_scopes kind tags since until",
    "show": "ids offset",
    "remember": f"text scope supersedes {_FIELDS}",
    "revise": f"id text if_revision {_FIELDS}",
    "forget": "id",
    "feedback": "id signal here",
    "brief": "",
    "session": "action id offset limit query goal state decisions files next text add done set clear scope",
    "facts": "action subject predicate object at replace direction scope",
}
_CHOICES = {
    ("recall", "in"): list(STORED),
    ("session", "action"): ["list", "get", "transcript", "search", "handoff", "focus"],
}
_SCOPES = "user, repo:NAME or space:NAME"
_SECTIONS = (continuity.handoff, continuity.priorities, remembered.pinned, remembered.preferences)


def confined_workspace(db: str, env: Environment) -> Workspace:
    """With no checkout, there is no git to run, no code to read and no file to anchor to."""
    workspace = Workspace("/", db, env=env)
    workspace.checkout, workspace.db.served = None, True
    workspace.author = "agent"
    return workspace


def _brief(workspace: Workspace) -> str:
    sections = [section for section in SECTIONS if section.items in _SECTIONS]
    return compose_brief(workspace, sections=sections).text or "Nothing is pinned, and there is no handoff."


def _check(tool: str, name: str, value: str | list[str]) -> None:
    for each in filter(None, [value] if isinstance(value, str) else value):
        if name != "scope":
            for part in each.split(","):
                choice(part, _CHOICES[tool, name], f"value of `{name}` on a server")
        elif not re.fullmatch(r"user|(?:repo|space):.+", each.strip().lower()):  # else it names a folder
            raise InvalidInputError(f"{each[:200]!r} is not a scope on a server", f"Use {_SCOPES}.")


def _argument(tool: Tool, name: str) -> Argument:
    argument = tool.arguments[name]
    if name == "scope":
        return argument._replace(help=_SCOPES)
    return argument._replace(choices=_CHOICES.get((tool.name, name), argument.choices))


def _served(tool: Tool) -> Tool:
    def run(workspace: Workspace, **values: Any) -> str:
        for name, value in values.items():
            if name == "scope" or (tool.name, name) in _CHOICES:
                _check(tool.name, name, value)
        if any(re.search(r":[0-9]", each) for each in values.get("ids", ())):  # a line of a file
            raise InvalidInputError("a server does not show code", "Read the file where you are.")
        return tool.run(workspace, **values)

    return tool._replace(
        description=tool.description.replace(", save (capture this one now)", "").replace(" and code", ""),
        arguments={name: _argument(tool, name) for name in _SERVED[tool.name].split()},
        run=_brief if tool.name == "brief" else run,
    )


class ServedToolbox(Toolbox):
    def __init__(self, db: str, env: Environment) -> None:
        super().__init__([], None, db, env)
        self.tools = {name: _served(self.tools[name]) for name in _SERVED}
        self._path = db
        self._turn = threading.Lock()

    def call(self, name: str, arguments: Json, meta: Json) -> Result:
        with self._turn:  # a call may load a model, so many at once would take much memory
            return super().call(name, arguments, meta)

    def _workspace_for(self, name: str, arguments: Json, meta: Json) -> Workspace:
        return confined_workspace(self._path, self._env)
