"""Making an item from the store and the code as they are now."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlib.app.review.model import KINDS, PAIR_KINDS, ReviewChoice, ReviewItem
from memlib.base.errors import InvalidInputError
from memlib.base.hashing import blake2b
from memlib.base.text import one_line
from memlib.history.changes import explained
from memlib.memories import cues, lineage, links, reads
from memlib.memories.anchors.drift.model import Judged
from memlib.memories.anchors.drift.run import Judge, stored_anchors
from memlib.memories.anchors.status import is_stale
from memlib.memories.model import Memory
from memlib.store.workspace import Workspace

MAX_CANDIDATES = 9
_COMPARED = ("text", "state", "scope", "kind", "tags", "when", "cues", "pinned", "branch", "expires")
_SKIP = ReviewChoice(action="skip", says="skip")


class Lead(NamedTuple):
    """What may need a person. It may have been settled since it was found."""

    kind: str
    ids: tuple[str, ...]  # one memory, or a pair

    @property
    def id(self) -> str:
        """That `review_item` takes, though `settle` does not."""
        return "-".join([self.kind, *self.ids, "now"])

    @classmethod
    def of(cls, item_id: str) -> Lead:
        kind, *ids = item_id.split("-")
        if kind not in KINDS or len(ids) != (3 if kind in PAIR_KINDS else 2):
            raise InvalidInputError(
                f"{one_line(item_id, 40)!r} is no item of the review", "`mem review --jsonl` lists them."
            )
        return cls(kind, tuple(ids[:-1]))


def item_for(workspace: Workspace, lead: Lead, judge: Judge, *, in_full: bool = True) -> ReviewItem | None:
    """Commits, requests and candidates take longest, and come only `in_full`."""
    memories = reads.by_ids(workspace, lead.ids)
    if len(memories) < len(lead.ids):
        return None
    if lead.kind == "stale":
        return _stale(workspace, lead, memories[0], judge, in_full)
    if lead.kind == "conflict":
        return _conflict(workspace, lead, memories[0])
    if lead.kind == "proposed":
        return _proposed(workspace, lead, memories[0])
    return _pair(workspace, lead, *memories)


def _item(
    lead: Lead, reason: str, memories: Sequence[Memory], choices: list[ReviewChoice], code: object = None
) -> ReviewItem:
    seen = ascii(([each.revision for each in memories], code))
    return ReviewItem(
        id="-".join([lead.kind, *lead.ids, blake2b(seen.encode(), digest_size=4).hexdigest()]),
        kind=lead.kind,
        reason=reason,
        memory=memories[0],
        twins=list(memories[1:]),
        choices=[*choices, _SKIP],
    )


def _edit(memory: Memory, text: str = "TEXT") -> str:
    return f"mem edit {memory.id} --if-revision {memory.revision} -- {shlex.quote(text)}"


def _edit_or_forget(memory: Memory) -> list[ReviewChoice]:
    return [
        ReviewChoice(action="edit", says="edit", command=_edit(memory)),
        ReviewChoice(action="forget", says="forget", command=f"mem forget {memory.id}"),
    ]


def _stale(
    workspace: Workspace, lead: Lead, memory: Memory, judge: Judge, in_full: bool
) -> ReviewItem | None:
    if memory.state != "active" or not is_stale(memory):
        return None
    judged = explained(workspace, memory, judge) if in_full else judge.judge(memory)
    is_missing = any(anchor.status == "missing" for anchor in memory.about)
    keep = "keep, without what is missing" if is_missing else "keep"
    choices = [ReviewChoice(action="keep", says=keep, command=f"mem confirm {memory.id}")]
    if judged.correction:
        command = _edit(memory, judged.correction)
        choices.append(ReviewChoice(action="correct", says="take the correction", command=command))
    choices += [*_anchorings(workspace, judged), *_edit_or_forget(memory)]
    code = [(each.target, each.status, judge.tree.fingerprint(each.target)) for each in judged.stale]
    reason = "its code is missing" if is_missing else "its code has changed"
    return _item(lead, reason, [judged], choices, code)


def anchors_that_stay(workspace: Workspace, memory: Memory) -> list[str]:
    """A new anchor takes the place of the missing ones, or else of the changed. The text brings its own."""
    going = "missing" if any(each.status == "missing" for each in memory.about) else "changed"
    anchors = stored_anchors(workspace, memory)
    return [now.target for stored, now in anchors if now.status != going and not stored.get("auto")]


def _anchorings(workspace: Workspace, memory: Judged) -> Iterator[ReviewChoice]:
    staying = "".join(f" --about {shlex.quote(each)}" for each in anchors_that_stay(workspace, memory))
    command = f"mem edit {memory.id}{staying} --about"
    candidates = dict.fromkeys(each for anchor in memory.stale for each in anchor.candidates)
    for target in list(candidates)[:MAX_CANDIDATES]:
        yield ReviewChoice(
            action="anchor",
            value=target,
            says=f"anchor to {target}",
            command=f"{command} {shlex.quote(target)}",
        )
    yield ReviewChoice(action="anchor", says="re-anchor", command=f"{command} TARGET")


def _conflict(workspace: Workspace, lead: Lead, memory: Memory) -> ReviewItem | None:
    """In any state, since the edit that won may have been to forget the memory."""
    twins = [
        memory.replace(
            revision=lost["id"],
            updated=lost["time"],
            **{n: cues.spelt_out(lost["content"])[n] for n in _COMPARED},
        )
        for lost in lineage.losers(lineage.stored(workspace.db, memory.id))
        if not memory.state == lost["content"]["state"] == "forgotten"
    ]
    if not twins:
        return None
    differing = [
        name for name in _COMPARED if any(getattr(each, name) != getattr(memory, name) for each in twins)
    ]
    choices = [
        ReviewChoice(
            action="choose",
            value=each.revision,
            says="keep it as it is" if each is memory else "take this edit",
            command=f"mem resolve {memory.id} {each.revision}",
        )
        for each in (memory, *twins)
    ]
    choices += [
        ReviewChoice(action="keep", says="keep", command=f"mem resolve {memory.id}"),
        *(
            each.replace(command=f"mem resolve {memory.id} && {each.command}")
            for each in _edit_or_forget(memory)
        ),
    ]
    reason = f"it was edited in two places at once, and they differ in {', '.join(differing) or 'anchors'}"
    return _item(lead, reason, [memory, *twins], choices)


def _proposed(workspace: Workspace, lead: Lead, memory: Memory) -> ReviewItem | None:
    from memlib.upkeep.consolidation.merges import is_outdated, sources_of

    if memory.state != "proposed":
        return None
    marked = links.links_of(workspace.db, [memory.id], "contradicts")
    sources = sources_of(workspace.db, memory.id)
    if sources and is_outdated(workspace.db, memory.id):
        return None  # consolidating proposes it afresh
    replaced = reads.by_ids(workspace, sources or [link.to for link in marked if link.from_ == memory.id])
    twins = [each for each in replaced if each.state in ("active", "proposed")]
    reason = "it is not used until you approve it"
    if sources:
        reason = "it would replace the memories that it merges"
    elif twins:
        is_replacing = all(each.scope == memory.scope for each in twins)
        reason = f"it {'would replace' if is_replacing else 'disagrees with'} what is shown below it"
    approve = ReviewChoice(action="keep", says="keep, and use it", command=f"mem confirm {memory.id}")
    return _item(lead, reason, [memory, *twins], [approve, *_edit_or_forget(memory)])


def _pair(workspace: Workspace, lead: Lead, first: Memory, second: Memory) -> ReviewItem | None:
    from memlib.upkeep.pairs import verdicts

    is_judged = frozenset((first.revision, second.revision)) in verdicts.judged(workspace.db)
    if is_judged or first.state != "active" or second.state != "active":
        return None
    only = {
        kept.id: f"mem link {kept.id} {dropped.id} --kind supersedes"
        for kept, dropped in ((first, second), (second, first))
    }
    both = f"{first.id} {second.id}"
    choices = [
        *(ReviewChoice(action="choose", value=id, says="keep only this", command=only[id]) for id in only),
        ReviewChoice(action="keep", says="keep both", command=f"mem hygiene verdict {both} supplement"),
        ReviewChoice(action="edit", says="edit into one", command=f"{_edit(first)} && {only[first.id]}"),
        ReviewChoice(action="forget", says="forget both", command=f"mem forget {both}"),
    ]
    reason = "they seem to say the same" if lead.kind == "duplicate" else "they seem to disagree"
    return _item(lead, reason, [first, second], choices)
