"""Claude Code: `projects/<folder>/<session>.jsonl`, with sub-agents in `<session>/subagents/`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from memlib.base.record import Json
from memlib.hosts.transcripts.calls import call_of
from memlib.hosts.transcripts.lines import LineReader, first_record
from memlib.hosts.transcripts.parser import AGENT, Parser
from memlib.hosts.transcripts.places import children, document, folder
from memlib.hosts.transcripts.types import RawTurn, Transcript
from memlib.hosts.transcripts.values import (
    between,
    joined,
    mapping,
    mappings,
    moment,
    pieces,
    string,
    without,
)

_BOOKKEEPING = (
    "api-request api-request-blob api-request-route api-request-shape file-history-snapshot queue-operation progress "
    "call-started tools-used last-prompt cost-state mode permission-mode atis-latch system summary custom-title "
    "ai-title agent-name agent-color agent-setting tag pr-link worktree-state"
).split()
_ADDED = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook")
_NOT_TYPED = (
    "<local-command-",
    "<task-notification>",
    "<teammate-message",
    "<session-start-hook>",
    "[Request interrupted by user",
    "Stop hook feedback:",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
)
_BLOCKS = ("text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document")
_CONTINUED = "This session is being continued from a previous conversation"


def _typed(content: object) -> str:
    """What a person typed of a prompt."""
    texts = (without(text, *_ADDED).strip() for text in pieces(content))
    text = "\n".join(text for text in texts if text and not text.startswith(_NOT_TYPED))
    if not text.startswith("<command-"):
        return text
    # A command that prompts the model opens with its message. The others, such as /clear, are not conversation.
    words = between(text, "command-args")
    return (
        f"{between(text, 'command-name')} {words}".strip()
        if words or text.startswith("<command-message>")
        else ""
    )


def _from_host(record: Json) -> bool:
    origin = mapping(record.get("origin")).get("kind", "human")
    return bool(record.get("isMeta")) or origin != "human" or record.get("promptSource") == "system"


class _Parser(Parser):
    bookkeeping = re.compile(
        rb'\{(?:"\w+":(?:null|true|false|"[^"\\]*"),)*?(?:"type":"(?:%b)"|"attachment":\{"type":"(?!queued_command))'
        % "|".join(_BOOKKEEPING).encode()
    )

    def take(self, record: Json) -> bool:
        kind = record.get("type")
        if kind == "attachment":
            self._attachment(record)
            return True
        if kind != "user" and kind != "assistant":
            return kind in _BOOKKEEPING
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

    def _attachment(self, record: Json) -> None:
        """What is typed while the agent works is kept only as an attachment."""
        queued = mapping(record.get("attachment"))
        is_prompt = queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt"
        if is_prompt and not _from_host(queued):
            self.add(self._turn(record, "user", _typed(queued.get("prompt"))))

    def _assistant(self, record: Json, content: object) -> None:
        said = self._turn(record, "assistant", joined(content))
        self.add(said)
        for at, block in enumerate(mappings(content)):
            if block.get("type") == "tool_use":
                name = string(block.get("id")) or f"{said.id}:{at}"
                self.begin(
                    call_of(name, string(block.get("name")), block.get("input"), said.time, said.branch)
                )

    def _user(self, record: Json, content: object) -> None:
        results = [block for block in mappings(content) if block.get("type") == "tool_result"]
        for block in results:
            output = without(joined(block.get("content")), "system-reminder")
            self.finish(string(block.get("tool_use_id")), output, bool(block.get("is_error")))
        if results:
            return
        text = joined(content)
        if record.get("isCompactSummary") or text.startswith(_CONTINUED):
            self.add(self._turn(record, "summary", text.partition("\nSummary:\n")[2] or text))
        elif text.startswith("<bash-input>"):
            typed = self._turn(record, "tool", between(text, "bash-input"))
            self.begin(call_of(typed.id, "Bash", {"command": typed.text}, typed.time, typed.branch, "user"))
        elif text.startswith("<bash-"):
            output = f"{between(text, 'bash-stdout')}\n{between(text, 'bash-stderr')}".strip()
            self.finish(string(record.get("parentUuid")), output, False)
        elif not _from_host(record):
            self.add(self._turn(record, "user", _typed(content)))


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

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        for file in self.locate(session, path, env):
            yield from self.at(file)
            yield from self.at(os.path.join(file.removesuffix(".jsonl"), "subagents"))


READER = ClaudeReader()
