"""The sections on who is working, where, and how mem is doing."""

from __future__ import annotations

from collections.abc import Iterator

from memlib.app.brief.section import Item, Situation
from memlib.base import faults, model_choice, pauses, times
from memlib.base.git import find_checkout, user_name
from memlib.base.text import count, one_line, storable
from memlib.embed import catalog
from memlib.exchange.mirror.waiting import waiting
from memlib.mail import roster
from memlib.mail.watches import table as watches
from memlib.memories import scopes
from memlib.store import jobs, visits
from memlib.upkeep import checkups

FAULT_HOURS = 24
SHOWN_WATCHES = 3


def introduction(here: Situation) -> Iterator[Item]:
    yield Item(
        "mem is this user's long-term memory. Its tools: recall (search), show (full text), remember (save a "
        "decision, convention, pitfall or preference), revise and forget.",
        90,
    )
    workspace, config = here.workspace, here.workspace.config
    agent = config.text("agent")
    if facts := _listed({"User": config.text("user"), "You are the agent": agent}):
        yield Item(facts, 100)
    if guidance := config.named("agents", agent, "guidance"):
        yield Item(f"Guidance for {agent}: {guidance}", 80)
    if space := scopes.active_space(workspace):
        defaults = scopes.space_defaults(workspace)
        listed = "; ".join(f"{name} {value}" for name, value in defaults.items())
        recall = f" Recall there defaults to: {listed}." if listed else ""
        yield Item(f"Saves go to the active space.{recall}", 85)
        if guidance := config.named("spaces", space.removeprefix("space:"), "guidance"):
            yield Item(f"Guidance for {space}: {guidance}", 79)


def place(here: Situation) -> Iterator[Item]:
    """A clone can choose each of these names."""
    workspace = here.workspace
    labels = scopes.scope_labels(workspace)
    facts = {
        "User": None if workspace.config.text("user") else user_name(workspace.checkout),
        "Scopes": ", ".join(labels.get(scope, scope) for scope in here.scopes),
        "Branch": here.branch,
    }
    yield Item(_listed(facts), 100)


def _listed(facts: dict[str, str | None]) -> str:
    return " ".join(f"{name}: {one_line(storable(value), 200)}." for name, value in facts.items() if value)


def health(here: Situation) -> Iterator[Item]:
    workspace = here.workspace
    choice = workspace.model
    model = None if choice == model_choice.NONE else catalog.find_cached(choice, workspace.paths)
    problems = []
    if choice != model_choice.NONE and not model:
        problems.append("the model is missing")
    if failed := sum(bool(job.error) for job in jobs.all_jobs(workspace.db)):
        problems.append(f"{count(failed, 'background job')} failed")
    logged = faults.since(workspace.paths, times.now(-FAULT_HOURS * 3600))
    if failures := [line for line in logged if not line.startswith(faults.WARNING)]:
        problems.append(f"{count(len(failures), 'hook')} failed in the last day")
    state = f"{'; '.join(problems)}. Tell the user to run `mem doctor`" if problems else "ok"
    paused = " Hooks are paused." if pauses.is_paused(workspace.paths) else ""
    yield Item(f"Model: {model.name if model else 'none'}. Health: {state}.{paused}", 95 if problems else 5)


def shared(here: Situation) -> Iterator[Item]:
    if said := waiting(here.workspace):
        yield Item(
            f"{said}. Tell the user that `mem sync init` reads them, if they trust this repository.", 86
        )


def reminder(here: Situation) -> Iterator[Item]:
    if summary := checkups.due(here.workspace, here.scopes):
        from memlib.app.review.model import KINDS as REVIEWED
        from memlib.upkeep.hygiene import KINDS

        found = [kind for kind, names in KINDS.items() if any(name in summary for name in names)]
        cures = dict.fromkeys("`mem review`" if kind in REVIEWED else "`mem hygiene`" for kind in found)
        yield Item(
            f"Upkeep is due: {summary}. Offer to go through {' and '.join(cures)} at a quiet moment.", 55
        )


def dormant_watches(here: Situation) -> Iterator[Item]:
    """Nobody else would learn that what an earlier session waited for is no longer being watched."""
    db, checkout, now = here.workspace.db, here.workspace.checkout, times.now()

    def is_ours(watch: watches.Watch) -> bool:
        folder = visits.folder_of(db, watch.mailbox)
        theirs = map(find_checkout, [*watch.folders, *([folder] if folder else [])])
        return any(each and checkout and each.common_dir == checkout.common_dir for each in theirs)

    dormant = [each for each in watches.listed(db) if each.state == "dormant" and each.expires > now]
    for watch in [*filter(is_ours, dormant)][-SHOWN_WATCHES:]:
        label = f" ({watch.label})" if watch.label else ""
        yield Item(f"- {watch.kind} `{one_line(watch.target, 200)}`{label}, of session {watch.mailbox}", 60)


def chat(here: Situation) -> Iterator[Item]:
    workspace = here.workspace
    if workspace.session and workspace.config.flag("chat.enabled"):
        me = roster.member_at(workspace.db, workspace.session)
        if me and me.status != "left":
            yield Item(roster.introduction(me), 88)
