"""What a prompt would be given. The hook's own steps are rehearsed, so the answer cannot drift from theirs."""

from __future__ import annotations

from contextlib import closing

from memlib.app.gate.rehearsal import Rehearsal
from memlib.app.hooks import history, prompt
from memlib.app.sessions.injections import Injection, unrecorded
from memlib.base import times
from memlib.base.text import storable
from memlib.hosts.events import Event
from memlib.store.workspace import Workspace

_STEPS = {"hooks.prompt": prompt.recall, "hooks.history": history.at_prompt}


class _Listener(Rehearsal):
    def __init__(self, workspace: Workspace, event: Event) -> None:
        super().__init__(workspace, event)
        self.heard: list[Injection] = []

    def log(self, kind: str, reason: str, ids: list[str], given: str) -> None:
        self.heard.append(unrecorded(self.db, kind, reason, ids, given, times.now()))


def preview(workspace: Workspace, text: str) -> list[Injection]:
    event = Event(
        host="",
        name="preview",
        kind="prompt",
        session="preview",
        cwd=workspace.cwd,
        transcript=None,
        source="",
        prompt=storable(text).lstrip(),
        subagent="",
        tool="",
        tool_input={},
        call_id="",
        fingerprint=0,
    )
    # A hook changes its workspace's author and patience, so it gets its own.
    own = Workspace(workspace.cwd, workspace.db.path, env=workspace.env, on_warning=workspace.warn)
    with closing(own):
        hook = _Listener(own, event)
        for switch, step in _STEPS.items():
            if own.config.flag(switch) and (reply := step(hook)):
                hook.reply = hook.reply.joined(reply)
        return hook.heard
