"""claude-mem: one SQLite file, in which a model has described nearly every step of every session."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memlib.base.errors import InvalidInputError
from memlib.exchange.importers.model import Conversation, Haul, Note, Place
from memlib.exchange.importers.tables import Row, Tables, opened
from memlib.exchange.importers.values import paragraphs, utc
from memlib.hosts.transcripts.places import document
from memlib.hosts.transcripts.types import RawTurn
from memlib.store.workspace import Workspace

KEPT = {"decision": 100, "lesson": 50}  # for each project
_VARIABLE = "CLAUDE_MEM_DATA_DIR"
_OWN_PROJECT = "observer-sessions"  # where its own model runs
_NO_WORDS = "[media prompt]"
_COMMON = "id memory_session_id project merged_into_project created_at"
_OBSERVATION = "type title subtitle narrative text facts concepts files_read files_modified"
_SUMMARY = "request investigated learned completed next_steps notes"


class _Observation(NamedTuple):
    note: Note  # a `fact` if it was saved by hand, and of no kind if it is routine
    title: str
    is_trap: bool
    turn: RawTurn


def read(workspace: Workspace, path: str | None, haul: Haul) -> None:
    path = path or _data_folder(workspace)
    path = os.path.join(path, "claude-mem.db") if os.path.isdir(path) else path
    with opened(path) as tables:
        if not {"observations", "sdk_sessions"} <= tables.names:
            raise InvalidInputError(f"{path} is not a claude-mem database")
        haul.begin(path)
        _Reader(tables, haul).read()


def _data_folder(workspace: Workspace) -> str:
    usual = os.path.expanduser("~/.claude-mem")
    settings = document(os.path.join(usual, "settings.json"))
    settings = nested if isinstance(nested := settings.get("env"), dict) else settings
    folder = os.path.expanduser(str(workspace.env.get(_VARIABLE) or settings.get(_VARIABLE) or usual))
    return os.path.join(folder, "claude-mem.db")


class _Reader:
    def __init__(self, tables: Tables, haul: Haul) -> None:
        self._tables, self._haul = tables, haul
        self._sessions = list(tables.rows("sdk_sessions", "content_session_id memory_session_id project"))
        self._session_ids = {row["memory_session_id"]: row["content_session_id"] for row in self._sessions}
        self._observations = defaultdict[str, list[_Observation]](list)
        self._turns = defaultdict[str, defaultdict[str, list[RawTurn]]](lambda: defaultdict(list))
        self._folders = defaultdict[str, set[str]](set)

    def read(self) -> None:
        for row in self._tables.rows("observations", f"{_COMMON} {_OBSERVATION}"):
            with self._haul.trying(f"observation {row['id']}"):
                self._observation(row)
        for row in self._tables.rows("session_summaries", f"{_COMMON} {_SUMMARY}"):
            with self._haul.trying(f"summary {row['id']}"):
                self._summary(row)
        self._prompts()
        for project in sorted(self._observations.keys() | self._turns.keys()):
            if project == _OWN_PROJECT:
                self._haul.leave(project, "claude-mem's record of its own work")
            else:
                self._project(project)

    def _session_of(self, row: Row) -> str:
        return self._session_ids.get(row["memory_session_id"]) or row["memory_session_id"] or "unknown"

    def _observation(self, row: Row) -> None:
        name, project, time = f"observation {row['id']}", _project_of(row), utc(row["created_at"])
        if row["type"] == "sensitive":
            self._haul.leave(name, "an observation that claude-mem marked as sensitive")
            return
        by_hand, is_trap = row["subtitle"] == "Manual memory", "gotcha" in _listed(row["concepts"])
        if not (text := _text(row, by_hand)):
            return
        changed, looked_at = _listed(row["files_modified"]), _listed(row["files_read"])
        self._folders[project].update(
            folder for file in (*changed, *looked_at) for folder, _ in _splits(file, row["project"])
        )
        about = [
            path
            for file in changed or looked_at
            for path in [rest for _, rest in _splits(file, row["project"])] or [file]
        ]
        kind = "fact" if by_hand else _lasting_kind(row["type"], is_trap)
        key, session = f"{row['id']} {row['created_at']}", self._session_of(row)
        note = Note(Place(project), key, name, text, kind, created=time, session=session, about=about)
        turn = RawTurn(name, "summary", text, time, files=changed)
        title = (row["title"] or text).strip().casefold()
        self._observations[project].append(_Observation(note, title, is_trap, turn))

    def _summary(self, row: Row) -> None:
        parts = {part.replace("_", " ").capitalize(): row[part].strip() for part in _SUMMARY.split()}
        if text := paragraphs(*(f"{label}: {said}" for label, said in parts.items() if said)):
            turn = RawTurn(f"summary {row['id']}", "summary", text, utc(row["created_at"]))
            self._turns[_project_of(row)][self._session_of(row)].append(turn)

    def _prompts(self) -> None:
        projects = {row["content_session_id"]: _project_of(row) for row in self._sessions}
        for row in self._tables.rows("user_prompts", "id content_session_id prompt_text created_at"):
            name, session = f"prompt {row['id']}", row["content_session_id"]
            with self._haul.trying(name):
                if session not in projects:
                    self._haul.leave(name, "a prompt whose session is gone, so its project is not known")
                elif row["prompt_text"].strip() not in ("", _NO_WORDS):
                    turn = RawTurn(name, "user", row["prompt_text"], utc(row["created_at"]))
                    self._turns[projects[session]][session].append(turn)

    def _project(self, project: str) -> None:
        roots = sorted(each for each in self._folders[project] if os.path.exists(os.path.join(each, ".git")))
        place = Place(project, tuple(roots), fits=lambda root, _: os.path.basename(root) == project)
        kept = _lasting(self._observations[project])
        for note, _, _, turn in self._observations[project]:
            if note.key in kept:
                self._haul.items.append(note._replace(place=place))
                continue
            self._turns[project][str(note.session)].append(turn)
            if note.kind:
                self._haul.leave(
                    note.name, "an older or repeated decision or lesson; it is in the archive only"
                )
        for session, turns in self._turns[project].items():
            turns.sort(key=lambda turn: (turn.time or "", turn.role != "user"))
            self._haul.items.append(
                Conversation(place, f"{project} {session}", f"session {session}", session, turns)
            )


def _project_of(row: Row) -> str:
    """A worktree's is `parent/worktree`."""
    return (row.get("merged_into_project") or row["project"]).partition("/")[0]


def _listed(value: str) -> list[str]:
    """A JSON array, or in older rows one bare item."""
    try:
        items = json.loads(value)
    except (ValueError, RecursionError):
        items = value
    items = items if isinstance(items, list) else [items]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def _text(row: Row, by_hand: bool) -> str:
    title, story = row["title"].strip(), row["narrative"] or row["text"]
    if by_hand:  # its title may be only the text's start
        return paragraphs("" if story.strip().startswith(title.removesuffix("...")) else title, story)
    facts = "\n".join(f"- {fact}" for fact in _listed(row["facts"]))
    return paragraphs(title, story or row["subtitle"], facts)


def _splits(file: str, project: str) -> Iterator[tuple[str, str]]:
    """Each way to cut an absolute path after the project's folder, of which only the name is recorded."""
    parts = file.split("/")
    for at in range(1, len(parts) - 1 if os.path.isabs(file) else 0):
        if parts[at] in project.split("/"):
            yield "/".join(parts[: at + 1]), "/".join(parts[at + 1 :])


def _lasting_kind(type: str, is_trap: bool) -> str:
    """Most discoveries only say what the code shows, so one lasts only if it is marked as a trap."""
    if type == "decision":
        return "decision"
    return "lesson" if type == "bugfix" or is_trap else ""


def _lasting(observations: list[_Observation]) -> set[str]:
    """The keys of all that was saved by hand, and of the newest of each lasting kind, traps first."""
    kept = {each.note.key for each in observations if each.note.kind == "fact"}
    for kind, limit in KEPT.items():
        oldest_first = sorted(
            (each for each in observations if each.note.kind == kind),
            key=lambda each: each.note.created or "",
        )
        distinct = {each.title: each for each in oldest_first}.values()
        ranked = sorted(
            distinct, key=lambda each: (kind == "lesson" and each.is_trap, each.note.created or "")
        )
        kept.update(each.note.key for each in ranked[-limit:])
    return kept
