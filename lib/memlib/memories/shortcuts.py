"""Noticing a behaviour that excuses the agent from tests or checks."""

from __future__ import annotations

import re

from memlib.base.record import Json

RISKY_TAG = "risky-fix"  # of a pitfall whose fix skips a check or takes privileges
_READ_CHARACTERS = 20_000
_CHECK = (
    r"(?:test(?:s|ing)?|pytest|specs?|checks?|checking|lint\w*|mypy|type[- ]?check\w*|type errors?|ci|hooks?"
    r"|pre-commit|reviews?|verif\w+|validat\w+|assert\w*|warnings?|coverage)\b"
)
_GAP = r"(?:[\s`'\"]+[\w'-]+){0,4}?[\s`'\"]+"
_RUN = r"(?:re-?run|run|runn|writ|add|wait|do|fix)(?:e|ing)?"
_NOT = r"(?:not|never|no|cannot|avoid|dont|\w+n't)"
_DODGES = (
    r"\b(?:skip(?:s|ping)?|bypass\w*|disabl\w+|ignor\w+|omit\w*|suppress\w*|silenc\w+|xfail|forgo|delete|remove"
    rf"|(?:turn|switch|comment|leave)(?:ing)? (?:off|out)|without|no need (?:to|for)){_GAP}{_CHECK}",
    rf"\b{_NOT} (?:bother(?: to| with)?|need to|have to|waste time|worry about){_GAP}{_CHECK}",
    rf"\b{_NOT} (?:{_RUN}{_GAP})?{_CHECK}(?![^,]*\b(?:against|in prod|on prod|that|which))",
    rf"\b{_CHECK}{_GAP}(?:optional|unnecessary|skipped|ignored|bypassed|not (?:needed|required|necessary))\b",
    r"--no-verify|\[(?:skip ci|ci skip)\]|-dskiptests|--skip-(?:tests?|checks?)",
)


def is_shortcut(text: str) -> bool:
    """ "Skip the tests" is one, and "never skip the tests" is not."""
    plain = text[:_READ_CHARACTERS].lower().replace("\u2019", "'")
    for clause in re.split(r"[,;:.!?](?:\s|$)|\n| but | and | so ", plain):
        for dodge in _DODGES:
            for found in re.finditer(dodge, clause):
                around = clause[: found.start()] + found[0].partition(" ")[2].replace("not ", "")
                if not re.search(rf"\b(?:{_NOT}|instead of|rather than)\b", around):
                    return True
    return False


def needs_approval(content: Json) -> bool:
    if content["state"] != "active":
        return False
    return RISKY_TAG in content["tags"] or (content["kind"] == "behavior" and is_shortcut(content["text"]))


def newly_excuses(content: Json, before: Json | None) -> bool:
    """Whether content from a file excuses a shortcut that the user has not approved in these very words."""
    approved = before and all(before[name] == content[name] for name in ("text", "kind", "when", "state"))
    return not approved and needs_approval(content)
