"""What an idle poller costs: `python -m bench.poller [SECONDS]`. The limits are 40 MB and 1% of a core.

The poller runs for a short time and for a long one, and the difference in its CPU time, with that of the commands
that it ran, is what waiting costs. Memory is the peak of the poller's own process.
"""

import os
import sys
import time

import memlib
from bench.common import print_table, throwaway_home

MAX_MEGABYTES, MAX_PERCENT = 40, 1
START_SECONDS = 3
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
            finally:
                poller.terminate()
            _, status, usage = os.wait4(poller.pid, 0)
        assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main():
    seconds = float(sys.argv[1]) if sys.argv[1:] else 60
    rows = []
    for name, case in CASES.items():
        starting, _ = spend(*case, START_SECONDS)
        total, megabytes = spend(*case, START_SECONDS + seconds)
        rows.append((name, round(megabytes, 1), round((total - starting) / seconds * 100, 2)))
    print_table(["Poller", "Peak MB", "% of a core"], rows)
    assert all(megabytes < MAX_MEGABYTES and percent < MAX_PERCENT for _, megabytes, percent in rows)


if __name__ == "__main__":
    main()
