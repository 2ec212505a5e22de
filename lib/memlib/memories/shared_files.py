"""Which version of a shared memory's file a worktree has. `exchange/mirror/` reads and writes the files."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from memlib.base import files
from memlib.base.git import Checkout
from memlib.base.hashing import blake2b

FOLDER = ".mem/memories"
CONFIRMED = ".confirmed"  # within it. Its files are empty, and named STEM.CLAIM.FINGERPRINT
_STEM_CHARACTERS = 60


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0][:_STEM_CHARACTERS]


def by_stem(names: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in sorted(names):
        if name.count(".") > 1:
            found[name.rsplit(".", 2)[0]].append(name)
    return found


def confirmations_in(folder: str) -> dict[str, list[str]]:
    return by_stem(map(os.path.basename, files.listing(os.path.join(folder, CONFIRMED))))


def digest(data: bytes, confirmations: Sequence[str] = ()) -> str:
    return blake2b(data + os.fsencode("".join(confirmations)), digest_size=12).hexdigest()


def version(path: str, file_digest: str) -> str:
    return f"{path}:{file_digest}"


def absence(path: str, checkout: Checkout) -> str:
    """Any older commit lacks the file too, so a deletion is known by its branch."""
    return version(path, f"deleted on {checkout.branch() or checkout.commit()}")


def path_in(file_version: str) -> str:
    return file_version.rpartition(":")[0]
