"""Finding the files that answer a question: NDCG@10, on sets that the weights never saw and on those that they did.

Signals are left out in turn on the second kind only, so that no choice rests on the first. The queries for Flask, httpx
and axios are scored if they lie beside the checkout; the rest are mem's own, model-labelled. Embedding Django takes
several minutes. Give the names of sets as arguments to score only those.
"""

import math
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import memlib
from bench.common import SHARED, load, print_table, throwaway_home
from memlib.recall.code_search import WEIGHTS
from support.home import CACHE

OWN = Path(__file__).parent / "data"
PIP = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
NPM = ["npm", "pack", "--silent"]
SETS = {
    "Flask": (SHARED / "data/code-search/flask.jsonl", [*PIP, "--no-binary", "flask", "flask==3.1.2"]),
    "httpx": (SHARED / "data/code-search/httpx.jsonl", [*PIP, "--no-binary", "httpx", "httpx==0.28.1"]),
    "axios": (SHARED / "data/code-search/axios.jsonl", [*NPM, "axios@1.13.2"]),
    "Django": (OWN / "django-code-search.jsonl", [*PIP, "django==5.2.7"]),
    "Rich": (OWN / "rich-code-search.jsonl", [*PIP, "rich==15.0.0"]),
    "pytest": (OWN / "pytest-code-search.jsonl", [*PIP, "pytest==9.2.0"]),
    "watcher": (OWN / "watcher-code-search.jsonl", [*NPM, "@parcel/watcher@2.5.1"]),
}
HELD_OUT = {
    "Uvicorn": (OWN / "uvicorn-code-search.jsonl", [*PIP, "--no-binary", "uvicorn", "uvicorn==0.35.0"]),
    "Paramiko": (OWN / "paramiko-code-search.jsonl", [*PIP, "paramiko==3.5.1"]),
    "markdown-it": (OWN / "markdown-it-code-search.jsonl", [*NPM, "markdown-it@14.1.0"]),
    "canvas": (OWN / "canvas-code-search.jsonl", [*NPM, "canvas@3.1.0"]),
}
POINTED = OWN / "pointed-code-search.jsonl"  # kinds of query that the sets seldom ask for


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
    """Each labelled file or symbol counts once, where it first appears."""
    scores = []
    answers = mem.ask_each([case["query"] for case in cases], sources="code", limit=10)
    for case, hits in zip(cases, answers, strict=True):
        wanted = case.get("symbols") or case["files"]
        found = [hit.symbol if "symbols" in case else hit.path for hit in hits]
        gain = sum(1 / math.log2(found.index(each) + 2) for each in wanted if each in found)
        scores.append(gain / sum(1 / math.log2(rank + 2) for rank in range(len(wanted))))
    return scores


def percent(scores):
    return f"{100 * statistics.mean(scores):.1f}"


@contextmanager
def indexed(source):
    with throwaway_home() as home, memlib.open(cwd=home.repo) as mem:
        shutil.copytree(source, home.repo, dirs_exist_ok=True)
        mem.index()
        yield mem


def chosen(sets):
    for name, (queries, command) in sets.items():
        if queries.exists() and name in (sys.argv[1:] or sets):
            yield name, fetch(name, command), load(queries)


def held_out_rows():
    for name, source, cases in chosen(HELD_OUT):
        with indexed(source) as mem:
            early = ndcg(mem, cases)
            mem.embed()
            yield name, len(cases), percent(ndcg(mem, cases)), percent(early)


def ablations():
    """For each ranking, the scores of each set, and of each kind of pointed query."""
    rankings = {"all signals": {}} | {f"without {signal}": {signal: 0.0} for signal in WEIGHTS}
    scores = {ranking: defaultdict(list) for ranking in rankings}
    for name, source, own in chosen(SETS):
        cases = own + [case for case in load(POINTED) if case["set"] == name]
        with indexed(source) as mem:
            mem.embed()
            for ranking, changes in rankings.items():
                with mock.patch.dict(WEIGHTS, changes):
                    for case, score in zip(cases, ndcg(mem, cases), strict=True):
                        scores[ranking][case.get("kind", name)].append(score)
    return scores


def main():
    print_table(["Held out", "Queries", "NDCG@10", "Before the vectors are ready"], held_out_rows())
    scores = ablations()
    rows = [[ranking, *map(percent, columns.values())] for ranking, columns in scores.items()]
    print_table(["In-sample", *scores["all signals"]], rows)


if __name__ == "__main__":
    main()
