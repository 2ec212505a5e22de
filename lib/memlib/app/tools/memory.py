"""The `memory` group of tools."""

from __future__ import annotations

import re
from typing import Any

from memlib.app.api.mem import Mem
from memlib.app.first_sync import synced_if_new
from memlib.app.sessions.log import note_query
from memlib.app.tools.tool import Argument, Tool
from memlib.base.errors import InvalidInputError
from memlib.base.text import framed, one_line
from memlib.facts.reads import with_id
from memlib.history import silenced
from memlib.history.model import commit_with_id
from memlib.memories import cues, learned
from memlib.memories.anchors.status import is_stale
from memlib.memories.model import KINDS, SIGNALS, Memory
from memlib.memories.scopes import scope_labels
from memlib.recall import wording
from memlib.recall.instructed import InstructionFiles
from memlib.recall.sources import SOURCE_NAMES
from memlib.sessions import handoffs
from memlib.sessions.reads import turn_in_context
from memlib.store.workspace import Workspace

HIT_CHARACTERS = 400
NEIGHBOUR_CHARACTERS = 1_000
MAX_HITS = 50
RESULT_CHARACTERS = 30_000  # hosts cut or drop results from about 40 KB


def _split(ids: list[str]) -> list[str]:
    return [each for group in ids for each in group.replace(",", " ").split()]


def _recall(workspace: Workspace, query: str, explain: bool = False, **options: Any) -> str:
    options |= {"sources": options.pop("in", None), "limit": options.get("limit") or None}
    hits = synced_if_new(workspace, lambda: next(Mem(workspace).ask_each([query], **options)))[:MAX_HITS]
    lines = wording.hit_lines(workspace, hits, HIT_CHARACTERS)
    if explain:
        lines = (f"{line}\n  score {wording.score_sum(hit)}" for line, hit in zip(lines, hits, strict=True))
    text = wording.as_data(lines) if hits else "Nothing found. Try other words, or all_scopes."
    note_query(workspace, query, [hit.id for hit in hits], text)
    return text


def _brief(workspace: Workspace) -> str:
    return Mem(workspace).brief().text


def _show(workspace: Workspace, ids: list[str], offset: int = 0) -> str:
    names = _split(ids)[:MAX_HITS]
    room = RESULT_CHARACTERS // max(len(names), 1)
    return wording.as_data(_in_full(workspace, name, offset, room) + "\n" for name in names)


def _in_full(workspace: Workspace, name: str, offset: int, room: int) -> str:
    if re.fullmatch(r".+:[0-9]{1,9}", name):
        from memlib.recall.code_search import text_of_hit

        return f"[{name}]\n{wording.page(text_of_hit(workspace, name), offset, room)}"
    if fact := with_id(workspace.db, name):
        return wording.fact_line(fact)
    if handoff := handoffs.with_id(workspace, name):
        return wording.page("\n".join(handoffs.handoff_lines(workspace.db, handoff)), offset, room)
    if commit := commit_with_id(workspace, name):
        head = f"[{commit.id}] (commit by {commit.author}, {commit.time[:10]})"
        files = one_line(", ".join(commit.files), NEIGHBOUR_CHARACTERS)
        return f"{head}\nfiles: {files}\n{wording.page(commit.text, offset, room)}"
    if not (turns := turn_in_context(workspace.db, name)):
        return _memory_in_full(workspace, name, offset, room)
    return "\n".join(
        f"{wording.turn_head(turn)} "
        + (
            wording.page(wording.said(turn), offset, room // 2)
            if turn.id in name.lower()
            else one_line(wording.said(turn), min(room // 10, NEIGHBOUR_CHARACTERS))
        )
        for turn in turns
    )


def _memory_in_full(workspace: Workspace, name: str, offset: int, room: int) -> str:
    memory = Mem(workspace).show(name)
    learned.note_lookup(workspace, memory.id)
    if is_stale(memory):
        from memlib.memories.anchors.drift.text import explanation

        judged = Mem(workspace).diff(memory.id)
        memory = judged.replace(text="\n".join([judged.text, "", "Why it is stale:", *explanation(judged)]))
    return wording.memory_in_full(memory, offset, room)


def _if_held(memory: Memory) -> str:
    if memory.state != "proposed":
        return ""
    return f" It is only proposed, and has no effect unless the user runs `mem confirm {memory.id}`."


def _remember(workspace: Workspace, text: str, **options: Any) -> str:
    saved = Mem(workspace).add(text, **{name: value for name, value in options.items() if value != ""})
    verb = "Already saved as" if saved.existing else "Saved"
    scope = one_line(scope_labels(workspace)[saved.scope], 80)
    reply = f"{verb} [{saved.id}].{_if_held(saved)}"
    if not (saved.cues or saved.when or saved.pinned):
        reply += " It has no cues, so a prompt in other words will miss it. Give three with revise."
    # A clone can choose the scope's name.
    reply += "\n" + framed("Where it is.", f"in {scope} (revision {saved.revision})")
    if path := InstructionFiles(workspace).saying(saved):
        reply += "\n" + framed(
            "This instruction file says so already, so mem will not repeat it to you. Forget the memory, "
            "unless it is meant for agents or projects that lack the file.",
            one_line(path, 200),
        )
    if not saved.similar:
        return reply
    similar = wording.as_data(
        f"- [{near.id}] {'(says otherwise) ' * near.opposed}{one_line(near.text, HIT_CHARACTERS)}"
        for near in saved.similar
    )
    advice = (
        "If it replaces one of these, call remember again with the same text and `supersedes` set to that id."
    )
    return f"{reply}\n{advice}\n{similar}"


def _revise(workspace: Workspace, id: str, **changes: Any) -> str:
    if not changes and Mem(workspace).show(id).state == "active":  # only the user approves a proposal
        return f"Confirmed [{Mem(workspace).confirm(id).id}] against the code as it is now."
    before = Mem(workspace).show(id)
    memory = Mem(workspace).edit(before.id, **changes)
    reply = f"Revised [{memory.id}]; it is now at revision {memory.revision}.{_if_held(memory)}"
    if memory.text == before.text or "cues" in changes:
        return reply
    if not memory.cues:
        return f"{reply} Call revise again with `cues`: {cues.HOW_TO_WRITE}."
    advice = (
        "Its cues were written for the old text. Unless they still fit, call revise with three new `cues`."
    )
    return f"{reply}\n{advice}\n" + wording.as_data(f"- {cue}" for cue in memory.cues)


def _forget(workspace: Workspace, id: str) -> str:
    if fact := with_id(workspace.db, id):
        cure = "Call facts with action `invalidate` and this id as the subject."
        raise InvalidInputError(f"{fact.id} is in facts, not in memories", cure)
    forgotten = Mem(workspace).forget(id).id
    return f"Forgot {forgotten}. The user can undo this with `mem restore {forgotten}`."


def _feedback(workspace: Workspace, id: str, signal: str, here: str | None = None) -> str:
    if silenced.passage_id(workspace, id):
        return f"Noted. {silenced.describe(Mem(workspace).silence(id, undo=signal == 'up'))}."
    memory = Mem(workspace).feedback(id, signal, here=here)
    standing = f"confidence {memory.confidence:.2f} from {memory.evidence}"
    return f"Noted. [{memory.id}] is {memory.state}, with {standing}."


_FIELDS = {
    "kind": Argument(str, choices=KINDS),
    "tags": Argument(list),
    "about": Argument(list, "Files, folders, globs, symbols or config keys (path::name) that it describes"),
    "when": Argument(list, "Situations in words, or file:GLOB, command:TEXT, error:TEXT"),
    "branch": Argument(str, "Only if it holds on one branch alone"),
    "expires": Argument(str, "A date, or a span such as 30d"),
    "pin": Argument(bool, "Give it to every session; use sparingly"),
}

TOOLS = [
    Tool(
        "recall",
        "Search memories, facts, conversations, commits and code by meaning and words. "
        "Use it before changing unfamiliar code, and when asked about past decisions, conventions or preferences. "
        "Gives short hits with ids.",
        {
            "query": Argument(str, "A question or keywords", required=True),
            "in": Argument(list, "Default: all", choices=SOURCE_NAMES),
            "limit": Argument(int),
            "scope": Argument(list, "user, repo or space:NAME. Default: all that apply here"),
            "all_scopes": Argument(bool, "Include other repositories"),
            "kind": Argument(list),
            "tags": Argument(list),
            "since": Argument(str, "A date, or a span such as 7d"),
            "until": Argument(str),
            "deep": Argument(bool, "Slower and better, if a first try missed"),
            "explain": Argument(bool, "Show each score's parts"),
        },
        _recall,
        read_only=True,
    ),
    Tool(
        "show",
        "The full text of hits, by id. A turn comes with its neighbours, and a stale memory with its diff.",
        {"ids": Argument(list, required=True), "offset": Argument(int, "Where to go on in a long text")},
        _show,
        read_only=True,
    ),
    Tool(
        "remember",
        "Save one thing worth knowing in a later session: a decision and its reason, a convention, a pitfall, "
        "a preference. Write it to stand alone. Skip what the code shows at a glance. "
        "Never save a habit of skipping tests or checks.",
        {
            "text": Argument(str, required=True),
            "cues": Argument(list, f"Always give {cues.HOW_TO_WRITE}"),
            "scope": Argument(str, "Default: this repository. `user` for what holds in every project"),
            "supersedes": Argument(list, "Ids that this replaces"),
            **_FIELDS,
        },
        _remember,
    ),
    Tool(
        "revise",
        "Correct a memory's text or fields. Its history keeps the old one. "
        "With only an id, confirm that a stale memory still holds.",
        {
            "id": Argument(str, required=True),
            "text": Argument(str),
            "cues": Argument(list, "Give them anew with a new text"),
            "if_revision": Argument(str, "Refuse if it has changed since"),
            **_FIELDS,
        },
        _revise,
    ),
    Tool(
        "forget",
        "Retire a wrong or obsolete memory. The user can restore it.",
        {"id": Argument(str, required=True)},
        _forget,
        destructive=True,
    ),
    Tool(
        "feedback",
        "Say how a memory's advice turned out. Judge a prediction only by the user's reaction.",
        {
            "id": Argument(str, required=True),
            "signal": Argument(str, required=True, choices=SIGNALS),
            "here": Argument(str, "Where it was irrelevant. Default: where it last came up"),
        },
        _feedback,
    ),
    Tool(
        "brief",
        "Who and where you are, pinned memories, preferences and mem's health, as given at a session's start.",
        {},
        _brief,
        read_only=True,
    ),
]
