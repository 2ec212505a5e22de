"""`mem why`: the conversations, memories and commits behind a file, a symbol or some lines."""

from __future__ import annotations

import os
import re
from contextlib import closing
from typing import NamedTuple

from memlib.base import times
from memlib.base.errors import InvalidInputError
from memlib.base.git import Checkout
from memlib.base.record import Record
from memlib.base.text import one_line, storable
from memlib.code.contents import MAX_BYTES, contents_of
from memlib.code.graph import Symbol
from memlib.history import git_log, prose, story
from memlib.history.current import current_history
from memlib.history.lines import MIN_TELLING_CHARACTERS
from memlib.history.passages import ID_CHARACTERS, Passage
from memlib.history.reasons import reason_in
from memlib.history.story import Event
from memlib.memories.anchors.about import memories_about
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Memory
from memlib.memories.scopes import require_checkout, visible_scopes
from memlib.sessions.authorship import Authorship, edits_of
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

MAX_COMMITS = 8
LATEST_COMMITS = 2  # kept whatever they say, as is the first
MAX_LOGGED = 200
MAX_LINES = 200
SUBJECT_CHARACTERS = 200
REASON_CHARACTERS = 500
CLOCK_SLACK_SECONDS = 300
_ANY_TIME = "9"


class Commit(Record):
    id: str
    author: str
    time: str
    summary: str
    reason: str = ""


class Why(Record):
    path: str
    line: int | None
    symbol: str | None
    conversations: list[Authorship]
    memories: list[Memory]
    commits: list[Commit]  # the latest first
    more_commits: int  # that were left out
    story: list[Event]  # the earliest first


class Place(NamedTuple):
    path: str
    first: int | None = None
    last: int | None = None


class _Code(NamedTuple):
    """What is asked about."""

    path: str
    line: int | None = None
    symbol: str | None = None
    lines: list[str] | None = None  # none for a whole file
    name: str = ""  # if a whole definition is meant
    is_unique: bool = True  # no other definition or file has that name


class _Past(NamedTuple):
    """What git says of it."""

    commits: list[str]  # the latest first
    paths: list[str]  # that the file has had
    until: str  # no later edit can have written these lines


def last_name(symbol: str) -> str:
    return re.split(r"\.|::", symbol)[-1]


def split_lines(text: str) -> Place:
    """Of NAME, NAME:LINE, NAME:LINE:COLUMN or NAME:FIRST-LAST."""
    match = re.fullmatch(r"(?s)(.*?)(?::(\d{1,9})(?:[-,](\d{1,9})|:\d+)?)?", text)
    assert match is not None
    return Place(match[1], *(int(each) if each else None for each in match.groups()[1:]))


def place_named(workspace: Workspace, text: str) -> Place | None:
    """None unless it names a file of this repository."""
    root, place = require_checkout(workspace).root, split_lines(text)
    for folder in (workspace.cwd, root):
        whole = os.path.realpath(os.path.join(folder, place.path.replace("\0", "")))
        if os.path.isfile(whole) and whole.startswith(root + "/"):
            return place._replace(path=whole.removeprefix(root + "/"))
    return None


def why_place(workspace: Workspace, place: Place) -> Why:
    checkout, path, line = require_checkout(workspace), place.path, place.first
    if line is None:
        return _why(
            workspace, _Code(path, is_unique=_has_own_name(checkout, path)), _file_log(checkout, path)
        )
    lines = _lines(checkout, path)
    last = min(line if place.last is None else place.last, line + MAX_LINES, len(lines))
    if not 1 <= line <= last:
        asked = f"{line}-{place.last}" if place.last is not None else line
        raise InvalidInputError(f"{path} has lines 1 to {len(lines)}, so not {asked}")
    texts = _telling(lines[line - 1 : last]) or _telling(lines[max(line - 3, 0) : last + 2])
    contents = Worktree(workspace, checkout).contents(path)
    symbol = next((f"{path}::{name}" for name in contents.around(line)), None) if contents else None
    return _why(workspace, _Code(path, line, symbol, texts), _blame(checkout, path, line, last))


def why_symbol(workspace: Workspace, symbol: Symbol, *, is_unique: bool) -> Why:
    checkout, path = require_checkout(workspace), symbol.path
    lines = _lines(checkout, path)
    own = lines[symbol.line - 1 : symbol.end_line]
    # A line that the file has elsewhere too may have been written for other code.
    elsewhere = {each.strip() for each in lines[: symbol.line - 1] + lines[symbol.end_line :]}
    texts = [each for each in _telling(own) if each.strip() not in elsewhere]
    texts = sorted(texts, key=lambda each: -len(each.strip()))[:MAX_LINES]
    past = _blame(checkout, path, symbol.line, symbol.end_line)
    past = past._replace(commits=list(dict.fromkeys([*_definition_log(checkout, symbol), *past.commits])))
    return _why(
        workspace, _Code(path, symbol.line, symbol.symbol, texts, last_name(symbol.symbol), is_unique), past
    )


def _why(workspace: Workspace, code: _Code, past: _Past) -> Why:
    db, passages, talks = workspace.db, [], []
    if history := current_history(workspace, conversations=True):
        with closing(history):
            passages = story.passages_about(history, code.path, code.lines, code.name, code.is_unique)
            # Git knows exactly which commits wrote some lines.
            passages = [each for each in passages if not each.is_commit or code.name or code.lines is None]
            talks = story.conversations_among(history, passages, code.path)
    edits = []
    if code.lines != []:
        edits = edits_of(
            db, visible_scopes(workspace), [code.path, *past.paths], code.lines or [], past.until
        )
    memories = memories_about(workspace, code.path, code.symbol or (None if code.line is None else "?"))
    commits = _commits(workspace, [*past.commits, *(each.id for each in passages if each.is_commit)])
    kept = _most_telling(commits, passages)
    events = [
        *story.conversation_events(db, talks, edits),
        *map(_commit_event, reversed(kept)),
        *map(story.memory_event, memories),
    ]
    return Why(
        path=code.path,
        line=code.line,
        symbol=code.symbol,
        conversations=edits,
        memories=memories,
        commits=kept,
        more_commits=len(commits) - len(kept),
        story=sorted(events, key=lambda each: each.time),
    )


def _lines(checkout: Checkout, path: str) -> list[str]:
    """Numbered as git numbers them."""
    if checkout.git("check-ignore", "--", f"./{path}"):
        raise InvalidInputError(
            f"git ignores {path}, so mem does not read its lines", "Ask about the whole file instead."
        )
    with open(os.path.join(checkout.root, path), encoding="utf-8", errors="replace", newline="\n") as file:
        return file.read(MAX_BYTES).removesuffix("\n").split("\n")


def _has_own_name(checkout: Checkout, path: str) -> bool:
    others = set((checkout.git("ls-files", "-z") or "").split("\0")) - {path}
    return os.path.basename(path) not in map(os.path.basename, others)


def _telling(lines: list[str]) -> list[str]:
    return [each for each in lines if len(each.strip()) >= MIN_TELLING_CHARACTERS]


def _commits(workspace: Workspace, hashes: list[str]) -> list[Commit]:
    """The latest first. They are read from git, since the index may not have come to them yet."""
    redactor, found = Redactor(workspace.db), []
    for each in (
        git_log.read_commits(require_checkout(workspace), list(dict.fromkeys(hashes))) if hashes else []
    ):
        message = redactor.redact(storable(each.message))[0]
        summary, reason = message.partition("\n")[0], reason_in(message, REASON_CHARACTERS)
        found.append(Commit(id=each.hash, author=each.author, time=each.time, summary=summary, reason=reason))
    return sorted(found, key=lambda each: each.time, reverse=True)


def _most_telling(commits: list[Commit], passages: list[Passage]) -> list[Commit]:
    weights = {each.id: story.weight(each) for each in passages}
    best = sorted(
        commits, key=lambda each: (weights.get(each.id, 0), prose.worth_of(each.reason)), reverse=True
    )
    kept = list(dict.fromkeys([*commits[:LATEST_COMMITS], *commits[-1:], *best]))[:MAX_COMMITS]
    return [each for each in commits if each in kept]


def _commit_event(commit: Commit) -> Event:
    return Event(
        kind=story.COMMIT,
        id=commit.id[:ID_CHARACTERS],
        time=commit.time,
        source=f"commit by {commit.author}",
        lines=[line for line in (one_line(commit.summary, SUBJECT_CHARACTERS), commit.reason) if line],
    )


def _file_log(checkout: Checkout, path: str) -> _Past:
    form = ["--name-only", "-z", f"-{MAX_LOGGED}", "--format=%x01%H"]
    log = checkout.git("log", "--follow", *form, "--", f":(literal){path}")
    entries = [entry.split("\0") for entry in (log or "").split("\x01")[1:]]
    paths = [name.strip() for each in entries for name in each[1:] if name.strip()]
    return _Past([each[0] for each in entries], paths, _ANY_TIME)


def _definition_log(checkout: Checkout, symbol: Symbol) -> list[str]:
    """Also the commits whose lines have since been rewritten, which blame does not show."""
    committed = checkout.blob("HEAD", symbol.path)  # its lines may have moved since
    name = symbol.symbol.removeprefix(f"{symbol.path}::")
    if not committed or not (span := contents_of(symbol.path, committed).spans.get(name)):
        return []
    form = ["--no-patch", "--no-merges", "--no-show-signature", f"-{MAX_LOGGED}", "--format=%H"]
    log = checkout.git("log", *form, f"-L{span.line},{span.end_line}:{symbol.path}")
    return re.findall(r"(?m)^[0-9a-f]{40,64}$", log or "")


def _blame(checkout: Checkout, path: str, first: int, last: int) -> _Past:
    form = ["--line-porcelain", "-w", "-M", "-C", f"-L{first},{last}"]
    blame = checkout.git("-c", "core.quotePath=false", "blame", *form, "--", path)
    commits, paths, moments = [], [], []
    for commit, block in re.findall(r"(?ms)^([0-9a-f]{40,64}) \d+ \d+.*?\n(.*?)(?:^\t|\Z)", blame or ""):
        fields = dict(line.partition(" ")[::2] for line in block.split("\n"))
        paths.append(fields["filename"])
        moments.append(int(fields["committer-time"]))
        if commit.strip("0"):  # zeros stand for what is not committed yet
            commits.append(commit)
    until = times.iso(max(moments) + CLOCK_SLACK_SECONDS) if moments else _ANY_TIME
    return _Past(commits, paths, until)
