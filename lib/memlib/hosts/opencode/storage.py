"""OpenCode before its database: `session/<project>/<id>.json`, `message/<session>/` and `part/<message>/`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from memlib.hosts.opencode.messages import Message, session_of
from memlib.hosts.transcripts.parser import digest
from memlib.hosts.transcripts.places import (
    MAX_RECORD_BYTES,
    beginning,
    document,
    files_under,
    opened,
    stem,
    transcript_of,
)
from memlib.hosts.transcripts.types import Transcript
from memlib.hosts.transcripts.values import mapping, parsed, seconds, string


def _files(session_file: str, kind: str, owner: str) -> list[str]:
    storage = os.path.dirname(os.path.dirname(os.path.dirname(session_file)))
    return list(files_under(os.path.join(storage, kind, owner), ".json"))


def sessions(path: str) -> Iterator[Transcript]:
    """Those whose own files are at or under `path`."""
    for file in files_under(path, ".json"):
        if found := transcript_of("opencode", file):
            info, latest = document(file), _files(file, "message", found.session)[-2:]
            latest += [part for message in latest for part in _files(file, "part", stem(message))]
            version = digest(repr([found, *(transcript_of("opencode", path) for path in latest)]))
            modified = seconds(mapping(info.get("time")).get("updated")) or found.modified
            cwd, parent, title = (string(info.get(key)) for key in ("directory", "parentID", "title"))
            yield session_of(file, found.session, cwd, modified, version, parent, title)


def messages(transcript: Transcript, after: tuple[int, str] | None) -> Iterator[Message]:
    """Ids begin with the time, so the order of names is that of the conversation."""
    with opened(transcript.path):
        files = _files(transcript.path, "message", transcript.session)
    names = [stem(file) for file in files]
    for file in files[names.index(after[1]) + 1 if after and after[1] in names else 0 :]:
        data, parts = document(file), _files(transcript.path, "part", stem(file))
        sources = [beginning(part, MAX_RECORD_BYTES) for part in parts if os.path.isfile(part)]
        read = [parsed(source) or {} for source in sources]
        yield Message(stem(file), 0, string(data.get("role")), data, read, sum(map(len, sources)))
