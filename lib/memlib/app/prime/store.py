"""Saving findings so that a later run updates its own memories, and no one else's."""

from __future__ import annotations

import os

from memlib.app.prime.survey import Finding
from memlib.base.ids import text_key
from memlib.base.record import Json, Record
from memlib.exchange.importers import ledger
from memlib.memories import table, writes
from memlib.memories.content import Cleaner
from memlib.memories.filters import list_memories, read_filters
from memlib.memories.model import DEFAULTS
from memlib.memories.scopes import scope_to_write
from memlib.store.database import Database
from memlib.store.workspace import Workspace

TAG = "prime"
_FORMER_TOPICS = ("languages", "layout")  # 0.1.0 saved these, though a directory listing shows them


class PrimedFact(Record):
    topic: str
    outcome: (
        str  # added, updated, unchanged, retired, yours (not ours to change) or covered (by instructions)
    )
    id: str | None = None
    text: str = ""


def keep(workspace: Workspace, root: str, findings: list[Finding], *, retire: bool) -> list[PrimedFact]:
    """With `retire`, what an earlier run found and this one did not is forgotten."""
    scope, cleaner = scope_to_write(workspace, "repo"), Cleaner(workspace)
    wanted = {each.topic.lower(): _content(cleaner, root, each) if each.text else None for each in findings}
    with writes.changing(workspace) as source:
        tagged = {
            tag.removeprefix(f"{TAG}:"): memory.id
            for memory in list_memories(
                workspace, read_filters(workspace, {"scope": scope, "tags": TAG}), "all", None
            )
            for tag in memory.tags
            if tag.startswith(f"{TAG}:")
        }
        keeper = _Keeper(workspace.db, root, scope, source, tagged)
        gone = [
            topic for topic in sorted(tagged) if topic in _FORMER_TOPICS or (retire and topic not in wanted)
        ]
        facts = [keeper.settle(topic, wanted.get(topic)) for topic in [*wanted, *gone]]
    return [fact for fact in facts if fact.topic in wanted or fact.outcome == "retired"]


def _content(cleaner: Cleaner, root: str, finding: Finding) -> Json:
    fields = cleaner.clean(text=finding.text, kind=finding.kind, tags=[TAG, f"{TAG}:{finding.topic}"])
    # As places, they go stale when a file vanishes, and not whenever a dependency is bumped.
    anchors = [cleaner.anchorer.explicit(os.path.join(root, target)) for target in finding.about]
    return fields | {"anchors": [anchor | {"auto": True, "place": True} for anchor in anchors]}


class _Keeper:
    def __init__(self, db: Database, root: str, scope: str, source: str, tagged: dict[str, str]) -> None:
        self._db, self._root, self._scope, self._source, self._tagged = db, root, scope, source, tagged

    def settle(self, topic: str, content: Json | None) -> PrimedFact:
        key = ledger.hashed(TAG, self._scope, topic)
        if entry := ledger.find(self._db, key):
            outcome, memory_id = self._revise(entry, content), entry.target
        elif content:
            full = DEFAULTS | content | {"scope": self._scope}
            # One that came from another machine, or that someone wrote by hand, is not ours to change.
            theirs = self._tagged.get(topic) or table.find_same(self._db, full)
            outcome = "yours" if theirs else "added"
            memory_id = theirs or table.insert(self._db, full, self._source)
        else:
            outcome, memory_id = "covered", ""
        if outcome == "covered" or not ledger.present_revision(self._db, memory_id):
            return PrimedFact(topic=topic, outcome=outcome)
        revision, now = table.head(self._db, memory_id)
        if outcome in ("added", "updated", "retired"):
            ledger.record(self._db, ledger.Entry(key, text_key(now["text"]), memory_id, revision))
        return PrimedFact(topic=topic, outcome=outcome, id=memory_id, text=now["text"])

    def _revise(self, entry: ledger.Entry, content: Json | None) -> str:
        if not ledger.present_revision(self._db, entry.target):
            return "yours"
        revision, before = table.head(self._db, entry.target)
        active, untouched = before["state"] == "active", revision == entry.revision
        # A pin or a tag leaves the wording ours.
        if not untouched and not (
            active and before["scope"] == self._scope and text_key(before["text"]) == entry.digest
        ):
            return "yours"
        if not content:
            if active and not untouched:
                return "yours"
            table.revise(self._db, entry.target, "forget", {"state": "forgotten"}, self._source)
            return "retired" if active else "covered"
        own = [anchor for anchor in before["anchors"] if not anchor.get("auto")]
        anchors = own + content["anchors"]
        places = [os.path.join(self._root, each["target"]) for each in before["anchors"] if each.get("auto")]
        if active and all(map(os.path.lexists, places)) and before["text"] == content["text"]:
            return "unchanged"
        changes = {"text": content["text"], "anchors": anchors, "state": "active"}
        table.revise(self._db, entry.target, "edit", changes, self._source)
        return "updated"
