"""What a memory's feedback adds up to."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.memories.model import Memory

PRIOR = 2.0  # a Beta(2, 2) prior: a new memory stands at 0.5, and no single verdict settles it
FADING = 0.9  # what each verdict leaves of the earlier ones, so that a long record cannot outweigh a change of mind
STRONG = 0.7  # three verdicts in favour
UNTESTED = 0.5
QUARANTINE = 0.3  # three against
GUESSES = ("prediction", "behavior")


def posterior_mean(weights: Sequence[float]) -> float:
    """Of verdicts, oldest first."""
    support = total = 0.0
    for weight in weights:
        kept = FADING ** abs(weight)
        support, total = support * kept + max(weight, 0), total * kept + abs(weight)
    return round((PRIOR + support) / (2 * PRIOR + total), 3)


def is_advice(memory: Memory) -> bool:
    return bool(memory.when) or memory.kind in GUESSES


def treatment(memory: Memory, rivals: Sequence[str] = ()) -> str:
    """`rivals` are the ids of memories that say otherwise."""
    if memory.state != "active":
        return "do not follow it"
    if rivals:
        return f"conflicts with {' and '.join(rivals)}: ask the user"
    if memory.confidence >= STRONG:
        return "strong: follow it silently"
    if memory.kind in GUESSES or memory.confidence < UNTESTED:
        return "weak: ask the user before following it"
    return "weak: check that it applies, or ask"
