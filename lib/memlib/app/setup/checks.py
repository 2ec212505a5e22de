"""For doctor: how each host is wired, and when its hooks last ran."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from memlib.app.setup import links
from memlib.app.setup.apply import project_of
from memlib.app.setup.draft import Draft
from memlib.app.setup.plan import Plan, parsing
from memlib.app.setup.skills import NONE, Skills
from memlib.base.errors import MemError
from memlib.hosts import HOSTS, get_host
from memlib.hosts.wiring.launch import PROGRAMS
from memlib.store.visits import last_seen
from memlib.store.workspace import Workspace

Verdict = tuple[str, str, str]  # status, message, cure


def _cure(plan: Plan, command: str = "setup", flag: str = "") -> str:
    return f"`mem {command} {plan.host}{'' if plan.project else ' --global'}{flag}`"


def _take_hooks_as_found(plan: Plan) -> None:
    """Either kind is in order, as a teammate or an earlier release may have chosen the other."""
    with suppress(MemError):  # `_problems` reports it
        plan.choose_hooks(warm=any(part.is_warm(plan.text(part)) for part in plan.wiring().parts))


def _problems(plan: Plan) -> Iterator[Verdict]:
    title, cure = get_host(plan.host).title, f"Run {_cure(plan)}."
    for part in plan.wiring().parts:
        try:
            with parsing(part):
                text = plan.text(part)
                if part.add(text, dict(plan.ledger.receipt(part.path).marks)) == text:
                    continue
                present = part.is_in(text)
        except MemError as error:
            yield "fault", f"{title}: {error.message}", f"Mend it, and run {_cure(plan)}."
            continue
        if present:
            yield "warning", f"{title}: incomplete or outdated {part.name} in {part.path}", cure
        else:  # someone who wired a host by hand may want only some of it
            lost = part.essential and plan.site in plan.ledger.sites
            yield "fault" if lost else "warning", f"{title}: no {part.name} for mem in {part.path}", cure


def _skills(plan: Plan, wired: bool) -> Iterator[Verdict]:
    title, where = get_host(plan.host).title, "here" if plan.project else "globally"
    skills = Skills(plan)
    if skills.level == NONE:
        return
    cure = _cure(plan, flag="" if wired else " --skills-only")
    try:
        if not skills.are_current():
            yield (
                "warning",
                f"{title}: some skills or commands are missing or outdated {where}",
                f"Run {cure}.",
            )
        elif not wired:
            yield "ok", f"{title} has only skills and commands {where}", ""
    except MemError as error:
        yield "warning", f"{title}: {error.message}", f"Mend it, and run {cure}."


def _activity(workspace: Workspace, plans: list[Plan]) -> Verdict:
    host = plans[0].host
    wired = f"{get_host(host).title} is wired " + " and ".join(
        "here" if plan.project else "globally" for plan in plans
    )
    if get_host(host).has_warm_hooks:
        wired += ", with warm hooks" if any(plan.setup().warm for plan in plans) else ", with command hooks"
    try:
        seen = last_seen(workspace.db).get(host) if workspace.db.exists else None
    except Exception:  # the check of the database says why
        return "warning", f"{wired}; the database cannot say when its hooks last ran", "Mend the database."
    if seen:
        return "ok", f"{wired}; its hooks last ran at {seen}", ""
    return "warning", f"{wired}, but its hooks have not run yet", " ".join(plans[0].setup().steps_left())


def check_hosts(workspace: Workspace) -> Iterator[Verdict]:
    draft, any_wired = Draft(), False
    for host in HOSTS:
        plans = [Plan(workspace, host, each, draft) for each in dict.fromkeys([project_of(workspace), None])]
        wired = [plan for plan in plans if plan.is_wired()]
        for plan in plans:
            if plan in wired:
                _take_hooks_as_found(plan)
                yield from _problems(plan)
            elif plan.site in plan.ledger.sites:
                cure = f"Run {_cure(plan)}, or {_cure(plan, 'uninstall')} if that was meant."
                yield "warning", f"{get_host(host).title} was set up, but its wiring is gone", cure
                continue
            yield from _skills(Plan(workspace, host, plan.project, draft.copy()), plan in wired)
        if wired:
            any_wired = True
            yield _activity(workspace, wired)
    if not any_wired:
        yield "ok", "no host is wired here; `mem setup` does that", ""
    elif lost := [name for name in PROGRAMS if not links.reachable(name, workspace.env)]:
        yield (
            "fault",
            f"hosts cannot find {' or '.join(lost)}: not on PATH, and not linked",
            "Run `mem setup`.",
        )
