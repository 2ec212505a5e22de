"""The `facts` tool."""

from __future__ import annotations

from memlib.app.api.mem import Mem
from memlib.app.tools.tool import Argument, Tool
from memlib.base.errors import InvalidInputError
from memlib.base.text import choice, one_line
from memlib.facts.model import DIRECTIONS, Fact
from memlib.memories.scopes import scope_labels
from memlib.recall.wording import as_data, fact_line
from memlib.store.workspace import Workspace

ACTIONS = ("add", "query", "invalidate", "timeline")
MAX_FACTS = 60
FACT_CHARACTERS = 400


def _listed(facts: list[Fact], *heading: str) -> str:
    return as_data([*heading, *(one_line(fact_line(fact), FACT_CHARACTERS) for fact in facts)])


def _facts(
    workspace: Workspace,
    action: str,
    subject: str = "",
    predicate: str = "",
    object: str = "",
    at: str = "",
    replace: bool = False,
    direction: str = "",
    scope: str = "",
) -> str:
    mem, action = Mem(workspace), choice(action, ACTIONS, "action")
    if action == "add":
        saved = mem.kg_add(subject, predicate, object, valid_from=at, replace=replace, scope=scope)
        label = one_line(scope_labels(workspace)[saved.scope], 80)
        reply = "Already saved" if saved.existing else "Saved"
        if saved.replaced:
            reply += ", ending the values below it"
        return f"{reply}:\n" + _listed([saved, *saved.replaced[:MAX_FACTS]], f"in {label}:")
    if action == "invalidate":
        ended = mem.kg_invalidate(subject, predicate, object, at=at, scope=scope)
        return f"Ended {len(ended)}:\n{_listed(ended[:MAX_FACTS])}"
    if subject and object:
        raise InvalidInputError(f"`{action}` takes a `subject` or an `object`, not both")
    if action == "timeline":
        found = mem.kg_timeline(subject or object, predicate=predicate, scope=scope)
    else:
        direction = direction or ("in" if object else "both")
        found = mem.kg_query(
            subject or object, predicate=predicate, as_of=at, direction=direction, scope=scope
        )
    if not found:
        return "No facts. A name must match in full; recall finds facts by any word."
    more = f"\n{len(found) - MAX_FACTS} more come before these; give a subject or a predicate."
    return _listed(found[-MAX_FACTS:]) + more * (len(found) > MAX_FACTS)


TOOLS = [
    Tool(
        "facts",
        "Facts that change over time, such as who owns what.",
        {
            "action": Argument(str, required=True, choices=ACTIONS),
            "subject": Argument(str),
            "predicate": Argument(str),
            "object": Argument(str),
            "at": Argument(str, "Date it began, ended or is asked about"),
            "replace": Argument(bool, "End the old value"),
            "direction": Argument(str, choices=DIRECTIONS),
            "scope": Argument(str),
        },
        _facts,
    )
]
