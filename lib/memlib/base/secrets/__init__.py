"""Taking secrets out of text before it is stored.

Secrets are known by their form, by the name they are given or by the place they stand in, never by entropy alone,
so commit hashes and UUIDs stay. Each rule has a cheap cue word: most text has no pattern compiled or run for it.
"""

from __future__ import annotations

from memlib.base.secrets import formats, names, places
from memlib.base.text import MARKER

_MOST_PASSES = 4
_SHORTEST_TEXT = 7  # that can hold a name and its value, unlike most tools' and speakers' names


def redact(text: str, *, keep_lines: bool = False) -> tuple[str, list[str]]:
    """`text` with a marker in place of each secret, and what kinds of secret there were."""
    kinds: list[str] = []
    if len(text) < _SHORTEST_TEXT:
        return text, kinds
    for _ in range(_MOST_PASSES):  # until nothing changes, so that a text reads the same in every store
        lowered = _in_lower_ascii(text)
        finds = sorted(
            [*formats.find(text, lowered), *places.find(text, lowered), *names.find(text, lowered)],
            key=lambda find: find.start,
        )
        parts: list[str] = []
        done = 0
        for start, end, kind in finds:
            if start >= done:
                parts += [text[done:start], MARKER]
                kinds.append(kind)
            if keep_lines:
                parts.append("\n" * text.count("\n", max(start, done), end))
            done = max(done, end)
        if not parts:
            break
        text = "".join(parts) + text[done:]
    return text, list(dict.fromkeys(kinds))


def _in_lower_ascii(text: str) -> str:
    """Where cues are looked for. Any other character is a `?`, so each stays in its place."""
    plain = text.replace("İ", "I").replace("\u212a", "K")  # the Kelvin sign
    return plain.encode("ascii", "replace").lower().decode()
