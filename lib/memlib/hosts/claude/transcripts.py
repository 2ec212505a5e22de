"""Claude Code: `projects/<folder>/<session>.jsonl`, with sub-agents in `<session>/subagents/`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from memlib.base.record import Json
from memlib.hosts.claude import HOST, PLAIN_TOOL_PREFIX
from memlib.hosts.claude.prompts import answer_in, from_host, refusal_in, typed
from memlib.hosts.transcripts.calls import call_of
from memlib.hosts.transcripts.forks import Origin
from memlib.hosts.transcripts.lines import LineReader, first_record
from memlib.hosts.transcripts.parser import AGENT, Parser, digest
from memlib.hosts.transcripts.places import children, document, folder, transcript_of
from memlib.hosts.transcripts.types import RawTurn, Transcript
from memlib.hosts.transcripts.values import (
    between,
    joined,
    mapping,
    mappings,
    moment,
    string,
    without,
)

_BOOKKEEPING = (
    "api-request api-request-blob api-request-route api-request-shape file-history-snapshot progress "
    "call-started tools-used last-prompt cost-state mode permission-mode atis-latch system summary "
    "ai-title agent-name agent-color agent-setting tag pr-link worktree-state"
).split()
_BLOCKS = ("text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document")
_CONTINUED = "This session is being continued from a previous conversation"
_PLAN = "Implement the following plan:"  # how the agent's own plan opens the session that carries it out
_PLAN_FEEDBACK = "\nUser feedback on this plan:"
_INTERNAL_AGENTS = ("agent-acompact-", "agent-aprompt_suggestion-")
_BARE_COMMAND = re.compile(r"/[\w:-]+")
_QUEUE_LENGTH = 50  # the cursor must not grow


class _Parser(Parser):
    bookkeeping = re.compile(
        rb'\{(?:"\w+":(?:null|true|false|"[^"\\]*"),)*?(?:"type":"(?:%b)"|"attachment":\{"type":"(?!queued_command))'
        % "|".join(_BOOKKEEPING).encode()
    )

    def take(self, record: Json) -> bool:
        kind = record.get("type")
        if self.transcript.session.startswith(_INTERNAL_AGENTS):
            self.disown_all()
        if kind == "attachment":
            self._attachment(record)
        elif kind == "queue-operation":
            self._queue_operation(record)
        elif kind == "custom-title":
            self.title = string(record.get("customTitle")) or self.title
        elif kind in ("user", "assistant"):
            return self._message(kind, record)
        else:
            return kind in _BOOKKEEPING
        return True

    def _message(self, kind: str, record: Json) -> bool:
        message = mapping(record.get("message"))
        content = message.get("content")
        if not isinstance(content, (str, list)):
            return False
        if kind == "user":
            self._user(record, content)
        elif not record.get("isApiErrorMessage") and message.get("model") != "<synthetic>":
            self._assistant(record, content)
        return isinstance(content, str) or any(block.get("type") in _BLOCKS for block in mappings(content))

    def _turn(self, record: Json, role: str, text: str) -> RawTurn:
        time, branch = moment(record.get("timestamp")), string(record.get("gitBranch")) or None
        speaker = AGENT if role == "user" and (record.get("isSidechain") or self.transcript.parent) else None
        return RawTurn(self.name(record.get("uuid"), time), role, text, time, speaker, branch=branch)

    # A prompt that is typed while the agent works is queued. It then comes as an ordinary prompt, or is absorbed
    # into the turn: removed from the queue, and in some versions attached too, before that or after.

    def _keep(self, name: str, items: list[Any]) -> None:
        self.state[name] = items[-_QUEUE_LENGTH:]

    def _take_out(self, name: str, text: str) -> bool:
        """Whether the list of digests in the state had this text."""
        marks = list(self.state.get(name, []))
        if digest(text) not in marks:
            return False
        marks.remove(digest(text))
        self._keep(name, marks)
        return True

    def _queued(self) -> list[tuple[list[int], str]]:
        return [(place, typed(self.record_in(place).get("content"))) for place in self.state.get("queue", [])]

    def _queue_operation(self, record: Json) -> None:
        operation, text = record.get("operation"), typed(record.get("content"))
        if operation == "enqueue":
            if text and not _BARE_COMMAND.fullmatch(text) and not from_host(record):
                self._keep("queue", [*self.state.get("queue", []), self.place])
        elif operation == "dequeue":
            self.state["dequeued"] = True
        elif operation == "popAll":  # taken back into the editor, unsent
            self._keep("queue", [])
        elif operation == "remove":
            for place, queued in self._queued():
                if queued == text or not record.get("content"):
                    self._absorb(place, queued, record)
                    break

    def _absorb(self, place: list[int], text: str, removal: Json) -> None:
        self._keep("queue", [other for other in self.state["queue"] if other != place])
        if not self._take_out("attached", text):
            name = "queued-" + digest(f"{self.record_in(place).get('timestamp')} {place[0]} {text}")
            self.add(RawTurn(name, "user", text, moment(removal.get("timestamp"))))
            self._keep("absorbed", [*self.state.get("absorbed", []), digest(text)])

    def _attachment(self, record: Json) -> None:
        queued = mapping(record.get("attachment"))
        if queued.get("type") != "queued_command" or queued.get("commandMode", "prompt") != "prompt":
            return
        text = "" if from_host(queued) else typed(queued.get("prompt"))
        if self._take_out("absorbed", text):
            text = ""
        elif any(text == waiting for _, waiting in self._queued()):
            self._keep("attached", [*self.state.get("attached", []), digest(text)])
        self.add(self._turn(record, "user", text))

    def _prompt(self, record: Json, text: str) -> None:
        if text:
            self._keep("queue", [place for place, queued in self._queued() if queued not in text])
        # A removal does not always say what it removed, so it may have been taken for this prompt's.
        if self.state.pop("dequeued", False) and self._take_out("absorbed", text):
            text = ""
        turn = self._turn(record, "user", text)
        if turn.speaker == AGENT and text == "Warmup" and not record.get("parentUuid"):
            self.disown_all()
        if text.startswith(_PLAN) and (record.get("planContent") or "before exiting plan mode" in text):
            plan, _, feedback = text.partition(_PLAN_FEEDBACK)
            self.title = self.title or plan.removeprefix(_PLAN).strip().partition("\n")[0].lstrip("# ")
            self.add(turn._replace(text=plan, speaker=AGENT))
            turn = turn._replace(id=f"{turn.id}:said", text=feedback.strip())
        self.add(turn)

    def _assistant(self, record: Json, content: object) -> None:
        said = self._turn(record, "assistant", joined(content))
        self.add(said)
        for at, block in enumerate(mappings(content)):
            if block.get("type") == "tool_use":
                name = string(block.get("id")) or f"{said.id}:{at}"
                tool = string(block.get("name")).replace(HOST.own_tool_prefix, PLAIN_TOOL_PREFIX)
                self.begin(call_of(name, tool, block.get("input"), said.time, said.branch))

    def _result(self, record: Json, block: Json) -> str:
        """Returns what the person said in it."""
        call = self.answered(string(block.get("tool_use_id")))
        output, failed = without(joined(block.get("content")), "system-reminder"), bool(block.get("is_error"))
        if failed and (refusal := refusal_in(record, output)):
            notice, reason = refusal
            if call:
                self.add(call.not_run(notice))
            return reason
        self.complete(call, output, failed)
        if call and call.turn.tool == "AskUserQuestion" and not failed:
            return answer_in(mapping(record.get("toolUseResult")), output)
        return ""

    def _user(self, record: Json, content: object) -> None:
        results = [block for block in mappings(content) if block.get("type") == "tool_result"]
        if results:
            said = [self._result(record, block) for block in results]
            said.append("" if from_host(record) else typed(content))
            if any(said):  # it is the person who answers, in a sub-agent too
                self.add(self._turn(record, "user", "\n".join(filter(None, said)))._replace(speaker=None))
            return
        text = joined(content)
        if record.get("isCompactSummary") or text.startswith(_CONTINUED):
            body = text.partition("\n")[2] if text.startswith(_CONTINUED) else text
            self.add(self._turn(record, "summary", text.partition("\nSummary:\n")[2] or body or text))
        elif text.startswith("<bash-input>"):
            ran = self._turn(record, "tool", between(text, "bash-input"))
            self.begin(call_of(ran.id, "Bash", {"command": ran.text}, ran.time, ran.branch, "user"))
        elif text.startswith("<bash-"):
            output = f"{between(text, 'bash-stdout')}\n{between(text, 'bash-stderr')}".strip()
            self.complete(self.answered(string(record.get("parentUuid"))), output, False)
        else:
            self._prompt(record, "" if from_host(record) else typed(content))


class ClaudeReader(LineReader):
    host = "claude"
    parser = _Parser

    def roots(self, env: Mapping[str, str]) -> list[str]:
        return children(os.path.join(folder(env, "CLAUDE_CONFIG_DIR", ".claude"), "projects"))

    def describe(self, found: Transcript) -> Transcript:
        first = first_record(found.path, b'"cwd"')
        found = found._replace(cwd=string(first.get("cwd")) or None)
        if not found.session.startswith("agent-"):
            return found
        above, nested, _ = found.path.rpartition("/subagents/")
        parent = os.path.basename(above) if nested else string(first.get("sessionId"))
        title = string(document(found.path.removesuffix(".jsonl") + ".meta.json").get("description"))
        # Older agents' ids are too short to be unique by themselves.
        return found._replace(
            session=f"{found.session}-{parent[:8]}", parent=parent or None, title=title or None
        )

    def origin(self, transcript: Transcript) -> Origin | None:
        first = first_record(transcript.path, b'"cwd"')
        parent = string(mapping(first.get("forkedFrom")).get("sessionId") or first.get("sessionId"))
        if transcript.parent or parent == transcript.session:
            return None
        path = os.path.join(os.path.dirname(transcript.path), f"{os.path.basename(parent)}.jsonl")
        found = transcript_of(self.host, path)
        return Origin(found) if found else None

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        for file in self.locate(session, path, env):
            yield from self.at(file)
            yield from self.at(os.path.join(file.removesuffix(".jsonl"), "subagents"))


READER = ClaudeReader()
