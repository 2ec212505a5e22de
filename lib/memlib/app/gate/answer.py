"""Answering one before-tool event for `mem-gate`. A read that no rule matches never opens the database."""

from __future__ import annotations

import os
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from memlib.app.hooks import boundary
from memlib.base import paths, pauses
from memlib.base.record import Json
from memlib.gate import presence
from memlib.gate.decision import Call, intent_of
from memlib.hosts import get_host, host_name
from memlib.hosts.actions import Action, action_of
from memlib.hosts.events import Event, read_event
from memlib.hosts.replies import Reply
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.app.hooks.hook import Hook

_SQLITE_HEADER = b"SQLite format 3\0"
_UNCHECKED = Reply(
    decision="ask", reason="mem gate: this call could not be checked in time. `mem doctor` may say why."
)


def answer_call(delivery: boundary.Delivery, *, is_alone: bool = True) -> str:
    """What to print. This never raises. It is not alone if another thread may have the database open."""
    return boundary.answer_event(delivery, partial(_answer, glance=is_alone), unchecked=_UNCHECKED)


def explain_call(delivery: boundary.Delivery) -> Json:
    """What the gate would do, changing nothing. Approvals are left out, as looking one up uses it."""
    event = read_event(host_name(delivery.host), delivery.raw)
    places, reply = paths.locate(delivery.env, delivery.db), Reply()
    if pauses.is_resting(places, delivery.env):
        reasons = ["mem is paused or disabled"]
    elif event.kind != "before_tool":
        reasons = ["the gate answers only before-tool events of its own host"]
    else:
        with closing(Workspace(event.cwd, places.db, env=delivery.env)) as workspace:
            _glance_at_database(workspace)
            reply, reasons = _judge(workspace, event, rehearsing=True)
            reasons += workspace.warnings
    decision = reply.decision or ("advise" if reply.context else "pass")
    return {"intent": intent_of(action_of(event)), "decision": decision, "reasons": reasons}


def _answer(workspace: Workspace, event: Event, *, glance: bool) -> Reply:
    if event.kind != "before_tool":
        return Reply()
    presence.note_run(workspace)
    if glance:
        _glance_at_database(workspace)
    reply = _judge(workspace, event, rehearsing=False)[0]
    if reply.context and event.kind in get_host(event.host).takes_no_context_at:
        from memlib.app.hooks.held import hold

        reply = hold(_hook(workspace, event, rehearsing=False), reply)
    if get_host(event.host).has_tool_hooks and not reply.decision and _teaches(action_of(event)):
        from memlib.app.gate.after_tool import learn_ahead

        boundary.settle(reply)
        learn_ahead(_hook(workspace, event, rehearsing=False))
    return reply if workspace.config.flag("hooks.notices") else reply.replace(notice="")


def _judge(workspace: Workspace, event: Event, *, rehearsing: bool) -> tuple[Reply, list[str]]:
    """Both the gate and `--explain` decide here. They differ only in whether anything is recorded."""
    workspace.author = "agent"
    if workspace.config.text("gate.mode") == "off":
        return Reply(), ["`gate.mode` is off"]
    action = action_of(event)
    call = Call(workspace, action, event.session, f"{event.session} {event.subagent}".strip())
    if objection := call.objection():
        from memlib.app.gate.objections import block

        # Looking for an approval needs the database, which may be slow.
        reason = "mem gate: a check stops this call, and there was no time to say more. Try again."
        boundary.settle(Reply(decision=objection.decision, reason=reason))
        reply = block(_hook(workspace, event, rehearsing), action, objection)
        return (reply, [reply.reason]) if reply else (Reply(), ["a person approved it"])
    boundary.settle(Reply())  # only advice is left
    if _may_be_pitfall(workspace, action.command):
        from memlib.app.gate.pitfalls import stop_once

        if reply := stop_once(_hook(workspace, event, rehearsing), action.command, rehearsing=rehearsing):
            return reply, [reply.reason]
    if not call.changes_things and not call.rules:
        return Reply(), ["no rule matches, and it needs no recall"]
    from memlib.app.gate.advice import advice_for

    reply, reasons = Reply(), []
    for reason, advice in advice_for(_hook(workspace, event, rehearsing), call):
        reply = reply.joined(advice)
        reasons.append(reason)
    return reply, reasons or ["no check objects, and there is nothing new to tell"]


def _teaches(action: Action) -> bool:
    """Whether it may be an edit, a recall or a save."""
    return action.kind == "edit" or "mem " in action.command


def _may_be_pitfall(workspace: Workspace, command: str) -> bool:
    """The worker lists the words of each sure pitfall, a line for each, in a file beside the database."""
    try:
        with open(f"{workspace.paths.db}.pitfalls", encoding="utf-8", errors="replace") as hints:
            return any(all(word in command for word in line.split()) for line in hints)
    except OSError:
        return False


def _hook(workspace: Workspace, event: Event, rehearsing: bool) -> Hook:
    from memlib.app.gate.rehearsal import Rehearsal
    from memlib.app.hooks.hook import Hook

    return (Rehearsal if rehearsing else Hook)(workspace, event)


def _glance_at_database(workspace: Workspace) -> None:
    """Reports a ruined file for far less than opening it costs. It must not be open yet, or its locks would drop."""
    if os.path.isfile(path := workspace.paths.db):
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            if file.read(len(_SQLITE_HEADER)) not in (b"", _SQLITE_HEADER):
                workspace.warn(str(workspace.db.damaged("it is not a database")))
