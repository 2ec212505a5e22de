"""Merging near-duplicates: now, or in the background every few sessions."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base import files
from memlib.base.errors import MemError
from memlib.base.progress import progress_bar
from memlib.base.record import Json, Record
from memlib.llm.budget import OverBudgetError
from memlib.llm.settings import has_provider, read_llm
from memlib.memories import reads, table
from memlib.memories.content import Cleaner
from memlib.memories.model import Memory
from memlib.memories.scopes import scopes_to_read
from memlib.memories.writes import changing
from memlib.store.backups import make_backup
from memlib.store.workspace import Workspace
from memlib.upkeep.consolidation import merges, wording

UNASKED_REQUESTS = 10  # in one run, so that a backlog neither holds up other jobs nor eats the day's tokens


class Merge(Record):
    id: str | None  # of the merged memory; None in a dry run
    text: str
    state: str  # active, proposed or, once undone, forgotten
    sources: list[Memory]


class Consolidated(Record):
    merges: list[Merge]
    proposals: list[Merge]  # of earlier runs, which wait for `confirm`
    different: int  # groups that the language model kept apart
    waiting: int  # groups left for a later run
    tokens: int
    backup: str | None
    errors: list[str]


def describe(workspace: Workspace, merged: str) -> Merge:
    memory, *sources = reads.by_ids(workspace, [merged, *merges.sources_of(workspace.db, merged)])
    return Merge(id=memory.id, text=memory.text, state=memory.state, sources=sources)


class _Run:
    def __init__(self, workspace: Workspace, *, unasked: bool) -> None:
        self._workspace, self._db, self._unasked = workspace, workspace.db, unasked
        self._requests, self._can_ask = 0, True
        self.merges: list[Merge] = []
        self.different = self.waiting = self.tokens = 0
        self.backup: str | None = None
        self.errors: list[str] = []

    def merge(self, group: list[Memory]) -> None:
        config, texts = self._workspace.config, wording.distinct([each.text for each in group])
        by_model = len(texts) > 1 and has_provider(config)
        if not (text := self._ask(group, texts) if by_model else wording.joined(texts)):
            return
        propose = self._unasked and (
            (by_model and config.flag("llm.propose"))
            or any(merges.is_by_a_person(self._db, each) for each in group)
        )
        if not propose:
            self.backup = self.backup or make_backup(self._db, "consolidation").path
        with changing(self._workspace):
            merged = merges.make(self._db, group, text, propose=propose)
        if merged:
            self.merges.append(describe(self._workspace, merged))
        else:
            self.waiting += 1

    def _ask(self, group: list[Memory], texts: list[str]) -> str | None:
        from memlib.upkeep.consolidation.groups import remember_as_different

        if (reply := self._generate(wording.write_prompt(texts))) is None:
            self.waiting += 1
            return None
        try:
            text = wording.read_reply(reply, texts)
        except wording.UnusableReplyError as fault:
            self._workspace.warn(
                f"a reply of the language model {fault}, so the memories' own words were kept"
            )
            return wording.joined(texts)
        if text is None:
            remember_as_different(self._db, group)
            self.different += 1
            return None
        return str(Cleaner(self._workspace).clean(text=text)["text"])

    def _generate(self, prompt: str) -> str | None:
        from memlib.llm.request import generate

        if not self._can_ask or (self._unasked and self._requests >= UNASKED_REQUESTS):
            return None
        self._requests += 1
        try:
            answer = generate(self._workspace, read_llm(self._workspace.config), prompt, wording.REPLY_SCHEMA)
        except MemError as error:
            self._can_ask = False
            (self._workspace.warn if isinstance(error, OverBudgetError) else self.errors.append)(str(error))
            return None
        self.tokens += answer.tokens
        return answer.text


def _survey(
    workspace: Workspace, scopes: Sequence[str], *, dry_run: bool
) -> tuple[list[Merge], list[list[Memory]]]:
    """The proposals that still stand, and the groups to merge. Outdated proposals are withdrawn."""
    from memlib.upkeep.consolidation.groups import find_groups, open_proposals

    proposals, groups = [], []
    for scope in scopes:
        for proposal in open_proposals(workspace, scope):
            if not merges.is_outdated(workspace.db, proposal.id):
                proposals.append(describe(workspace, proposal.id))
            elif not dry_run:
                with changing(workspace) as source:
                    table.revise(workspace.db, proposal.id, "withdraw", {"state": "forgotten"}, source)
        groups += find_groups(workspace, scope, {each.id for merge in proposals for each in merge.sources})
    return proposals, groups


def consolidate(
    workspace: Workspace, scopes: Sequence[str], *, dry_run: bool = False, unasked: bool = False
) -> Consolidated:
    run = _Run(workspace, unasked=unasked)
    if dry_run or not workspace.db.exists:
        proposals, groups = _survey(workspace, scopes, dry_run=True)
        run.merges = [
            Merge(id=None, text=wording.joined([each.text for each in group]), state="active", sources=group)
            for group in groups
        ]
    else:
        # Without the lock, two runs could pay for one merge.
        with workspace.db.holding_worker(), files.lock(workspace.db.path + ".consolidate.lock"):
            proposals, groups = _survey(workspace, scopes, dry_run=False)
            with progress_bar("Merging", len(groups), "groups") as advance:
                for group in groups:
                    run.merge(group)
                    advance(1)
    return Consolidated(
        merges=run.merges,
        proposals=proposals,
        different=run.different,
        waiting=run.waiting,
        tokens=run.tokens,
        backup=run.backup,
        errors=run.errors,
    )


def undo_merges(workspace: Workspace, names: Sequence[str]) -> list[Merge]:
    """All or none."""
    ids = list(dict.fromkeys(reads.resolve_id(workspace.db, name) for name in names))
    with changing(workspace) as source:
        for merged in ids:
            merges.undo(workspace.db, merged, source)
    return [describe(workspace, merged) for merged in ids]


def run_job(workspace: Workspace, settings: Json) -> bool:
    asker = workspace.moved_to("/").for_job(settings["embedding"])
    asker.paths = asker.paths.replace(**settings["files"])
    if asker.config.number("consolidate.sessions"):
        done = consolidate(asker, scopes_to_read(asker, everywhere=True), unasked=True)
        if done.errors:
            raise MemError(done.errors[0], code="consolidate_failed")
    return True
