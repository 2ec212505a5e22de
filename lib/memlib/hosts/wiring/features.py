"""The hooks that each feature needs in each host. OpenCode has none: its plugin forwards every event."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from memlib.base.record import Record
from memlib.base.text import choice
from memlib.hosts.waking import WAIT_SECONDS
from memlib.hosts.wiring.launch import WAITER


class Hook(Record):
    event: str
    matcher: str | None = None
    timeout: int = 10
    program: str = "mem hook"
    features: tuple[str, ...] = ()  # that its command names


_OWN_TOOLS = "mcp__mem__.*"
_CLAUDE = (
    Hook(event="SessionStart"),
    Hook(event="UserPromptSubmit"),
    Hook(event="PreToolUse", matcher=_OWN_TOOLS),
    Hook(
        event="PostToolUse", matcher=f"Read|Edit|MultiEdit|Write|NotebookEdit|Bash|apply_patch|{_OWN_TOOLS}"
    ),
    Hook(event="PostToolUseFailure", matcher="Bash"),
    Hook(event="Stop"),
    Hook(event="PreCompact"),
    Hook(event="SessionEnd", timeout=3),  # the most that Codex allows
)
# Part of the core, since any session may add a watch. With no mail to expect, a waiter exits at once.
_WAITERS = tuple(Hook(event=name, program=WAITER, timeout=WAIT_SECONDS) for name in ("SessionStart", "Stop"))

CORE = "memory"
FEATURES: dict[str, dict[str, tuple[Hook, ...]]] = {
    CORE: {
        "claude": _CLAUDE + _WAITERS,
        # Codex names the session in each MCP call, so nothing has to announce the call.
        "codex": tuple(hook for hook in _CLAUDE if hook.event not in ("PreToolUse", "PostToolUseFailure")),
        "cursor": (
            Hook(event="sessionStart"),
            Hook(event="beforeSubmitPrompt"),
            Hook(event="preToolUse", matcher="MCP:.*"),
            Hook(event="postToolUse"),
            Hook(event="postToolUseFailure"),
            Hook(event="preCompact"),
            Hook(event="stop"),
            Hook(event="sessionEnd"),
        ),
    },
    "gate": {
        "claude": (Hook(event="PreToolUse", program="mem-gate"),),
        "codex": (Hook(event="PreToolUse", program="mem-gate"),),
        "cursor": (Hook(event="preToolUse", program="mem-gate"),),
    },
    "chat": {},
    "alerts": {  # Cursor has no event for a wait
        "claude": (Hook(event="Notification", matcher="permission_prompt|elicitation_dialog"),),
        "codex": (Hook(event="PermissionRequest"),),
    },
}
_NAMED = ("chat", "alerts")  # these act at the core's events, so the hook must be told
HOOK_PROGRAMS = sorted(
    {hook.program for each in FEATURES.values() for hooks in each.values() for hook in hooks}
)


def choose_features(lists: Iterable[str]) -> list[str]:
    """The core, and the features named in comma-separated lists."""
    words = [word for each in lists for word in each.split(",") if word.strip()]
    names = {choice(word, (*FEATURES, "all"), "feature") for word in words}
    return [name for name in FEATURES if name == CORE or names & {name, "all"}]


def hooks_of(host: str, features: Sequence[str]) -> list[Hook]:
    named = tuple(name for name in _NAMED if name in features)
    hooks = [hook for feature in features for hook in FEATURES[feature].get(host, ())]
    return [hook if hook.program == "mem-gate" else hook.replace(features=named) for hook in hooks]
