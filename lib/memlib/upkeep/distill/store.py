"""Storing what the model found, beside what is known already."""

from __future__ import annotations

import json
import re

from memlib.base import times
from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.memories import reads, table
from memlib.memories.content import Cleaner
from memlib.memories.model import DEFAULTS, Memory
from memlib.memories.scopes import USER
from memlib.sessions import citations
from memlib.sessions.model import Session, Turn
from memlib.store.workspace import Workspace
from memlib.upkeep import proposals
from memlib.upkeep.distill.prompt import Note
from memlib.upkeep.related import SUMMARY_TAG

AGENT = "distiller"


def memory_by_id(workspace: Workspace, memory_id: str | None) -> Memory | None:
    return next((each for _, each in reads.select(workspace, "WHERE id = :id", {"id": memory_id})), None)


def _wording(text: str) -> list[str]:
    return re.sub(r"[`\"']|[.,;:!](?=\s|$)", "", text.casefold()).split()


class Keeper:
    """Use it inside one transaction."""

    def __init__(self, workspace: Workspace, session: Session, shown: list[Memory], *, propose: bool) -> None:
        self._workspace, self._db, self._session, self._shown = workspace, workspace.db, session, shown
        self._state = "proposed" if propose else "active"
        # As the session's own, so that `mem forget --session` undoes them.
        writer = {"author": "agent", "agent": AGENT, "host": session.host, "session": session.id}
        self._source = json.dumps(writer | ({"branch": session.branch} if session.branch else {}))
        self.saved: list[str] = []
        self.superseded: list[str] = []

    def keep_note(self, note: Note) -> None:
        fields = Cleaner(self._workspace).clean(
            text=note.text, kind=note.kind, cues=note.cues, state=self._state
        )
        said = max(turn.time for turn in note.turns)
        olds = [old for name in note.supersedes if (old := memory_by_id(self._workspace, name))]
        twin = self._twin(fields["text"], reversal=bool(olds))
        # A pin, or anything written since the conversation, is not the model's to overrule.
        guarded = [old for old in olds if old.pinned or old.updated > said]
        if twin and twin.state not in proposals.LIVE:
            return
        if twin:  # saying it again is no evidence, as the agent may only be repeating what mem told it
            memory_id = twin.id
            if twin.state == "active":
                olds = [old for old in olds if old not in guarded and self._state == "active"]
        else:
            memory_id = self._insert(fields | ({"state": "proposed"} if guarded else {}), said)
        citations.add(self._db, [(memory_id, turn.id) for turn in note.turns])
        self.superseded += proposals.replace(self._db, memory_id, [old.id for old in olds], self._source)

    def keep_summary(self, text: str, earlier_id: str | None, turns: list[Turn]) -> str | None:
        """A session has one summary, which grows with it. Returns its id."""
        earlier = memory_by_id(self._workspace, earlier_id)
        if not text or (earlier_id and not (earlier and earlier.state in proposals.LIVE)):
            return None  # one that the user has thrown away is not written again
        fields = Cleaner(self._workspace).clean(text=text, tags=[SUMMARY_TAG], state=self._state)
        if earlier and earlier.state == self._state:
            table.revise(self._db, memory_id := earlier.id, "edit", {"text": fields["text"]}, self._source)
            self.saved.append(memory_id)
        else:
            memory_id = self._insert(fields, turns[-1].time)
            proposals.replace(self._db, memory_id, [earlier.id] if earlier else [], self._source)
        citations.add(self._db, [(memory_id, turns[0].id), (memory_id, turns[-1].id)])
        return memory_id

    def _insert(self, fields: Json, said: str) -> str:
        """Dated by the conversation, so that a backlog neither passes for news nor overrules later sessions."""
        content = DEFAULTS | fields | {"scope": self._session.scope}
        self.saved.append(table.insert(self._db, content, self._source, created=min(said, times.now())))
        return self.saved[-1]

    def _twin(self, text: str, *, reversal: bool) -> Memory | None:
        """A memory that says this. A superseded one is passed over when a decision has been changed back."""
        same = [each.id for each in self._shown if _wording(each.text) == _wording(text)]
        found = reads.select(
            self._workspace,
            "WHERE (text_key = :key OR id = :same) AND +scope IN (:scope, :user)"
            " AND (expires IS NULL OR expires > :now) ORDER BY state != 'active', state != 'proposed'",
            {
                "key": text_key(text),
                "same": next(iter(same), None),
                "scope": self._session.scope,
                "user": USER,
            },
        )
        return next((each for _, each in found if not (reversal and each.state == "superseded")), None)
