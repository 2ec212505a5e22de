"""Long-term memory for coding agents. Only the names exported here are public.

They are loaded on first use, because hooks import this package on every prompt and tool call.
"""

from __future__ import annotations

from memlib.base.version import __version__ as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlib.app.api import Mem as Mem
    from memlib.app.api import open as open
    from memlib.app.brief.compose import Brief as Brief
    from memlib.app.changes import ChangedSymbol as ChangedSymbol
    from memlib.app.changes import Changes as Changes
    from memlib.app.changes_check import Checked as Checked
    from memlib.app.changes_check import StaleMemory as StaleMemory
    from memlib.app.code_queries import Impact as Impact
    from memlib.app.code_queries import SymbolDetails as SymbolDetails
    from memlib.app.consolidating import Consolidated as Consolidated
    from memlib.app.consolidating import Merge as Merge
    from memlib.app.distilling import Distilled as Distilled
    from memlib.app.doctor import Finding as Finding
    from memlib.app.evaluating import Evaluation as Evaluation
    from memlib.app.evaluating import QueryScore as QueryScore
    from memlib.app.indexing import Indexed as Indexed
    from memlib.app.models import ModelStatus as ModelStatus
    from memlib.app.redacting import Redacted as Redacted
    from memlib.app.status import Context as Context
    from memlib.app.status import Stats as Stats
    from memlib.app.team_api import SyncReport as SyncReport
    from memlib.app.why import Commit as Commit
    from memlib.app.why import Why as Why
    from memlib.app.worker import Worked as Worked
    from memlib.base.errors import ConflictError as ConflictError
    from memlib.base.errors import InvalidInputError as InvalidInputError
    from memlib.base.errors import MemError as MemError
    from memlib.base.errors import ModelError as ModelError
    from memlib.base.errors import NotFoundError as NotFoundError
    from memlib.base.errors import StorageError as StorageError
    from memlib.code.graph import Edge as Edge
    from memlib.code.graph import Reached as Reached
    from memlib.code.graph import Symbol as Symbol
    from memlib.exchange.domain.model import DomainRule as DomainRule
    from memlib.exchange.domain.model import DomainSynced as DomainSynced
    from memlib.exchange.importers.model import MovedIn as MovedIn
    from memlib.exchange.importing import Imported as Imported
    from memlib.exchange.mirror import Mirrored as Mirrored
    from memlib.facts.model import Fact as Fact
    from memlib.facts.model import SavedFact as SavedFact
    from memlib.gate.overrides import Override as Override
    from memlib.gate.rules.model import Rule as Rule
    from memlib.gate.tally import GateWeek as GateWeek
    from memlib.gate.workflows import Workflow as Workflow
    from memlib.mail.chat import Sent as Sent
    from memlib.mail.inbox import Message as Message
    from memlib.mail.roster import Member as Member
    from memlib.mail.watches import Watch as Watch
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
    from memlib.recall.hits import CodeHit as CodeHit
    from memlib.recall.hits import FactHit as FactHit
    from memlib.recall.hits import Hit as Hit
    from memlib.recall.hits import MemoryHit as MemoryHit
    from memlib.recall.hits import TurnHit as TurnHit
    from memlib.sessions.authorship import Authorship as Authorship
    from memlib.sessions.digest import Digest as Digest
    from memlib.sessions.digest import FailedCommand as FailedCommand
    from memlib.sessions.focus import Focus as Focus
    from memlib.sessions.focus import Priority as Priority
    from memlib.sessions.handoffs import Handoff as Handoff
    from memlib.sessions.model import Session as Session
    from memlib.sessions.model import Synced as Synced
    from memlib.sessions.model import Turn as Turn
    from memlib.store.activity import Activity as Activity
    from memlib.upkeep.hygiene import Concern as Concern
    from memlib.upkeep.hygiene import Remedy as Remedy
    from memlib.upkeep.verdicts import Verdict as Verdict

_EXPORTS = {
    "app.api": "Mem open",
    "app.brief.compose": "Brief",
    "memories.by_session": "Undone",
    "sessions.digest": "Digest FailedCommand",
    "sessions.focus": "Focus Priority",
    "sessions.handoffs": "Handoff",
    "store.activity": "Activity",
    "upkeep.hygiene": "Concern Remedy",
    "upkeep.verdicts": "Verdict",
    "app.consolidating": "Consolidated Merge",
    "app.distilling": "Distilled",
    "app.changes": "ChangedSymbol Changes",
    "app.changes_check": "Checked StaleMemory",
    "app.team_api": "SyncReport",
    "exchange.mirror": "Mirrored",
    "app.why": "Commit Why",
    "sessions.authorship": "Authorship",
    "app.code_queries": "Impact SymbolDetails",
    "app.indexing": "Indexed",
    "code.graph": "Edge Reached Symbol",
    "app.doctor": "Finding",
    "gate.rules.model": "Rule",
    "app.evaluating": "Evaluation QueryScore",
    "app.models": "ModelStatus",
    "app.status": "Context Stats",
    "app.worker": "Worked",
    "base.errors": "ConflictError InvalidInputError MemError ModelError NotFoundError StorageError",
    "exchange.domain.model": "DomainRule DomainSynced",
    "exchange.importers.model": "MovedIn",
    "exchange.importing": "Imported",
    "memories.model": "Anchor Graph Link Memory Neighbour Purged Revision Saved Scope Source",
    "facts.model": "Fact SavedFact",
    "recall.hits": "CodeHit FactHit Hit MemoryHit TurnHit",
    "mail.chat": "Sent",
    "mail.roster": "Member",
    "mail.inbox": "Message",
    "gate.overrides": "Override",
    "gate.tally": "GateWeek",
    "mail.watches": "Watch",
    "gate.workflows": "Workflow",
    "app.redacting": "Redacted",
    "sessions.model": "Session Synced Turn",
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
