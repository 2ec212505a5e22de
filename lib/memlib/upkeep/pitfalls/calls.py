"""The archive's shell calls and edits, and how each came out."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import cached_property

from memlib.hosts import SOURCES, get_host
from memlib.hosts.transcripts.calls import is_shell
from memlib.hosts.transcripts.types import NOT_RUN
from memlib.store.database import Database
from memlib.upkeep.pitfalls.errors import FINDINGS, Error, diagnose, ends_of, may_hold_error
from memlib.upkeep.pitfalls.programs import PASSING_ALL_ON, SETTING_THE_SHELL, only_looks
from memlib.upkeep.pitfalls.steps import Step, steps_of

# A call with no output has either printed nothing or not yet ended. A later message settles that.
_SELECT = """
SELECT t.tool, s.host, t.n, t.id, t.session, t.time, t.text, t.output, t.failed, t.files,
    CASE WHEN t.output IS NOT NULL THEN 1 ELSE EXISTS
    (SELECT 1 FROM turns WHERE session = t.session AND (role = 'tool') = 0 AND n > t.n) END
FROM turns t CROSS JOIN sessions s ON s.n = t.session
"""
_UNFINISHED = re.compile(r"(?i)(?:command|process) running (?:in background|with session)")
_DOUBTFUL = re.compile(r"(?im)^(?:usage:|fatal\b|error\b|fail\b)|--help")


class Call:
    def __init__(
        self,
        n: int,
        id: str,
        session: int,
        time: str,
        text: str,
        output: str | None,
        failed: int,
        files: str | None,
    ) -> None:
        self.n, self.id, self.session, self.time, self.text = n, id, session, time, text
        self.output, self.failed, self._files = output or "", bool(failed), files
        self.has_ended = False  # and its host says how

    @property
    def files(self) -> list[str]:
        """Those that it edited."""
        return json.loads(self._files) if self._files else []

    @property
    def steps(self) -> tuple[Step, ...]:
        return () if self._files else steps_of(self.text)

    @cached_property
    def error(self) -> Error | None:
        if self._files or not (self.failed or may_hold_error(self.text, self.output)):
            return None
        return diagnose(self.output, self.steps, failed=self.failed)

    def main_steps(self) -> list[int]:
        """Those that do the work, as opposed to setting the scene or filtering."""
        return [
            at
            for at, step in enumerate(self.steps)
            if step.program not in (*SETTING_THE_SHELL, "echo")
            and not only_looks(step)
            and not (step.before == "|" and step.program in (*PASSING_ALL_ON, "grep", "wc", "sort"))
        ]

    def got_going(self, at: int) -> bool:
        """Whether the step ran far enough to find fault with the code."""
        return bool(self.error and self.error.cause == FINDINGS) and self.main_steps()[:1] == [at]

    def has_worked(self, at: int) -> bool:
        """False also where that cannot be told."""
        step, rest = self.steps[at], self.steps[at:]
        if self.failed or (self.error and self.error.cause != FINDINGS):
            return False
        if not self.has_ended or step.before == "||" or step.after == "&":
            return False
        if _UNFINISHED.search(self.output[:200]):
            return False
        if all(each.after in ("&&", "") for each in rest):
            return True
        return _would_show_error(rest) and bool(self.output) and not _DOUBTFUL.search(ends_of(self.output))


def _would_show_error(steps: Sequence[Step]) -> bool:
    """Of the first of them."""
    redirections = steps[0].redirections
    is_merged = "2>&1" in redirections
    if any(
        each.startswith(("2>", "&>", ">") if is_merged else ("2>", "&>"))
        for each in {*redirections} - {"2>&1"}
    ):
        return False
    for step in steps[1:] if is_merged else ():
        if step.before != "|":
            break
        if step.program not in PASSING_ALL_ON:
            return False
    return True


def select(db: Database, clauses: str, bindings: Sequence[object]) -> list[Call]:
    """Of the turns `t` that `clauses` pick, the edits and the shell calls that ran."""
    unrecorded = {name for name in SOURCES if not get_host(name).records_results}
    calls = []
    for tool, host, *fields, has_ended in db.rows(_SELECT + clauses, bindings):
        if fields[-1] or (tool and is_shell(tool)):
            call = Call(*fields)
            call.has_ended = has_ended and host not in unrecorded
            if not call.output.startswith(NOT_RUN):
                calls.append(call)
    return calls
