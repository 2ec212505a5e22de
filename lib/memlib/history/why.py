"""`mem why`: the conversations, memories and commits behind a file or some of its lines."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from memlib.base import times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.git import Checkout
from memlib.base.record import Record
from memlib.code.contents import MAX_BYTES
from memlib.memories.anchors.about import memories_about
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Memory
from memlib.memories.scopes import require_checkout, visible_scopes
from memlib.sessions.authorship import Authorship, edits_of
from memlib.store.workspace import Workspace

MAX_COMMITS = 5
MAX_LINES = 200
MIN_TELLING_CHARACTERS = 6  # a line such as `}` or `else:` could have come from any edit
CLOCK_SLACK_SECONDS = 300


class Commit(Record):
    id: str
    author: str
    time: str
    summary: str


class Why(Record):
    path: str
    line: int | None
    symbol: str | None
    conversations: list[Authorship]
    memories: list[Memory]
    commits: list[Commit]


class _History(NamedTuple):
    commits: list[Commit]
    paths: list[str]  # that the file has had
    until: str  # no later edit can have written these lines


def why(workspace: Workspace, place: str) -> Why:
    """`place` is PATH, PATH:LINE or PATH:FIRST-LAST."""
    checkout = require_checkout(workspace)
    match = re.fullmatch(r"(?s)(.*?)(?::(\d{1,9})(?:[-,](\d{1,9})|:\d+)?)?", place)
    assert match is not None
    path = _inside(workspace, checkout, match[1])
    line, symbol = int(match[2]) if match[2] else None, None
    texts: list[str] = []
    if line is None:
        history = _file_history(checkout, path)
    else:
        with open(
            os.path.join(checkout.root, path), encoding="utf-8", errors="replace", newline="\n"
        ) as file:
            lines = file.read(MAX_BYTES).removesuffix("\n").split("\n")
        last = min(int(match[3] or line), line + MAX_LINES, len(lines))
        if not 1 <= line <= last:
            raise InvalidInputError(f"{path} has lines 1 to {len(lines)}, so not {place.rpartition(':')[2]}")
        history = _blame(checkout, path, line, last)
        for reach in (0, 2):
            texts = texts or [
                each
                for each in lines[max(line - 1 - reach, 0) : last + reach]
                if len(each.strip()) >= MIN_TELLING_CHARACTERS
            ]
        contents = Worktree(workspace, checkout).contents(path)
        symbol = next((f"{path}::{name}" for name in contents.around(line)), None) if contents else None
    asked_in_vain = line is not None and not texts
    edits = (
        []
        if asked_in_vain
        else edits_of(workspace.db, visible_scopes(workspace), [path, *history.paths], texts, history.until)
    )
    memories = memories_about(workspace, path, symbol or (None if line is None else "?"))
    return Why(
        path=path, line=line, symbol=symbol, conversations=edits, memories=memories, commits=history.commits
    )


def _inside(workspace: Workspace, checkout: Checkout, path: str) -> str:
    for folder in (workspace.cwd, checkout.root):
        whole = os.path.realpath(os.path.join(folder, path.replace("\0", "")))
        if os.path.isfile(whole) and whole.startswith(checkout.root + "/"):
            return whole.removeprefix(checkout.root + "/")
    raise NotFoundError(f"there is no file {path[:200]} in this repository", "Give PATH or PATH:LINE.")


def _file_history(checkout: Checkout, path: str) -> _History:
    log = checkout.git(
        "log",
        "--follow",
        "--name-only",
        "-z",
        f"-{MAX_COMMITS}",
        "--format=%x01%H%x00%an%x00%at%x00%s",
        "--",
        f":(literal){path}",
    )
    entries = [entry.split("\0") for entry in (log or "").split("\x01")[1:]]
    commits = [
        Commit(id=each[0], author=each[1], time=times.iso(int(each[2])), summary=each[3]) for each in entries
    ]
    return _History(commits, [name.strip() for each in entries for name in each[4:] if name.strip()], "9")


def _blame(checkout: Checkout, path: str, first: int, last: int) -> _History:
    blame = checkout.git(
        "-c",
        "core.quotePath=false",
        "blame",
        "--line-porcelain",
        "-w",
        "-M",
        "-C",
        f"-L{first},{last}",
        "--",
        path,
    )
    commits: dict[str, Commit] = {}
    paths, moments = [], []
    for commit, block in re.findall(r"(?ms)^([0-9a-f]{40,64}) \d+ \d+.*?\n(.*?)(?:^\t|\Z)", blame or ""):
        fields = dict(line.partition(" ")[::2] for line in block.split("\n"))
        paths.append(fields["filename"])
        moments.append(int(fields["committer-time"]))
        if commit.strip("0"):  # zeros stand for what is not committed yet
            written = times.iso(int(fields["author-time"]))
            commits[commit] = Commit(
                id=commit, author=fields["author"], time=written, summary=fields["summary"]
            )
    until = times.iso(max(moments) + CLOCK_SLACK_SECONDS) if moments else "9"
    return _History(list(commits.values())[:MAX_COMMITS], paths, until)
