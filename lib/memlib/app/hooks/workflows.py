"""A session that stops with a workflow's steps open is told so once, as are the user and the log."""

from __future__ import annotations

from memlib.app.hooks.hook import NOTICE_CHARACTERS, Hook
from memlib.base.text import count, framed, one_line, printable
from memlib.gate.workflows import Workflow, take_unreported
from memlib.hosts.replies import Reply

_SHOWN_CHARACTERS = 2_000
_ADVICE = (
    "You are stopping with workflow steps open. Do them, and call mem's `gate` tool with `advance` after each; "
    "or `abandon` the workflow with a reason. If you are waiting for the user, say which steps remain."
)


def _left(workflow: Workflow) -> str:
    return f"`{workflow.name}` has {count(len(workflow.open_steps), 'open step')}: {'; '.join(workflow.open_steps)}"


def report_open_steps(hook: Hook) -> Reply | None:
    if hook.event.subagent:
        return None
    unreported: list[Workflow] = hook.note(lambda: take_unreported(hook.db, hook.session), [])
    if not (left := [_left(each) for each in unreported]):
        return None
    # In frames, so that it is never captured as the user's words.
    steps = framed("Open steps.", one_line(". ".join(left), _SHOWN_CHARACTERS))
    follow_up = f"{framed('A reminder from mem.', _ADVICE)}\n{steps}"
    hook.log("workflow", f"stopped while {one_line('. '.join(left), _SHOWN_CHARACTERS)}", [], follow_up)
    notice = one_line("; ".join(left), 2 * NOTICE_CHARACTERS)
    return Reply(follow_up=follow_up, notice=printable(f"mem: the workflow {notice}"))
