"""Cursor: `projects/<slug>/agent-transcripts/<id>/<id>.jsonl`. Its records have no ids and no tool results."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from memlib.base.record import Json
from memlib.hosts.events import MACHINE_PROMPTS
from memlib.hosts.transcripts.calls import call_of
from memlib.hosts.transcripts.lines import LineReader
from memlib.hosts.transcripts.parser import AGENT, Parser
from memlib.hosts.transcripts.places import children, home_of
from memlib.hosts.transcripts.types import RawTurn, Transcript
from memlib.hosts.transcripts.values import between, is_element, joined, mapping, mappings, moment, string

_TRANSCRIPTS = "agent-transcripts"
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_STAMP = re.compile(
    rf"({'|'.join(_MONTHS)})\w* (\d\d?), (\d{{4}}), (\d\d?):(\d\d)\s([AP])M \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)


def _time(stamp: str) -> str | None:
    """From `Friday, Dec 25, 2026, 9:00 AM (UTC+1)`, whatever this machine's locale is."""
    if not (found := _STAMP.search(stamp)):
        return None
    month, day, year, hour, minute, half, sign, zone_hours, zone_minutes = found.groups()
    date = f"{year}-{_MONTHS.index(month) + 1:02}-{int(day):02}"
    zone = f"{sign or '+'}{int(zone_hours or 0):02}:{zone_minutes or '00'}"
    return moment(f"{date}T{int(hour) % 12 + 12 * (half == 'P'):02}:{minute}:00{zone}")


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")


def _folder_of(slug: str, above: str = "/") -> str | None:
    """A dash may stand for a slash or for any other mark, so only the folders that exist can tell."""
    # A folder that cannot be listed may still be entered.
    for path in children(above) or [os.path.join(above, slug.partition("-")[0])]:
        name = _slug(os.path.basename(path))
        if name and f"{slug}-".startswith(f"{name}-") and os.path.isdir(path):
            found = path if name == slug else _folder_of(slug[len(name) + 1 :], path)
            if found:
                return found
    return None


class _Parser(Parser):
    def take(self, record: Json) -> bool:
        role, content = record.get("role"), mapping(record.get("message")).get("content")
        if role not in ("user", "assistant") or not isinstance(content, (str, list)):
            return record.get("type") == "turn_ended"
        name, text = self.name(None, None), joined(content).strip()
        calls = [block for block in mappings(content) if block.get("type") == "tool_use"]
        if not (text or calls):
            return False
        if role == "user":
            self.state["time"] = _time(between(text, "timestamp")[:100]) or self.state.get("time")
            typed = between(text, "user_query") or ("" if is_element(text) else text)
            typed = "" if typed.startswith(MACHINE_PROMPTS) else typed
            self.add(
                RawTurn(name, "user", typed, self.state["time"], AGENT if self.transcript.parent else None)
            )
            return True
        time = self.state.get("time")
        self.add(
            RawTurn(name, "assistant", text.removesuffix("[REDACTED]").strip(), time)
        )  # that marks reasoning
        for at, block in enumerate(calls):
            self.complete(call_of(f"{name}:{at}", *_tool_and_input(block), time), "", False)
        return True


def _tool_and_input(block: Json) -> tuple[str, object]:
    """All MCP calls go through two tools, which know the server as `user-NAME` or `project-0-FOLDER-NAME`."""
    name, given = string(block.get("name")), mapping(block.get("input"))
    server = string(given.get("server") or given.get("namespace"))
    if name not in ("CallMcpTool", "CallDynamicTool"):
        return name, block.get("input")
    if server == "cursor":  # its own tools may come this way too
        return string(given.get("toolName")), given.get("arguments")
    server = re.sub(r"^(?:user-|project-\d+-.*-(?=mem$))", "", server)
    return f"mcp__{server}__{string(given.get('toolName'))}", block.get("input")


class CursorReader(LineReader):
    host = "cursor"
    parser = _Parser

    def roots(self, env: Mapping[str, str]) -> list[str]:
        projects = children(os.path.join(home_of(env), ".cursor", "projects"))
        return [os.path.join(project, _TRANSCRIPTS) for project in projects]

    def describe(self, found: Transcript) -> Transcript:
        project, inside, _ = found.path.rpartition(f"/{_TRANSCRIPTS}/")
        above, nested, _ = found.path.rpartition("/subagents/")
        cwd = _folder_of(_slug(os.path.basename(project))) if inside else None
        return found._replace(cwd=cwd, parent=os.path.basename(above) if nested else None)

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        for file in self.locate(session, path, env):
            yield from self.at(file)
            yield from self.at(os.path.join(os.path.dirname(file), "subagents"))


READER = CursorReader()
