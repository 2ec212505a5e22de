"""Which lines of real source the secret rules change, and how fast they read. Each change needs reading.

python -m bench.redaction [FOLDER...]    # by default, Python's own library
"""

import sys
import sysconfig
import time
from collections import Counter
from pathlib import Path

from memlib.base.secrets import redact
from memlib.base.text import MARKER

SUFFIXES = ".py .js .ts .tsx .go .rs .java .rb .php .c .h .pl .pm .sh .md .rst .toml .yml .yaml".split()
SHOWN_CHARACTERS = 70


def sources(folders):
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if (
                path.suffix in SUFFIXES
                and path.is_file()
                and "site-packages" not in path.relative_to(folder).parts
            ):
                yield path, path.read_text(errors="replace")


def main():
    lines, changed, characters, seconds = Counter(), 0, 0, 0.0
    for path, text in sources([Path(name) for name in sys.argv[1:] or [sysconfig.get_path("stdlib")]]):
        started = time.process_time()
        cleaned, _ = redact(text, keep_lines=True)
        seconds += time.process_time() - started
        characters += len(text)
        lines[path.suffix] += text.count("\n")
        for number, (before, after) in enumerate(zip(text.split("\n"), cleaned.split("\n"), strict=True), 1):
            if before != after:
                changed += 1
                place = max(after.find(MARKER), 0)
                shown = before[max(place - SHOWN_CHARACTERS, 0) : place + SHOWN_CHARACTERS].strip()
                print(f"{path.name}:{number}: {shown}")
    print(", ".join(f"{count:,} {suffix}" for suffix, count in lines.most_common()))
    print(f"{changed:,} of {lines.total():,} lines changed, at {characters / seconds / 1e6:.1f} MB a second")


if __name__ == "__main__":
    main()
