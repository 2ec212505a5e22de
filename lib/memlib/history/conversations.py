"""Bringing the archive's conversations into the index."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from memlib.base import times
from memlib.base.git import Checkout
from memlib.gate.shell.commands import parse
from memlib.gate.shell.intent import is_write
from memlib.history import episodes, git_log, prose, tokens
from memlib.history.episodes import Episode
from memlib.history.lines import Change, marks_of
from memlib.history.passages import CORRECTION, lines_of, store_changes, store_tokens
from memlib.history.tables import HistoryIndex
from memlib.hosts.edits import Edit, edits_in
from memlib.hosts.transcripts.calls import is_shell
from memlib.sessions.model import Turn
from memlib.sessions.reads import turns_of
from memlib.store.connection import as_list
from memlib.store.database import Database

BATCH = 20
MANY_NAMES = 10
MIN_WORTH = 0.2
MIN_TASK_WORTH = 0.35
RULE_WORTH = 0.5  # a typed request that is this firm counts as a correction does
SHELL_WRITE_DAYS = 7  # a commit that comes later is not taken to show a command's work
_PATH = r"[\w@.-][\w@./-]{0,200}\.\w{1,10}"


def waiting_sessions(
    index: HistoryIndex, db: Database, scope: str | None, folder: str | None
) -> dict[int, str]:
    """Drop the conversations that are no longer there. Returns those that have news, latest first, with stamps."""
    present = dict(
        db.rows(
            "SELECT n, key || ' ' || turns || ' ' || ended FROM sessions"
            " WHERE scope = ?1 AND (?2 IS NULL OR instr(cwd || '/', ?2 || '/') = 1)"
            " AND state = 'active' AND parent IS NULL AND turns ORDER BY ended DESC",
            (scope, folder),
        )
    )
    known = dict(index.rows("SELECT n, stamp FROM sessions_read"))
    drop_sessions(index, [n for n, stamp in known.items() if not _has_grown(stamp, present.get(n))])
    return {n: stamp for n, stamp in present.items() if known.get(n) != stamp}


def _has_grown(before: str, now: str | None) -> bool:
    """Or stayed as it was. After a restore, the same row may be another conversation."""
    if now is None:
        return False
    (key, turns, _), (key_now, turns_now, _) = before.rsplit(" ", 2), now.rsplit(" ", 2)
    return key == key_now and int(turns) <= int(turns_now)


def drop_sessions(index: HistoryIndex, rows: Sequence[int]) -> None:
    if rows:
        with index.write():
            index.run(
                "DELETE FROM passages WHERE session IN (SELECT value FROM json_each(?))", (as_list(rows),)
            )
            index.run(
                "DELETE FROM sessions_read WHERE n IN (SELECT value FROM json_each(?))", (as_list(rows),)
            )


def read_session(index: HistoryIndex, db: Database, session: int, stamp: str, root: str) -> None:
    after = index.value("SELECT resume_after FROM sessions_read WHERE n = ?", (session,)) or 0
    with index.write():
        for episode in episodes.episodes_of(turns_of(db, session, after)):
            after = episode.first_row - 1
            index.run("DELETE FROM passages WHERE id = ?", (episode.prompts[0].id,))
            _store(index, session, episode, root)
        index.run("REPLACE INTO sessions_read VALUES (?, ?, ?)", (session, stamp, after))


def _store(index: HistoryIndex, session: int, episode: Episode, root: str) -> None:
    worth, spoken = episode.worth(), episode.quoted_turns()
    if worth < MIN_WORTH or (episode.is_task and worth < MIN_TASK_WORTH):
        return
    changes = _changes(episode.calls, root)
    last = episode.prompts[-1]
    is_firm = len(last.text) <= prose.SHORT_CHARACTERS and episodes.worth_of(last) >= RULE_WORTH
    kind = CORRECTION if is_firm or prose.is_correction(last.text) else ""
    row = index.value(
        "INSERT INTO passages (id, session, time, kind, worth, files, turns) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING n",
        (
            episode.prompts[0].id,
            session,
            last.time,
            kind,
            worth,
            len(changes),
            as_list(turn.id for turn in spoken),
        ),
    )
    store_changes(index, row, changes)
    written = _shell_writes(episode.calls, root) - changes.keys()
    index.run_many("INSERT INTO shell_writes VALUES (?, ?)", [(row, path) for path in written])
    store_tokens(index, row, _tokens(episode, spoken, changes.values()))


def _tokens(episode: Episode, spoken: list[Turn], changes: Iterable[Change]) -> set[str]:
    stated = " ".join(episodes.words_of(turn) for turn in spoken if turn.role == "user")
    # Once the agent is at work, it names all that it meets.
    replies = episode.replies[-1:] if episode.calls else episode.replies
    answered = Counter(
        name for turn in replies for name in tokens.names_in(turn.text[: prose.READ_CHARACTERS])
    )
    found = {
        *(each for turn in spoken for each in tokens.word_tokens(episodes.words_of(turn))),
        *tokens.headline_tokens(stated),
        *tokens.tokens_of(tokens.STATED, tokens.names_in(stated)),
        *tokens.tokens_of(tokens.ANSWERED, _most_named(answered)),
        *tokens.tokens_of(tokens.CHANGED, (name for change in changes for name in change.names)),
    }
    for turn in [] if episode.calls else replies:
        found |= tokens.word_tokens(turn.text[: prose.SHORT_CHARACTERS], tokens.MENTIONED)
    if any(prose.is_amendment(turn.text) for turn in spoken):
        found.add(tokens.AMENDS)
    return found


def _most_named(names: Counter[str]) -> list[str]:
    """Of many names, those that several replies come back to."""
    repeated = [name for name, count in names.items() if count > 1]
    return repeated if repeated and len(names) > MANY_NAMES else list(names)


def _changes(calls: Iterable[Turn], root: str) -> dict[str, Change]:
    changes: dict[str, Change] = {}
    for call in calls:
        paths = [path.removeprefix(root + "/") for path in call.files]
        paths = [path for path in paths if not os.path.isabs(path)]
        for path in paths:
            change = changes.setdefault(path, Change())
            for edit in edits_in(_arguments(call.text)):
                if len(paths) == 1 or edit.path.endswith(path):
                    change.replace(*_whole_lines(edit, os.path.join(root, path)))
    return changes


def _arguments(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text  # a patch, or arguments that were too long to keep whole


def _whole_lines(edit: Edit, path: str) -> tuple[list[str], list[str]]:
    """An edit may replace a part of a line. If the file still has just one such line, that is it."""
    if edit.old and edit.new and "\n" not in edit.new:
        holding = [line for line in lines_of(path) if edit.new in line]
        if len(holding) == 1 and marks_of(holding) != marks_of([edit.new]):
            return holding[0].replace(edit.new, edit.old).split("\n"), holding
    return (edit.old or "").split("\n"), edit.new.split("\n")


def _shell_writes(calls: Iterable[Turn], root: str) -> set[str]:
    written = set()
    for call in calls:
        if is_shell(call.tool or "") and not call.files:
            named = {os.path.relpath(os.path.join(root, word), root) for word in re.findall(_PATH, call.text)}
            named = {
                path for path in named if not path.startswith("../") and os.path.isfile(f"{root}/{path}")
            }
            if named and _edits_files(call.text):
                written |= named
    return written


def _edits_files(command: str) -> bool:
    """Staging or testing a file counts as a write for the gate, but changes no line of it."""
    script = parse(command)
    editors = ("sed", "gsed", "perl", "awk", "tee", "patch", "python", "python3", "node", "ruby", "sd")
    return is_write(script) and any(each.program in editors or each.writes_to for each in script.commands)


def settle_shell_writes(index: HistoryIndex, checkout: Checkout) -> None:
    """Give an episode the changes that the next commit made to the files which its commands wrote."""
    shown = index.rows(
        "SELECT w.passage, w.path, (SELECT c.id FROM touches t CROSS JOIN passages c ON c.n = t.passage"
        "  WHERE t.path = w.path AND c.session IS NULL AND c.time >= e.time"
        "  AND unixepoch(c.time) - unixepoch(e.time) <= ? ORDER BY c.time, c.n LIMIT 1) AS next"
        " FROM shell_writes w CROSS JOIN passages e ON e.n = w.passage WHERE next IS NOT NULL",
        (SHELL_WRITE_DAYS * times.DAY,),
    )
    changes = git_log.read_changes(checkout, sorted({commit for _, _, commit in shown}))
    with index.write():
        for row, path, commit in shown:
            if change := changes.get(commit, {}).get(path):
                store_changes(index, row, {path: change})
                store_tokens(index, row, tokens.tokens_of(tokens.CHANGED, change.names))
                index.run("UPDATE passages SET files = files + 1 WHERE n = ?", (row,))
            index.run("DELETE FROM shell_writes WHERE passage = ? AND path = ?", (row, path))
        index.run(
            "DELETE FROM shell_writes WHERE (SELECT unixepoch(time) FROM passages WHERE n = passage) + ?1 <"
            " (SELECT unixepoch(time) FROM passages WHERE session IS NULL ORDER BY n DESC LIMIT 1)",
            (SHELL_WRITE_DAYS * times.DAY,),
        )
