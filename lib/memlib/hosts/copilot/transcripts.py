"""Copilot CLI: `session-state/<id>/events.jsonl`. Sub-agents write to their session's file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from memlib.base.record import Json
from memlib.hosts.copilot import SHELL_STATUS
from memlib.hosts.events import MACHINE_PROMPTS
from memlib.hosts.transcripts.calls import Call, call_of, is_shell
from memlib.hosts.transcripts.lines import LineReader, first_record
from memlib.hosts.transcripts.parser import AGENT, Parser
from memlib.hosts.transcripts.places import folder
from memlib.hosts.transcripts.types import RawTurn, Transcript
from memlib.hosts.transcripts.values import mapping, moment, string

_FROM_HOOKS = re.compile(
    r'\n\nTool "[^"\n]{1,200}" succeeded\. Additional guidance from postToolUse hooks:\n'
)
_FILE = "events.jsonl"
_NOT_RUN = ("denied", "rejected")


class _Parser(Parser):
    bookkeeping = re.compile(rb'\{"type":"(?:hook\.|system\.|session\.usage|assistant\.turn)')

    def take(self, record: Json) -> bool:
        kind, data = string(record.get("type")), record.get("data")
        if not (kind and isinstance(data, dict)):
            return False
        time = moment(record.get("timestamp"))
        name = self.name(record.get("id"), time)
        if kind == "user.message":
            self.add(RawTurn(name, "user", _said(data), time, AGENT if record.get("agentId") else None))
        elif kind == "assistant.message":
            self.add(RawTurn(name, "assistant", string(data.get("content")), time))
        elif kind == "session.compaction_complete":
            self.add(RawTurn(name, "summary", string(data.get("summaryContent")), time))
        elif kind == "tool.execution_start" and data.get("mcpServerName") != "mem":
            name, tool = string(data.get("toolCallId")) or name, string(data.get("toolName"))
            self.begin(call_of(name, tool, data.get("arguments"), time))
        elif kind == "tool.execution_complete" and (call := self.answered(string(data.get("toolCallId")))):
            self._result(call, data)
        elif kind == "session.title_changed":
            self.title = string(data.get("title")) or None
        return True

    def _result(self, call: Call, data: Json) -> None:
        if error := mapping(data.get("error")):
            message = string(error.get("message"))
            self.add(call.not_run(message) if error.get("code") in _NOT_RUN else call.finished(message, True))
            return
        output = _FROM_HOOKS.split(string(mapping(data.get("result")).get("content")))[0]
        failed = data.get("success") is False
        if is_shell(call.turn.tool or "") and (status := re.search(SHELL_STATUS, output[-200:])):
            output, failed = output.removesuffix(status[0]), int(status[1]) != 0
        self.complete(call, output, failed)


def _said(message: Json) -> str:
    """Empty if the host speaks, as it does to load a skill or to keep autopilot going."""
    text, source = string(message.get("content")), string(message.get("source"))
    is_hosts = message.get("isAutopilotContinuation") or source.startswith(("skill", "system"))
    return "" if is_hosts or text.lstrip().startswith(MACHINE_PROMPTS) else text


class CopilotReader(LineReader):
    host = "copilot"
    parser = _Parser
    endings = (_FILE,)

    def roots(self, env: Mapping[str, str]) -> list[str]:
        return [os.path.join(folder(env, "COPILOT_HOME", ".copilot"), "session-state")]

    def describe(self, found: Transcript) -> Transcript:
        start = mapping(first_record(found.path, b'"session.start"').get("data"))
        return found._replace(
            session=string(start.get("sessionId")) or os.path.basename(os.path.dirname(found.path)),
            cwd=string(mapping(start.get("context")).get("cwd")) or None,
        )

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        if not (path and os.path.isfile(path)):
            path = os.path.join(self.roots(env)[0], os.path.basename(session), _FILE)
        return self.at(path)


READER = CopilotReader()
