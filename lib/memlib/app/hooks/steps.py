"""What mem does at each event, step by step. A step's module is loaded only for the events that use it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from memlib.app.hooks import held
from memlib.app.hooks.hook import Hook
from memlib.base import deadlines, faults
from memlib.hosts import get_host
from memlib.hosts.replies import NOT_WORKING, Reply
from memlib.store import visits


class Step(NamedTuple):
    run: Callable[[Hook], Reply | None]  # its reply must fit `hook.room`
    switch: str = ""  # the setting that turns it off


def _at_start() -> list[Step]:
    from memlib.app.hooks import background, brief, chat, history, mail, shared_files

    return [
        Step(mail.track),
        Step(brief.forget_what_was_told),
        Step(chat.attend, "chat.enabled"),
        Step(background.resume_watches),
        Step(shared_files.read_in),
        Step(background.announce_pitfalls, "hooks.notices"),
        Step(brief.brief, "hooks.start"),
        Step(history.queue_update),
        Step(background.count_start),
        Step(background.make_up_captures),
        Step(background.queue_sync, "remote.url"),
        Step(mail.rest),
    ]


def _at_subagent_start() -> list[Step]:
    from memlib.app.hooks import brief

    return [Step(brief.pins, "hooks.start")]


def _at_prompt() -> list[Step]:
    from memlib.app.hooks import (
        alerts,
        background,
        brief,
        chat,
        corrections,
        history,
        mail,
        nudge,
        prompt,
        wrap_up,
    )

    return [
        Step(alerts.begin_turn),
        Step(wrap_up.call_off),
        Step(mail.track),
        Step(chat.attend, "chat.enabled"),
        Step(brief.owed_brief, "hooks.prompt"),
        Step(held.hand_over),
        Step(background.resume_watches),
        Step(background.make_up_captures),
        Step(mail.at_prompt),
        Step(background.announce_pitfalls, "hooks.notices"),
        Step(prompt.recall, "hooks.prompt"),
        Step(corrections.notice, "hooks.prompt"),
        Step(history.at_prompt, "hooks.history"),
        Step(nudge.remind_to_save, "hooks.prompt"),
    ]


def _before_tool() -> list[Step]:
    from memlib.app.hooks import own_tools

    return [Step(own_tools.announce_call, "hooks.tool")]


def _after_tool() -> list[Step]:
    from memlib.app.gate import after_tool
    from memlib.app.hooks import alerts, brief, corrections, files, history, lessons, mail, own_tools

    return [
        Step(mail.track),
        Step(after_tool.learn),
        Step(alerts.note_work),
        Step(brief.owed_brief, "hooks.tool"),
        Step(held.hand_over),
        Step(files.note_touched, "hooks.tool"),
        Step(files.recall, "hooks.tool"),
        Step(lessons.recall, "hooks.tool"),
        Step(corrections.notice, "hooks.prompt"),
        Step(history.after_tool, "hooks.history"),
        Step(own_tools.announce_saves, "hooks.tool"),
    ]


def _before_compaction() -> list[Step]:
    from memlib.app.hooks import background, brief

    return [Step(brief.forget_what_was_told), Step(background.queue_capture, "hooks.stop")]


def _at_stop() -> list[Step]:
    from memlib.app.hooks import alerts, background, chat, mail, missed, own_tools, workflows, wrap_up

    return [
        Step(missed.report),
        Step(background.queue_capture, "hooks.stop"),
        Step(chat.attend, "chat.enabled"),
        Step(background.queue_sync, "remote.url"),
        Step(held.drop),
        Step(workflows.report_open_steps, "hooks.stop"),
        Step(mail.at_stop, "hooks.stop"),
        Step(wrap_up.finish),
        Step(mail.rest),
        Step(own_tools.announce_saves, "hooks.stop"),
        Step(alerts.done),  # last, since a step before it may keep the agent going
    ]


def _while_waiting() -> list[Step]:
    from memlib.app.hooks import alerts

    return [Step(alerts.waiting)]


def _at_end() -> list[Step]:
    from memlib.app.hooks import background, mail

    return [
        Step(mail.track),
        Step(held.drop),
        Step(background.queue_capture, "hooks.stop"),
        Step(background.queue_sync, "remote.url"),
    ]


STEPS: dict[str, Callable[[], list[Step]]] = {
    "start": _at_start,
    "subagent_start": _at_subagent_start,
    "prompt": _at_prompt,
    "before_tool": _before_tool,
    "after_tool": _after_tool,
    "before_compaction": _before_compaction,
    "stop": _at_stop,
    "waiting": _while_waiting,
    "end": _at_end,
}


def answer(hook: Hook, settle: Callable[[Reply], None]) -> Reply:
    """`settle` is told what has been said so far."""
    hook.pool_features()
    event, config = hook.event, hook.workspace.config
    if not hook.note(lambda: _is_first_delivery(hook), True) or event.kind not in STEPS:
        return Reply()
    is_held = event.kind in get_host(event.host).takes_no_context_at
    with hook.db.holding_worker():
        for step in STEPS[event.kind]():
            if deadlines.seconds_left() <= 0:  # the host has had its answer
                break
            if not step.switch or config.flag(step.switch):
                before = hook.reply
                _take(step, hook)
                if hook.reply is not before:
                    settle(_said(hook))
    return held.hold(hook, _said(hook)) if is_held else _said(hook)


def _is_first_delivery(hook: Hook) -> bool:
    event = hook.event
    if not visits.arrive(hook.db, event.session, event.host, event.cwd, event.transcript, event.fingerprint):
        return False
    return not get_host(event.host).overlaps_events or bool(
        visits.tell(hook.db, event.session, "event", [str(event.fingerprint)])
    )


def _said(hook: Hook) -> Reply:
    return hook.reply if hook.workspace.config.flag("hooks.notices") else hook.reply.replace(notice="")


def _take(step: Step, hook: Hook) -> None:
    """A step that fails costs only its own part."""
    try:
        if reply := step.run(hook):
            hook.reply = hook.reply.joined(reply)
    except Exception as error:
        if hook.workspace.env.get("MEM_DEBUG"):
            raise
        name = f"{step.run.__module__.rpartition('.')[2]}.{step.run.__name__}"
        faults.record_error(hook.workspace.paths, f"{hook.event.host} {hook.event.name} {name}", error)
        if hook.event.kind == "start" and NOT_WORKING.notice not in hook.reply.notice:
            hook.reply = hook.reply.joined(NOT_WORKING)
