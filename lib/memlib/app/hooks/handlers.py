"""What mem does at each event."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.base.errors import explain
from memlib.hosts.replies import Reply
from memlib.store import visits

# For each kind of event, its steps in order, each with the setting that switches it off. A step is a function of a
# module in this folder, which is loaded only then. It takes the Hook and may return a Reply that fits `hook.room`.
STEPS: dict[str, list[tuple[str, str]]] = {
    "start": [
        ("mail.track", ""),
        ("briefing.forget_what_was_told", ""),
        ("chat.attend", "chat.enabled"),
        ("watches.resume", ""),
        ("shared_files.read_in", ""),
        ("briefing.brief", "hooks.start"),
        ("consolidation.count_start", ""),
        ("remote.queue", "remote.url"),
        ("mail.rest", ""),
    ],
    "prompt": [
        ("alerts.begin_turn", ""),
        ("wrap_up.call_off", ""),
        ("mail.track", ""),
        ("chat.attend", "chat.enabled"),
        ("briefing.owed_brief", "hooks.prompt"),
        ("watches.resume", ""),
        ("mail.at_prompt", ""),
        ("at_prompt.recall", "hooks.prompt"),
        ("nudge.remind_to_save", "hooks.prompt"),
    ],
    "before_tool": [("own_tools.announce_call", "hooks.tool")],
    "after_tool": [
        ("mail.track", ""),
        ("gate_learning.learn", ""),
        ("alerts.note_work", ""),
        ("briefing.owed_brief", "hooks.tool"),
        ("at_files.recall", "hooks.tool"),
        ("lessons.recall", "hooks.tool"),
        ("own_tools.announce_saves", "hooks.tool"),
    ],
    "before_compaction": [("briefing.forget_what_was_told", ""), ("capture.queue", "hooks.stop")],
    "stop": [
        ("capture.queue", "hooks.stop"),
        ("chat.attend", "chat.enabled"),
        ("remote.queue", "remote.url"),
        ("workflows.report_open_steps", "hooks.stop"),
        ("mail.at_stop", "hooks.stop"),
        ("wrap_up.finish", ""),
        ("mail.rest", ""),
        ("own_tools.announce_saves", "hooks.stop"),
        ("alerts.done", ""),  # last, since a step before it may keep the agent going
    ],
    "waiting": [("alerts.waiting", "")],
    "end": [("mail.track", ""), ("capture.queue", "hooks.stop"), ("remote.queue", "remote.url")],
}


def answer(hook: Hook) -> Reply:
    hook.pool_features()
    event, config = hook.event, hook.workspace.config
    if not hook.note(
        lambda: visits.arrive(
            hook.db, event.session, event.host, event.cwd, event.transcript, event.fingerprint
        ),
        True,
    ):
        return Reply()
    for step, switch in STEPS.get(event.kind, ()):
        if not switch or config.flag(switch):
            _take(step, hook)
    return hook.reply if config.flag("hooks.notices") else hook.reply.replace(notice="")


def _take(step: str, hook: Hook) -> None:
    module, _, name = step.partition(".")
    try:
        if reply := getattr(__import__(f"memlib.app.hooks.{module}", fromlist=[name]), name)(hook):
            hook.reply = hook.reply.joined(reply)
    except Exception as error:
        if hook.reply == Reply():
            raise
        hook.workspace.warn(
            str(explain(error))
        )  # what earlier steps marked as given, such as mail, must arrive
