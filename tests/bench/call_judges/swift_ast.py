"""Judges the calls in FOLDER/sources from the Swift compiler's typed syntax tree.

Usage, in FOLDER/sources: swiftc -dump-ast FILES 2>&1 | python swift_ast.py FOLDER
Its output is described in call_edges.py. Within `#if`, only lines that the compiler resolved are judged.
"""

import json
import re
import sys
from pathlib import Path

REFERENCE = re.compile(
    r"\(\w+_expr .* location=(?P<path>.+?):(?P<line>\d+):(?P<column>\d+)"
    r'.*? (?:decl|initializer)="(?P<name>[^"@]+)(?:@(?P<home>.+?):(?P<home_line>\d+):(?P<home_column>\d+))?'
)


def unconditional_lines(lines):
    depth = 0
    for number, line in enumerate(lines, 1):
        depth += line.lstrip().startswith(b"#if") - line.lstrip().startswith(b"#endif")
        if not depth:
            yield number


def judge(sources, dump):
    def word_at(path, line, column):
        """What precedes it on its line, and the word."""
        text, start = sources[path][int(line) - 1], int(column) - 1
        return text[:start], re.match(rb"`?(\w*)", text[start:])[1].decode()

    calls = set()
    seen = {(path, line) for path, lines in sources.items() for line in unconditional_lines(lines)}
    for text in dump:
        found = REFERENCE.search(text)
        if not found or found["path"] not in sources:
            continue
        origin = found["path"], int(found["line"])
        seen.add(origin)
        if found["home"] not in sources or "function_ref=unapplied" in text:
            continue
        # An initialiser that nobody wrote stands at its type's name.
        keyword, name = word_at(*found.group("home", "home_line", "home_column"))
        before, spelt = word_at(*found.group("path", "line", "column"))
        if re.search(r"\.init(\([^)]*\))?$", found["name"]):
            counts = spelt == "init" or (spelt[:1].isupper() and not before.endswith(b"@"))
        else:
            counts = keyword.endswith(b"func ") and spelt == name
        if name:
            extended = re.search(r"(\w+)(?: extension)?\.[^.]*$", found["name"])
            name = (f"{extended[1]}." if extended else "") + ("" if name == "init" else name)
            target = found["home"], int(found["home_line"]), name
            calls.add((*origin, *target, counts and "function_ref=compound" not in text))
    return sorted(calls), sorted(seen)


def main():
    folder = Path(sys.argv[1])
    root = folder / "sources"
    sources = {
        file.relative_to(root).as_posix(): file.read_bytes().split(b"\n") for file in root.rglob("*.swift")
    }
    calls, seen = judge(sources, sys.stdin)
    (folder / "calls.json").write_text(json.dumps(calls))
    (folder / "ran.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main()
