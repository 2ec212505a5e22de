"""TheHook: a Markdown file for each session, inside the project."""

from __future__ import annotations

import os

from memlib.base import files
from memlib.base.errors import NotFoundError
from memlib.exchange.importers import values
from memlib.exchange.importers.model import Conversation, Haul, Note, Place
from memlib.hosts.transcripts.types import RawTurn
from memlib.store.workspace import Workspace

_KINDS = {"convention": "convention", "decision": "decision", "gotcha": "lesson"}
_STUBS = ("Extraction timeout.", "Extraction empty transcript.")


def read(workspace: Workspace, path: str | None, haul: Haul) -> None:
    starts = [path] if path else [workspace.cwd, *([workspace.checkout.root] if workspace.checkout else [])]
    tried = [os.path.join(start, below) for start in starts for below in (".thehook/sessions", "sessions")]
    found = [each for each in tried if os.path.isdir(each) and (path or ".thehook" in each)]
    if path and os.path.basename(path) == "sessions" and os.path.isdir(path):
        found.append(path)
    if not found:
        raise NotFoundError(f"there is no folder {tried[0]}", "Run it in the project, or give its path.")
    store = os.path.dirname(found[0])
    project = os.path.dirname(store)
    haul.begin(found[0])
    for file in filter(values.is_markdown, files.listing(found[0])):
        with haul.trying(file):
            _session(file, values.read_file(file, store), Place(project, (project,)), haul)
    if os.path.exists(options := os.path.join(project, "thehook.yaml")):
        haul.leave(options, "settings; `mem config list` shows mem's own")


def _session(file: str, text: str, place: Place, haul: Haul) -> None:
    fields, body = values.plain_front_matter(text)
    name, by_hand = os.path.basename(file), fields.get("transcript_path") == "manual-save"
    session = fields.get("session_id") or name.removesuffix(".md")
    time = values.utc(fields.get("timestamp", "")) or values.modified(file)
    parts = [part for part in values.sections(body, 2) if part[2]]
    if any(title.lower() == "summary" and content.startswith(_STUBS) for _, title, content in parts):
        haul.leave(name, "a session whose extraction failed; `mem session sync` reads the transcript")
        return
    for level, title, content in parts:
        word = title.lower().strip(" :*").removesuffix("s")
        if not level and not by_hand:
            if body != content:
                haul.leave(name, "a model's remark before the sections")
                continue
            word = "summary"  # the model wrote no sections
        if word == "summary" and not by_hand:
            if not values.says_nothing(content):
                turns = [RawTurn(f"summary {name}", "summary", content, time)]
                haul.items.append(Conversation(place, f"{session} {name}", name, session, turns))
            continue
        for each in values.bullets(content) if word in _KINDS else [content]:
            if not values.says_nothing(each):
                said = values.paragraphs("" if word in (*_KINDS, "summary") else title, each)
                kind, key = _KINDS.get(word, "fact"), f"{session} {said}"
                haul.items.append(Note(place, key, name, said, kind, created=time, session=session))
