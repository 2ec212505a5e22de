"""ChatGPT's data export: `conversations.json` or its numbered parts, loose or in the zip."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, NamedTuple

from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.hosts.transcripts.calls import Call, call_of
from memlib.hosts.transcripts.parser import digest
from memlib.hosts.transcripts.places import cannot_read, files_under, opened, record_at, transcript_of
from memlib.hosts.transcripts.spans import objects_from
from memlib.hosts.transcripts.types import Batch, RawTurn, Transcript
from memlib.hosts.transcripts.values import joined, mapping, moment, parsed, seconds, string

_PART = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
_NOT_SAID = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
_CITATION = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*\ue201")


def _branch(conversation: Json) -> list[tuple[str, Json]]:
    """The messages that lead to the current one. Edited prompts and replaced answers are on other branches."""
    nodes = {name: mapping(node) for name, node in mapping(conversation.get("mapping")).items()}
    name = string(conversation.get("current_node"))
    if name not in nodes:
        name = max(reversed(nodes), default="", key=lambda name: _age(nodes[name]))
    messages = []
    while name in nodes:
        node = nodes.pop(name)  # which also ends a cycle
        messages.append((name, mapping(node.get("message"))))
        name = string(node.get("parent"))
    return [(name, message) for name, message in reversed(messages) if message]


def _age(node: Json) -> float:
    return seconds(mapping(node.get("message")).get("create_time")) or 0


def _turns(conversation: Json) -> tuple[list[RawTurn], int]:
    turns: dict[str, RawTurn] = {}
    call: Call | None = None
    time, unreadable = moment(conversation.get("create_time")), 0
    for name, message in _branch(conversation):
        role, content = mapping(message.get("author")).get("role"), mapping(message.get("content"))
        hidden = mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
        if role == "system" or hidden or content.get("content_type") in _NOT_SAID:
            continue
        time, recipient = (
            moment(message.get("create_time")) or time,
            string(message.get("recipient")) or "all",
        )
        text = _CITATION.sub("", joined(content.get("parts") or content.get("text") or content.get("result")))
        if role == "tool":
            if call and text:
                failed = content.get("content_type") == "system_error"
                output = "\n".join(filter(None, (turns[call.turn.id].output, text)))
                turns[call.turn.id] = call.finished(output, failed)
        elif role == "assistant" and recipient != "all":
            if call := call_of(name, recipient, text, time):
                turns[name] = call.turn
        elif role in ("user", "assistant") and text.strip():
            turns[name], call = RawTurn(name, role, text, time), None
        else:
            unreadable += "parts" not in content
    return list(turns.values()), unreadable


class _Index(NamedTuple):
    """Where each conversation of one file is, so that reading them all takes one pass in any order."""

    version: str
    places: dict[str, tuple[int, int]]
    transcripts: list[Transcript]


class ChatGptReader:
    def __init__(self) -> None:
        self._indexes: dict[str, _Index] = {}
        self._unpacked: tuple[Transcript, BinaryIO] | None = None

    def discover(self, env: Mapping[str, str]) -> Iterator[Transcript]:
        """An export has no usual place."""
        return iter(())

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        return (found for found in (self.at(path) if path else ()) if found.session == session)

    def at(self, path: str) -> Iterator[Transcript]:
        for file in files_under(path, ".json"):
            if (os.path.isfile(path) or _PART.fullmatch(file)) and (whole := transcript_of("chatgpt", file)):
                try:
                    yield from self._index(whole).transcripts
                except MemError:
                    yield whole  # `read` reports it

    def read(self, transcript: Transcript, cursor: Json | None) -> Batch:
        whole = transcript_of("chatgpt", transcript.path)
        if not whole:
            raise cannot_read(transcript.path, "no such file")
        place = self._index(whole).places.get(transcript.session)
        with self._open(whole) as file:
            record = place and record_at(file, *place)
        if not record:
            return Batch([], {}, True, 1)
        after = {"read": digest(record)}
        turns, unreadable = ([], 0) if cursor == after else _turns(parsed(record) or {})
        return Batch(turns, after, True, unreadable)

    def _index(self, whole: Transcript) -> _Index:
        index = self._indexes.get(whole.path)
        if index and index.version == whole.version:
            return index
        index, damaged = _Index(whole.version, {}, []), False
        with self._open(whole) as file:
            for place in objects_from(file, 0):
                record = record_at(file, *place) or b""
                conversation = parsed(record) or {}
                nodes = mapping(conversation.get("mapping"))
                damaged |= not nodes
                if nodes:
                    session = string(conversation.get("conversation_id") or conversation.get("id")) or next(
                        iter(nodes)
                    )
                    modified = seconds(conversation.get("update_time") or conversation.get("create_time"))
                    title = string(conversation.get("title")) or None
                    found = Transcript(
                        "chatgpt", session, whole.path, None, modified or whole.modified, digest(record)
                    )
                    index.places[session] = place
                    index.transcripts.append(found._replace(title=title))
        if damaged or not index.transcripts:
            index.transcripts.append(whole)  # it stands for what could not be read, so that the user is told
        self._indexes[whole.path] = index
        return index

    @contextmanager
    def _open(self, whole: Transcript) -> Iterator[BinaryIO]:
        with opened(whole.path) as file:
            if file.read(2) != b"PK":
                yield file
                return
            if self._unpacked and self._unpacked[0] != whole:
                self._unpacked[1].close()
                self._unpacked = None
            self._unpacked = self._unpacked or (whole, _unpack(whole.path, file))
            yield self._unpacked[1]


def _unpack(path: str, file: BinaryIO) -> BinaryIO:
    """All the parts, in a file without a name: each step back in a zip would inflate it from the start."""
    with ExitStack() as on_failure:
        copy = on_failure.enter_context(tempfile.TemporaryFile())
        try:
            with zipfile.ZipFile(file) as archive:
                for name in filter(_PART.fullmatch, sorted(archive.namelist())):
                    with archive.open(name) as part:
                        shutil.copyfileobj(part, copy)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise cannot_read(path, error) from error
        copy.flush()
        on_failure.pop_all()
    return copy


READER = ChatGptReader()
