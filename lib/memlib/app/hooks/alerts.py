"""Calling the user back when the agent waits for them, or has finished work that they asked for."""

from __future__ import annotations

import os

from memlib.app.hooks.hook import Hook
from memlib.hosts import get_host
from memlib.hosts.replies import Reply
from memlib.mail import alerts

_FEATURE = "alerts"
_SAYINGS = {"waiting": "is waiting for you", "done": "has finished"}


def begin_turn(hook: Hook) -> None:
    if _FEATURE not in hook.event.features or hook.event.subagent:
        return
    if hook.event.prompt:
        hook.note(lambda: alerts.reset_turn(hook.db, hook.session, alerts.ASKED), None)
    elif (marks := alerts.marks(hook.db, hook.session)) and alerts.PROLONGED not in marks:
        hook.note(lambda: alerts.reset_turn(hook.db, hook.session), None)  # woken, after a turn broken off


def note_work(hook: Hook) -> None:
    if _FEATURE not in hook.event.features:
        return
    marks = alerts.marks(hook.db, hook.session)
    if marks == {alerts.ASKED} and not _is_bookkeeping(hook):
        hook.note(lambda: alerts.add_mark(hook.db, hook.session, alerts.WORKED), None)


def waiting(hook: Hook) -> Reply | None:
    return _alert(hook, "waiting") if _FEATURE in hook.event.features else None


def done(hook: Hook) -> Reply | None:
    """The last step of a stop, since one before it may keep the agent going."""
    event = hook.event
    if _FEATURE not in event.features or event.subagent or not (marks := alerts.marks(hook.db, hook.session)):
        return None
    if hook.reply.follow_up:
        hook.note(lambda: alerts.add_mark(hook.db, hook.session, alerts.PROLONGED), None)
        return None
    hook.note(lambda: alerts.reset_turn(hook.db, hook.session), None)
    broken_off = event.continued and alerts.PROLONGED not in marks
    return _alert(hook, "done") if alerts.WORKED in marks and not broken_off else None


def _is_bookkeeping(hook: Hook) -> bool:
    from memlib.hosts.actions import action_of

    action = action_of(hook.event)
    if action.kind == "shell" and "mem" in action.command:
        from memlib.gate.shell.commands import parse

        used = {command.program for command in parse(action.command).commands}
        return used <= {"mem", "mem-chat", "mem-watch", "cd"}
    return action.kind == "own" or action.tool.lower() in (
        "todowrite",
        "todoread",
        "update_plan",
        "write_todos",
        "update_topic",
    )


def _alert(hook: Hook, kind: str) -> Reply | None:
    workspace, host = hook.workspace, get_host(hook.event.host)
    mode, quiet = workspace.config.text(f"alerts.{kind}"), workspace.config.number("alerts.debounce_seconds")
    if "off" in (mode, workspace.config.text("notify.mode")):
        return None
    if not hook.note(lambda: alerts.claim(hook.db, hook.session, kind, quiet), False):
        return None
    project = os.path.basename(workspace.checkout.root if workspace.checkout else workspace.cwd)
    text = f"{host.title.partition(' ')[0]} {_SAYINGS[kind]}"  # short, since it may be spoken
    # A missing desktop is worth one line in the log for each session, not one for each alert.
    alerts.send(
        hook.workspace.env, project, text, mode, log_problems=bool(hook.tell("alert problems", ["logged"]))
    )
    return Reply(notice=text) if host.shows_toasts else None
