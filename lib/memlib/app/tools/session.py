"""The `session` tool: past conversations, handoffs and working memory."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from memlib.app.api.mem import Mem
from memlib.app.hooks.wrap_up import ENDINGS
from memlib.app.tools.tool import Argument, Tool
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.programs import find_program
from memlib.base.text import choice, count, excerpt, framed, one_line
from memlib.memories.scopes import visible_scopes
from memlib.recall.hits import TurnHit
from memlib.recall.wording import as_data
from memlib.sessions import digest, focus, handoffs, reads
from memlib.sessions.model import LABELS, LISTS, Session, Turn
from memlib.store.workspace import Workspace

RESULT_BYTES = 28_000  # of stored text, which leaves room under 30 KB for the frame and warnings
TURN_BYTES = 8_000
HIT_CHARACTERS = 400
MAX_ROWS = 50
_FRAME_BYTES = len(framed("", "")) - 1


def _size(line: str) -> int:
    """In a frame, where escaping may have made it longer."""
    return len(framed("", line).encode()) - _FRAME_BYTES


def _cut(line: str, limit: int, note: str) -> str:
    if _size(line) <= limit:
        return line
    while (size := _size(line + note)) > limit:
        line = line[: len(line) * limit // size - 1]
    return line + note


def _framed(lines: Iterable[str]) -> str:
    return as_data([_cut("\n".join(lines), RESULT_BYTES, "\n[cut to fit]")])


def _find(workspace: Workspace, name: str) -> tuple[int, Session]:
    row, session = reads.find_session(workspace, name.strip("[] "))
    if session.state != "active":
        raise NotFoundError(
            f"the session {session.id[:80]} was {session.state}", "Action `list` shows the others."
        )
    return row, session


def _list(workspace: Workspace, limit: int = 20) -> str:
    scopes = reads.archive_scopes(workspace, visible_scopes(workspace))
    lines = [
        f"- [{each.id}] {each.ended} in {each.host}{f' on {each.branch}' if each.branch else ''},"
        f" {count(each.turns, 'turn')}{', sub-agent' if each.parent else ''}: {each.title or ''}"
        for each in reads.list_sessions(workspace.db, scopes, min(limit, MAX_ROWS))
    ]
    return _framed(lines) if lines else "No sessions are in the archive here yet."


def _get(workspace: Workspace, id: str = reads.LAST) -> str:
    return _framed(digest.digest_lines(digest.digest_of(workspace.db, _find(workspace, id)[0])))


def _speaker(turn: Turn) -> str:
    return (turn.tool or turn.speaker or turn.role) + (" (failed)" if turn.failed else "")


def _transcript(workspace: Workspace, id: str = reads.LAST, offset: int = 0, limit: int | None = None) -> str:
    row, session = _find(workspace, id)
    lines: list[str] = []
    room = RESULT_BYTES
    for _, turn in islice(reads.turns_of(workspace.db, row), offset, limit and offset + limit):
        output = f"\n-> {turn.output}" if turn.output else ""
        line = f"[{turn.id}] {turn.time} {_speaker(turn)}: {turn.text}{output}"
        line = _cut(line, TURN_BYTES, f"… [cut: call show with {turn.id}]")
        if (room := room - _size(line)) < 0:
            break
        lines.append(line)
    if not lines:
        return f"The session has only {count(session.turns, 'turn')}."
    end = offset + len(lines)
    # The session is named, since by the next call another may be the latest.
    more = ""
    if end < session.turns:
        more = f" For more, call again with id {one_line(session.id, 200)} and offset {end}."
    return as_data([*lines, f"[Turns {offset + 1} to {end} of {session.turns}.{more}]"])


def _match_apart(workspace: Workspace, pattern: str, limit: int) -> list[TurnHit]:
    """In a process of its own. Here, a pattern that backtracks could not be stopped, and would hold up every hook."""
    place = ["--cwd", workspace.cwd, "--db", workspace.paths.db]
    search = ["session", "search", "--regex", "--limit", str(limit), "-"]
    command = [find_program("mem") or "mem", "--json", *place, *search]
    given = pattern.encode(errors="replace")
    done = subprocess.run(command, input=given, capture_output=True, env=dict(workspace.env), check=False)
    reply = json.loads(done.stdout)
    if error := reply.get("error"):
        raise MemError(error["message"], error["hint"], code=error["code"])
    return [TurnHit(explain={}, **fields) for fields in reply["data"]]


def _search(workspace: Workspace, query: str = "", regex: bool = False, limit: int = 20) -> str:
    if not query.strip():
        raise InvalidInputError("action `search` needs the argument `query`")
    lines = []
    limit = min(limit, MAX_ROWS)
    hits = (
        _match_apart(workspace, query, limit) if regex else Mem(workspace).session_search(query, limit=limit)
    )
    for hit in hits:
        text = excerpt(
            f"{hit.text} -> {hit.output}" if hit.output else hit.text, HIT_CHARACTERS, hit.matched or [query]
        )
        lines.append(f"- [{hit.id}] (session {hit.session}, {hit.time[:10]}) {_speaker(hit)}: {text}")
    return _framed(lines) if lines else "Nothing found. recall searches by meaning."


def _save(workspace: Workspace, id: str | None = None) -> str:
    synced = Mem(workspace).session_save(id)
    if synced.excluded and not synced.sessions:
        return "Nothing was saved: the user has switched capture off here."
    return f"Saved {count(synced.turns, 'new turn')} to the archive."


def _handoff(workspace: Workspace, clear: bool = False, **fields: Any) -> str:
    if clear and fields:
        raise InvalidInputError("`clear` takes no text", "To replace the handoff, give the new one alone.")
    if clear:
        return "Cleared the handoff." if handoffs.clear(workspace) else "There is no handoff here."
    if not (handoff := Mem(workspace).handoff(**fields)):
        return "There is no handoff for this worktree and branch. To save one, give goal, state and next."
    if fields:
        return (
            f"Saved handoff {handoff.id}. The next session in this worktree, on this branch, is offered it."
        )
    return _framed(handoffs.handoff_lines(workspace.db, handoff))


def _focus(workspace: Workspace, clear: bool = False, **changes: Any) -> str:
    replace = changes.pop("set", [] if clear else None)
    return _framed(focus.focus_lines(workspace.db, Mem(workspace).focus(replace=replace, **changes)))


def _wrap(workspace: Workspace, then: str | None = None) -> str:
    from memlib.app.sessions.wrap_up import wrap_up

    done = wrap_up(workspace, then)
    if not done.clear:
        advice = "Settle what is open and call again, or tell the user what it is."
    else:
        advice = "Tell the user so, and end your turn."
        if done.automatic:
            advice += f" mem then asks the host to {done.then}, which not every version can."
    return f"{done.verdict()} {advice}\n{_framed(done.lines())}"


_ACTIONS: dict[str, tuple[Callable[..., str], tuple[str, ...]]] = {
    "list": (_list, ("limit",)),
    "get": (_get, ("id",)),
    "transcript": (_transcript, ("id", "offset", "limit")),
    "search": (_search, ("query", "regex", "limit")),
    "save": (_save, ("id",)),
    "handoff": (_handoff, (*LABELS, "text", "clear")),
    "focus": (_focus, ("add", "done", "set", "clear", "scope")),
    "wrap": (_wrap, ("then",)),
}


def _run(workspace: Workspace, action: str, **arguments: Any) -> str:
    run, takes = _ACTIONS[choice(action, list(_ACTIONS), "session action")]
    # Some models fill every argument with an empty value, which must not read as "set no priorities".
    given = {name: value for name, value in arguments.items() if value}
    if stray := [name for name in given if name not in takes]:
        raise InvalidInputError(
            f"action `{action}` has no argument `{stray[0]}`", f"It takes: {', '.join(takes)}."
        )
    return run(workspace, **given)


TOOLS = [
    Tool(
        "session",
        "Past conversations in any tool: list, get (a digest), transcript, search (exact text), save (capture this "
        "one now). handoff: before you stop with work unfinished, give goal, state, decisions, files and next for "
        "the next session; with none, read it. focus: priorities and recent activity; edit with add, done, set.",
        {
            "action": Argument(str, required=True, choices=list(_ACTIONS)),
            "id": Argument(str, "A session"),
            "offset": Argument(int),
            "limit": Argument(int),
            "query": Argument(str),
            "regex": Argument(bool),
            **{name: Argument(list if name in LISTS else str) for name in LABELS},
            "text": Argument(str, "A handoff as Markdown"),
            "add": Argument(list),
            "done": Argument(list),
            "set": Argument(list),
            "clear": Argument(bool),
            "scope": Argument(str),
            "then": Argument(str, "After wrap", choices=ENDINGS),
        },
        _run,
    )
]
