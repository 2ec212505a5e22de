"""How often an anchor on a function or a class is flagged, over the tags of a repository in any language.

As in staleness.py, everything is anchored at one release and judged at the next. A judge from change_judges/
is given a folder, and prints a row for each definition: its file, line, name and full name, whether it is
a class, and its code without its name, comments or layout. Definitions of one full name count as one.
A constructor may have the name "", as in call_edges.py.
"""

import argparse
import difflib
import io
import json
import shlex
import tarfile
from collections import Counter, defaultdict
from contextlib import closing
from functools import cache

from bench.call_edges import output_of, symbol_at
from bench.common import print_table, throwaway_home
from memlib.code.index.build import bring_up_to_date
from memlib.code.parse.parser import parse_file
from memlib.memories.anchors.anchorer import Anchorer
from memlib.memories.anchors.status import STALE, AnchorReader
from memlib.memories.scopes import scope_to_write
from support.home import workspace_in


def judged(root, judge):
    """The code of each of the judge's names, and for each of mem's symbols its kind and the judge's name."""

    @cache
    def definitions(path):
        return parse_file(path, (root / path).read_bytes()).definitions

    code, symbols = defaultdict(list), {}
    for path, line, name, full_name, is_class, text in json.loads(output_of(*judge, root)):
        code[f"{path}::{full_name}"].append(text)
        symbol = symbol_at(definitions(path), line, name, counts=True)
        kind = "no symbol" if symbol.startswith("?") else "class" if is_class else "function"
        symbols[f"{path}::{symbol}"] = kind, f"{path}::{full_name}"
    return {name: " ".join(texts) for name, texts in code.items()}, symbols


def moved_to(name, before, code, known):
    """If one other file has gained just that definition, it has moved and not changed."""
    ending = "::" + name.partition("::")[2]
    same = [each for each in code.keys() - known.keys() if each.endswith(ending) and code[each] == before]
    return same[0] if len(same) == 1 else name


def replay(repository, folder, tags, judge):
    """For each anchor: the tag, its kind, its target, what mem found, and its code before and after."""
    with throwaway_home("none") as home:
        anchored, known, commit = [], {}, None
        for tag in tags:
            home.git("rm", "-rq", "--ignore-unmatch", ".")
            with tarfile.open(
                fileobj=io.BytesIO(output_of("git", "-C", repository, "archive", tag, folder))
            ) as files:
                files.extractall(home.repo, filter="data")
            home.git("add", "-A")
            home.git("commit", "-q", "--allow-empty", "-m", tag)
            code, symbols = judged(home.repo, judge)
            with closing(workspace_in(home.repo)) as workspace:
                # A question waits only a second for this, so a busy machine would lose symbols that moved.
                bring_up_to_date(workspace, str(home.repo))
                scope, reader, anchorer = (
                    scope_to_write(workspace),
                    AnchorReader(workspace),
                    Anchorer(workspace),
                )
                for kind, anchor, name, before in anchored:
                    [found] = reader.read(scope, [anchor], commit)
                    # The judge's name decides, so that a symbol that mem has lost is a false flag.
                    if found.target != anchor["target"] and found.target in symbols:
                        name = symbols[found.target][1]
                    elif name not in code:
                        name = moved_to(name, before, code, known)
                    yield tag, kind, anchor["target"], found, before, code.get(name, "")
                anchored = [
                    (kind, anchorer.explicit(symbol), name, code[name])
                    for symbol, (kind, name) in symbols.items()
                ]
                known, commit = code, home.git("rev-parse", "HEAD")


def difference(before, after):
    old, new = before.split(), after.split()
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [
        f"{' '.join(old[a:b])} -> {' '.join(new[c:d])}"[:120] for step, a, b, c, d in steps if step != "equal"
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=shlex.split, help="its command")
    parser.add_argument("repository")
    parser.add_argument("folder", help="of the sources, within the repository")
    parser.add_argument("tags", nargs="+", help="oldest first")
    parser.add_argument("--explain", action="store_true", help="list each false flag and missed change")
    options = parser.parse_args()
    counts = defaultdict(Counter)
    for tag, kind, target, found, before, after in replay(
        options.repository, options.folder, options.tags, options.judge
    ):
        flagged, really = found.status in STALE, before != after
        counts[kind].update(["all", found.status, *["followed"] * (found.target != target)])
        if flagged != really:
            verdict = "false" if flagged else "missed"
            counts[kind][verdict] += 1
            if options.explain:
                print(verdict, tag, target, found.status, *difference(before, after)[:3], sep=" | ")
    columns = ("all", "changed", "missing", "followed", "false", "missed")
    print_table(
        ["Anchor", "Judged", "Changed", "Missing", "Followed", "False flags", "Missed changes"],
        [[kind, *(each[column] for column in columns)] for kind, each in sorted(counts.items())],
    )


if __name__ == "__main__":
    main()
