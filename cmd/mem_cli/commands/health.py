from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command
from memlib.app.admin.models import describe
from memlib.base.errors import MemError
from memlib.base.text import count, printable

if TYPE_CHECKING:
    from memlib.app.admin.doctor import Finding


@command()
def doctor(app: App) -> None:
    """Check the installation; exit 1 on a fault."""
    findings = app.mem.doctor()
    faults = [
        MemError(each.message, each.cure, code="unhealthy") for each in findings if each.status == "fault"
    ]
    app.emit(findings, lambda: _report(app, findings), error=faults[0] if faults else None)
    if faults:
        raise click.exceptions.Exit(1)


def _report(app: App, findings: list[Finding]) -> Iterator[str]:
    for each in findings:
        status = render.styled(app, each.status.ljust(7), each.status)
        yield f"{status}  {each.check:8}  {printable(each.message)}"
        if each.cure:
            yield f"{'':19}{printable(each.cure)}"


@command()
@click.option("--all-scopes", is_flag=True, help="Count every repository and space.")
def stats(app: App, all_scopes: bool) -> None:
    """Count what is stored, and what the gate did this week."""
    found = app.mem.stats(all_scopes=all_scopes)
    app.searched_scopes = found.scopes
    week = found.gate
    gated = {"nudge": week.nudges, "block": week.blocks, "override": week.overrides}
    fields: dict[str, object] = {
        "memories": _counts(found.by_state) or "none",
        "kinds": _counts(found.by_kind),
        "kg": count(found.facts, "current fact") if found.facts else None,
        "archive": f"{count(found.sessions, 'session')}, {count(found.turns, 'turn')}"
        if found.turns
        else None,
        "model": describe(found.model),
        "to embed": found.model.pending or None,
        "tokens": _counts(found.tokens) + " in 30 days" if found.tokens else None,
        "misses": f"{_counts(found.misses)} in 30 days" if found.misses else None,
        "gate": ", ".join(count(number, name) for name, number in gated.items()) + " in 7 days",
        "blocked by": _counts(week.blocked_by),
        "to answer": f"{count(week.waiting, 'request')}; see `mem override list`" if week.waiting else None,
        "pitfalls": f"{found.pitfalls.active} active; {count(found.pitfalls.repeated, 'failure')} repeated after a"
        f" warning, in {count(found.pitfalls.warned, 'warned conversation')}"
        if found.pitfalls.active or found.pitfalls.warned
        else None,
        "distilling": found.llm_provider
        and f"{found.llm_provider}, {found.llm_tokens_today:,} of {found.llm_daily_tokens:,} tokens today",
        "jobs": f"{found.jobs_waiting} waiting, {found.jobs_failed} failed",
        "database": render.size(found.database_bytes),
        "backups": f"{found.backups}, the last at {found.last_backup}" if found.backups else "none",
    }
    app.emit(found, lambda: render.details(app, fields))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())
