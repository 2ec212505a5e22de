"""Warm hooks from request to answer, and the same events as commands, against a bare Python start. Needs Linux."""

import argparse
import re
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from bench import pitfalls
from bench.common import print_table, run_once, throwaway_home
from bench.filler import NOTES, PROMPTS, fill_with_memories
from bench.speed import add_what_tools_set_off, assert_no_faults
from memlib.app.sessions.capture import sync
from memlib.upkeep.pitfalls.run import mine_now
from support import warm
from support.claude_log import ClaudeLog
from support.home import workspace_in
from support.hooks import Session

COMMITS, FILES, PAST_SESSIONS = 200, 40, 5
TURNS = 10  # in a session
TYPING_SECONDS = 3  # between a server's start and the first prompt
GATE = "gate"


def tool(name, given, **more):
    return {"tool_name": name, "tool_input": given} | more


def source(run):
    return f"part{run % FILES}.py"


# For a run's number, an event's name and its fields.
CASES = {
    "prompt": lambda run: ("UserPromptSubmit", {"prompt": PROMPTS[run * 7 % len(PROMPTS)]}),
    "before one of mem's tools": lambda run: ("PreToolUse", tool("mcp__mem__recall", {"query": "orders"})),
    "after a command": lambda run: (
        "PostToolUse",
        tool("Bash", {"command": "git status --short"}, tool_response={"stdout": " M orders.py"}),
    ),
    "after a command that fails": lambda run: (
        "PostToolUseFailure",
        tool("Bash", {"command": "npm test"}, error="ok 1 adds\n" * 200 + "Error: connection refused"),
    ),
    "after a file's first reading": lambda run: (
        "PostToolUse",
        tool("Read", {"file_path": source(run)}, tool_response={"type": "text"}),
    ),
    "after an edit of a file with a memory": lambda run: (
        "PostToolUse",
        tool("Edit", {"file_path": "orders.py", "new_string": "return 7"}, tool_response={}),
    ),
    f"{GATE}, a read-only command": lambda run: (
        "PreToolUse",
        tool("Bash", {"command": "git status --short"}),
    ),
    f"{GATE}, an edit": lambda run: (
        "PreToolUse",
        tool("Edit", {"file_path": source(run), "old_string": "return", "new_string": "yield"}),
    ),
}


def fill(home):
    fill_with_memories(home, 10_000)
    add_what_tools_set_off(home)
    for number in range(COMMITS):
        with open(home.repo / source(number), "a") as file:
            file.write(f"def stage{number}():\n    return {number}\n")
        home.git("add", "-A")
        home.git(
            "commit", "-qm", f"Add stage{number}\n\nThis is needed because: {NOTES[number % len(NOTES)]}"
        )
    writer = pitfalls.Writer()
    for number in range(PAST_SESSIONS):
        writer.fill(ClaudeLog(home, f"past{number}").says("Go on"))
    with closing(workspace_in(home.repo)) as workspace:
        sync(workspace)
        mine_now(workspace)
    home.mem("setup", "claude", "--skills", "none")
    Session(home).start()
    home.mem("worker")
    assert home.json("pitfalls")
    assert "stage7" in home.mem("ask", "--in", "commits", "stage7").stdout


def payload(home, door, case, run):
    name, fields = CASES[case](run)
    call = {"tool_use_id": f"{door} {case} {run}"} if "tool_name" in fields else {}
    return Session(home, f"{door}{run // TURNS}").payload(name, prompt_id=f"turn{run}", **fields, **call)


def seconds(deliver, *arguments, **options):
    start = time.perf_counter()
    deliver(*arguments, **options)
    return time.perf_counter() - start


def megabytes(door, field="VmRSS"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{door.process.pid}/status").read_text())[1]) / 1e3


def time_doors(home, server, child, runs, pause):
    """The doors and a bare start take turns, so that all of them meet the same noise."""
    bare, taken = [], {case: {"server": [], "child": [], "command": []} for case in CASES}
    for run in range(runs):
        for case, times in taken.items():
            is_gate = case.startswith(GATE)
            time.sleep(pause)
            bare.append(run_once(home, [sys.executable, "-c", "pass"]))
            if not is_gate:
                time.sleep(pause)
                times["server"].append(seconds(server.deliver, payload(home, "server", case, run)))
            time.sleep(pause)
            times["child"].append(seconds(child.deliver, payload(home, "child", case, run), gate=is_gate))
            command = [*(["mem-gate"] if is_gate else ["mem", "hook"]), "--host", "claude"]
            times["command"].append(run_once(home, command, payload(home, "command", case, run)))
    floor = statistics.median(bare)

    def cell(times):
        return (
            f"{statistics.median(times) * 1000:.1f} ms, {statistics.median(times) / floor:.2f}×"
            if times
            else ""
        )

    rows = [(case, *map(cell, times.values())) for case, times in taken.items()]
    rows.append(("the server's first prompt", cell(taken["prompt"]["server"][:1]), "", ""))
    print(f"\nA bare Python start: {floor * 1000:.1f} ms")
    print_table(["Event", "`mem-mcp`", "`mem hook --serve`", "A command"], rows)


def growth(home, door, name, events):
    cases, sizes = [case for case in CASES if not case.startswith(GATE)], []
    for number in range(events):
        door.deliver(payload(home, name, cases[number % len(cases)], number // len(cases)))
        if number + 1 in (events // 10, events // 2, events):
            sizes.append(megabytes(door))
    return name, *(f"{size:.0f}" for size in (*sizes, megabytes(door, "VmHWM")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument(
        "--pause", type=float, default=0.3, help="seconds between events; over 10 closes the database"
    )
    parser.add_argument("--events", type=int, default=10_000, help="for the growth of memory; 0 skips that")
    options = parser.parse_args()
    with throwaway_home() as home:
        fill(home)
        with warm.server(home) as server, warm.child(home) as child:
            time.sleep(TYPING_SECONDS)
            time_doors(home, server, child, options.runs, options.pause)
            if events := options.events:
                server.exchange(warm.tool_call("recall", {"query": PROMPTS[0]}))
                heads = ["MB", *(f"After {events // part:,} events" for part in (10, 2, 1)), "Peak"]
                doors = {"`mem-mcp`": server, "`mem hook --serve`": child}
                print_table(heads, (growth(home, door, name, events) for name, door in doors.items()))
        assert_no_faults(home)


if __name__ == "__main__":
    main()
