"""The files that usually change together with one, in any language."""

from __future__ import annotations

import os
import re
from contextlib import closing

from memlib.base.record import Record
from memlib.code.roles import TEST, role_of
from memlib.history.current import current_history
from memlib.history.file_commits import ORDINARY, commits_of, files_of
from memlib.history.passages import History
from memlib.store.workspace import Workspace

MAX_COMMITS = 200  # the file's latest
MAX_FILES = 8  # and as many tests
LEAST_COMMITS = 2
LEAST_SHARE = 0.25
LEAST_TEST_SHARE = 0.15  # a test that is missed costs more than one that is run in vain
LEAST_LIFT = 3  # how much more often it changes with the file than without it
PRIOR_COMMITS = 3  # added to each count of chances, so that one or two commits prove little
BASE_COMMITS = 500  # the fewest that are read to tell how often a file changes anyway
_CHANGELOG = r"(?i)(?:^|/)(?:change_?log|changes|history|news|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?$"


class Companion(Record):
    path: str
    together: int  # how many commits changed both
    commits: int  # out of this many that changed the file asked about
    test: bool


def companions_of(workspace: Workspace, path: str) -> list[Companion]:
    """The most frequent first."""
    if not workspace.checkout or not (history := current_history(workspace)):
        return []
    with closing(history):
        return _companions(history, path)


def _companions(history: History, path: str) -> list[Companion]:
    own = commits_of(history, path)[:MAX_COMMITS]
    if len(own) < LEAST_COMMITS:
        return []
    since = min(own[-1], history.index.value("SELECT max(n) FROM passages") - BASE_COMMITS)
    everything = history.index.value(
        f"SELECT count(*) FROM passages p WHERE p.n >= :since AND {ORDINARY}",
        {"since": since, "root": history.root},
    )
    found: list[Companion] = []
    for other, rows in sorted(files_of(history, own).items(), key=lambda pair: (-len(pair[1]), pair[0])):
        share, is_test = len(rows) / (len(own) + PRIOR_COMMITS), role_of(other) == TEST
        if len(rows) < LEAST_COMMITS or share < (LEAST_TEST_SHARE if is_test else LEAST_SHARE):
            continue
        if (
            other == path
            or re.search(_CHANGELOG, other)
            or not os.path.isfile(os.path.join(history.root, other))
        ):
            continue
        apart = len(set(commits_of(history, other, since)) - rows)
        is_particular = len(rows) / len(own) >= LEAST_LIFT * apart / (everything - len(own) + PRIOR_COMMITS)
        if is_particular and sum(each.test == is_test for each in found) < MAX_FILES:
            found.append(Companion(path=other, together=len(rows), commits=len(own), test=is_test))
    return found
