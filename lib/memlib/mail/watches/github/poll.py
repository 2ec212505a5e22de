"""Polling a pull request or a branch. The caller keeps the state between polls."""

from __future__ import annotations

from memlib.base.errors import NotFoundError
from memlib.base.paths import Environment
from memlib.base.record import Json, Record
from memlib.mail.watches.github import targets
from memlib.mail.watches.github.branches import survey_branch
from memlib.mail.watches.github.gh import Backoff
from memlib.mail.watches.github.pulls import survey_pull
from memlib.mail.watches.github.survey import Happening, Survey

__all__ = ["EVENT_TYPES", "Backoff", "Happening", "Polled", "poll_target"]

_SHARED_TYPES = ("commit", "check", "status", "ci", "state")
EVENT_TYPES: dict[str, tuple[str, ...]] = {
    "pr": ("comment", "review", "review_comment", "thread", "description", *_SHARED_TYPES),
    "branch": (*_SHARED_TYPES, "workflow"),
}


class Polled(Record):
    state: Json
    events: list[Happening]
    finished: bool  # merged or deleted: nothing more will happen
    standing: str = ""  # what is over already, such as CI, and so no use waiting for


def poll_target(kind: str, target: str, state: Json | None, env: Environment) -> Polled:
    """What has happened since `state`; None takes the baseline. After a Backoff, try again with the same state."""
    survey = Survey(targets.parse(kind, target), state, env)
    try:
        finished, standing = survey_pull(survey) if kind == "pr" else survey_branch(survey)
    except NotFoundError:
        error = targets.missing(kind, target)
        raise Backoff(None, error.message, error.hint, code=error.code) from None
    except (LookupError, TypeError, AttributeError) as error:
        raise Backoff(None, "GitHub's reply is not in its documented form") from error
    events = [] if state is None else survey.events
    return Polled(state=survey.state(), events=events, finished=finished, standing=standing)
