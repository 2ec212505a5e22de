"""Putting a conversation straight into the archive."""

from contextlib import closing
from itertools import count

from memlib.base import times
from memlib.hosts.transcripts.types import RawTurn
from memlib.memories.scopes import scope_to_write
from memlib.sessions import archive
from support.home import workspace_in

_ids = count()


def said(role, text, **fields):
    return RawTurn(str(next(_ids)), role, text, **fields)


def ran(command, output=None, *, failed=False):
    return said("tool", command, tool="Bash", output=output, failed=failed)


def edited(path, *, failed=False):
    return said("tool", f'{{"file_path": "{path}"}}', tool="Edit", files=[path], failed=failed)


def archived(folder, session, turns, *, branch="main", parent=None, offset=0):
    """The turns happen `offset` seconds from now. Returns the session's row."""
    with closing(workspace_in(folder)) as workspace:
        heading = archive.Heading(
            "claude", session, scope_to_write(workspace), str(folder), str(folder), parent
        )
        turns = [turn._replace(branch=branch) for turn in turns]
        archive.store(workspace.db, archive.prepare(workspace, heading, turns, times.now(offset)))
        return workspace.db.value("SELECT n FROM sessions WHERE id = ?", (session,))
