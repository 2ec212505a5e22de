"""What an idle poller costs: `python -m bench.poller [SECONDS]`. The limits are 40 MB and 1% of a core.

CPU time covers the poller's whole life: its start, and the commands that it ran. Memory is its resident size.
"""

import os
import sys
import time

import memlib
from bench.common import print_table, throwaway_home

MAX_MEGABYTES, MAX_PERCENT = 40, 1
CASES = {
    "10 watches, none due": (10, 3600),
    "1 command watch, run every 10 s": (1, 10),
}


def spend(count, every, seconds):
    """The CPU seconds and resident megabytes of a poller that lives this long."""
    with throwaway_home("none") as home, memlib.open(cwd=home.repo) as mem:
        for number in range(count):
            mem.watch_add("command", f"test -f flag-{number}", every=every)
        with home.start("mem-watch", "run") as poller:
            try:
                time.sleep(seconds)
                assert [watch.last for watch in mem.watch_list()] == ["exit 1"] * count
                kilobytes = int(home.run("ps", "-o", "rss=", "-p", poller.pid).stdout)
            finally:
                poller.terminate()
            _, status, usage = os.wait4(poller.pid, 0)
        assert status == 0
    return usage.ru_utime + usage.ru_stime, kilobytes * 1024 / 1e6


def main():
    seconds = float(sys.argv[1]) if sys.argv[1:] else 60
    rows = []
    for name, case in CASES.items():
        total, megabytes = spend(*case, seconds)
        rows.append((name, round(megabytes, 1), round(total / seconds * 100, 2)))
    print_table(["Poller", "MB", "% of a core"], rows)
    assert all(megabytes < MAX_MEGABYTES and percent < MAX_PERCENT for _, megabytes, percent in rows)


if __name__ == "__main__":
    main()
