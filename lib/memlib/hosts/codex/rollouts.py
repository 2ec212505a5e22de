"""The records of a Codex rollout, which can tell the same turn in up to three forms."""

from __future__ import annotations

import re

from memlib.base.record import Json
from memlib.hosts.events import MACHINE_PROMPTS
from memlib.hosts.transcripts.calls import call_of
from memlib.hosts.transcripts.parser import AGENT, Parser, digest
from memlib.hosts.transcripts.types import RawTurn
from memlib.hosts.transcripts.values import (
    answers_in,
    dumped,
    is_element,
    joined,
    mapping,
    mappings,
    moment,
    parsed,
    pieces,
    string,
)

# The forms, from the worst to the best. Once a role has spoken in one, those below it are repeats.
_SENT, _EVENT, _ITEM = range(3)
_BOOKKEEPING = (
    "turn_context world_state token_usage_record inter_agent_communication_metadata token_count task_started "
    "task_complete turn_started turn_complete turn_aborted thread_settings_applied thread_rolled_back "
    "context_compacted agent_reasoning agent_reasoning_raw_content entered_review_mode "
    "exited_review_mode undo_completed exec_command_end patch_apply_end mcp_tool_call_end web_search_end error "
    "reasoning additional_tools ghost_snapshot compaction tool_search_call tool_search_output"
).split()
_SILENT_ITEMS = (
    "Reasoning",
    "HookPrompt",
    "ContextCompaction",
    "SubAgentActivity",
    "CollabAgentToolCall",
    "ImageView",
)
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_ADDED = re.compile(r"# AGENTS\.md instructions|Warning: apply_patch was|</?image\b[^>]*>\Z")
_REQUEST = re.compile(
    r"(?m)^## My request(?: for Codex)?:"
)  # the apps put open tabs and attachments before this
_NOT_TYPED = (
    *MACHINE_PROMPTS,
    "<environment_context>",
    "<user_instructions>",
    "<turn_aborted>",
    "<user_action>",
    "<skill>",
    "<goal_context>",
    "<codex_internal_context",
    "<heartbeat>",
    "# AGENTS.md instructions for ",
)
_INTERNAL_THREADS = ("guardian_review", "memory_consolidation")
_QUESTION = "request_user_input"
_NOT_RUN = re.compile(
    r"(?:exec command |patch )?rejected by user|patch rejected:|user (?:rejected|cancelled) MCP tool call"
    r"|aborted(?: by user|\Z)|(?:Command|Tool call) blocked by PreToolUse hook"
    r"|\w+ failed\b.*\bRejected\(|This action was rejected due to"
)
_PREAMBLE = "Another language model started to solve this problem"
_FAILURE = re.compile(
    r"(?m)^(?:(?:Exit code:|Process exited with code) -?[1-9]|Script failed|apply_patch verification failed)"
)


def _typed(text: str) -> str:
    text = text.strip()
    if text.startswith(_NOT_TYPED):
        return ""
    return _REQUEST.split(text, maxsplit=1)[-1].strip() if text.startswith(("#", "<")) else text


def _is_internal(meta: Json) -> bool:
    """A reviewer, a summariser and the like: any helper but one that the agent gave a task."""
    source = mapping(meta.get("source"))
    if "internal" in source or meta.get("thread_source") in _INTERNAL_THREADS:
        return True
    return "subagent" in source and "thread_spawn" not in mapping(source["subagent"])


def _outcome(given: object) -> tuple[str, bool]:
    text = joined(given) or string(mapping(given).get("content"))
    wrapped = parsed(text) if text.startswith('{"output":') else None
    if wrapped:
        return string(wrapped.get("output")), bool(mapping(wrapped.get("metadata")).get("exit_code"))
    return text, bool(_FAILURE.search(text[:300].partition("Output:")[0]))


def _patch(changes: Json) -> str:
    """In the form that the model writes, so that all patches read alike."""
    lines = []
    for path, value in changes.items():
        change = mapping(value)
        kind = change.get("type") if change.get("type") in ("add", "delete") else "update"
        lines.append(f"*** {str(kind).title()} File: {path}")
        if moved := string(change.get("move_path")):
            lines.append(f"*** Move to: {moved}")
        if kind != "delete":
            lines.append(string(change.get("unified_diff") or change.get("content")))
    return "\n".join(lines)


class RolloutParser(Parser):
    bookkeeping = re.compile(
        rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:\w+","payload":\{"type":")?(?:%b)"'
        % "|".join(_BOOKKEEPING).encode()
    )
    _time: str | None = None

    def take(self, record: Json) -> bool:
        kind, payload, ordinal = record.get("type"), mapping(record.get("payload")), record.get("ordinal")
        time = moment(record.get("timestamp"))
        if kind == "session_meta" or (kind is None and "id" in record):
            self._start(payload or record, time)
            return True
        if isinstance(ordinal, int) and ordinal < self.state.get("own_from", 0):
            return True  # a sub-agent's copy of its parent's history
        self._time = time
        if kind == "event_msg":
            return self._event(payload)
        if kind == "compacted":
            summary = string(payload.get("message"))
            summary = summary.partition("\n")[2] if summary.startswith(_PREAMBLE) else summary
            self.add(RawTurn(self.name(None, time), "summary", summary, time))
            return True
        # The oldest rollouts have no envelope.
        return "record_type" in record or self._sent(payload if kind == "response_item" else record)

    def _start(self, meta: Json, time: str | None) -> None:
        if "started" in self.state:  # a fork repeats its origin's
            return
        self.state["started"] = time
        if _is_internal(meta):
            self.disown_all()
        if meta.get("history_mode") == "paginated":
            self.state |= {"user": _ITEM, "assistant": _ITEM}
        if isinstance(own_from := meta.get("subagent_history_start_ordinal"), int):
            self.state["own_from"] = own_from

    def _say(self, role: str, form: int, given: object, text: str) -> None:
        best = self.state.get(role, _SENT)
        if form < best or not text.strip():
            return
        text = _typed(text) if role == "user" else text.strip()
        if not text:
            self.disowned.append(self.name(given, self._time))
            return
        mark = digest(text)
        repeated = form > best and self.state.get(f"last_{role}") == mark
        self.state |= {role: form, f"last_{role}": mark}
        if not repeated:
            speaker = AGENT if role == "user" and self.transcript.parent else None
            self.add(RawTurn(self.name(given, self._time), role, text, self._when, speaker))

    @property
    def _when(self) -> str | None:
        return self._time or self.state.get("started")

    def _event(self, event: Json) -> bool:
        kind, text = event.get("type"), event.get("message")
        if kind == "item_completed":
            return self._item(mapping(event.get("item")))
        if kind == "thread_name_updated":
            self.title = string(event.get("thread_name")) or self.title
            return True
        if kind not in ("user_message", "agent_message") or not isinstance(text, str):
            return kind in _BOOKKEEPING
        if kind == "agent_message":
            self._say("assistant", _EVENT, None, text)
        elif event.get("kind") in (None, "plain"):
            self._say("user", _EVENT, None, text)
        return True

    def _item(self, item: Json) -> bool:
        kind = item.get("type")
        if kind in ("UserMessage", "AgentMessage"):
            role = "user" if kind == "UserMessage" else "assistant"
            self._say(role, _ITEM, item.get("id"), joined(item.get("content")))
            return bool(pieces(item.get("content")))
        if kind == "Plan":
            self.add(
                RawTurn(
                    self.name(item.get("id"), self._time), "assistant", string(item.get("text")), self._when
                )
            )
            return True
        given: object
        if kind == "CommandExecution":
            tool, given, output = (
                "shell",
                {"command": item.get("command")},
                string(item.get("aggregated_output")),
            )
        elif kind == "FileChange":
            tool, given = "apply_patch", _patch(mapping(item.get("changes")))
            output = string(item.get("stdout")) + string(item.get("stderr"))
        elif kind == "McpToolCall":
            tool, given = (
                f"mcp__{string(item.get('server'))}__{string(item.get('tool'))}",
                item.get("arguments"),
            )
            output = joined(mapping(item.get("result")).get("content")) or string(
                mapping(item.get("error")).get("message")
            )
        elif kind == "WebSearch":
            tool, given, output = "web_search", dumped(item.get("query")), ""
        else:
            return kind in _SILENT_ITEMS
        call = call_of(self.name(item.get("id"), self._time), tool, given, self._when)
        status = item.get("status")
        if call and (status == "declined" or (status == "failed" and _NOT_RUN.match(output))):
            self.add(call.not_run(output))
        else:
            self.complete(call, output, bool(item.get("exit_code")) or status == "failed")
        return True

    def _result(self, item: Json) -> None:
        call = self.answered(string(item.get("call_id")))
        if not call:
            return
        output, failed = _outcome(item.get("output"))
        self.add(call.not_run(output) if _NOT_RUN.match(output) else call.finished(output, failed))
        if call.turn.tool == _QUESTION:
            said = re.sub(r"(?m)^user_note: ", "", answers_in((parsed(output) or {}).get("answers")))
            self.add(RawTurn(f"{call.turn.id}:said", "user", said, self._when))

    def _sent(self, item: Json) -> bool:
        """An item as the model saw it, among much that nobody typed."""
        kind, role, content = item.get("type"), item.get("role"), item.get("content")
        if kind == "message":
            if role == "user":
                typed = (
                    text for text in pieces(content) if not (is_element(text) or _ADDED.match(text.strip()))
                )
                self._say("user", _SENT, item.get("id"), "\n".join(typed))
            elif role == "assistant":
                self._say("assistant", _SENT, item.get("id"), joined(content))
            return role in ("user", "assistant", "developer", "system") and bool(pieces(content))
        if kind == "agent_message":
            self._task(item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._result(item)
        elif kind not in _CALLS:
            return kind in _BOOKKEEPING
        elif self.state.get("user") != _ITEM or item.get("name") == _QUESTION:  # no item tells of a question
            self._call(item)
        return True

    def _call(self, item: Json) -> None:
        tool = string(item.get("name")) or item["type"].removesuffix("_call")
        if (namespace := string(item.get("namespace"))).startswith("mcp__"):
            tool = f"{namespace.rstrip('_')}__{tool}"
        given = item.get("arguments") or item.get("input") or item.get("action")
        self.begin(
            call_of(self.name(item.get("call_id"), self._time), tool, parsed(given) or given, self._when)
        )

    def _task(self, item: Json) -> None:
        heading, _, task = joined(item.get("content")).partition("Payload:\n")
        if self.transcript.parent and "FINAL_ANSWER" not in heading:
            # Some services really encrypt it. Ciphertext has no spaces.
            sealed = (string(block.get("encrypted_content")) for block in mappings(item.get("content")))
            task += "".join(text for text in sealed if " " in text)
            self.add(RawTurn(self.name(item.get("id"), self._time), "user", task, self._when, AGENT))
