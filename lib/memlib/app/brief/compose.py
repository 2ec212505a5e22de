"""Putting the sections together within a budget. To add a section, add it to SECTIONS."""

from __future__ import annotations

from memlib.app.brief import continuity, remembered, rules, surroundings
from memlib.app.brief.section import Item, Section, Situation
from memlib.base.record import Record
from memlib.base.text import printable
from memlib.hosts.replies import MAX_CONTEXT_BYTES
from memlib.recall.rivals import contradictions
from memlib.recall.wording import as_data
from memlib.store.activity import BYTES_PER_TOKEN, estimate_tokens
from memlib.store.workspace import Workspace

SECTIONS = [
    Section("", surroundings.introduction),
    Section("", surroundings.health),
    Section("", surroundings.shared),
    Section("", surroundings.reminder),
    Section("", surroundings.chat),
    Section("Rules", rules.own),
    Section("", surroundings.place, stored=True),
    Section("Handoff", continuity.handoff, stored=True),
    Section("Priorities", continuity.priorities, stored=True),
    Section(
        "Dormant watches, which wait for their session to be resumed",
        surroundings.dormant_watches,
        stored=True,
    ),
    Section("Pinned", remembered.pinned, stored=True),
    Section("This repository's rules", rules.of_repository, stored=True),
    Section("Preferences", remembered.preferences, stored=True),
    Section("Commands that have failed here", remembered.pitfalls, stored=True),
    Section("Worth knowing here", remembered.notable, stored=True),
    Section("Recent sessions", continuity.recent, stored=True),
]
# Some kinds of sub-agent are given no instruction files, so no pin is left out.
FOR_SUBAGENTS = [Section("Pinned", remembered.all_pinned, stored=True)]


class Brief(Record):
    text: str
    tokens: int
    memories: list[str]  # the ids of those that it gives
    dropped: int  # items that did not fit


def compose_brief(
    workspace: Workspace, *, for_hook: bool = False, sections: list[Section] = SECTIONS
) -> Brief:
    budget = workspace.config.number("brief.tokens") * BYTES_PER_TOKEN
    if for_hook:
        budget = min(budget, MAX_CONTEXT_BYTES)
    here = Situation(workspace)
    offered = [(section, item) for section in sections for item in section.items(here)]
    offered = _with_conflicts_marked(here, offered)
    kept: list[tuple[Section, Item]] = []
    text = ""
    for entry in sorted(offered, key=lambda entry: -entry[1].rank):
        if (
            len(text) + len(entry[1].text) <= budget
            and len((longer := _lay_out([*kept, entry])).encode()) <= budget
        ):
            kept, text = [*kept, entry], longer
    ids = [item.id for _, item in kept if item.id]
    return Brief(text=text, tokens=estimate_tokens(text), memories=ids, dropped=len(offered) - len(kept))


def _with_conflicts_marked(
    here: Situation, offered: list[tuple[Section, Item]]
) -> list[tuple[Section, Item]]:
    """Across sections, since a pin may contradict a preference."""
    rivals = contradictions(here.workspace.db, [item.memory for _, item in offered if item.memory])
    return [
        (section, item._replace(text=remembered.line(item.memory, item.notes, rivals[item.memory.id])))
        if item.memory and rivals[item.memory.id]
        else (section, item)
        for section, item in offered
    ]


def _lay_out(entries: list[tuple[Section, Item]]) -> str:
    own: list[str] = []
    stored: list[str] = []
    for section in [*SECTIONS, *FOR_SUBAGENTS]:
        if texts := [item.text for owner, item in entries if owner is section]:
            lines = stored if section.stored else own
            if section.heading:
                lines.append(f"{section.heading}:")
            lines.extend(texts)
    return "\n".join([*map(printable, own), *([as_data(stored)] if stored else [])])
