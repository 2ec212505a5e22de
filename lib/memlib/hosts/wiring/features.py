"""What setup can wire, and the hooks that serve it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from memlib.base.record import Record
from memlib.base.text import choice

CORE = "memory"
FEATURES = (CORE, "gate", "chat", "alerts")
_NAMED = ("chat", "alerts")  # these act at the core's events, so the hook must be told


class Hook(Record):
    event: str
    matcher: str | None = None
    timeout: int = 10
    program: str = "mem hook"
    features: tuple[str, ...] = ()  # that its command names
    is_frequent: bool = False  # so it goes to the MCP server, where the host allows
    is_lookout: bool = False  # it is told of that, so that mem notices prompts that do not arrive


def choose_features(lists: Iterable[str]) -> list[str]:
    """The core, and the features named in comma-separated lists."""
    words = [word for each in lists for word in each.split(",") if word.strip()]
    names = {choice(word, (*FEATURES, "all"), "feature") for word in words}
    return [name for name in FEATURES if name == CORE or names & {name, "all"}]


def hooks_of(by_feature: Mapping[str, Sequence[Hook]], features: Sequence[str]) -> list[Hook]:
    named = tuple(name for name in _NAMED if name in features)
    hooks = [hook for feature in features for hook in by_feature.get(feature, ())]
    return [hook if hook.program == "mem-gate" else hook.replace(features=named) for hook in hooks]
