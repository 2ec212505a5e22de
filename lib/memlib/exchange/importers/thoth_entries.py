"""Thoth's facts, preferences and lessons: Markdown with an entry under each third-level heading."""

from __future__ import annotations

import os
import re
from collections import defaultdict

from memlib.exchange.importers import values
from memlib.exchange.importers.model import Haul, Note, Place
from memlib.hosts.transcripts.values import parsed

FILES = {
    "MEMORY.md": ("fact", "active"),
    "USER.md": ("preference", "active"),
    "LESSONS.md": ("lesson", "active"),
    "MEMORY.pending.md": ("fact", "proposed"),
    "LESSONS.pending.md": ("lesson", "proposed"),
    "LESSONS.quarantined.md": ("lesson", "quarantined"),
}
_STARTER_TAGS = {"thoth", "init", "bootstrap"}
_COMMENTED_ENTRY = re.compile(r"(?ms)^[ \t]*<!--(?:(?!-->|<!--).)*?^[ \t]*###[ \t](?:(?!<!--).)*?-->")
_FIELD = re.compile(r"(?im)^[ \t]*(tags|scope(?=:[ \t]*(?:always|on[-_]demand)[ \t]*$)):(.*)\n?")
_REMARK = re.compile(
    r"(?im)^[ \t]*<!--[ \t]*((?:suggested_)?enforcement|block_message|success):(.*)-->[ \t]*\n?"
)


def read(root: str, place: Place, haul: Haul) -> None:
    history = _history(root, haul)
    for name, (kind, state) in FILES.items():
        if os.path.exists(file := os.path.join(root, name)):
            with haul.trying(file):
                text = _COMMENTED_ENTRY.sub("", values.read_file(file, root))
                for level, title, body in values.sections(text, 3):
                    if level == 3:
                        dates = sorted(history[title]) or [values.modified(file)]
                        note = Note(
                            place, f"{root} {kind} {title}", f"{place.name}: {title}", "", kind, state
                        )
                        _entry(note._replace(created=dates[0], updated=dates[-1]), title, body, haul)
                    elif re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", "", body).strip():
                        haul.leave(f"{file}: {title or 'the start'}", "text that is in no `###` entry")


def _history(root: str, haul: Haul) -> defaultdict[str, list[str]]:
    dates = defaultdict(list)
    if os.path.exists(file := os.path.join(root, "memory-history.jsonl")):
        with haul.trying(file):
            for line in values.read_file(file, root).split("\n"):
                event = parsed(line.encode()) or {}
                if time := values.epoch(str(event.get("at_unix") or ""), 1):
                    dates[str(event.get("title")).strip()].append(time)
    return dates


def _entry(note: Note, title: str, body: str, haul: Haul) -> None:
    pattern = _REMARK if note.kind == "lesson" else _FIELD
    fields = {name.lower(): value.strip() for name, value in pattern.findall(body)}
    body = pattern.sub("", body).strip()
    if set(re.findall(r"[\w-]+", fields.get("tags", ""))) >= _STARTER_TAGS:
        haul.leave(note.name, "a note that Thoth's setup wrote, on how to use Thoth")
        return
    if note.kind != "lesson":
        haul.items.append(note._replace(text=values.paragraphs(title, body), tags=[fields.get("tags", "")]))
        if note.kind == "fact" and not fields.get("scope", "").lower().startswith("on"):
            haul.leave(note.name, "being shown in every session; pin the few facts that need it")
        return
    counts = [*map(int, re.findall(r"\d{1,9}", fields.get("success", ""))), 0, 0]
    text = values.paragraphs(body or title, fields.get("block_message", "").replace("--&gt;", "-->"))
    haul.items.append(note._replace(text=text, when=[title], signals=values.signals_from(*counts[:2])))
    if any(
        fields.get(name, "advise").lower() != "advise" for name in ("enforcement", "suggested_enforcement")
    ):
        haul.leave(note.name, "a lesson's enforcement; `mem rule add ID --from MEMORY` makes a rule of it")
