"""The steps of `mem prime`."""

from __future__ import annotations

from contextlib import closing

from memlib.app.prime.ci import Check, unmentioned_checks
from memlib.app.prime.folder import Folder
from memlib.app.prime.instructions import Instructions
from memlib.app.prime.store import PrimedFact, keep
from memlib.app.prime.survey import Survey
from memlib.app.sessions.capture import sync
from memlib.app.sessions.pitfalls import Pitfall, list_pitfalls
from memlib.base.errors import InvalidInputError
from memlib.base.record import Record
from memlib.base.text import storable
from memlib.code.index import places
from memlib.code.index.run import Indexed, index_now
from memlib.code.index.tables import IndexDatabase
from memlib.history import run as history
from memlib.history.overview import Overview, overview
from memlib.history.passages import open_history
from memlib.memories.scopes import visible_scopes
from memlib.sessions.model import Synced
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace


class Primed(Record):
    index: Indexed
    sessions: Synced | None
    facts: list[PrimedFact]
    history: Overview
    ci: list[Check]  # those that the instruction files do not mention
    pitfalls: list[Pitfall]


def prime(workspace: Workspace, *, sessions: bool = True) -> Primed:
    if not workspace.checkout:
        raise InvalidInputError(
            f"{workspace.cwd} is not in a git repository",
            "Run `mem prime` in your project, after `git init` if it is new.",
            code="no_scope",
        )
    index = index_now(workspace)
    with closing(IndexDatabase(places.index_path(workspace, index.root))) as db:
        paths = set(db.column("SELECT path FROM listed"))
    told = Instructions(index.root, workspace.warn)
    survey = Survey(index.root, paths, told, workspace.warn)
    findings = list(survey.findings())
    facts = keep(workspace, index.root, findings, retire=survey.is_sure())
    with workspace.db.holding_worker():
        synced = sync(workspace) if sessions else None
        history.update_now(workspace)
        pitfalls = list_pitfalls(workspace, visible_scopes(workspace))
    checks = unmentioned_checks(Folder(index.root, "", paths, workspace.warn), paths, told)
    redactor = Redactor(workspace.db)
    checks = [each.replace(command=redactor.redact(storable(each.command))[0]) for each in checks]
    return Primed(
        index=index, sessions=synced, facts=facts, history=_overview(workspace), ci=checks, pitfalls=pitfalls
    )


def _overview(workspace: Workspace) -> Overview:
    if not (past := open_history(workspace)):
        return Overview(commits=0, fixes=[], reverts=[])
    with closing(past):
        return overview(past)
