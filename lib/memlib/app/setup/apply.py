"""Setup and uninstall. Each host is done wholly or not at all, and one that fails does not stop the next."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

from memlib.app.setup import links
from memlib.app.setup.draft import Draft
from memlib.app.setup.installed import in_store
from memlib.app.setup.ledger import Ledger
from memlib.app.setup.plan import Change, Plan
from memlib.app.setup.skills import Skills
from memlib.base import files
from memlib.base.errors import InvalidInputError, MemError, StorageError, explain
from memlib.base.paths import Environment, absolute
from memlib.base.record import Record
from memlib.hosts import HOSTS, get_host
from memlib.hosts.wiring.features import CORE
from memlib.hosts.wiring.setup import setup_of
from memlib.store.workspace import Workspace


class Failure(Record):
    code: str
    message: str
    hint: str


class HostReport(Record):
    host: str
    changes: Sequence[Change] = ()
    steps: Sequence[str] = ()  # left for the user
    error: Failure | None = None


class Report(Record):
    project: str | None  # None if global
    dry_run: bool
    hosts: list[HostReport]
    links: Sequence[str] = ()  # those made or moved
    model: str | None = None
    offers: Sequence[str] = ()  # what a terminal would have been asked, as commands


def project_of(workspace: Workspace) -> str | None:
    """None in the home folder, where a project's files would be the user's own."""
    root = workspace.checkout.root if workspace.checkout else os.path.realpath(workspace.cwd)
    return None if root == os.path.realpath(absolute("~")) else root


def _require_project(workspace: Workspace) -> str:
    if not (project := project_of(workspace)):
        raise InvalidInputError(
            "your home folder is not a project", "Add --global, or run this in a project."
        )
    return project


def _alone(workspace: Workspace, dry_run: bool) -> AbstractContextManager[object]:
    return nullcontext() if dry_run else files.lock(os.path.join(workspace.paths.data, "setup.lock"))


def _read_only(blocked: list[Change], env: Environment) -> MemError:
    task = "Add what is shown" if blocked[0].snippet else "Take mem's part out"
    by_nix = any(in_store(os.path.realpath(change.path), env) for change in blocked)
    how = (
        "in your Nix or Home Manager configuration, and switch" if by_nix else "yourself, or make it writable"
    )
    return StorageError(
        f"cannot write to {', '.join(change.path for change in blocked)}",
        f"{task} {how}. Then run this again.",
        code="read_only",
    )


def _each_host(
    workspace: Workspace,
    hosts: Sequence[str],
    project: str | None,
    dry_run: bool,
    edit: Callable[[Plan], list[Change]],
) -> Iterator[HostReport]:
    settled = Draft()
    for host in (host for host in HOSTS if host in hosts):
        draft = settled.copy()
        blocked: list[Change] = []
        try:
            plan = Plan(workspace, host, project, draft)
            changes = edit(plan)
            plan.ledger.save(draft)
            if blocked := [change for change in changes if change.action == "blocked"]:
                raise _read_only(blocked, workspace.env)
            if not dry_run:
                draft.commit()
        except MemError as error:
            failure = Failure(code=error.code, message=error.message, hint=error.hint)
            yield HostReport(host=host, changes=blocked, error=failure)
        else:
            settled = draft
            yield HostReport(host=host, changes=changes)


def _with_steps(report: HostReport, project: str | None, skills_only: bool, env: Environment) -> HostReport:
    setup = setup_of(report.host, project, env)
    steps = setup.steps_for_skills() if skills_only else setup.steps_left()
    return report if report.error else report.replace(steps=list(steps))


def _get_model(workspace: Workspace) -> str | None:
    from memlib.app.admin.models import describe, prefetch

    try:
        return describe(prefetch(workspace))
    except Exception as error:  # the wiring is done, and works without a model
        workspace.warn(f"{explain(error).message}. mem searches by words until `mem prefetch` succeeds.")
        return None


def set_up(
    workspace: Workspace,
    hosts: Sequence[str],
    *,
    everywhere: bool = False,
    features: Sequence[str] = (CORE,),
    skills: str | None = None,
    skills_only: bool = False,
    dry_run: bool = False,
    hooks: str | None = None,
) -> Report:
    """`skills` is core, all or none, and `hooks` is warm or command. By default each host keeps what it had."""

    def edit(plan: Plan) -> list[Change]:
        if hooks:
            plan.choose_hooks(warm=hooks == "warm")
        wired, shelf = [] if skills_only else plan.wire(features), Skills(plan)
        if project and not skills and shelf.come_from_plugin:
            workspace.warn(
                f"{get_host(plan.host).title} has mem's skills and commands from your plugin. "
                "To copy them here for teammates as well, add `--skills core`."
            )
        return wired + shelf.install(skills, hosts)

    project = None if everywhere else _require_project(workspace)
    stale = links.stale_links(workspace.env)  # first, since it refuses a mem that is not installed
    if skills_only:
        stale = {}
    with _alone(workspace, dry_run):
        done = [
            _with_steps(each, project, skills_only, workspace.env)
            for each in _each_host(workspace, hosts, project, dry_run, edit)
        ]
        report = Report(project=project, dry_run=dry_run, hosts=done)
        if all(each.error for each in done):
            return report
        if not dry_run:
            for link, program in stale.items():
                links.point(link, program)
    return report.replace(links=list(stale), model=None if dry_run else _get_model(workspace))


def uninstall(
    workspace: Workspace, hosts: Sequence[str] = HOSTS, *, everywhere: bool = False, dry_run: bool = False
) -> Report:
    project = None if everywhere else _require_project(workspace)
    with _alone(workspace, dry_run):
        wired = Ledger(Draft(), workspace.warn).sites
        done = list(
            _each_host(
                workspace, hosts, project, dry_run, lambda plan: plan.unwire() + Skills(plan).remove(hosts)
            )
        )
        if wired and not Ledger(Draft(), workspace.warn).sites:  # that was the last wiring
            links.remove_links()
    return Report(project=project, dry_run=dry_run, hosts=done)
