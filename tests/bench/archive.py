"""Capturing and searching a large archive.

The stores that are searched are kept for the week in .cache/archives. Delete that when the schema changes.
"""

import argparse
import os
import random
import shutil
import sys
import time
from contextlib import closing, contextmanager
from itertools import islice
from unittest import mock

from bench.code_index import print_ratios, timed
from bench.common import print_table, throwaway_home, time_against_python
from bench.filler import PROMPTS, filler_texts, give_vectors
from memlib.base import times
from memlib.hosts.transcripts.types import RawTurn
from memlib.memories.scopes import USER, scope_to_write
from memlib.sessions import archive
from memlib.sessions.reads import FEED
from support.claude_log import ClaudeLog
from support.home import CACHE, PROJECT, workspace_in
from support.hooks import Session

PARSE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
TRANSCRIPT_BYTES = 200_000_000
SESSION_TURNS = 50
TURNS_AT_ONCE = 50_000


def write_transcript(log):
    """Each round is a prompt, a reply, and three tool calls whose outputs are up to 12 KB of source code."""
    draw, texts = random.Random(0), filler_texts(10**7)
    source = "".join(path.read_text() for path in sorted((PROJECT / "lib").rglob("*.py")))
    while not log.count or log.path.stat().st_size < TRANSCRIPT_BYTES:
        log.says(next(texts), " ".join(next(texts) for _ in range(3)))
        for _ in range(3):
            start = draw.randrange(len(source) - 12_000)
            log.calls(f"sed -n {start}p lib/big.py").gets(source[start : start + draw.randrange(100, 12_000)])


def backfill():
    sync = ["mem", "session", "sync"]
    with throwaway_home("none") as home:
        long, short = ClaudeLog(home, "long"), ClaudeLog(home, "short").says("hello")
        write_transcript(long)
        parses = [timed(home, sys.executable, "-c", PARSE, long.path) for _ in range(3)]
        print_ratios({"parsing only": parses, "`session sync` of 200 MB": [timed(home, *sync)]})
        stored = {session["id"]: session["turns"] for session in home.json("session", "list")}
        assert stored["long"] == long.count // 8 * 5, stored  # a call and its output make one turn

        def one_more(log):
            return home, lambda run: (["mem", "session", "save", log.says(f"more {run}").session], "")

        def stop(run):
            return ["mem", "hook", "--host", "claude"], Session(home, f"s{run}").payload(
                "Stop", transcript_path=str(long.path)
            )

        cases = {
            "one new turn, short file": one_more(short),
            "one new turn, 200 MB file": one_more(long),
            "stop hook": (home, stop),
        }
        print_table(["Work", "ms", "Against Python", "MB"], time_against_python(cases))


def fill_with_turns(home, count):
    """A turn a minute until now, stored as an import stores them. Goes on from where an earlier run stopped."""
    uncleaned = mock.patch.object(archive, "clean", lambda text, *_: text)  # filler has nothing to take out
    with closing(workspace_in(home.repo)) as workspace, uncleaned:
        db, scope, now = workspace.db, scope_to_write(workspace, USER), time.time()
        db.run("PRAGMA cache_size = -400000")
        stored = db.value("SELECT count(*) FROM turns")
        turns = (
            RawTurn(
                id=str(n),
                role=("user", "assistant")[n % 2],
                text=text,
                time=times.iso(now + 60 * (n - count)),
            )
            for n, text in islice(enumerate(filler_texts(count)), stored, None)
        )
        for start in range(stored, count, TURNS_AT_ONCE):
            with db.write():
                for first in range(start, start + TURNS_AT_ONCE, SESSION_TURNS):
                    heading = archive.Heading(archive.IMPORT, str(first), scope)
                    session = list(islice(turns, SESSION_TURNS))
                    archive.store(db, archive.prepare(workspace, heading, session, times.now()))


@contextmanager
def home_with_turns(count):
    """The store is named for the week, so that "last week" has turns in it."""
    data = CACHE / "archives" / f"{count}-{time.strftime('%G-W%V')}"
    for outdated in set(data.parent.glob(f"{count}-*")) - {data}:
        shutil.rmtree(outdated)
    with throwaway_home() as home, mock.patch.dict(os.environ, MEM_HOME=str(data)):
        home.env["MEM_HOME"] = str(data)
        if not (data / "complete").exists():
            print(f"Building {count:,} turns in {data}", file=sys.stderr)
            fill_with_turns(home, count)
            give_vectors(home, FEED)
            (data / "complete").touch()
        [hit] = home.json("ask", PROMPTS[0] + " last week", "-n", "1")
        assert hit["turn"]
        yield home


def asking(home, count):
    def query(command, ending=""):
        return home, lambda run: (["mem", command, PROMPTS[run * 7] + ending], "")

    cases = {
        "`ask`": query("ask"),
        '`ask` with "last week"': query("ask", " last week"),
        "`search`": query("search"),
    }
    print_table([f"{count:,} turns", "ms", "Against Python", "MB"], time_against_python(cases))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["backfill", "ask", "build"], help="`build` only makes the store")
    parser.add_argument("--million", action="store_true", help="search a million turns, not 200,000")
    options = parser.parse_args()
    count = 1_000_000 if options.million else 200_000
    if options.only in (None, "backfill"):
        backfill()
    if options.only != "backfill":
        with home_with_turns(count) as home:
            if options.only != "build":
                asking(home, count)


if __name__ == "__main__":
    main()
