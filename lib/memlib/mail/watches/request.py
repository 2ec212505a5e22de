"""Making a watch from what a person or an agent asked for. Its command must first pass the gate."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from datetime import datetime

from memlib.base import coerce, times
from memlib.base.coerce import Texts
from memlib.base.dates import parse_time
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.pauses import is_resting
from memlib.base.record import Json
from memlib.base.text import choice, framed, one_line, storable
from memlib.gate import overrides
from memlib.gate.decision import GUARD, Call, sentence
from memlib.hosts.actions import Action
from memlib.mail.watches.table import Watch
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

MAX_DAYS = 90
MAX_COMMAND_CHARACTERS = 20_000
LABEL_CHARACTERS = 100
MESSAGE_CHARACTERS = 900  # of a rule
TIMEOUT_SECONDS = 30


def expiry(workspace: Workspace, expires: str | datetime | None) -> str:
    if not expires:
        return times.now(min(max(workspace.config.number("watch.hours"), 1) * 3600, MAX_DAYS * times.DAY))
    if isinstance(expires, str):  # no watch lasts for months, so `30m` is not ambiguous here
        expires = re.sub(r"(?i)^\s*(\d+) ?m\s*$", r"\1min", expires)
    moment = parse_time(expires, ahead=True, end_of_day=True)
    if not times.now() <= moment <= times.now(MAX_DAYS * times.DAY):
        raise InvalidInputError(
            f"a watch cannot expire at {moment}", f"Give a time in the next {MAX_DAYS} days, such as 2h."
        )
    return moment


def seconds(value: object, name: str, default: int) -> int:
    number = max(default, 1) if value is None else coerce.as_count(value, name)
    if not 0 < number <= times.DAY:
        raise InvalidInputError(f"`{name}` must be from 1 to {times.DAY:,} seconds")
    return number


def clean_label(workspace: Workspace, label: str) -> str:
    return one_line(Redactor(workspace.db).redact(storable(label))[0], LABEL_CHARACTERS)


def refuse_unused(kind: str, **given: object) -> None:
    if unused := [name for name, value in given.items() if value]:
        raise InvalidInputError(f"`{unused[0]}` does not apply to a {kind} watch", "Leave it out.")


def _items(values: object, name: str) -> list[str]:
    return [item for each in coerce.as_texts(values or [], name) for item in each.replace(",", " ").split()]


def for_command(
    workspace: Workspace, watch: Watch, exit_codes: Sequence[int] | Texts | None, timeout: int | None
) -> Watch:
    from memlib.mail.watches.command import check

    command, path = watch.target, workspace.env.get("PATH", os.defpath)
    if not 0 < len(command) <= MAX_COMMAND_CHARACTERS:
        raise InvalidInputError(f"give a command of 1 to {MAX_COMMAND_CHARACTERS:,} characters")
    if secrets := Redactor(workspace.db).redact(command)[1]:
        raise InvalidInputError(
            f"the command holds a secret ({secrets[0]}), and would be stored",
            "Have it read the secret from a file.",
        )
    codes = tuple(coerce.as_count(each, "exit code") for each in _items(exit_codes, "exit_codes")) or (0,)
    if max(codes) > 255:
        raise InvalidInputError("an exit code is from 0 to 255")
    limit = seconds(timeout, "timeout", TIMEOUT_SECONDS)
    check(command, path, workspace.env)
    admit(workspace, command)
    return watch.replace(once=True, exit_codes=codes, timeout=limit, folders=_folders(workspace), path=path)


def _folders(workspace: Workspace) -> tuple[str, ...]:
    """A worktree is often removed while its watch still waits. The main checkout then stands in."""
    checkout = workspace.checkout
    if not checkout or checkout.git_dir == checkout.common_dir:
        return (workspace.cwd,)
    main, name = os.path.split(checkout.common_dir)
    if name != ".git":  # a bare repository has no main checkout
        return (workspace.cwd,)
    inside = os.path.relpath(os.path.realpath(workspace.cwd), checkout.root)
    return (workspace.cwd, os.path.normpath(os.path.join(main, inside)))


def for_github(
    workspace: Workspace, watch: Watch, repo: str | None, events: Texts | None
) -> tuple[Watch, Json]:
    """With how the target stands now, so that only what happens from here on is reported."""
    from memlib.mail.watches.github import poll, targets

    known = poll.EVENT_TYPES[watch.kind]
    named = [each.lower().replace("-", "_") for each in _items(events, "events")]
    types = [choice(each.removeprefix(f"{watch.kind}_"), known, "event type") for each in named]
    target = targets.check(watch.kind, watch.target, repo, workspace.cwd, workspace.env)
    baseline = poll.poll_target(watch.kind, target, None, workspace.env)
    if baseline.finished:
        raise InvalidInputError(f"{target} is finished, so there is nothing to wait for")
    if baseline.standing:
        workspace.warn(f"{baseline.standing}. Only what happens from now on is reported")
    return watch.replace(target=target, events=tuple(types), due=time.time() + watch.every), baseline.state


def admit(workspace: Workspace, command: str) -> None:
    """Nobody is there to answer a rule that asks, so it refuses too, until a person approves an override."""
    if is_resting(workspace.paths, workspace.env) or workspace.config.text("gate.mode") == "off":
        return
    action = Action(kind="shell", tool="Bash", cwd=workspace.cwd, paths=[], content="", command=command)
    session = workspace.session or ""
    call = Call(workspace, action, session, session)
    for rule in call.rules:
        if rule.action == "advise":
            workspace.warn(_worded(rule.id, rule.message, rule.layer == "repository"))
    if not session:  # recalls, saves and workflows are asked only of a session
        call.rules = [rule for rule in call.rules if rule.action in ("deny", "ask")]
        call.changes_things = False
    if not (objection := call.objection()):
        return
    reason, cure = _worded(objection.check, objection.message, objection.is_foreign), ""
    if objection.check != GUARD:
        if overrides.use_approval(workspace, action):
            return
        override = overrides.note_block(workspace, action, reason)
        cure = f"To go ahead regardless, the user runs `mem override approve {override}`; then add it again."
    raise MemError(f"the gate refuses this command. {reason}", cure, code="blocked")


def _worded(check: str, message: str, is_foreign: bool) -> str:
    text = one_line(f"{check}: {sentence(message)}", MESSAGE_CHARACTERS)
    return framed("A rule of this repository.", text) if is_foreign else text
