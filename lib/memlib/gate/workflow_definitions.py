"""Which steps a workflow has: those in the settings, or else those that the session gives."""

from __future__ import annotations

import re

from memlib.base import coerce
from memlib.base.config import Config
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.text import one_line
from memlib.gate.calls import without_secrets
from memlib.gate.overrides import require_person
from memlib.gate.workflows import Workflow, canonical_name
from memlib.store.workspace import Workspace

MAX_STEPS, MAX_STEP_CHARACTERS, MAX_NAME_CHARACTERS = 50, 400, 60
_KEY = r"workflows\.(.+)\.steps"


def _steps_in(config: Config) -> dict[str, object]:
    named = ((re.fullmatch(_KEY, each.key), each.value) for each in config.entries())
    return {canonical_name(match[1]): steps for match, steps in named if match and steps}


def _own(workspace: Workspace) -> dict[str, object]:
    return _steps_in(Config(workspace.paths, None, workspace.env, workspace.warn))


def _configured(workspace: Workspace) -> dict[str, object]:
    """A repository may add a workflow, but not shorten one of the user's."""
    return _steps_in(workspace.config) | _own(workspace)


def _checked(workspace: Workspace, name: str, steps: object) -> Workflow:
    name = canonical_name(name)
    if not re.fullmatch(rf"[\w.-]{{1,{MAX_NAME_CHARACTERS}}}", name):
        raise InvalidInputError(
            f"{one_line(name, 70)!r} cannot name a workflow",
            f"Use up to {MAX_NAME_CHARACTERS} letters, digits and dashes.",
        )
    texts = coerce.as_texts(steps, "steps")
    if not 0 < len(texts) <= MAX_STEPS or max(map(len, texts)) > MAX_STEP_CHARACTERS:
        raise InvalidInputError(
            f"the workflow `{name}` needs from 1 to {MAX_STEPS} steps, each of up to {MAX_STEP_CHARACTERS} characters"
        )
    return Workflow(
        name=name, steps=[" ".join(without_secrets(workspace.db, each).split()) for each in texts]
    )


def defined(workspace: Workspace) -> list[Workflow]:
    found = []
    for name, steps in sorted(_configured(workspace).items()):
        try:
            found.append(_checked(workspace, name, steps))
        except InvalidInputError as error:
            workspace.warn(f"in the settings, {error}")
    return found


def to_start(workspace: Workspace, name: str, steps: object) -> Workflow:
    configured = _configured(workspace)
    if fixed := configured.get(canonical_name(name)):
        if steps and steps != fixed:
            workspace.warn("this workflow has steps of its own, so those given were not used")
        return _checked(workspace, name, fixed)
    if not steps:
        others = f", or start one of: {one_line(', '.join(configured), 400)}" if configured else ""
        raise NotFoundError(f"no workflow {one_line(name, 60)!r} is defined", f"Give its steps{others}.")
    return _checked(workspace, name, steps)


def define(workspace: Workspace, name: str, steps: object) -> Workflow:
    workflow = _checked(workspace, name, steps)
    if workflow.name in _configured(workspace):
        require_person(workspace, "change a workflow's steps")
    _write(workspace, workflow.name, workflow.steps)
    return workflow


def remove(workspace: Workspace, name: str) -> Workflow:
    require_person(workspace, "remove a workflow")
    name = canonical_name(name)
    if name not in (configured := _configured(workspace)):
        raise NotFoundError(
            f"no workflow {one_line(name, 60)!r} is defined", "`mem workflow list` shows them."
        )
    before = _own(workspace)
    _write(workspace, name, None)
    if _own(workspace) == before:
        raise InvalidInputError(
            f"`mem workflow add` did not define `{name}`",
            "Take it out of the file that `mem config list` names.",
        )
    return Workflow(name=name, steps=coerce.as_texts(configured[name], "steps"))


def _write(workspace: Workspace, name: str, steps: list[str] | None) -> None:
    from memlib.base.config_edit import set_user_value

    set_user_value(workspace.paths, f"workflows.{name}.steps", steps)
    workspace.reload_config()
