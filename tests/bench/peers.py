"""mem beside other tools, taking turns at the same work, each in a throwaway home without a network. Linux only.

`--install` needs npm and uv and about 1 GB of disk, and loads the memory peers' stores, which are kept.
Universal Ctags takes part if it is on the PATH.
"""

import argparse
import os
import shutil
import statistics
import subprocess
from contextlib import ExitStack
from pathlib import Path

from bench import peers_install
from bench.code_index import EDITED, edit, fetch_django, timed
from bench.common import cache_of, labelled_sets, load, print_table, throwaway_home
from bench.peers_install import CODEGRAPH, FOLDER, MEMPALACE, ONNX_MINILM, THEHOOK, is_installed
from support.home import jsonl

OFFLINE = ["unshare", "--map-root-user", "--net"]
QUIET = {
    "DO_NOT_TRACK": "1",
    "ANONYMIZED_TELEMETRY": "False",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}
# Each with a file that its impact must name, so that a tool is not timed at finding nothing.
SYMBOLS = {"get_object_or_404": "flatpages/views.py", "ImproperlyConfigured": "django/apps/registry.py"}
CODE_TOOLS = {
    "mem": (["mem"], "index", "index", "symbol"),
    CODEGRAPH: (
        [shutil.which("node"), FOLDER / CODEGRAPH / "node_modules/.bin/codegraph"],
        "init",
        "sync",
        "query",
    ),
}
# The commands to load and to ask, and where the notes are, all within the project's folder.
MEMORY_PEERS = {
    MEMPALACE: ("mempalace", ["mine", "notes"], "search", "notes"),
    THEHOOK: ("thehook", ["reindex"], "recall", ".thehook/sessions"),
}
MEMORY_SET = next(iter(labelled_sets().values()))
QUERIES = 7


def present(*peers, needing=()):
    found = [peer for peer in peers if all(map(is_installed, (peer, *needing)))]
    for peer in sorted(set(peers) - set(found)):
        print(f"\n{peer} is left out, as it is not installed: see `python -m bench.peers --help`.")
    return found


def quiet_home(stack, *model):
    home = stack.enter_context(throwaway_home(*model))
    home.env |= QUIET
    return home


def said(home, *command):
    return " ".join(home.run(*OFFLINE, *command).stdout.split())


def print_costs(costs):
    """`costs` has, for each work and tool, what each run took."""
    medians = {case: [*map(statistics.median, zip(*runs, strict=True))] for case, runs in costs.items()}
    works = list(dict.fromkeys(work for work, _ in costs))
    rows = [
        (
            work,
            tool,
            f"{clock:.2f}",
            f"{clock / medians[work, 'mem'][0]:.2f}×",
            f"{processor:.2f}",
            f"{peak:.0f}",
        )
        for (work, tool), (clock, processor, peak) in sorted(
            medians.items(), key=lambda row: works.index(row[0][0])
        )
    ]
    print_table(["Work", "Tool", "Seconds", "Against mem", "CPU seconds", "MB, largest process"], rows)


def code_round(home, program, index, update, look_up):
    for folder in (cache_of(home) / "code", home.repo / ".codegraph"):
        shutil.rmtree(folder, ignore_errors=True)
    yield "full index of Django", timed(home, *OFFLINE, *program, index)
    added = edit(home.repo)
    yield "update after one file", timed(home, *OFFLINE, *program, update)
    assert "models/query.py" in said(home, *program, look_up, added), program
    for symbol, user in SYMBOLS.items():
        impact = [*program, "impact", symbol, "--depth", "3"]
        assert user in said(home, *impact, "--json"), impact
        yield f"`impact {symbol}`", timed(home, *OFFLINE, *impact)


def ctags_round(home):
    """It keeps only definitions, so it has no impact to give."""
    tags = home.root / "tags"
    ctags = [*OFFLINE, shutil.which("ctags"), "-f", tags]
    tags.unlink(missing_ok=True)
    yield "full index of Django", timed(home, *ctags, "-R", "--languages=Python", "django")
    added = edit(home.repo)
    yield "update after one file", timed(home, *ctags, "-a", EDITED)
    assert f"{added}\t{EDITED}" in tags.read_text()


def compare_on_code(django, rounds):
    if not (peers := present(CODEGRAPH) + (["ctags"] if shutil.which("readtags") else [])):
        return
    django, costs = django or fetch_django(), {}
    with ExitStack() as stack:
        homes = {tool: quiet_home(stack, "none") for tool in ("mem", *peers)}
        for home in homes.values():
            shutil.copytree(django, home.repo / "django")
            home.git("add", "-A")
            home.git("commit", "-qm", "Django")
        for _ in range(rounds):
            for tool, home in homes.items():
                for work, cost in (
                    ctags_round(home) if tool == "ctags" else code_round(home, *CODE_TOOLS[tool])
                ):
                    costs.setdefault((work, tool), []).append(cost)
    print_costs(costs)


def loaded_peer(stack, peer):
    """A home with a copy of the peer's store, and the command that asks it."""
    name, load_notes, ask, notes = MEMORY_PEERS[peer]
    home, program, kept = (
        quiet_home(stack, "none"),
        FOLDER / peer / "bin" / name,
        FOLDER / peer / MEMORY_SET.name,
    )
    home.env["MEMPALACE_PALACE_PATH"] = str(home.repo / "palace")
    model = home.root / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    model.parent.mkdir(parents=True)
    model.symlink_to(FOLDER / ONNX_MINILM)
    if kept.exists():
        shutil.copytree(kept, home.repo, dirs_exist_ok=True)
    else:
        (home.repo / notes).mkdir(parents=True)
        for memory in load(MEMORY_SET / "memories.jsonl"):
            heading = f"---\nsession_id: {memory['key']}\n---\n" if peer == THEHOOK else ""
            (home.repo / notes / f"{memory['key']}.md").write_text(f"{heading}{memory['text']}\n")
        said(home, program, *load_notes)
        partial = kept.with_suffix(f".{os.getpid()}")
        shutil.copytree(home.repo, partial, ignore=shutil.ignore_patterns(".git")).rename(kept)
    return home, [program, ask]


def compare_on_memories(queries):
    if not (peers := present(*MEMORY_PEERS, needing=[ONNX_MINILM])):
        return
    texts = {memory["key"]: memory["text"] for memory in load(MEMORY_SET / "memories.jsonl")}
    first, *cases = [case for case in load(MEMORY_SET / "prompts.jsonl") if case["relevant"]][: queries + 1]
    with ExitStack() as stack:
        own = quiet_home(stack)
        own.mem("import", "-", stdin=jsonl({"text": text} for text in texts.values()))
        own.mem("embed")
        tools = {"mem": (own, ["mem", "ask"])} | {peer: loaded_peer(stack, peer) for peer in peers}
        for home, ask in tools.values():  # which also warms each one up
            assert texts[first["relevant"][0]][:40] in said(home, *ask, first["prompt"]), ask
        costs = {}
        for case in cases:
            for tool, (home, ask) in tools.items():
                cost = timed(home, *OFFLINE, *ask, case["prompt"])
                costs.setdefault((f"a question, {len(texts)} memories", tool), []).append(cost)
    print_costs(costs)


def install():
    peers_install.install(CODEGRAPH, *MEMORY_PEERS, ONNX_MINILM)
    fetch_django()
    with ExitStack() as stack:
        for peer in present(*MEMORY_PEERS, needing=[ONNX_MINILM]):
            loaded_peer(stack, peer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install", action="store_true", help="install the peers, and time nothing")
    parser.add_argument("--only", choices=["code", "memories"])
    parser.add_argument("--rounds", type=int, help=f"3 for code, and {QUERIES} for memories")
    parser.add_argument("--django", type=Path, help="a `django/` folder to use instead of installing one")
    options = parser.parse_args()
    if not shutil.which("unshare") or subprocess.run([*OFFLINE, "true"], check=False).returncode:
        print("\nThe peers are left out, as `unshare` cannot keep them off the network here.")
    elif options.install:
        install()
    else:
        if options.only != "memories":
            compare_on_code(options.django, options.rounds or 3)
        if options.only != "code":
            compare_on_memories(options.rounds or QUERIES)


if __name__ == "__main__":
    main()
