"""Progress bars on standard error, shown only on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Yield a function that takes how much more is done."""
    if total == 0 or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=f" {unit}", delay=0.5, leave=False) as bar:
        yield bar.update
