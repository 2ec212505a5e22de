"""Splitting a Markdown account of a session into memories."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator

from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.base.text import one_line
from memlib.memories import writes
from memlib.memories.content import Cleaner
from memlib.memories.scopes import scope_to_write
from memlib.store.workspace import Workspace
from memlib.upkeep.related import SUMMARY_TAG

SUMMARY = "summary"
KINDS = {
    SUMMARY: "fact",
    "convention": "convention",
    "decision": "decision",
    "gotcha": "lesson",
    "preference": "preference",
}
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_BULLET = re.compile(r" ?([-*+]|\d+[.)])(\s+|$)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_NOTHING = re.compile(r"(?i)\W*(none|n/a|nothing)?\W*")
Line = tuple[str, bool]  # and whether it is code


def _lines(markdown: str) -> Iterator[Line]:
    fence = ""
    for line in markdown.splitlines():
        mark = match[1] if (match := _FENCE.match(line)) else ""
        yield line, bool(fence or mark)
        fence = ("" if mark.startswith(fence) else fence) if fence else mark


def _sections(markdown: str) -> list[tuple[str, str | None, list[Line]]]:
    """Each with its title, and the key of KINDS that the title names."""
    sections: list[tuple[str, str | None, list[Line]]] = [("", None, [])]
    level = 0
    for line, is_code in _lines(markdown):
        if heading := None if is_code else _HEADING.match(line):
            name = heading[2].strip("#*_: \t").lower().removesuffix("s")
            if name in KINDS or not sections[-1][1] or len(heading[1]) <= level:
                sections.append((heading[2], name if name in KINDS else None, []))
                level = len(heading[1])
                continue
        sections[-1][2].append((line, is_code))
    return sections


def _items(lines: list[Line]) -> Iterator[str]:
    """One for each bullet or paragraph, with what is nested under it, and the subheading above it."""
    items: list[list[str]] = []
    topic, after_gap = "", True
    for line, is_code in lines:
        if not is_code and (heading := _HEADING.match(line)):
            topic, after_gap = heading[2].strip("#: \t") + ": ", True
            continue
        bullet = None if is_code else _BULLET.match(line)
        if bullet or (line.strip() and (not items or (after_gap and not is_code and not line[0].isspace()))):
            items.append([topic + line[bullet.end() if bullet else 0 :]])
        elif items:
            items[-1].append(line)
        after_gap = not line.strip()
    return ("\n".join([first, textwrap.dedent("\n".join(rest))]).strip() for first, *rest in items)


def split_sections(markdown: str, warn: Callable[[str], None]) -> list[tuple[str, str]]:
    """The key of KINDS and the text of each memory."""
    found = []
    for title, name, lines in _sections(markdown):
        whole = "\n".join(line for line, _ in lines).strip()
        if name:
            texts = [whole] if name == SUMMARY else _items(lines)
            found += [(name, text) for text in texts if not _NOTHING.fullmatch(text)]
        elif whole:
            warn(
                f"skipped the text {f'under {one_line(title, 60)!r}' if title else 'before the first heading'}"
            )
    if not found:
        raise InvalidInputError(
            "there is nothing under a heading that mem knows",
            "Use headings such as `## Summary`, `## Conventions`, `## Decisions`, `## Gotchas` and `## Preferences`.",
        )
    return found


def add_sections(workspace: Workspace, markdown: str, scope: str | None, shared: Json) -> dict[str, bool]:
    """Save all of them or none. Returns each id, and whether it was there already."""
    cleaner, memories = Cleaner(workspace), []
    for name, text in split_sections(cleaner.clean(text=markdown)["text"], workspace.warn):
        tags = list(shared.get("tags", []))
        if name == SUMMARY:
            tags.append(SUMMARY_TAG)
        memories.append(shared | cleaner.clean(text=text, kind=KINDS[name], tags=tags))
    place = {"scope": scope_to_write(workspace, scope)}
    saved: dict[str, bool] = {}
    with writes.changing(workspace) as source:
        for fields in memories:
            saved.setdefault(*writes.save(workspace.db, fields | place, source))
    return saved
