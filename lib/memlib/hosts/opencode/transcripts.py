"""OpenCode: its databases, and the JSON files of older versions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping

from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.hosts.opencode import storage
from memlib.hosts.opencode.database import database
from memlib.hosts.opencode.messages import Message, turns_of
from memlib.hosts.transcripts.places import BATCH_BYTES, children, folder, transcript_of
from memlib.hosts.transcripts.types import Batch, RawTurn, Transcript


def _data_folder(env: Mapping[str, str]) -> str:
    return os.path.join(folder(env, "XDG_DATA_HOME", ".local/share"), "opencode")


def _databases(data: str) -> list[str]:
    """Each release channel has its own."""
    found = [
        path
        for path in children(data)
        if os.path.basename(path).startswith("opencode-") and path.endswith(".db")
    ]
    return [os.path.join(data, "opencode.db"), *found]


def _databases_in_use(env: Mapping[str, str]) -> list[str]:
    data = _data_folder(env)
    chosen = [os.path.join(data, env["OPENCODE_DB"])] if env.get("OPENCODE_DB") else []
    return list(dict.fromkeys(chosen + _databases(data)))


def _in_database(path: str, root: str | None = None) -> list[Transcript]:
    if not (whole := transcript_of("opencode", path)):
        return []
    try:
        with database(path) as opened:
            return list(opened.sessions(root))
    except MemError:
        return [whole]  # `read` reports it


def _everything(databases: list[str], session_files: str) -> Iterator[Transcript]:
    """A session that was migrated is still in its old place too."""
    seen = set()
    for source in (*map(_in_database, databases), storage.sessions(session_files)):
        for found in source:
            if found.session not in seen:
                seen.add(found.session)
                yield found


def _batch(messages: Iterable[Message], after: tuple[int, str] | None, in_subagent: bool) -> Batch:
    """Messages change in place while they are written, so the cursor stays before any that still may."""
    turns: list[RawTurn] = []
    previous, replying, size, unreadable = after, False, 0, 0
    for message in messages:
        # A reply that was never completed is over once the next begins. A queued prompt does not end it.
        replying = replying and message.kind != "assistant"
        if not replying:
            after = previous
            if size >= BATCH_BYTES:
                return Batch(turns, {"after": after and list(after)}, False, unreadable)
        found = turns_of(message, in_subagent)
        turns += found or []
        size, unreadable, previous = (
            size + message.size,
            unreadable + (found is None),
            (message.position, message.id),
        )
        replying = replying or (
            message.kind in ("assistant", "compaction", "shell") and not message.completed
        )
        if message.completed and not replying:
            after = previous
    return Batch(turns, {"after": after and list(after)}, True, unreadable)


class OpenCodeReader:
    def discover(self, env: Mapping[str, str]) -> Iterator[Transcript]:
        return _everything(_databases_in_use(env), os.path.join(_data_folder(env), "storage", "session"))

    def at(self, path: str) -> Iterator[Transcript]:
        path = os.path.abspath(path)
        if os.path.isfile(path):
            return storage.sessions(path) if path.endswith(".json") else iter(_in_database(path))
        below = (os.path.join(path, name) for name in ("storage/session", "session"))
        return _everything(
            _databases(path), next(filter(os.path.isdir, below), path if "/session/" in f"{path}/" else "")
        )

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        for file in [*([path] if path else []), *_databases_in_use(env)]:
            found = _in_database(file, session)
            if any(one.session == session for one in found):
                return iter(found)
        stored = storage.sessions(os.path.join(_data_folder(env), "storage", "session"))
        return (one for one in stored if session in (one.session, one.parent))

    def read(self, transcript: Transcript, cursor: Json | None) -> Batch:
        place, in_subagent = (cursor or {}).get("after"), bool(transcript.parent)
        after = (place[0], place[1]) if place else None
        if transcript.path.endswith(".json"):
            return _batch(storage.messages(transcript, after), after, in_subagent)
        with database(transcript.path) as opened:
            return _batch(opened.messages(transcript.session, after), after, in_subagent)


READER = OpenCodeReader()
