"""What mem does at each event."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

from memlib.base.errors import StorageError
from memlib.base.text import count, one_line, printable
from memlib.hosts import LOCATING_VARIABLES
from memlib.hosts.callers import announced_key
from memlib.hosts.events import Event
from memlib.hosts.replies import MAX_CONTEXT_BYTES, Reply, starts_again_after_compaction
from memlib.store import activity, visits
from memlib.store.visits import COMPACTED, MEMORIES, PATHS, SAVES, STALE
from memlib.store.workspace import Workspace

LOCK_SECONDS = 0.4
NOTICE_CHARACTERS = 70
_SWITCHES = {
    "start": "hooks.start",
    "prompt": "hooks.prompt",
    "before_tool": "hooks.tool",
    "after_tool": "hooks.tool",
    "stop": "hooks.stop",
}
Result = TypeVar("Result")


class Hook:
    def __init__(self, workspace: Workspace, event: Event) -> None:
        self.workspace, self.event = workspace, event
        self.db, self.session = workspace.db, event.session
        self._can_write = True
        workspace.author, workspace.host, workspace.session = "agent", event.host, event.session
        workspace.in_hook = True
        # A sub-agent has a context of its own, so what it is told does not count for its parent.
        self.listener = f"{event.session} {event.subagent}".strip()
        workspace.db.be_brief(LOCK_SECONDS)

    def answer(self) -> Reply:
        event, config = self.event, self.workspace.config
        if not self._note(
            lambda: visits.arrive(
                self.db, self.session, event.host, event.cwd, event.transcript, event.fingerprint
            ),
            True,
        ):
            return Reply()
        if event.kind == "before_compaction" or (
            event.kind == "start" and event.source in ("compact", "clear")
        ):
            self._note(self._forget_what_was_told, None)
        if event.kind in ("stop", "before_compaction", "end") and config.flag("hooks.stop"):
            self._note(self._queue_capture, None)
        if event.kind not in _SWITCHES or not config.flag(_SWITCHES[event.kind]):
            return Reply()
        reply: Reply = getattr(self, f"_on_{event.kind}")()
        if event.kind == "prompt":
            reply = self._with_nudge(reply)
        return reply if config.flag("hooks.notices") else reply.replace(notice="")

    def _note(self, write: Callable[[], Result], otherwise: Result) -> Result:
        """Bookkeeping. If the database is locked or read-only, the agent still gets its memories."""
        if self._can_write:
            try:
                return write()
            except StorageError as error:
                if error.code not in ("busy", "read_only", "disk_full"):
                    raise
                self._can_write = False
                self.workspace.warn(str(error))
        return otherwise

    def _tell(self, topic: str, items: Iterable[str]) -> set[str]:
        """Mark items as given to this session, and return those that are new to it."""
        new = set(items) - visits.told(self.db, self.listener, topic)
        return self._note(lambda: visits.tell(self.db, self.listener, topic, new), new) if new else new

    def _forget_what_was_told(self) -> None:
        if not self.event.subagent:
            for topic in (MEMORIES, STALE):
                visits.untell(self.db, self.session, topic)
            if not starts_again_after_compaction(self.event.host):
                visits.tell(self.db, self.session, COMPACTED, ["yes"])

    def _queue_capture(self) -> None:
        from memlib.embed.feed import job_settings
        from memlib.sessions.policy import is_captured
        from memlib.store import jobs

        event = self.event
        if is_captured(self.workspace, event.cwd):
            where = {"host": event.host, "session": event.session, "path": event.transcript, "cwd": event.cwd}
            env = {name: os.environ[name] for name in LOCATING_VARIABLES if name in os.environ}
            settings = where | {
                "ended": event.kind == "end",
                "env": env,
                "embedding": job_settings(self.workspace),
            }
            jobs.enqueue(self.db, "capture", settings)
            jobs.wake_worker(self.workspace)

    def _owed_brief(self) -> Reply | None:
        """For a host that cannot inject right after a compaction."""
        if starts_again_after_compaction(self.event.host) or not self.workspace.config.flag("hooks.start"):
            return None
        owed = self._note(lambda: visits.untell(self.db, self.session, COMPACTED), False)
        return self._on_start("compact") if owed else None

    def _log(self, kind: str, reason: str, ids: list[str], given: str) -> None:
        from memlib.memories.scopes import visible_scopes

        scope = visible_scopes(self.workspace)[0]
        self._note(lambda: activity.record(self.workspace, kind, scope, reason, ids, given), None)

    def _on_start(self, source: str = "") -> Reply:
        from memlib.app.brief.compose import compose_brief
        from memlib.code.requests import request_index
        from memlib.store.jobs import enqueue_daily, wake_worker

        if self.event.subagent:
            return Reply()
        brief = compose_brief(self.workspace, for_hook=True)
        self._tell(MEMORIES, brief.memories)
        self._log("brief", one_line(source or self.event.source, 40), brief.memories, brief.text)
        self._note(lambda: enqueue_daily(self.workspace), None)
        self._note(lambda: request_index(self.workspace), None)
        self._note(lambda: wake_worker(self.workspace), None)
        notice = (
            f"mem: briefed with {count(len(brief.memories), 'memory', 'memories')}" if brief.memories else ""
        )
        return Reply(context=brief.text, notice=notice)

    def _on_prompt(self) -> Reply:
        from memlib.recall import injection

        if owed := self._owed_brief():
            return owed
        picks = injection.pick_memories(
            self.workspace, self.event.prompt, visits.told(self.db, self.session, PATHS)
        )
        unseen = self._tell(MEMORIES, [pick.memory.id for pick in picks])
        if not (picks := [pick for pick in picks if pick.memory.id in unseen]):
            return Reply()
        text = injection.injected_text(self.workspace, picks)
        self._log(
            "injection", "; ".join(pick.reason for pick in picks), [pick.memory.id for pick in picks], text
        )
        return Reply(
            context=text, notice=_notice("recalled", {pick.memory.id: pick.memory.text for pick in picks})
        )

    def _with_nudge(self, reply: Reply) -> Reply:
        from memlib.app.hooks.nudge import NUDGE, is_due

        context = f"{reply.context}\n{NUDGE}".lstrip()
        if len(context.encode()) > MAX_CONTEXT_BYTES or not is_due(self.workspace, self.event, self._tell):
            return reply
        self._log("nudge", "work with nothing saved", [], NUDGE)
        return reply.replace(context=context)

    def _on_before_tool(self) -> Reply:
        if key := announced_key(self.event):
            self._note(lambda: visits.expect_call(self.db, key, self.session), None)
        return Reply()

    def _on_after_tool(self) -> Reply:
        return self._owed_brief() or self._about_files() or self._announce_saves()

    def _about_files(self) -> Reply | None:
        from memlib.hosts.touched import touched_files

        workspace = self.workspace
        if not workspace.checkout or not (paths := touched_files(self.event, workspace.checkout.root)):
            return None
        from memlib.app.hooks.at_files import news_about

        self._tell(PATHS, paths)
        workspace.files_at_hand = paths
        text, memories = news_about(workspace, paths, self.listener, self._tell)
        if not memories:
            return None
        self._log("injection", f"about {', '.join(paths)}", [memory.id for memory in memories], text)
        return Reply(
            context=text, notice=_notice("recalled", {memory.id: memory.text for memory in memories})
        )

    def _on_stop(self) -> Reply:
        return self._announce_saves()  # those made in a shell

    def _announce_saves(self) -> Reply:
        from memlib.memories.by_session import saved_in

        saved = saved_in(self.db, self.session)
        if self.event.subagent or not (new := self._tell(SAVES, saved)):
            return Reply()
        self._tell(MEMORIES, new)  # it knows what it wrote
        return Reply(notice=_notice("saved", {key: text for key, text in saved.items() if key in new}))


def _notice(verb: str, texts: dict[str, str]) -> str:
    (first_id, first), *others = texts.items()
    more = f" and {len(others)} more" if others else ""
    return printable(f'mem {verb} "{one_line(first, NOTICE_CHARACTERS)}" [{first_id}]{more}')
