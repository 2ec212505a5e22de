"""Gemini CLI: `tmp/<project>/chats/`, as JSON lines or, in older versions, one JSON document."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256

from memlib.base.record import Json
from memlib.hosts.events import MACHINE_PROMPTS
from memlib.hosts.gemini import exit_code
from memlib.hosts.transcripts.calls import call_of
from memlib.hosts.transcripts.lines import LineReader
from memlib.hosts.transcripts.parser import AGENT, Parser
from memlib.hosts.transcripts.places import (
    BATCH_BYTES,
    beginning,
    children,
    document,
    folder,
    opened,
    record_at,
)
from memlib.hosts.transcripts.spans import objects_from
from memlib.hosts.transcripts.types import Batch, RawTurn, Transcript
from memlib.hosts.transcripts.values import (
    answers_in,
    dumped,
    mapping,
    mappings,
    moment,
    parsed,
    pieces,
    string,
    without,
)

_HEAD_BYTES = 64 << 10
_NOTICES = ("info", "error", "warning")
_ATTACHED = "--- Content from referenced files ---"
_NOT_TYPED = (
    "System: Please continue.",
    "System: Potential loop detected",
    "This is the Gemini CLI. We are setting up the context",
    *MACHINE_PROMPTS,
)
_BLOCKED = re.compile(r"Tool execution (?:blocked|denied|for .* denied by policy)")
_SHELL_RESULT = re.compile(
    r"(?s)<untrusted_context>\nOutput: (.*?)(?:\nExit Code: -?\d+)?\nProcess Group PGID: \d+\n</untrusted_context>"
)
_PLAN_FEEDBACK = re.compile(r"(?s)Plan rejected\. User feedback: (.*?)(?:\n\nThe plan is stored at|\Z)")


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    return "".join(pieces([part for part in parts if not mapping(part).get("thought")]))


def _typed(message: Json) -> str:
    text = _text(message.get("displayContent") or message.get("content")).partition(_ATTACHED)[0]
    text = without(
        text.replace("<hook_context>", "\n<hook_context>"),
        "session_context",
        "hook_context",
        "state_snapshot",
    )
    return "" if text.strip().startswith(_NOT_TYPED) else text.strip()


def _said_in(tool: str, output: str) -> str:
    """What the person answered to a question or a plan."""
    if tool == "ask_user":
        return answers_in((parsed(output) or {}).get("answers"))
    feedback = _PLAN_FEEDBACK.match(output) if tool == "exit_plan_mode" else None
    return feedback[1] if feedback else ""


def _output(call: Json) -> str:
    result = call.get("result")
    parts = mappings(result if isinstance(result, list) else [result])
    replies = [mapping(mapping(part.get("functionResponse")).get("response")) for part in parts]
    texts = [dumped(reply.get("output") or reply.get("error") or reply) for reply in replies if reply]
    output = "\n".join(texts + pieces(result)) or string(call.get("resultDisplay"))
    return without(output, "hook_context").rstrip() if "<hook_context>" in output else output


class _Parser(Parser):
    """A message is written again whenever it changes. What a rewind took back was still said, and is kept."""

    def take(self, record: Json) -> bool:
        if "type" in record:
            return self._message(record)
        messages = mappings((mapping(record.get("$set")) or record).get("messages"))
        self.unreadable += sum(not self._message(message) for message in messages)
        return any(key in record for key in ("sessionId", "$set", "$rewindTo", "$patch"))

    def _message(self, message: Json) -> bool:
        kind, time = message.get("type"), moment(message.get("timestamp"))
        if kind not in ("user", "gemini") or not ("content" in message or "toolCalls" in message):
            return kind in _NOTICES
        name = self.name(message.get("id"), None)
        if kind == "user":
            self.add(RawTurn(name, "user", _typed(message), time, AGENT if self.transcript.parent else None))
            return True
        self.add(RawTurn(name, "assistant", _text(message.get("content")), time))
        for at, given in enumerate(mappings(message.get("toolCalls"))):
            tool, status, output = string(given.get("name")), given.get("status"), _output(given)
            if string(given.get("displayName")).endswith("(mem MCP Server)"):  # older versions add no prefix
                continue
            call = call_of(f"{name}:{string(given.get('id')) or at}", tool, given.get("args"), time)
            if not call:
                continue
            if status == "cancelled" or (status == "error" and _BLOCKED.match(output)):
                self.add(call.not_run(output))
            elif status in ("success", "error"):
                exited = tool == "run_shell_command" and exit_code(output) != 0
                output = shell[1] if (shell := _SHELL_RESULT.fullmatch(output)) else output
                self.complete(call, output, status == "error" or exited)
            else:
                self.add(call.turn)
            self.add(RawTurn(f"{call.turn.id}:said", "user", _said_in(tool, output), time))
        return True


def _field(head: str, name: str) -> str:
    found = re.search(rf'"{name}":\s*"([^"\\]*)"', head)
    return found[1] if found else ""


def _cwd(project: str, head: str) -> str | None:
    """Newer versions record the folder. Older ones keep only its hash, so paths that may lie in it are tried."""
    if (
        marked := beginning(os.path.join(project, ".project_root"), _HEAD_BYTES)
        .decode(errors="replace")
        .strip()
    ):
        return marked
    settings, name = os.path.dirname(os.path.dirname(project)), os.path.basename(project)
    registered = mapping(document(os.path.join(settings, "projects.json")).get("projects"))
    if path := next((path for path, slug in registered.items() if slug == name), None):
        return path
    mentioned = re.findall(r'"(/[^"\\]{1,500})"', head) + re.findall(r"/[\w./-]{1,500}", head)
    hashes, tried = (name, _field(head, "projectHash")), set()
    for path in (*registered, *document(os.path.join(settings, "trustedFolders.json")), *_here(), *mentioned):
        while path not in tried:
            if sha256(path.encode(errors="replace")).hexdigest() in hashes:
                return path
            tried.add(path)
            path = os.path.dirname(path)
    return None


def _here() -> list[str]:
    try:
        return [os.getcwd()]
    except OSError:
        return []


class GeminiReader(LineReader):
    host = "gemini"
    parser = _Parser
    endings = (".jsonl", ".json")

    def roots(self, env: Mapping[str, str]) -> list[str]:
        home = folder(env, "GEMINI_CLI_HOME", "")
        places = (".gemini/tmp", ".cache/.gemini/tmp")  # the second is used under the macOS sandbox
        return [
            os.path.join(project, "chats")
            for place in places
            for project in children(os.path.join(home, place))
        ]

    def at(self, path: str) -> Iterator[Transcript]:
        for found in super().at(path):
            is_chat = "/chats/" in found.path or os.path.basename(found.path).startswith("session-")
            # Resuming an old chat copies it into the new form, and leaves the old file.
            if os.path.isfile(path) or (is_chat and not os.path.exists(found.path + "l")):
                yield found

    def describe(self, found: Transcript) -> Transcript:
        head = beginning(found.path, _HEAD_BYTES).decode(errors="replace")
        project, inside, below = found.path.rpartition("/chats/")
        return found._replace(
            session=_field(head, "sessionId") or found.session,
            cwd=_cwd(project if inside else os.path.dirname(found.path), head),
            parent=(inside and os.path.dirname(below)) or None,
        )

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        among = self.at(os.path.dirname(path)) if path and os.path.isfile(path) else self.discover(env)
        return (found for found in among if session in (found.session, found.parent) or found.path == path)

    def read(self, transcript: Transcript, cursor: Json | None) -> Batch:
        if not transcript.path.endswith(".json"):
            return super().read(transcript, cursor)
        with opened(transcript.path) as file:
            # A document is rewritten whole, so a place in it holds only while the file stays as it is.
            status = os.fstat(file.fileno())
            version = [status.st_size, status.st_mtime_ns]
            if not cursor or cursor.get("version") != version:
                cursor = {"offset": file.read(_HEAD_BYTES).find(b"{") + 1, "state": {}}
            parser, end, done = _Parser(transcript, cursor["state"], file), cursor["offset"], True
            for offset, size in objects_from(file, end):
                if end - cursor["offset"] >= BATCH_BYTES:
                    done = False
                    break
                parser.feed(record_at(file, offset, size), offset)
                end = offset + size
        cursor = {"version": version, "offset": end, "state": parser.saved()}
        return parser.batch(cursor, done)


READER = GeminiReader()
