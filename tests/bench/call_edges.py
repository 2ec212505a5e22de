"""Precision and recall of call edges on real libraries, against pyright and the TypeScript compiler.

Each of those judges gives a row for every call that it can follow within the library:
the call's file and line, the target's file, line and name, and whether the target is a function or a
class. Only those count towards recall; an edge to a variable that is called is merely not false.
An edge that the judge does not confirm counts as false, even where the judge has no answer.

`--folder` scores any project: the folder holds sources/ and calls.json, which one of the judges in
call_judges/ wrote. In their rows an initialiser has the name "", as each language spells it differently,
and a member may be `Type.name`, as it must be in an extension.
Rows that end in the same word, not in true, are one call: naming any of their targets finds it.
A judge that sees only what ran, or was compiled, lists those [file, line] in ran.json, and edges from
other lines are left out of precision.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from bench.call_edges_pyright import calls_in
from bench.common import print_table
from bench.staleness import wheel
from memlib.code.facts import GUESS
from support.code_project import MemoryProject
from support.home import CACHE

PYRIGHT, TYPESCRIPT = "pyright@1.1.389", "typescript@5.6.3"
LIBRARIES = {
    "Python": {"flask": "3.1.2", "httpx": "0.28.1", "click": "8.1.8", "requests": "2.32.3", "rich": "13.9.4"},
    "TypeScript": {"rxjs": "7.8.1", "@tanstack/query-core": "5.59.0", "mobx": "6.13.5", "immer": "10.1.1"},
}
SKIPPED = re.compile(r"/__tests__/|\.\.")
INITIALISERS = ("constructor", "init", "initialize", "__construct")
FUNCTIONS = ("function", "method")
FOLDER = CACHE / "call-edges"
HERE = Path(__file__).parent


def output_of(*command, **variables):
    return subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=True).stdout


def installed(package):
    """The node_modules that hold it."""
    if not (FOLDER / package / "package-lock.json").exists():
        output_of("npm", "install", "--prefix", FOLDER / package, "--ignore-scripts", "--silent", package)
    return FOLDER / package / "node_modules"


def judge_python(name, version, sources, scratch):
    with zipfile.ZipFile(wheel(name, version)) as archive:
        archive.extractall(sources, [path for path in archive.namelist() if path.endswith(".py")])
    server = [shutil.which("node"), installed(PYRIGHT) / "pyright/langserver.index.js", "--stdio"]
    return json.dumps(calls_in(sources, server)).encode()


def judge_typescript(name, version, sources, scratch):
    output_of("npm", "pack", "--pack-destination", scratch, "--silent", f"{name}@{version}")
    with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
        for member in archive:
            if member.isfile() and member.name.startswith("package/src/") and not SKIPPED.search(member.name):
                file = sources / member.name.removeprefix("package/")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(archive.extractfile(member).read())
    return output_of("node", HERE / "call_edges_tsc.js", sources, NODE_PATH=str(installed(TYPESCRIPT)))


def judged(language, name, version):
    """A folder with the library's files and the judge's calls. Both are kept, as judging takes a minute or so."""
    folder = FOLDER / f"{name.replace('/', '-')}-{version}"
    sources, verdict = folder / "sources", folder / "calls.json"
    if not verdict.exists():
        shutil.rmtree(folder, ignore_errors=True)
        sources.mkdir(parents=True)
        judge = judge_python if language == "Python" else judge_typescript
        with tempfile.TemporaryDirectory() as scratch:
            verdict.write_bytes(judge(name, version, sources, Path(scratch)))
    return folder


def spellings(definition):
    last = definition.name.rpartition(".")[2]
    return {last, last.rstrip("0123456789").removesuffix("#")}


def is_member(definition, owner):
    parent = definition.name.rpartition(".")[0]
    return parent == owner or parent.endswith(f".{owner}")


def symbol_at(definitions, line, target, counts):
    """What mem calls the judge's target, among the definitions of its file."""
    extended, _, name = target.rpartition(".")
    around = sorted(
        (each for each in definitions if each.line <= line <= each.end_line), key=lambda each: -each.line
    )
    names = {name} if name else {*INITIALISERS, *(each.name.rpartition(".")[2] for each in around)}
    named = [each for each in definitions if names & spellings(each) and (name or each.kind in FUNCTIONS)]
    found = [each for each in around if each in named]
    # Overloads are one symbol, whose lines cover only one run of them. A variable is not its namesake's overload.
    if not found and (counts or extended or not name):
        owners = [extended] if extended else [each.name for each in around] or [""]
        found = [each for owner in owners for each in named if is_member(each, owner)]
    return found[0].name if found else f"?{name}"


def true_calls(project, rows):
    """From (file, line, symbol) to whether it counts. A target that mem has no symbol for is still a miss."""
    calls = {}
    for path, line, target_path, target_line, name, counts in rows:
        definitions = project.parsed[target_path].definitions if target_path in project.parsed else []
        key = (path, line, f"{target_path}::{symbol_at(definitions, target_line, name, counts)}")
        calls[key] = calls.get(key, False) or counts
    return calls


def print_mistakes(verdict, keys, files, truth):
    targets = defaultdict(list)
    for path, line, target in truth:
        targets[path, line].append(target.partition("::")[2])
    for path, line, target in sorted(keys):
        text = files[path].split(b"\n")[line - 1].strip().decode(errors="replace")
        print(verdict, f"{path}:{line}", target, text, "| judge:", *targets[path, line][:6])


def measure(folder, explain):
    sources, ran = folder / "sources", folder / "ran.json"
    files = {
        path.relative_to(sources).as_posix(): path.read_bytes()
        for path in sources.rglob("*")
        if path.is_file()
    }
    project = MemoryProject(files)
    truth = true_calls(project, json.loads((folder / "calls.json").read_bytes()))
    edges, guesses = set(), set()
    for edge in project.references():
        if edge.kind == "calls":
            key = (edge.origin.partition("::")[0], edge.line, edge.target)
            (edges if edge.confidence >= GUESS else guesses).add(key)
    wanted = defaultdict(set)
    for (path, line, target), counts in truth.items():
        if counts:
            wanted[path, line, target if counts is True else counts].add((path, line, target))
    missed = [min(keys) for keys in wanted.values() if not keys & edges]
    unseen = set()
    if ran.exists():
        seen = {(path, line) for path, line in json.loads(ran.read_bytes())}
        unseen = {key for key in edges | guesses if key[:2] not in seen}
    if explain:
        print_mistakes("unconfirmed", edges - unseen - truth.keys(), files, truth)
        print_mistakes("missed", missed, files, truth)
    return Counter(
        edges=len(edges - unseen),
        confirmed=len((edges - unseen) & truth.keys()),
        wanted=len(wanted),
        found=len(wanted) - len(missed),
        guesses=len(guesses - unseen),
        good_guesses=len((guesses - unseen) & truth.keys()),
        unseen=len(edges & unseen),
    )


def row(name, tally):
    def share(part, whole):
        return f"{100 * tally[part] / tally[whole]:.1f}%" if tally[whole] else ""

    return [
        *(name, tally["edges"], share("confirmed", "edges")),
        *(tally["wanted"], share("found", "wanted")),
        *(tally["guesses"], share("good_guesses", "guesses")),
        tally["unseen"] or "",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="languages or libraries; all by default")
    parser.add_argument("--explain", action="store_true", help="list each unconfirmed edge and missed call")
    parser.add_argument("--folder", type=Path, nargs="+", default=[], help="score these projects instead")
    options = parser.parse_args()
    rows = [row(folder.name, measure(folder, options.explain)) for folder in options.folder]
    for language, libraries in LIBRARIES.items():
        tallies = {
            f"{name} {version}": measure(judged(language, name, version), options.explain)
            for name, version in libraries.items()
            if not (options.only or options.folder) or {language, name} & set(options.only)
        }
        if len(tallies) > 1:
            tallies[f"**{language}**"] = sum(tallies.values(), Counter())
        rows += [row(name, tally) for name, tally in tallies.items()]
    heads = ["Library", "Edges", "Precision", "True calls", "Recall", "Guesses", "Confirmed", "Not judged"]
    print_table(heads, rows)


if __name__ == "__main__":
    main()
