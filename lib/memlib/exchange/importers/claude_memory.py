"""Claude Code's auto memory: for each project, an index and a Markdown file for each topic."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.exchange.front_matter import read_front_matter
from memlib.exchange.importers import values
from memlib.exchange.importers.model import EVERYWHERE, Haul, Note, Pair, Place
from memlib.hosts.transcripts.places import children, document, files_under, folder
from memlib.store.workspace import Workspace

_KINDS = {"feedback": "preference"}
_FIELDS = ("name", "description", "type", "originsessionid", "modified", "node_type")
_POINTER = re.compile(r"(?m)^[ \t]*[-*+][ \t]+\**\[[^\]\n]{1,300}\]\(([^)\n]{1,300})\).*\n?")
_SLUG_LENGTH = 200  # a longer one is cut there, and ends in a hash


def read(workspace: Workspace, path: str | None, haul: Haul) -> None:
    start = path or folder(workspace.env, "CLAUDE_CONFIG_DIR", ".claude")
    projects = [start, *children(start), *children(os.path.join(start, "projects"))]
    stores = {
        store: _place(os.path.basename(project))
        for project in projects
        if os.path.isdir(store := os.path.join(project, "memory"))
    }
    shared = document(os.path.join(start, "settings.json")).get("autoMemoryDirectory")
    if isinstance(shared, str) and os.path.isdir(shared := os.path.expanduser(shared)):
        stores[shared] = EVERYWHERE
    if path and not stores and any(map(values.is_markdown, children(path))):
        project = os.path.basename(os.path.dirname(path))
        stores[path] = _place(project) if project.startswith("-") else Place(path, (workspace.cwd,))
    if not stores:
        raise NotFoundError(f"there is no auto memory in {start}", "Give the path of a `memory` folder.")
    for store, place in stores.items():
        haul.begin(store)
        _read_store(os.path.realpath(store), place, haul)


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _place(slug: str) -> Place:
    def fits(root: str, _: str) -> bool:
        return _slug(root)[:_SLUG_LENGTH] == slug[:_SLUG_LENGTH]

    return Place(slug, tuple(_spelt_by(slug, "/")), fits=fits)


def _spelt_by(slug: str, parent: str) -> Iterator[str]:
    """A slug cannot be decoded, since any sign became a dash. So follow the folders that agree with it."""
    for child in children(parent):
        if f"{slug}-".startswith(f"{_slug(child)}-") and os.path.isdir(child):
            yield from [child] if _slug(child) == slug else _spelt_by(slug, child)


def _read_store(store: str, place: Place, haul: Haul) -> None:
    keys, mentions = {}, list[tuple[str, str]]()
    for file in files_under(store, ""):
        if not values.is_markdown(file):
            if not os.path.basename(file).startswith("."):
                haul.leave(file, "a file that is not Markdown")
            continue
        with haul.trying(file):
            fields, body = _parse(values.read_file(file, store), file)
            time = values.utc(fields.get("modified", "")) or values.modified(file)
            note = Note(place, file, file, body, created=time, session=fields.get("originsessionid"))
            if not fields:
                haul.items += _by_heading(note, store)
                continue
            kind, summary = (
                fields.get("type", "").lower(),
                fields.get("description") or fields.get("name", ""),
            )
            text = values.paragraphs("" if summary in body else summary, body)
            haul.items.append(note._replace(text=text, kind=_KINDS.get(kind, "fact"), tags=[kind]))
            keys[os.path.basename(file)[:-3]] = keys[fields.get("name", "")] = file
            mentions += [(file, name) for name in re.findall(r"\[\[([^\[\]\n]{1,200})\]\]", body)]
            for field in sorted(fields.keys() - _FIELDS):
                haul.leave(f"{file}: {field}", "a field of the front matter that mem has no place for")
    haul.pairs += [Pair(file, keys[name]) for file, name in mentions if name in keys]


def _parse(text: str, name: str) -> tuple[dict[str, str], str]:
    try:
        fields, body = read_front_matter(text, name)
    except InvalidInputError:  # a model often leaves a colon unquoted
        fields, body = values.plain_front_matter(text)
    if isinstance(nested := fields.pop("metadata", None), dict):
        fields = {key.lower(): value for key, value in nested.items()} | fields
    return {key: str(value).strip() for key, value in fields.items() if value}, body


def _by_heading(whole: Note, store: str) -> Iterator[Note]:
    """Older files hold many topics, and the index may hold notes between its pointers."""
    text = whole.text
    if os.path.basename(whole.key).lower() == "memory.md":
        text = _POINTER.sub(
            lambda line: "" if os.path.isfile(os.path.join(store, line[1])) else line[0], text
        )
    for _, title, body in values.sections(text, 2):
        if body:
            key, name = f"{whole.key} {title}", f"{whole.name}: {title}"
            yield whole._replace(key=key, name=name, text=values.paragraphs(title, body))
