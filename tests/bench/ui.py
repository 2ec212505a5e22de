"""The pages of `mem ui` with 100,000 memories and a million turns, against a bare Python start.

The store is kept for the week in .cache/ui, and built again when the schema changes.
"""

import argparse
import hashlib
import http.cookiejar
import os
import random
import shutil
import statistics
import sys
import time
import urllib.request
from contextlib import closing, contextmanager
from itertools import islice
from unittest import mock
from urllib.parse import urlencode

import memlib
from bench.archive import fill_with_turns
from bench.common import RUNS, print_table, run_once, throwaway_home
from bench.filler import PROMPTS, filler_texts, give_vectors
from memlib.base import times
from memlib.hosts.transcripts.types import RawTurn
from memlib.memories.scopes import scope_to_write
from memlib.memories.table import FEED as MEMORY_FEED
from memlib.sessions import archive
from memlib.sessions.reads import FEED as TURN_FEED
from memlib.store import activity, injections, schema
from support.browser import serving
from support.home import CACHE, jsonl, workspace_in
from support.pitfalls import NO_NPM, NO_PYTHON, Archive

MEMORIES, TURNS = 100_000, 1_000_000
FILES, FUNCTIONS = 500, 10
ANCHORED, CHANGED_FILES = 2_000, 10
LENGTHS = {"long": 10_000, "short": 100}
LOG_DAYS, INJECTIONS_A_DAY = 90, 200
SEARCH_SECONDS = 2  # for the search that Review starts to end, so that it slows no other case


def write_code(home, files, factor):
    """A tree of modules, each of which calls its parent."""
    for n in range(files):
        functions = [
            f"def step{n}_{each}(order):\n    return {f'step{n // 4}_{each}(order)' if n else 'order'} * {factor}\n"
            for each in range(FUNCTIONS)
        ]
        imports = (
            f"from part{n // 4} import {', '.join(f'step{n // 4}_{each}' for each in range(FUNCTIONS))}\n"
        )
        (home.repo / f"part{n}.py").write_text("\n\n".join([imports if n else "", *functions]))
    home.git("add", "-A")
    home.git("commit", "-qm", f"Multiply orders by {factor}")


def add_memories(home):
    records = [{"text": text} for text in filler_texts(MEMORIES)]
    for n, record in enumerate(records[:ANCHORED]):
        record["about"] = [f"part{n % FILES}.py::step{n % FILES}_{n // FILES}"]
    home.mem("import", "-", stdin=jsonl(records))
    give_vectors(home, MEMORY_FEED)
    home.mem("index")
    home.mem("embed")


def add_injections(home):
    """The log at its fullest, and two conversations in which half of the turns are calls, and a tenth got a memory."""
    draw, now, texts = random.Random(0), time.time(), filler_texts(10**5)
    with closing(workspace_in(home.repo)) as workspace, workspace.db.write():
        db, scope = workspace.db, scope_to_write(workspace)
        memories = db.rows("SELECT id, text FROM memories LIMIT 5000")

        def inject(session, moment):
            name, text = draw.choice(memories)
            workspace.session, given = session, f"- [{name}] (fact) {text}"
            with mock.patch.object(times, "now", return_value=moment):
                activity.record(workspace, "injection", scope, f"{name}: 80% likely", [name], given)
            injections.record(db, "prompt", "", given)

        for n in range(LOG_DAYS * INJECTIONS_A_DAY, 0, -1):
            inject(str(n // 10), times.iso(now - n * times.DAY / INJECTIONS_A_DAY))
        for session, length in LENGTHS.items():
            turns = [
                RawTurn(
                    str(n),
                    ("user", "tool", "assistant", "tool")[n % 4],
                    text,
                    times.iso(now + 60 * (n - length)),
                )
                for n, text in enumerate(islice(texts, length))
            ]
            heading = archive.Heading(archive.IMPORT, session, scope)
            archive.store(db, archive.prepare(workspace, heading, turns, times.now()))
            for turn in turns[::10]:
                inject(session, turn.time)


def add_pitfalls(home):
    with memlib.open(home.repo) as mem:
        talks = Archive(mem, start=-30 * times.DAY)
        talks.twice(*NO_PYTHON, *NO_NPM)
        assert len(mem.pitfalls()) == 2


@contextmanager
def large_home():
    layout = hashlib.sha256("".join(map(schema.script, schema.MIGRATIONS)).encode()).hexdigest()[:8]
    folder, stamp = CACHE / "ui", f"complete-{time.strftime('%G-W%V')}-{layout}"
    if not (folder / stamp).exists():
        shutil.rmtree(folder, ignore_errors=True)
    with throwaway_home() as home, mock.patch.dict(os.environ, MEM_HOME=str(folder / "mem")):
        home.env["MEM_HOME"] = str(folder / "mem")
        if not folder.exists():
            print(f"Building the store in {folder}", file=sys.stderr)
            shutil.copytree(home.repo, folder / "project")
        home.repo = folder / "project"
        if not (folder / stamp).exists():
            write_code(home, FILES, 2)
            add_memories(home)
            write_code(home, CHANGED_FILES, 3)
            fill_with_turns(home, TURNS)
            add_injections(home)
            add_pitfalls(home)
            give_vectors(home, TURN_FEED)
            (folder / stamp).touch()
        home.mem("setup", "claude", "--global")  # so that Overview has a host to check
        yield home


def cases(home, address):
    """For each case, a function from a run's number to its seconds."""
    client = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    )
    client.open(address).close()

    def get(path):
        with client.open(address.partition("/?")[0] + path) as response:
            return response.read().decode()

    def page(path, expected, field="", rest=0):
        """A page that failed might be quick, so each must show its content."""

        def seconds(run):
            query = "?" + urlencode({field: queries[run]}) if field else ""
            start = time.perf_counter()
            body = get(path + query)
            taken = time.perf_counter() - start
            assert expected in body, f"{path} lacks {expected!r}"
            time.sleep(rest)
            return taken

        return seconds

    with memlib.open(home.repo) as mem:
        stale = mem.symbol("part1.py").memories[0].id
        queries = list(islice((each for each in PROMPTS[::7] if any(mem.ask_each([each]))), RUNS + 1))
    return {
        "bare Python start": lambda run: run_once(home, [sys.executable, "-c", "pass"]),
        "Overview": page("/", "pnpm install"),
        "Memories": page("/memories", 'class="item"'),
        "Memories, filtered by a word": page("/memories?q=deploy", "<mark>"),
        "Memories, the stale ones": page("/memories?stale=1", 'class="item"'),
        "Memories, one of them": page(f"/memories/{stale}", "part1.py"),
        "Review, which may still be looking": page("/review", "<h1>Review", rest=SEARCH_SECONDS),
        "Review, an item": page(f"/review/stale-{stale}-now", 'class="diff"'),
        "Conversations": page("/conversations", "10,000 turns"),
        "Code": page("/code", "part1.py"),
        "Code, a file": page("/code?at=part1.py", "part5.py"),
        "transcript of 100 turns": page("/conversations/short", "80% likely"),
        "transcript of 10,000 turns": page("/conversations/long", "80% likely"),
        "transcript of 10,000 turns, its end": page("/conversations/long?start=end", "80% likely"),
        "search by `mem ask`": lambda run: run_once(home, ["mem", "ask", queries[run]]),
        "search in the page": page("/search", 'class="item"', "q"),
        "what a prompt would be given": page("/conversations", "10,000 turns", "prompt"),
        "loaded after Overview: what waits": page("/overview/waiting", "stale"),
        "loaded after a file: its story": page("/code/story?at=part1.py", "Multiply orders"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", action="store_true", help="only make the store")
    parser.add_argument("--only", default="", help="time the cases that have this in their name")
    options = parser.parse_args()
    with large_home() as home:
        if options.build:
            return
        with serving(home) as address:
            chosen = {
                name: case
                for name, case in cases(home, address).items()
                if options.only in name or "bare" in name
            }
            # They take turns, so that all of them meet the same noise.
            runs = [{name: case(run) for name, case in chosen.items()} for run in range(RUNS + 1)]
    medians = {name: statistics.median(run[name] for run in runs[1:]) for name in chosen}
    floor = medians["bare Python start"]
    print_table(
        ["Page", "ms", "Against Python", "First time, ms"],
        (
            (name, f"{median * 1000:.0f}", f"{median / floor:.1f}×", f"{runs[0][name] * 1000:.0f}")
            for name, median in medians.items()
        ),
    )


if __name__ == "__main__":
    main()
