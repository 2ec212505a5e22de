"""Capturing and searching a large archive."""

import random
import sys
import time

from bench.common import peak_megabytes, print_table, run_once, throwaway_home, time_against_python
from bench.filler import PROMPTS, filler_texts, give_vectors
from memlib.base import times
from memlib.sessions.reading import FEED
from support.claude_log import ClaudeLog
from support.home import PROJECT, jsonl
from support.hooks import Session

PARSE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
TRANSCRIPT_BYTES = 200_000_000
TURNS = 200_000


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
        parse = run_once(home, [sys.executable, "-c", PARSE, long.path])
        start = time.perf_counter()
        peak = peak_megabytes(home, sync)
        seconds = time.perf_counter() - start
        rows = [
            ["only parsing its JSON", f"{parse:.1f}", "1.0×", ""],
            ["`session sync`", f"{seconds:.1f}", f"{seconds / parse:.1f}×", f"{peak:.0f}"],
        ]
        print_table(["A 200 MB transcript", "s", "Against parsing", "MB"], rows)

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


def asking():
    with throwaway_home() as home:
        turns = (
            {
                "session": number // 50,
                "id": number,
                "role": ("user", "assistant")[number % 2],
                "time": times.now(60 * (number - TURNS)),
                "text": text,
            }
            for number, text in enumerate(filler_texts(TURNS))
        )
        home.mem("session", "import", "-", stdin=jsonl(turns))
        give_vectors(home, FEED)
        cases = {
            "`ask`, 200,000 turns": (home, lambda run: (["mem", "ask", PROMPTS[run * 7]], "")),
            '`ask` with "last week"': (
                home,
                lambda run: (["mem", "ask", PROMPTS[run * 7] + " last week"], ""),
            ),
            "`search`, 200,000 turns": (home, lambda run: (["mem", "search", PROMPTS[run * 7]], "")),
        }
        print_table(["Work", "ms", "Against Python", "MB"], time_against_python(cases))


if __name__ == "__main__":
    backfill()
    asking()
