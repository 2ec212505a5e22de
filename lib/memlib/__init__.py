"""Long-term memory for coding agents. Only the names exported here are public.

They are loaded on first use, because hooks import this package on every prompt and tool call.
"""

from __future__ import annotations

from memlib.base.version import __version__ as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlib.app.admin.doctor import Finding as Finding
    from memlib.app.admin.models import ModelStatus as ModelStatus
    from memlib.app.admin.redact import Redacted as Redacted
    from memlib.app.admin.redact import Scanned as Scanned
    from memlib.app.admin.status import Context as Context
    from memlib.app.admin.status import Stats as Stats
    from memlib.app.admin.usage import DayOfUse as DayOfUse
    from memlib.app.admin.usage import MemoryUse as MemoryUse
    from memlib.app.admin.usage import Usage as Usage
    from memlib.app.api.exchange import SyncReport as SyncReport
    from memlib.app.api.mem import Mem as Mem
    from memlib.app.api.mem import open as open
    from memlib.app.brief.compose import Brief as Brief
    from memlib.app.code.browse import CodePlace as CodePlace
    from memlib.app.code.changes import ChangedSymbol as ChangedSymbol
    from memlib.app.code.changes import Changes as Changes
    from memlib.app.code.check import Checked as Checked
    from memlib.app.code.check import StaleMemory as StaleMemory
    from memlib.app.code.queries import Impact as Impact
    from memlib.app.code.queries import SymbolDetails as SymbolDetails
    from memlib.app.prime.run import Primed as Primed
    from memlib.app.review.model import ReviewChoice as ReviewChoice
    from memlib.app.review.model import ReviewItem as ReviewItem
    from memlib.app.review.model import Revised as Revised
    from memlib.app.review.model import Settled as Settled
    from memlib.app.review.queue import ReviewQueue as ReviewQueue
    from memlib.app.sessions.injections import Given as Given
    from memlib.app.sessions.injections import Injection as Injection
    from memlib.app.sessions.pages import TranscriptPage as TranscriptPage
    from memlib.app.sessions.pitfalls import InstructionLine as InstructionLine
    from memlib.app.sessions.pitfalls import Pitfall as Pitfall
    from memlib.app.sessions.pitfalls import PitfallTally as PitfallTally
    from memlib.app.sessions.wrap_up import WrapUp as WrapUp
    from memlib.app.worker import Worked as Worked
    from memlib.base.errors import ConflictError as ConflictError
    from memlib.base.errors import InvalidInputError as InvalidInputError
    from memlib.base.errors import MemError as MemError
    from memlib.base.errors import ModelError as ModelError
    from memlib.base.errors import NotFoundError as NotFoundError
    from memlib.base.errors import StorageError as StorageError
    from memlib.code.depths import Reading as Reading
    from memlib.code.graph import Edge as Edge
    from memlib.code.graph import Reached as Reached
    from memlib.code.graph import Symbol as Symbol
    from memlib.code.index.run import Indexed as Indexed
    from memlib.exchange.domain.model import DomainRule as DomainRule
    from memlib.exchange.domain.model import DomainSynced as DomainSynced
    from memlib.exchange.importers.model import MovedIn as MovedIn
    from memlib.exchange.mirror import Mirrored as Mirrored
    from memlib.exchange.record_import import Imported as Imported
    from memlib.facts.model import Fact as Fact
    from memlib.facts.model import SavedFact as SavedFact
    from memlib.gate.overrides import Override as Override
    from memlib.gate.rules.model import Rule as Rule
    from memlib.gate.tally import GateWeek as GateWeek
    from memlib.gate.workflows import Workflow as Workflow
    from memlib.history.silenced import Silenced as Silenced
    from memlib.history.why import Commit as Commit
    from memlib.history.why import Why as Why
    from memlib.mail.chat import Sent as Sent
    from memlib.mail.inbox import Message as Message
    from memlib.mail.roster import Member as Member
    from memlib.mail.watches.table import Watch as Watch
    from memlib.memories.anchors.drift.model import ChangeCommit as ChangeCommit
    from memlib.memories.anchors.drift.model import Judged as Judged
    from memlib.memories.anchors.drift.model import Particular as Particular
    from memlib.memories.anchors.drift.model import Request as Request
    from memlib.memories.anchors.drift.model import StaleAnchor as StaleAnchor
    from memlib.memories.browsing import Listing as Listing
    from memlib.memories.by_session import Undone as Undone
    from memlib.memories.model import Anchor as Anchor
    from memlib.memories.model import Graph as Graph
    from memlib.memories.model import Link as Link
    from memlib.memories.model import Memory as Memory
    from memlib.memories.model import Neighbour as Neighbour
    from memlib.memories.model import Purged as Purged
    from memlib.memories.model import Revision as Revision
    from memlib.memories.model import Saved as Saved
    from memlib.memories.model import Scope as Scope
    from memlib.memories.model import Source as Source
    from memlib.recall.evaluation import Evaluation as Evaluation
    from memlib.recall.evaluation import QueryScore as QueryScore
    from memlib.recall.hits import CodeHit as CodeHit
    from memlib.recall.hits import CommitHit as CommitHit
    from memlib.recall.hits import FactHit as FactHit
    from memlib.recall.hits import HandoffHit as HandoffHit
    from memlib.recall.hits import Hit as Hit
    from memlib.recall.hits import MemoryHit as MemoryHit
    from memlib.recall.hits import TurnHit as TurnHit
    from memlib.sessions.authorship import Authorship as Authorship
    from memlib.sessions.digest import Digest as Digest
    from memlib.sessions.digest import FailedCommand as FailedCommand
    from memlib.sessions.focus import Focus as Focus
    from memlib.sessions.focus import Priority as Priority
    from memlib.sessions.model import Handoff as Handoff
    from memlib.sessions.model import Session as Session
    from memlib.sessions.model import Synced as Synced
    from memlib.sessions.model import Turn as Turn
    from memlib.store.activity import Activity as Activity
    from memlib.upkeep.consolidation.run import Consolidated as Consolidated
    from memlib.upkeep.consolidation.run import Merge as Merge
    from memlib.upkeep.distill.cues import Cued as Cued
    from memlib.upkeep.distill.run import Distilled as Distilled
    from memlib.upkeep.hygiene import Concern as Concern
    from memlib.upkeep.hygiene import Remedy as Remedy
    from memlib.upkeep.pairs.verdicts import Verdict as Verdict

_EXPORTS = {
    "app.api.mem": "Mem open",
    "app.brief.compose": "Brief",
    "app.prime.run": "Primed",
    "app.sessions.wrap_up": "WrapUp",
    "memories.by_session": "Undone",
    "sessions.digest": "Digest FailedCommand",
    "sessions.focus": "Focus Priority",
    "store.activity": "Activity",
    "app.review.model": "ReviewChoice ReviewItem Revised Settled",
    "app.review.queue": "ReviewQueue",
    "upkeep.hygiene": "Concern Remedy",
    "upkeep.pairs.verdicts": "Verdict",
    "upkeep.consolidation.run": "Consolidated Merge",
    "upkeep.distill.cues": "Cued",
    "upkeep.distill.run": "Distilled",
    "app.code.changes": "ChangedSymbol Changes",
    "app.code.check": "Checked StaleMemory",
    "app.api.exchange": "SyncReport",
    "exchange.mirror": "Mirrored",
    "history.silenced": "Silenced",
    "history.why": "Commit Why",
    "sessions.authorship": "Authorship",
    "app.code.queries": "Impact SymbolDetails",
    "code.index.run": "Indexed",
    "code.depths": "Reading",
    "code.graph": "Edge Reached Symbol",
    "app.admin.doctor": "Finding",
    "gate.rules.model": "Rule",
    "recall.evaluation": "Evaluation QueryScore",
    "app.admin.models": "ModelStatus",
    "app.admin.status": "Context Stats",
    "app.sessions.pitfalls": "InstructionLine Pitfall PitfallTally",
    "app.admin.usage": "DayOfUse MemoryUse Usage",
    "app.code.browse": "CodePlace",
    "app.sessions.injections": "Given Injection",
    "app.sessions.pages": "TranscriptPage",
    "app.worker": "Worked",
    "base.errors": "ConflictError InvalidInputError MemError ModelError NotFoundError StorageError",
    "exchange.domain.model": "DomainRule DomainSynced",
    "exchange.importers.model": "MovedIn",
    "exchange.record_import": "Imported",
    "memories.anchors.drift.model": "ChangeCommit Judged Particular Request StaleAnchor",
    "memories.browsing": "Listing",
    "memories.model": "Anchor Graph Link Memory Neighbour Purged Revision Saved Scope Source",
    "facts.model": "Fact SavedFact",
    "recall.hits": "CodeHit CommitHit FactHit HandoffHit Hit MemoryHit TurnHit",
    "mail.chat": "Sent",
    "mail.roster": "Member",
    "mail.inbox": "Message",
    "gate.overrides": "Override",
    "gate.tally": "GateWeek",
    "mail.watches.table": "Watch",
    "gate.workflows": "Workflow",
    "app.admin.redact": "Redacted Scanned",
    "sessions.model": "Handoff Session Synced Turn",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'memlib' has no attribute {name!r}")
        return getattr(__import__(f"memlib.{_MODULE_OF[name]}", fromlist=[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
