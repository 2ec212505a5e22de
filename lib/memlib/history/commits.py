"""Bringing a worktree's commits into the index, newest first."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from memlib.base.git import Checkout
from memlib.base.text import storable
from memlib.history import git_log, prose, tokens
from memlib.history.file_commits import SWEEP_FILES
from memlib.history.git_log import LoggedCommit
from memlib.history.lines import Change
from memlib.history.model import without_trailers
from memlib.history.passages import FIX, FIX_WORTH, REVERT, store_changes, store_tokens
from memlib.history.quotes import message_lines
from memlib.history.tables import HistoryIndex
from memlib.search.terms import extra_terms
from memlib.store.connection import as_list
from memlib.store.redactions import Redactor

BATCH = 500
MAX_LISTED_FILES = 200
ITEM_SHARE = 0.6  # a list says what was done, more often than why
KIND_WORTH = {REVERT: 0.4, FIX: FIX_WORTH, "": 0.0}

_REVERT = r"(?i)(?:\w+(?:\(.*?\))?: )?(?:revert|roll ?back|back out)\b|[^\n]*\n\nThis reverts commit "
# As a verb or a label, after any ticket or area: "error fix" is a thing.
_FIX = (
    r"(?i)(?:^|[:,;\])-] |\b(?:and|to|more|#?\d+) )(?:(?:bug|hot)?fix(?:e[sd])?|prevent(?:s|ed)?|avoid(?:s|ed)?)\b"
    r"|\b(?:bug|regression)\b"
)
_CHORE = (
    r"(?i)^(?:(?:chore|style|docs?|tests?|ci)\b[^ ]*:|(?:bump|release|rename|prepare"
    r"|merge|wip|fixup!|squash!|v?\d+\.\d+)\b)"
    r"|\b(?:typos?|spelling|whitespace|lint(?:er|ing)?|fmt|formatting|changelog"
    r"|address\w* .{0,20}(?:comments|feedback)"
    r"|fix(?:e[sd])? (?:the )?(?:tests?|build|ci))\b"
)


def kind_of(message: str) -> str:
    subject = message.partition("\n")[0]
    if re.match(_REVERT, message):
        return REVERT
    return FIX if re.search(_FIX, subject) and not re.search(_CHORE, subject) else ""


def _worth(message: str, kind: str) -> float:
    subject, _, body = message.partition("\n")
    if kind != REVERT and re.search(_CHORE, subject):
        return 0
    worths = [each.worth * (ITEM_SHARE if prose.is_item(each.text) else 1) for each in prose.paragraphs(body)]
    return prose.combined([prose.worth_of(subject), max(worths, default=0), KIND_WORTH[kind]])


def follow_head(index: HistoryIndex, checkout: Checkout) -> None:
    """Note which commits the worktree contains now. The cost goes with how far its head has moved."""
    head, depth = checkout.commit(), git_log.shallow_ends(checkout)
    known = index.rows("SELECT head, depth FROM heads WHERE root = ?", (checkout.root,))
    if known == [(head, depth)]:
        return
    gained = lost = None
    if head and known and known[0][0] and known[0][1] == depth:
        gained, lost = (
            git_log.commits_in(checkout, head, known[0][0]),
            git_log.commits_in(checkout, known[0][0], head),
        )
    is_afresh = gained is None or lost is None
    if is_afresh:
        gained, lost = git_log.commits_in(checkout, head) if head else [], []
    if gained is None or lost is None:
        return  # git is missing or stalled
    with index.write():
        if is_afresh:
            gone = [root for root in index.column("SELECT root FROM heads") if not os.path.isdir(root)]
            index.run_many("DELETE FROM heads WHERE root = ?", [(root,) for root in [*gone, checkout.root]])
        if known and known[0][1] != depth:  # what was the oldest commit has parents now, and so a diff
            index.run_many("DELETE FROM passages WHERE id = ?", [(each,) for each in known[0][1].split()])
        worktree = index.value(
            "INSERT INTO heads (root, head, depth) VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET head = ?2, depth = ?3 RETURNING n",
            (checkout.root, head, depth),
        )
        # Oldest first, so that a higher row is a later commit.
        index.run(
            "INSERT OR IGNORE INTO passages (id) SELECT value FROM json_each(?)", (as_list(gained[::-1]),)
        )
        rows = "SELECT n FROM passages WHERE id IN (SELECT value FROM json_each(?2))"
        index.run(
            f"DELETE FROM contained WHERE worktree = ?1 AND passage IN ({rows})", (worktree, as_list(lost))
        )
        index.run(f"INSERT OR IGNORE INTO contained SELECT ?1, n FROM ({rows})", (worktree, as_list(gained)))


def read_batch(index: HistoryIndex, checkout: Checkout, redactor: Redactor) -> bool:
    """False if no commit was waiting."""
    waiting = dict(
        index.rows(
            "SELECT id, p.n FROM passages p INDEXED BY unread_commits CROSS JOIN contained c ON c.passage = p.n"
            " AND c.worktree = (SELECT n FROM heads WHERE root = ?) WHERE time IS NULL ORDER BY p.n DESC LIMIT ?",
            (checkout.root, BATCH),
        )
    )
    if not waiting or not (logged := git_log.read_commits(checkout, list(waiting))):
        return False
    cut_off = git_log.shallow_ends(checkout).split()  # each seems to add every file
    commits = [
        each._replace(
            message=redactor.redact(storable(each.message))[0],
            paths=[] if each.hash in cut_off else each.paths,
        )
        for each in logged
    ]
    kinds = {each.hash: kind_of(each.message) for each in commits}
    worths = {
        each.hash: _worth(each.message, kinds[each.hash]) if 0 < len(each.paths) <= SWEEP_FILES else 0
        for each in commits
    }
    changes = git_log.read_changes(checkout, [name for name, worth in worths.items() if worth])
    with index.write():
        for commit in commits:
            row, kind, worth = waiting[commit.hash], kinds[commit.hash], worths[commit.hash]
            index.run(
                "UPDATE passages SET time = ?, kind = ?, worth = ?, files = ?, author = ?, message = ? WHERE n = ?",
                (commit.time, kind, worth, len(commit.paths), storable(commit.author), commit.message, row),
            )
            _store_files(index, row, commit, changes.get(commit.hash, {}))
            if worth:
                store_tokens(index, row, _tokens(commit, list(changes.get(commit.hash, {}).values())))
        # Together and by rising row, since otherwise the full-text index is flushed for each.
        index.run_many(
            "INSERT INTO passages_fts (rowid, text, terms) VALUES (?, ?, ?)",
            sorted((waiting[each.hash], *_searched_words(each.message)) for each in commits),
        )
    return True


def _searched_words(message: str) -> tuple[str, str]:
    """The subject counts twice. Trailers do not count, or every commit would be about its co-author."""
    subject, _, body = message.partition("\n")
    text = f"{subject}\n{without_trailers(body)}"
    return text, f"{subject} {extra_terms(text)}"


def _store_files(index: HistoryIndex, row: int, commit: LoggedCommit, changes: dict[str, Change]) -> None:
    if len(commit.paths) <= MAX_LISTED_FILES:
        store_changes(index, row, {path: changes.get(path) for path in commit.paths})
    index.run_many(
        "INSERT OR IGNORE INTO renames VALUES (?, ?, ?)",
        [(new, old, row) for new, old in commit.renames.items()],
    )


def _tokens(commit: LoggedCommit, changes: Sequence[Change]) -> set[str]:
    quote = "\n".join(message_lines(commit.message))
    return {
        *tokens.word_tokens(quote),
        *tokens.headline_tokens(quote),
        *tokens.tokens_of(tokens.STATED, tokens.names_in(quote)),
        *tokens.tokens_of(tokens.CHANGED, (name for change in changes for name in change.names)),
    }
