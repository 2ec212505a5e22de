"""Thoth: a folder for each project, with Markdown files, domain rules and a SQLite file."""

from __future__ import annotations

import os
import re
from collections import defaultdict

from memlib.base import coerce, times
from memlib.base.dates import parse_time
from memlib.base.errors import NotFoundError
from memlib.exchange.front_matter import read_front_matter, read_toml
from memlib.exchange.importers import thoth_entries, values
from memlib.exchange.importers.model import EVERYWHERE, Conversation, Haul, Note, Place, Triple
from memlib.exchange.importers.tables import Tables, number, opened
from memlib.hosts.transcripts.places import children, document, files_under
from memlib.hosts.transcripts.types import RawTurn
from memlib.store.workspace import Workspace

_RULES = "a gate rule or ignore list, which is written differently in mem; see `mem rule add --help`"
_NOT_CARRIED = {
    "rules.ignore": _RULES,
    "skills": "skills, which belong in your agent's own skills folder",
    "chroma": "conversations in ChromaDB; `mem session sync` reads the transcripts themselves",
    "config.toml": "settings; `mem config list` shows mem's own",
}
_RULE_FILES = ("rules.user.toml", "rules.project.toml")
_SIGNS = (*thoth_entries.FILES, *_RULE_FILES, "episodes.db")
_STATES = {"proposed": "proposed", "deprecated": "forgotten"}


def read(workspace: Workspace, path: str | None, haul: Haul) -> None:
    here = [workspace.cwd, *([workspace.checkout.root] if workspace.checkout else [])]
    named = path or os.path.expanduser(workspace.env.get("THOTH_ROOT", ""))
    if named:
        starts = [inner if os.path.isdir(inner := os.path.join(named, ".thoth")) else os.path.abspath(named)]
    else:
        starts = [os.path.join(folder, ".thoth") for folder in (*here, os.path.expanduser("~"))]
    roots = [root for start in starts for root in (start, *children(os.path.join(start, "projects")))]
    for root in dict.fromkeys(roots):
        if any(os.path.exists(os.path.join(root, name)) for name in (*_SIGNS, "domain")):
            haul.begin(root)
            _read_root(os.path.realpath(root), _place(root, workspace.cwd), haul)
    if not haul.stores:
        raise NotFoundError(
            f"there is no Thoth store in {' or '.join(dict.fromkeys(starts))}", "Give its path."
        )


def _place(root: str, cwd: str) -> Place:
    parent, name = os.path.split(root)

    def fits(folder: str, _: str) -> bool:
        return re.sub("[^a-z0-9]+", "-", "/".join(folder.lower().split("/")[-2:])).strip("-") == name.strip(
            "-"
        )

    if os.path.basename(parent) == "projects" and name != ".thoth":
        listed = document(os.path.join(os.path.dirname(parent), "projects.json")).get(name)
        return Place(name, (listed,) if isinstance(listed, str) else (), fits=fits)
    if root == os.path.expanduser("~/.thoth") or os.path.isdir(os.path.join(root, "projects")):
        return EVERYWHERE
    return Place(root, (parent if name == ".thoth" else cwd,))


def _read_root(root: str, place: Place, haul: Haul) -> None:
    thoth_entries.read(root, place, haul)
    for file in filter(values.is_markdown, files_under(os.path.join(root, "domain"), "")):
        with haul.trying(file):
            _domain_rule(file, root, place, haul)
    if os.path.exists(episodes := os.path.join(root, "episodes.db")):
        with haul.trying(episodes), opened(episodes) as tables:
            _triples(tables, root, place, haul)
            _conversations(tables, root, place, haul)
            if any(tables.rows("episodes", "id")):
                haul.leave(episodes, "Thoth's log of events")
    for path in children(root):
        if (name := os.path.basename(path)) in _NOT_CARRIED:
            haul.leave(path, _NOT_CARRIED[name])
        elif name in _RULE_FILES:
            with haul.trying(path):
                rules = read_toml(values.read_file(path, root), path).get("rules")
                for rule in rules if isinstance(rules, dict) else ():
                    haul.leave(f"{path}: {rule}", _RULES)


def _domain_rule(file: str, root: str, place: Place, haul: Haul) -> None:
    """Worded and tagged as `mem domain sync` would, so that a later sync takes it over."""
    fields, body = read_front_matter(values.read_file(file, root), file)
    given = {name: str(value) for name, value in fields.items() if value}
    title, _, rest = body[2:].partition("\n") if body.startswith("# ") else ("", "", body)
    tags = [
        given.get("context", ""),
        given.get("kind", ""),
        *coerce.as_texts(fields.get("tags") or [], "tags"),
    ]
    state = _STATES.get(given.get("status", "").lower(), "active")
    time = values.utc(given.get("remote_updated_at") or given.get("last_synced", "")) or values.modified(file)
    haul.items.append(
        Note(place, file, file, values.paragraphs(title, rest), "domain", state, tags, created=time)
    )
    if "source_uri" in given:
        haul.leave(file, "a domain rule's link to its source; `mem domain sync` makes it again")


def _triples(tables: Tables, root: str, place: Place, haul: Haul) -> None:
    columns = "id subject predicate object valid_from valid_to confidence source created_at"
    for row in tables.rows("kg_triples", columns):
        name = f"fact {row['id']} of {place.name}"
        with haul.trying(name):
            created = values.epoch(row["created_at"], 1e9) or times.now()
            end = parse_time(row["valid_to"], end_of_day=True) if row["valid_to"] else None
            start = parse_time(row["valid_from"]) if row["valid_from"] else min(created, end or created)
            parts, key = (row["subject"], row["predicate"], row["object"]), f"{root} fact {row['id']}"
            haul.items.append(
                Triple(place, f"{key} {parts}", name, parts, start, end and max(start, end), created)
            )
            if row["source"] or number(row["confidence"] or "1") != 1:
                haul.leave(name, "a fact's confidence and source")


def _conversations(tables: Tables, root: str, place: Place, haul: Haul) -> None:
    sessions = defaultdict(list)
    for row in tables.rows("turns", "id session_id turn_number role content at_unix_ns"):
        with haul.trying(f"turn {row['id']} of {place.name}"):
            role = row["role"].lower() if row["role"].lower() in ("user", "tool", "system") else "assistant"
            turn = RawTurn(row["id"], role, row["content"], values.epoch(row["at_unix_ns"], 1e9))
            sessions[row["session_id"]].append((number(row["turn_number"]), turn))
    for session, numbered in sessions.items():
        turns = [turn for _, turn in sorted(numbered, key=lambda each: each[0])]
        haul.items.append(
            Conversation(place, f"{root} session {session}", f"session {session}", session, turns)
        )
