"""Finding the files that answer a question: NDCG@10, with each signal left out in turn.

The queries for Django, Rich and pytest are mem's own, model-labelled; the other sets are scored if they lie beside
the checkout. Embedding Django takes several minutes. Give the names of sets as arguments to score only those.
"""

import math
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from unittest import mock

import memlib
from bench.common import SHARED, load, print_table, throwaway_home
from memlib.recall.code_search import WEIGHTS
from support.home import CACHE

OWN = Path(__file__).parent / "data"
PIP = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
SETS = {
    "Flask": (SHARED / "data/code-search/flask.jsonl", [*PIP, "--no-binary", "flask", "flask==3.1.2"]),
    "httpx": (SHARED / "data/code-search/httpx.jsonl", [*PIP, "--no-binary", "httpx", "httpx==0.28.1"]),
    "axios": (SHARED / "data/code-search/axios.jsonl", ["npm", "pack", "--silent", "axios@1.13.2"]),
    "Django": (OWN / "django-code-search.jsonl", [*PIP, "django==5.2.7"]),
    "Rich": (OWN / "rich-code-search.jsonl", [*PIP, "rich==15.0.0"]),
    "pytest": (OWN / "pytest-code-search.jsonl", [*PIP, "pytest==9.2.0"]),
}


def fetch(name, command):
    folder = CACHE / "code-search" / name
    if not (folder / "source").is_dir():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        [archive] = folder.iterdir()
        is_wheel = archive.suffix == ".whl"
        shutil.unpack_archive(archive, folder / "unpacked", "zip" if is_wheel else "gztar")
        (folder / "unpacked" if is_wheel else next((folder / "unpacked").iterdir())).rename(folder / "source")
    return folder / "source"


def ndcg(mem, cases):
    """Each labelled file counts once, where it first appears."""
    scores = []
    answers = mem.ask_each([case["query"] for case in cases], sources="code", limit=10)
    for case, hits in zip(cases, answers, strict=True):
        paths = [hit.path for hit in hits]
        gain = sum(1 / math.log2(paths.index(path) + 2) for path in case["files"] if path in paths)
        scores.append(gain / sum(1 / math.log2(rank + 2) for rank in range(len(case["files"]))))
    return f"{100 * statistics.mean(scores):.1f}"


def ablate(mem, cases):
    yield "all signals", ndcg(mem, cases)
    for signal in WEIGHTS:
        with mock.patch.dict(WEIGHTS, {signal: 0.0}):
            yield f"without {signal}", ndcg(mem, cases)


def score_set(source, cases):
    with throwaway_home() as home, memlib.open(cwd=home.repo) as mem:
        shutil.copytree(source, home.repo, dirs_exist_ok=True)
        mem.index()
        early = ndcg(mem, cases)
        mem.embed()
        return dict(ablate(mem, cases)) | {"before the vectors are ready": early}


def main():
    columns = {
        name: score_set(fetch(name, command), load(queries))
        for name, (queries, command) in SETS.items()
        if queries.exists() and name in (sys.argv[1:] or SETS)
    }
    rows = [[row, *(column[row] for column in columns.values())] for row in next(iter(columns.values()))]
    print_table(["Ranking", *columns], rows)


if __name__ == "__main__":
    main()
