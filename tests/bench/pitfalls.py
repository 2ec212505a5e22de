"""Mining tool calls for pitfalls, against backfilling them, and a new turn's cost in a small and a large archive."""

import random
import statistics
import time
from contextlib import closing

from bench.common import print_table, throwaway_home
from memlib.app.sessions.capture import sync
from memlib.upkeep.pitfalls.run import mine_now
from support.claude_log import ClaudeLog
from support.home import PROJECT, workspace_in

SIZES = (1_000, 100_000)
SESSION_CALLS = 200
NEW_TURNS = 15
# How often each run of calls comes: its commands, and the error of those that fail. The rest print source code.
ROUNDS = [
    (40, [("sed -n {0}p src/m{0}.py", None)]),
    (25, [("grep -rn name{0} src | head -20", None)]),
    (15, [("git diff src/m{0}.py", None)]),
    (10, [("uv run pytest tests/test_{0}.py 2>&1 | tail -30", None)]),
    (
        7,
        [("uv run pytest tests/test_{0}.py", "FAILED tests/test_{0}.py::test_a - assert {0} == 2\n1 failed")],
    ),
    (2, [("cat src/m{0}.txt", "cat: src/m{0}.txt: No such file or directory")]),
    (0.5, [("python tools/t{0}.py", "zsh: command not found: python"), ("python3 tools/t{0}.py", None)]),
    (
        0.5,
        [("git diff --words src/m{0}.py", "error: invalid option: --words"), ("git diff src/m{0}.py", None)],
    ),
]


class Writer:
    def __init__(self):
        self.draw = random.Random(0)
        self.source = "".join(path.read_text() for path in sorted((PROJECT / "lib").rglob("*.py")))

    def add(self, log, calls):
        number = self.draw.randrange(10**5)
        for command, error in calls:
            start = self.draw.randrange(len(self.source) - 2_000)
            output = (
                error.format(number) if error else self.source[start : start + self.draw.randrange(50, 2_000)]
            )
            log.calls(command.format(number))
            result = {
                "type": "tool_result",
                "tool_use_id": log.call_id,
                "content": output,
                "is_error": bool(error),
            }
            log.append(log.record("user", [result]))
        return len(calls)

    def fill(self, log):
        weights, rounds = zip(*ROUNDS, strict=True)
        written = 0
        while written < SESSION_CALLS:
            written += self.add(log, self.draw.choices(rounds, weights)[0])


def seconds(work, workspace):
    start = time.process_time()
    work(workspace)
    return time.process_time() - start


def measure(calls):
    with throwaway_home("none") as home:
        home.mem("config", "set", "jobs.background", "false")
        writer = Writer()
        logs = [ClaudeLog(home, f"s{n}").says("Go on") for n in range(calls // SESSION_CALLS)]
        for log in logs:
            writer.fill(log)
        with closing(workspace_in(home.repo)) as workspace:
            backfill, mining = seconds(sync, workspace), seconds(mine_now, workspace)
            usual, failing = [], []
            for _ in range(NEW_TURNS):
                for costs, (_, added) in ((usual, ROUNDS[0]), (failing, ROUNDS[-1])):
                    writer.add(logs[0].says("More"), added)
                    sync(workspace)
                    costs.append(1_000 * seconds(mine_now, workspace))
        assert [each["state"] for each in home.json("pitfalls")] == ["active", "active"]
    turns = (f"{statistics.median(costs):.1f}" for costs in (usual, failing))
    return f"{calls:,}", f"{backfill:.1f}", f"{mining:.2f}", f"{mining / backfill:.2f}×", *turns


def main():
    heads = [
        "Calls",
        "Backfill, s",
        "Mining, s",
        "Against backfill",
        "A new turn, ms",
        "One with a pitfall, ms",
    ]
    print_table(heads, [measure(calls) for calls in SIZES])


if __name__ == "__main__":
    main()
