"""The hooks that each feature needs in each host. OpenCode has none: its plugin forwards every event."""

from __future__ import annotations

from collections.abc import Iterable

from memlib.base.errors import InvalidInputError
from memlib.base.record import Record
from memlib.base.text import choice


class Hook(Record):
    event: str
    matcher: str | None = None
    timeout: int = 10
    program: str = "mem hook"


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

CORE = "memory"
FEATURES: dict[str, dict[str, tuple[Hook, ...]]] = {
    CORE: {
        "claude": _CLAUDE,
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
}
_OPTIONAL = ("gate", "chat", "alerts")
HOOK_PROGRAMS = sorted(
    {hook.program for each in FEATURES.values() for hooks in each.values() for hook in hooks}
)


def choose_features(lists: Iterable[str]) -> list[str]:
    """The core, and the features named in comma-separated lists."""
    words = [word for each in lists for word in each.split(",") if word.strip()]
    names = {choice(word, (CORE, *_OPTIONAL, "all"), "feature") for word in words}
    if missing := sorted(names - {*FEATURES, "all"}):
        raise InvalidInputError(
            f"this release of mem has no {' or '.join(missing)}",
            "Leave it out; `--with all` wires every feature that there is.",
        )
    return [name for name in FEATURES if name == CORE or names & {name, "all"}]


def hooks_of(host: str, features: Iterable[str]) -> list[Hook]:
    return [hook for feature in features for hook in FEATURES[feature].get(host, ())]
