"""The memory and time that it takes to import and export 100,000 records."""

import resource

from bench.common import peak_megabytes, print_table, throwaway_home
from support.home import jsonl

RECORDS = 100_000


def record(n):
    content = {"scope": "user", "text": f"The nightly job {n} writes to shard {n % 97}", "tags": ["jobs"]}
    revision = {"id": f"r{n}", "action": "add", "time": "2026-01-02T03:04:05Z", "content": content}
    return {"type": "memory", "id": f"m{n}", "revisions": [revision]}


def measure(home, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = peak_megabytes(home, ["mem", *arguments])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return arguments[0], f"{peak:.0f}", f"{sum(after[:2]) - sum(before[:2]):.0f}"


def main():
    with throwaway_home("none") as home:
        (path := home.root / "records.jsonl").write_text(jsonl(map(record, range(RECORDS))))
        rows = [measure(home, "import", path), measure(home, "export")]
        assert sum(scope["memories"] for scope in home.json("scope", "list")) == RECORDS
        print_table([f"{RECORDS:,} memories", "Peak MB", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
