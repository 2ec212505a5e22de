"""Which rules a tool call matches."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from memlib.base.errors import InvalidInputError, MemError, explain
from memlib.base.files import real_path
from memlib.gate.rules.built_in import TOO_COMPLEX, broken_by, broken_by_edit
from memlib.gate.rules.calls import Call, calls_of
from memlib.gate.rules.layers import RuleBook
from memlib.gate.rules.model import ACTIONS, BUILT_IN
from memlib.gate.rules.model import Rule as Rule
from memlib.hosts.actions import Action
from memlib.store.workspace import Workspace

MAX_CPU_SECONDS = 1.0
MAX_PROBLEMS_SHOWN = 20


def matching(workspace: Workspace, action: Action) -> list[Rule]:
    """The enabled rules that match, strictest first. One that is broken or slow is left out, with a warning."""
    book = RuleBook(workspace)
    for problem in book.problems[:MAX_PROBLEMS_SHOWN]:
        workspace.warn(str(problem))
    root = workspace.checkout.root if workspace.checkout else real_path(workspace.cwd)
    calls: list[Call] = []
    broken = set(broken_by_edit(action.paths, action.content, action.cwd))
    if action.command:
        from memlib.gate.shell.commands import parse

        script = parse(action.command)
        calls = list(calls_of(script.commands, real_path(action.cwd)))
        broken = {id for call in calls for id in broken_by(call, root)}
        if script.past_limit:
            broken.add(TOO_COMPLEX)
    found = [rule for rule in book.active() if rule.id in broken]
    if written := [rule for rule in book.active() if rule.layer != BUILT_IN]:
        from memlib.gate.rules.conditions import texts_if_met

        timely = _while_time_lasts(workspace, written)
        met = []
        for rule in timely:
            try:
                if texts := texts_if_met(rule, action, calls, root):
                    met.append((rule, texts))
            except Exception as error:  # one rule must not cost the others their say
                workspace.warn(f"{rule.source}: skipping the rule {rule.id}: {explain(error).message}")
        found += [rule for rule, _ in met if not rule.content]
        found += _with_content(workspace, [(rule, "\n".join(texts)) for rule, texts in met if rule.content])
    return sorted(found, key=lambda rule: ACTIONS.index(rule.action))


def survey(workspace: Workspace) -> tuple[list[Rule], list[MemError]]:
    """Every rule, and all that is wrong with the files. Unlike the gate, this tries every pattern."""
    book = RuleBook(workspace)
    searches = [(rule, "") for rule in book.rules.values() if rule.content]
    faulty = {rule.id: _bad_pattern(rule, why) for rule, why in _searched(searches) if isinstance(why, str)}
    return [rule for rule in book.rules.values() if rule.id not in faulty], [*book.problems, *faulty.values()]


def _while_time_lasts(workspace: Workspace, rules: Sequence[Rule]) -> Iterator[Rule]:
    """The user's come first, so a repository's cannot crowd them out."""
    deadline = time.thread_time() + MAX_CPU_SECONDS
    for rule in rules:
        if time.thread_time() > deadline:
            workspace.warn(f"{rule.source}: skipping the rules from here on, as the others used up the time")
            return
        yield rule


def _with_content(workspace: Workspace, searches: Sequence[tuple[Rule, str]]) -> list[Rule]:
    answers = _searched(searches)
    problems = [str(_bad_pattern(rule, why)) for rule, why in answers if isinstance(why, str)]
    for problem in problems[:MAX_PROBLEMS_SHOWN]:
        workspace.warn(problem)
    if problems and workspace.in_hook:  # slowness depends on the text, so `doctor` could not find it later
        from memlib.base import faults

        faults.record_warning(workspace.paths, "gate", problems[0])
    return [rule for rule, answer in answers if answer is True]


def _searched(searches: Sequence[tuple[Rule, str]]) -> list[tuple[Rule, bool | str]]:
    if not searches:
        return []
    from memlib.gate.rules.regex import search_each

    answers = search_each([(rule.content, text) for rule, text in searches])
    return [(rule, answer) for (rule, _), answer in zip(searches, answers, strict=True)]


def _bad_pattern(rule: Rule, why: str) -> MemError:
    return InvalidInputError(
        f"{rule.source}: skipping the rule {rule.id}, whose `content` {why}", "Mend or simplify the pattern."
    )
