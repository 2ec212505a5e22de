"""For doctor: how each host is wired, and when its hooks last ran."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from memlib.app.setup import links
from memlib.app.setup.apply import project_of
from memlib.app.setup.draft import Draft
from memlib.app.setup.plan import Plan, parsing
from memlib.app.setup.skills import NONE, Skills
from memlib.base.errors import MemError
from memlib.gate.rules.layers import rule_files
from memlib.hosts import HOSTS, get_host
from memlib.hosts.wiring.hooks import Hooks
from memlib.hosts.wiring.launch import PROGRAMS
from memlib.hosts.wiring.marketplace import has_plugin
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


def _skills(plan: Plan, wired: bool, beside_plugin: bool) -> Iterator[Verdict]:
    title, where = get_host(plan.host).title, "here" if plan.project else "globally"
    skills = Skills(plan)
    if skills.level == NONE:
        return
    if beside_plugin:
        removal = _cure(plan, flag=" --skills none") if wired else _cure(plan, "uninstall")
        yield (
            "warning",
            f"{title} lists skills and commands twice: from the plugin, and from setup {where}",
            f"Run {removal}, or disable the plugin.",
        )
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
    return _last_run(workspace, host, wired, " ".join(plans[0].setup().steps_left()))


def _hooks_run(plans: list[Plan], program: str) -> bool:
    """Whether the host's own settings start it."""
    with suppress(MemError):  # `_problems` reports it
        texts = (plan.text(part) for plan in plans for part in plan.wiring().parts if isinstance(part, Hooks))
        return any(f"{program} --host {plans[0].host}" in text for text in texts)
    return False


def _gate_is_wanted(workspace: Workspace) -> bool:
    mode = workspace.config.entry("gate.mode")
    has_rules = any(map(os.path.exists, rule_files(workspace).values()))
    return mode.value != "off" and (mode.origin != "default" or has_rules)


def _plugin(workspace: Workspace, host: str, wired: list[Plan]) -> Iterator[Verdict]:
    title = get_host(host).title
    if _hooks_run(wired, "mem hook"):
        yield "ok", f"{title} also has the plugin, which leaves the hooks and the MCP server to setup's", ""
    elif wired:
        yield "warning", f"{title} has the plugin beside a partial setup", f"Run {_cure(wired[0])}."
    else:
        yield _last_run(workspace, host, f"{title} is wired by the plugin", f"Restart {title}.")
    if _gate_is_wanted(workspace) and not _hooks_run(wired, "mem-gate"):
        yield (
            "warning",
            f"{title} does not enforce your rules or `gate.mode`, as the plugin has no gate",
            f"Run `mem setup {host} --global --with gate`.",
        )


def _last_run(workspace: Workspace, host: str, wired: str, cure: str) -> Verdict:
    try:
        seen = last_seen(workspace.db).get(host) if workspace.db.exists else None
    except Exception:  # the check of the database says why
        return "warning", f"{wired}; the database cannot say when its hooks last ran", "Mend the database."
    if seen:
        return "ok", f"{wired}; its hooks last ran at {seen}", ""
    return "warning", f"{wired}, but its hooks have not run yet", cure


def check_hosts(workspace: Workspace) -> Iterator[Verdict]:
    draft, any_wired, any_plugin = Draft(), False, False
    for host in HOSTS:
        plans = [Plan(workspace, host, each, draft) for each in dict.fromkeys([project_of(workspace), None])]
        wired = [plan for plan in plans if plan.is_wired()]
        plugin = has_plugin(plans[0].setup())
        for plan in plans:
            if plan in wired:
                _take_hooks_as_found(plan)
                yield from _problems(plan)
            elif plan.site in plan.ledger.sites:
                cure = f"Run {_cure(plan)}, or {_cure(plan, 'uninstall')} if that was meant."
                yield "warning", f"{get_host(host).title} was set up, but its wiring is gone", cure
                continue
            yield from _skills(Plan(workspace, host, plan.project, draft.copy()), plan in wired, plugin)
        if wired:
            any_wired = True
            yield _activity(workspace, wired)
        if plugin:
            any_plugin = True
            yield from _plugin(workspace, host, wired)
    if not any_wired and not any_plugin:
        yield "ok", "no host is wired here; `mem setup` does that", ""
    if any_wired and (lost := [name for name in PROGRAMS if not links.reachable(name, workspace.env)]):
        yield (
            "fault",
            f"hosts cannot find {' or '.join(lost)}: not on PATH, and not linked",
            "Run `mem setup`.",
        )
