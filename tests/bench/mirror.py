"""A sync with nothing to do over 1,000 shared files, which may take at most 15 bare Python starts."""

import json

from bench.common import print_table, throwaway_home, time_against_python
from support.home import jsonl

FILES = 1_000


def main():
    with throwaway_home("none") as home:
        memories = (
            {
                "text": f"Service {n} retries a failed charge {n % 7} times, then pages its owner.",
                "tags": ["billing"],
            }
            for n in range(FILES)
        )
        home.mem("import", "-", stdin=jsonl(memories))
        assert len(home.json("sync", "init", "--all")["written"]) == FILES
        home.git("add", "-A")
        home.git("commit", "-qm", "Share memories")
        home.mem("sync")

        def start(run):
            event = {"hook_event_name": "SessionStart", "session_id": f"s{run}", "cwd": str(home.repo)}
            return ["mem", "hook", "--host", "claude"], json.dumps(event)

        cases = {
            f"`mem sync`, {FILES:,} unchanged files": (home, lambda run: (["mem", "sync"], "")),
            "Session start, with the same files": (home, start),
        }
        print_table(["Command", "ms", "Against Python", "MB"], time_against_python(cases))
        assert not home.git("status", "--porcelain")


if __name__ == "__main__":
    main()
