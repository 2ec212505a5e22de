"""Each host's hook events, read into one form."""

from __future__ import annotations

import json
import os
import zlib

from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.base.text import storable
from memlib.hosts import get_host
from memlib.hosts.interface import Event

__all__ = ["MACHINE_PROMPTS", "Event", "completed_call", "read_event"]

_KINDS = {
    "sessionstart": "start",
    "subagentstart": "subagent_start",
    "userpromptsubmit": "prompt",
    "pretooluse": "before_tool",
    "posttooluse": "after_tool",
    "posttoolusefailure": "after_tool",
    "precompact": "before_compaction",
    "permissionrequest": "waiting",
    "notification": "waiting",
    "stop": "stop",
    "sessionend": "end",
    **dict.fromkeys(("postcompact", "subagentstop"), "unused"),
}
_DIALOGS = ("permission_prompt", "elicitation_dialog")  # the notifications that mean waiting
# Hosts deliver wake-ups and sub-agents' reports as prompts that begin with one of these.
MACHINE_PROMPTS = (
    "<task-notification",
    "<system-reminder",
    "<subagent_notification",
    "<hook_prompt",
    "<mem-data",
)
_FINGERPRINT_BYTES = 20_000
_OUTPUT_END = 4_000  # characters kept from each end


def _text(payload: Json, *names: str) -> str:
    return next((value for name in names if isinstance(value := payload.get(name), str) and value), "")


def _tool_input(value: object) -> Json:
    if isinstance(value, str):  # some come as JSON text
        try:
            value = json.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def _outcome(name: str, payload: Json) -> tuple[str, bool | None]:
    response = payload.get("tool_response") or payload.get("tool_output")
    fields = _tool_input(response) if "tool_output" in payload or isinstance(response, dict) else {}
    streams = "\n".join(filter(None, (_text(fields, "stdout", "output"), _text(fields, "stderr"))))
    output = _text(payload, "error", "error_message") or streams
    if not output and not fields and isinstance(response, str):
        output = response
    if len(output) > 2 * _OUTPUT_END:
        output = f"{output[:_OUTPUT_END]}\n{output[-_OUTPUT_END:]}"
    if name.lower().endswith("failure") or fields.get("isError") is True:
        return output, True
    if isinstance(status := fields.get("exitCode"), int):
        return output, status != 0
    return output, False if isinstance(response, (dict, list)) else None


def _payload(raw: bytes) -> Json:
    try:
        payload = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise InvalidInputError("the event is not JSON" if raw.strip() else "the event is empty") from None
    if not isinstance(payload, dict):
        raise InvalidInputError("the event is not a JSON object")
    return payload


def completed_call(raw: bytes, cwd: str = "") -> bytes:
    """A before-tool event from one written by hand, which may give no more than the tool and its input."""
    payload = _payload(raw)
    if not payload.keys() & {"hook_event_name", "tool_name"}:
        raise InvalidInputError("the event names no tool", "Give `tool_name` and `tool_input`.")
    place = {"cwd": os.path.abspath(cwd), "workspace_roots": None} if cwd else {}
    return json.dumps({"hook_event_name": "PreToolUse", "session_id": "by-hand"} | payload | place).encode()


def read_event(host: str, raw: bytes, features: str = "") -> Event:
    """`features` is the comma-separated list in the hook's command."""
    sender = get_host(host)
    payload = sender.in_common_form(_payload(raw))
    name = _text(payload, "hook_event_name")
    is_news = name.lower() == "notification" and payload.get("notification_type") not in _DIALOGS
    kind = sender.event_kinds.get(name.lower()) or _KINDS.get(name.lower(), "")
    if is_news or sender.ignores(payload):
        kind = "unused"
    if not kind:
        raise InvalidInputError(f"the event {name[:60]!r} is unknown")
    if not (session := storable(_text(payload, "conversation_id", "session_id", "sessionId")[:200])):
        raise InvalidInputError(f"the {name} event names no session")
    prompt, subagent = _text(payload, "prompt").lstrip(), storable(_text(payload, "agent_id"))
    output, failed = _outcome(name, payload) if kind == "after_tool" else ("", None)
    tool, tool_input = _text(payload, "tool_name"), _tool_input(payload.get("tool_input"))
    call_id = storable(_text(payload, "tool_use_id"))
    if (turn := payload.get("prompt_id")) and (prompt or call_id):
        # Global and project hooks may deliver it to a command and to the server, each spelled in its own way.
        raw = ascii((name, str(turn), subagent, prompt, call_id, tool, tool_input, output)).encode()
    return Event(
        host=host,
        name=name,
        kind=kind,
        session=session,
        cwd=_text(payload, "cwd") or os.getcwd(),
        # At a sub-agent's start it may be the sub-agent's, and so not the session's.
        transcript=None if kind == "subagent_start" else _text(payload, "transcript_path") or None,
        source=_text(payload, "source") or "startup",
        prompt="" if subagent or prompt.startswith(MACHINE_PROMPTS) else prompt,
        subagent=subagent,
        tool=tool,
        tool_input=tool_input,
        output=output,
        failed=failed,
        may_ask=payload.get("may_ask") is True,
        continued=bool(payload.get("stop_hook_active")) or payload.get("status") in ("aborted", "error"),
        message=storable(_text(payload, "message", "last_assistant_message")[:_OUTPUT_END]),
        features=frozenset(filter(None, features.split(","))),
        call_id=call_id,
        fingerprint=zlib.crc32(raw[:_FINGERPRINT_BYTES] + raw[-_FINGERPRINT_BYTES:]),
    )
