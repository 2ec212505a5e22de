"""Codex's own memories: a handbook of task groups, and a summary of the user. A model writes both, so forms vary."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memlib.base.errors import NotFoundError
from memlib.exchange.importers import values
from memlib.exchange.importers.model import EVERYWHERE, Haul, Note, Place
from memlib.hosts.transcripts.places import children, folder
from memlib.store.workspace import Workspace

_HANDBOOK, _SUMMARY = "MEMORY.md", "memory_summary.md"
_FOLDERS = ("memories", "memories_v2")  # the second has a summary alone
_KINDS = {  # by a word of the heading
    "preference": "preference",
    "knowledge": "fact",
    "profile": "fact",
    "failure": "lesson",
    "tips": "lesson",
}
_DRAFTS = "what Codex wrote its memories from; `mem session sync` reads the conversations themselves"
_NOT_CARRIED = {
    "skills": "skills, which belong in your agent's own skills folder",
    **dict.fromkeys(("raw_memories.md", "rollout_summaries", "extensions"), _DRAFTS),
}
_ROUTING = re.compile(r"(?i)task\b|rollout.summary.files|keywords|what.s in memory")
_FIELD = re.compile(r"(?im)^[-*\s]*(?:scope|applies.to)\**:.*")
_APPLIES_TO = re.compile(r"(?im)^[-*\s]*applies.to\**:(.*?)(?:reuse_rule.*)?$")
_TASK_MARK = re.compile(r"(?i)[ \t]?\[Tasks? ?\d[^\]\n]{0,40}\](?!\()")
_OWN_FILES = re.compile(r"\bMEMORY\.md|memory_summary\.md|rollout_summaries/|(?i:^related skills?:)")
_PATH = re.compile(r"""[`"'](~?/[^`"'\n]+)|(?<![^\s=,(])(~?/[^;,()\n]+?)(?=[;,()]|\s+(?:and|or|~?/)|\s*$)""")


def read(workspace: Workspace, path: str | None, haul: Haul) -> None:
    start = path or folder(workspace.env, "CODEX_HOME", ".codex")
    named = os.path.basename(start) if values.is_markdown(start) else ""
    stores = [os.path.dirname(start)] if named else [start, *(os.path.join(start, name) for name in _FOLDERS)]
    for store in stores:
        paths = (os.path.join(store, name) for name in ([named] if named else [_HANDBOOK, _SUMMARY]))
        if files := list(filter(os.path.exists, paths)):
            _read_store(store, files, haul)
    if not haul.stores:
        raise NotFoundError(
            f"Codex keeps no memories in {start}", f"Give the folder that has its {_HANDBOOK}."
        )


def _read_store(store: str, files: list[str], haul: Haul) -> None:
    haul.begin(store)
    for file in files:
        with haul.trying(file):
            _read_file(file, re.sub(r"(?m)(?<![ \t])[ \t]+$", "", values.read_file(file, store)), haul)
    for other in children(store):
        if reason := _NOT_CARRIED.get(os.path.basename(other)):
            haul.leave(other, reason)


def _read_file(file: str, text: str, haul: Haul) -> None:
    is_summary = os.path.basename(file) == _SUMMARY
    for group, parts in _groups(re.sub(r"\A\s*v\d+\n", "", text)):
        whole = "\n".join(body for _, _, body in parts)
        place = EVERYWHERE if is_summary else _place(group or file, whole)
        days = re.findall(r"updated_at=[`\"]?(\d{4}-\d\d-\d\d(?:T[\d:.]+\d(?:Z|[+-]\d\d:\d\d)?)?)", whole)
        time = values.utc(max(days, default="")) or values.modified(file)
        for title, kind, body in _with_kinds(parts):
            name = f"{group or os.path.basename(file)}: {title or 'the start'}"
            if not kind:
                haul.leave(name, "text under a heading that mem does not know")
                continue
            for bullet in [body] if "profile" in title.lower() else values.bullets(body):
                said = _TASK_MARK.sub("", bullet).strip()
                if _OWN_FILES.search(said):
                    haul.leave(f"{name}: {said}", "a pointer into Codex's own memory files")
                elif not values.says_nothing(said):
                    haul.items.append(
                        Note(place, f"{place.name} {said}", f"{name}: {said}", said, kind, created=time)
                    )


def _groups(text: str) -> Iterator[tuple[str, list[tuple[int, str, str]]]]:
    """Each task group's name, and its sections. What precedes the first has no name."""
    name, parts = "", list[tuple[int, str, str]]()
    for level, heading, body in values.sections(text, 6):
        title = heading.strip("*_: ")
        if named := re.match(r"(?i)task group\b[*:\s-]*(.*)", title):
            yield name, parts
            name, parts, level, title = named[1], [], 0, ""
        parts.append((level, title, body))
    yield name, parts


def _with_kinds(parts: list[tuple[int, str, str]]) -> Iterator[tuple[str, str, str]]:
    """The title, kind and text of each section that does more than help Codex find its way."""
    above: list[tuple[int, str]] = []
    for level, title, body in parts:
        named = next((kind for word, kind in _KINDS.items() if word in title.lower()), "")
        above = [each for each in above if 0 < each[0] < level]
        inherited = above[-1][1] if above else ""
        kind = "routing" if _ROUTING.match(title) else named or inherited
        is_index = any(each == "index" for _, each in above) or title.lower().endswith("in memory")
        above.append((level, "index" if is_index else kind))
        said = body if title else _FIELD.sub("", body)
        if kind != "routing" and not is_index and said.strip():
            yield title, kind, said


def _place(group: str, text: str) -> Place:
    """The folders that it applies to, or else those in which its tasks were done."""
    stated = _folders(" ; ".join(_APPLIES_TO.findall(text)))
    folders = stated or _folders(" ; ".join(re.findall(r"\bcwd=([^,;)\n]+)", text)))
    return Place(", ".join(folders) or group, folders)


def _folders(text: str) -> tuple[str, ...]:
    paths = ((quoted or bare).rstrip("*. ") for quoted, bare in _PATH.findall(text[:10_000]))
    return tuple(dict.fromkeys(os.path.normpath(os.path.expanduser(path)) for path in paths))
