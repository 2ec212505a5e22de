"""How often each kind of anchor is flagged, over the successive releases of real libraries.

At each release everything is anchored afresh, and judged at the next. Python's own `ast` says whether a
function really changed, so that a flag without a change, or a change without a flag, can be counted.
"""

import ast
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from contextlib import closing

from bench.common import print_table, throwaway_home
from memlib.memories.anchors.anchorer import Anchorer
from memlib.memories.anchors.status import STALE, AnchorReader
from memlib.memories.scopes import scope_to_write
from support.home import CACHE, workspace_in

RELEASES = {
    "flask": ["2.2.5", "2.3.0", "2.3.3", "3.0.0", "3.0.3", "3.1.0", "3.1.2"],
    "httpx": ["0.25.0", "0.25.2", "0.26.0", "0.27.0", "0.27.2", "0.28.0", "0.28.1"],
}


def wheel(name, version):
    folder = CACHE / "releases" / f"{name}-{version}"
    if not any(folder.glob("*.whl")):
        download = [
            sys.executable,
            "-m",
            "pip",
            "download",
            "-q",
            "--no-deps",
            "--only-binary=:all:",
            "-d",
            folder,
        ]
        subprocess.run([*download, f"{name}=={version}"], check=True)
    return next(folder.glob("*.whl"))


def definitions(root):
    """For each function and class, its kind and its syntax tree without docstrings or its own name."""
    found = {}

    def visit(node, path, prefix):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                name, child.name = child.name, ""
                found[f"{path}::{prefix}{name}"] = (isinstance(child, ast.ClassDef), ast.dump(child))
                child.name = name
                if isinstance(child, ast.ClassDef):
                    visit(child, path, f"{prefix}{name}.")

    for file in root.rglob("*.py"):
        tree = ast.parse(file.read_text())
        for node in ast.walk(tree):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)) and ast.get_docstring(
                node
            ):
                del node.body[0]
        visit(tree, file.relative_to(root).as_posix(), "")
    return found


def anchors_for(workspace, known):
    anchorer = Anchorer(workspace)
    paths = sorted({symbol.partition("::")[0] for symbol in known})
    for symbol, (is_class, _) in known.items():
        yield "class" if is_class else "function", anchorer.explicit(symbol)
        if is_class:
            yield from (("class, only mentioned", each) for each in anchorer.automatic(symbol))
    for path in paths:
        yield "file", anchorer.explicit(path)
        yield from (("file, only mentioned", each) for each in anchorer.automatic(path))
    yield from (
        ("folder", anchorer.explicit(folder)) for folder in {path.rpartition("/")[0] for path in paths}
    )


def replay(name, wheels):
    with throwaway_home("none") as home:
        anchored, before, commit = [], {}, None
        for each in wheels:
            shutil.rmtree(home.repo / name, ignore_errors=True)
            with zipfile.ZipFile(each) as archive:
                archive.extractall(
                    home.repo, [path for path in archive.namelist() if path.startswith(f"{name}/")]
                )
            home.git("add", "-A")
            home.git("commit", "-q", "-m", each.name)
            now = definitions(home.repo)
            with closing(workspace_in(home.repo)) as workspace:
                scope, reader = scope_to_write(workspace), AnchorReader(workspace)
                for kind, anchor in anchored:
                    [found] = reader.read(scope, [anchor], commit)
                    really = (
                        before.get(anchor["target"]) != now.get(found.target)
                        if kind in ("function", "class")
                        else None
                    )
                    yield kind, found, found.target != anchor["target"], really
                anchored, before, commit = (
                    list(anchors_for(workspace, now)),
                    now,
                    home.git("rev-parse", "HEAD"),
                )


def main():
    wheels = {name: [wheel(name, version) for version in versions] for name, versions in RELEASES.items()}
    counts = {}
    for name, each in wheels.items():
        for kind, found, moved, really in replay(name, each):
            flagged = found.status in STALE
            tally = {
                "all": 1,
                found.status: 1,
                "followed": moved,
                "false": flagged and really is False,
                "missed": bool(really) and not flagged,
            }
            counts.setdefault(kind, Counter()).update({key: int(value) for key, value in tally.items()})
    rows = [
        [
            kind,
            each["all"],
            *(f"{100 * each[key] / each['all']:.1f}%" for key in ("changed", "missing", "followed")),
        ]
        + ([each["false"], each["missed"]] if kind in ("function", "class") else ["", ""])
        for kind, each in sorted(counts.items())
    ]
    print_table(["Anchor", "Judged", "Changed", "Missing", "Followed", "False flags", "Missed changes"], rows)


if __name__ == "__main__":
    main()
