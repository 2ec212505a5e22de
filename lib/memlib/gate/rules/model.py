"""What a rule is, and reading one from the fields that a person wrote."""

from __future__ import annotations

import re
from collections.abc import Mapping

from memlib.base import coerce
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json, Record
from memlib.base.text import choice, one_line, storable

BUILT_IN, USER, REPOSITORY = "built-in", "user", "repository"
ACTIONS = ("deny", "ask", "workflow", "recall", "advise")  # strictest first
CONDITIONS = ("tool", "path", "command", "content")
MAX_CHARACTERS = 2_000  # of a message or a pattern
MAX_NAME_CHARACTERS = 64
MAX_ALTERNATIVES = 200
_FIELDS = (*CONDITIONS, "action", "message", "workflow", "enabled", "lesson")
_REGEX_SIGNS = r"^\^|\\[sbwd]|\||\s\.[*+]\S|[a-z]\.[*+]\s*-"


class Rule(Record):
    id: str
    layer: str  # built-in, user or repository
    action: str
    message: str
    enabled: bool = True
    workflow: str = ""  # the one that it requires
    # Every condition that is given must hold; of a condition's alternatives, one.
    tool: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    content: str = ""
    lesson: str = ""  # the id of the memory that it was promoted from
    source: str = ""  # `file:line` of the entry that last defined or changed it


def read_name(value: object, what: str) -> str:
    name = coerce.as_text(value, what).strip().lower()
    if not re.fullmatch(r"\w[\w.-]*", name) or len(name) > MAX_NAME_CHARACTERS:
        raise InvalidInputError(
            f"{one_line(name, 40)!r} cannot be {what}",
            f"Use up to {MAX_NAME_CHARACTERS} letters, digits and dashes.",
        )
    return name


def _text(value: object, name: str) -> str:
    text = storable(coerce.as_text(value, name))
    if len(text) > MAX_CHARACTERS:
        raise InvalidInputError(f"`{name}` is over the limit of {MAX_CHARACTERS:,} characters", "Shorten it.")
    return text


def read_field(key: str, value: object) -> tuple[str, object]:
    name = key.strip().lower()
    if name.removesuffix("s") in ("tool", "path", "command"):
        name = name.removesuffix("s")
        items = value if isinstance(value, (list, tuple)) else [value]
        patterns = tuple(text for item in items if (text := _text(item, name).strip()))
        if len(patterns) > MAX_ALTERNATIVES:
            raise InvalidInputError(f"`{name}` has over {MAX_ALTERNATIVES} items", "Use wildcards.")
        if not patterns:  # leaving it out would widen the rule
            raise InvalidInputError(f"`{name}` is empty", "Fill it in or remove it.")
        if name == "command" and any(re.search(_REGEX_SIGNS, pattern) for pattern in patterns):
            raise InvalidInputError(
                "`command` is the words of one command, not a regular expression or a pipeline",
                'Write it like "git push --force*", and give alternatives as a list.',
            )
        return name, patterns
    name = choice(name, _FIELDS, "field of a rule")
    if name == "enabled":
        return name, coerce.as_flag(value, name)
    if name == "action":
        return name, choice(_text(value, name), ACTIONS, "action")
    if name == "workflow":
        return name, read_name(value, "a workflow's name")
    return name, _text(value, name) if name == "content" else _text(value, name).strip()


def new_rule(id: str, layer: str, fields: Json, source: str = "") -> Rule:
    """From fields that `read_field` has read."""
    if not any(fields.get(name) for name in CONDITIONS):
        raise InvalidInputError(
            f"the rule {id} has nothing to match", "Give it a command, path, content or tool."
        )
    if not fields.get("message"):
        raise InvalidInputError(f"the rule {id} has no message", "Say why, and what to do instead.")
    fields = {"action": "workflow" if fields.get("workflow") else "ask"} | fields
    return consistent(Rule(id=id, layer=layer, source=source, **fields))


def consistent(rule: Rule) -> Rule:
    if rule.action == "workflow" and not rule.workflow:
        raise InvalidInputError(f"the rule {rule.id} requires a workflow but names none", "Give `workflow`.")
    return rule


def conditions(rule: Rule) -> Mapping[str, str]:
    """Those that it has, in words."""
    given = {name: getattr(rule, name) for name in CONDITIONS if getattr(rule, name)}
    return {name: value if isinstance(value, str) else " or ".join(value) for name, value in given.items()}
