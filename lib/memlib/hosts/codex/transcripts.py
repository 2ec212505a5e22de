"""Codex: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, later compressed, with a file for each sub-agent."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from memlib.base.record import Json
from memlib.hosts.codex.rollouts import RolloutParser
from memlib.hosts.transcripts.forks import Origin
from memlib.hosts.transcripts.lines import LineReader, first_record
from memlib.hosts.transcripts.places import COMPRESSED, files_under, folder
from memlib.hosts.transcripts.types import Batch, Transcript
from memlib.hosts.transcripts.values import between, joined, mapping, moment, string

_NAME = re.compile(r"rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-(.+)")


def _cwd_told(path: str) -> str:
    """The oldest rollouts have it only in what the model was told."""
    record = first_record(path, b"<environment_context>")
    text = joined((mapping(record.get("payload")) or record).get("content"))
    return between(text, "cwd") or text.partition("Current working directory: ")[2].partition("\n")[0]


def _meta(path: str) -> Json:
    first = first_record(path)
    if "type" not in first:  # the oldest rollouts have no envelope
        return first
    return mapping(first.get("payload")) if first["type"] == "session_meta" else {}


def _parent(meta: Json) -> str:
    spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
    return string(meta.get("parent_thread_id")) or string(spawn.get("parent_thread_id"))


class CodexReader(LineReader):
    host = "codex"
    parser = RolloutParser
    endings = (".jsonl", ".jsonl" + COMPRESSED)

    def roots(self, env: Mapping[str, str]) -> list[str]:
        return [
            os.path.join(folder(env, "CODEX_HOME", ".codex"), name)
            for name in ("sessions", "archived_sessions")
        ]

    def describe(self, found: Transcript) -> Transcript:
        meta, named = _meta(found.path), _NAME.fullmatch(found.session)
        return found._replace(
            session=string(meta.get("id")) or (named[1] if named else found.session),
            cwd=string(meta.get("cwd")) or _cwd_told(found.path) or None,
            parent=_parent(meta) or None,
        )

    def origin(self, transcript: Transcript) -> Origin | None:
        parent = string(_meta(transcript.path).get("forked_from_id"))
        if not parent or parent == transcript.session:
            return None
        inside = re.fullmatch(r"(.*)/(?:archived_)?sessions/.*", transcript.path)
        roots = self.roots({"CODEX_HOME": inside[1]}) if inside else [os.path.dirname(transcript.path)]
        names = tuple(f"-{parent}{ending}" for ending in self.endings)
        forked = moment(first_record(transcript.path).get("timestamp"))
        found = (each for root in roots for file in files_under(root, *names) for each in self.at(file))
        return next((Origin(each, forked) for each in found), None)

    def read(self, transcript: Transcript, cursor: Json | None) -> Batch:
        batch = super().read(transcript, cursor)
        branch = string(mapping(_meta(transcript.path).get("git")).get("branch")) or None
        return batch._replace(turns=[turn._replace(branch=branch) for turn in batch.turns])

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        for file in self.locate(session, path, env):
            for own in self.at(file):
                yield own
                yield from self._descendants(own, env)

    def _descendants(self, own: Transcript, env: Mapping[str, str]) -> Iterator[Transcript]:
        """Names begin with the time, and a sub-agent starts after its parent, so older files stay unopened."""
        family, started = {own.session}, os.path.basename(own.path)[: len("rollout-YYYY-MM-DD")]
        files = {
            file
            for root in (*self.roots(env), os.path.dirname(own.path))
            for file in files_under(root, *self.endings)
        }
        for file in sorted(files - {own.path}, key=os.path.basename):
            if os.path.basename(file) >= started:
                for found in self.at(file):
                    if found.parent in family:
                        family.add(found.session)
                        yield found


READER = CodexReader()
