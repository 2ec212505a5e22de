"""How often `contradicted` is right, on memories written against a repository's past.

python -m bench.verdicts CLONE… takes clones of the repositories below, each in a folder of that name.
With -v it prints each memory that is wrong or contradicted.
"""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import memlib
from bench.common import print_table, throwaway_home
from memlib.code.index.access import open_index
from support.home import read_jsonl, workspace_in

DATA = Path(__file__).parent / "data/verdicts"
# The commit that the memories were written against, and the one that they were labelled against.
COMMITS = {
    "httpx": ("8c842105", "9baf3a6c"),  # encode/httpx
    "llm": ("de6af1c", "9a39af8"),  # simonw/llm
    "cli": ("1cef2d90", "f446dcfc"),  # entireio/cli
    "axios": ("ee47120a", "bc733fec"),  # axios/axios
    "gin": ("59ab588b", "d4a64265"),  # gin-gonic/gin
    "uvicorn": ("54d729cc", "ffa5b1ac"),  # encode/uvicorn
    "express": ("5f0c829d", "cd7d4397"),  # expressjs/express
    "starlette": ("c566fc6c", "483849a4"),  # encode/starlette
}


def judged(clone):
    """Each labelled memory, with what mem says of it at the later commit."""
    notes, (then, now) = read_jsonl((DATA / f"{clone.name}.jsonl").read_text()), COMMITS[clone.name]
    with throwaway_home("none") as home:
        root = home.root / clone.name
        home.git("clone", "-q", "--shared", "--no-checkout", clone, root)
        check_out(home, root, then)
        with memlib.open(root) as mem:
            ids = [mem.add(note["text"], about=note["about"]).id for note in notes]
        check_out(home, root, now)
        with memlib.open(root) as mem:
            stale = {memory.id: memory for memory in mem.stale()}
    return [(note, stale.get(memory_id)) for note, memory_id in zip(notes, ids, strict=True)]


def check_out(home, root, commit):
    home.git("checkout", "-q", "-B", "main", commit, cwd=root)
    with closing(workspace_in(root)) as workspace:
        open_index(workspace, refresh=600, build=True).close()


def row(name, pairs):
    counts = Counter((note["holds"], memory and memory.verdict) for note, memory in pairs)
    wrong = sum(not note["holds"] for note, _ in pairs)
    right, mistaken = counts[False, "contradicted"], counts[True, "contradicted"]
    stale = sum(memory is not None for _, memory in pairs)
    shares = (f"{right / max(whole, 1):.0%}" for whole in (right + mistaken, wrong))
    return [name, len(pairs), stale, wrong, right + mistaken, right, *shares]


def main():
    clones = [Path(each).resolve() for each in sys.argv[1:] if each != "-v"]
    if not clones or any(clone.name not in COMMITS for clone in clones):
        sys.exit(f"Name clones in folders called {', '.join(COMMITS)}.")
    results = {clone.name: judged(clone) for clone in clones}
    everything = [pair for pairs in results.values() for pair in pairs]
    for note, memory in everything if "-v" in sys.argv else ():
        if not note["holds"] or (memory and memory.particulars):
            print("holds" if note["holds"] else "wrong", memory and memory.verdict, note["text"], sep="\t")
            if memory and memory.particulars:
                print("\t", *memory.particulars, memory.correction, sep=" | ")
    print_table(
        ["Repository", "Memories", "Stale", "Wrong", "Contradicted", "Rightly", "Precision", "Found"],
        [row(name, pairs) for name, pairs in (results | {"All": everything}).items()],
    )


if __name__ == "__main__":
    main()
