"""How each host's idle session is made to take a turn.

Claude Code and OpenCode keep a waiter running, `mem hook --wait`. Codex is told from outside. Cursor has no way.
"""

from __future__ import annotations

import os

from memlib.base.programs import start_detached
from memlib.base.record import Json
from memlib.hosts.events import Event

WAKE_STATUS = 2  # a waiter that exits with it starts a turn with its standard error
WAIT_SECONDS = 86_400


def may_wait(event: Event) -> bool:
    """`claude -p` would not exit before its waiter does."""
    is_one_shot = event.host == "claude" and os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
    return event.kind in ("start", "stop") and not event.subagent and not is_one_shot


def starts_idle(event: Event) -> bool:
    """Other hosts report a start only when there is a prompt."""
    return event.host == "claude" and event.source != "compact"


def shows_prompt_context(host: str) -> bool:
    """Whether what a prompt hook says is sure to reach the model. Cursor does not document it."""
    return host != "cursor"


def find_waker(host: str) -> Json | None:
    """What `wake` needs. Call it in the session's own hook: a sender may have another PATH and other settings."""
    if host != "codex":
        return None
    import shutil

    # A relative entry would let a repository supply the program.
    program = shutil.which("codex", path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))
    env = {name: os.environ[name] for name in ("HOME", "PATH", "CODEX_HOME") if name in os.environ}
    return {"program": program, "env": env} if program else None


def wake(waker: Json, session: str, text: str) -> None:
    start_detached([waker["program"], "queue", f"--thread={session}", f"--message={text}"], waker["env"])
