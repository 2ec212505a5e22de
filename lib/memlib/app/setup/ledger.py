"""What setup remembers for a later setup or uninstall. It keeps no copy of anyone's settings."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Callable

from memlib.app.setup.draft import Draft
from memlib.base import files
from memlib.base.paths import absolute
from memlib.base.record import Record
from memlib.hosts.assets import LEVELS
from memlib.hosts.wiring.launch import USER_FOLDER
from memlib.hosts.wiring.part import Marks, digest

Patch = list[tuple[int, int, str]]


def ledger_path() -> str:
    return absolute(f"~/{USER_FOLDER}/setup.json")


class Receipt(Record):
    """For one file. Taking mem's part out leaves the original but for spacing and empty containers."""

    marks: Marks
    created: bool = True  # so it goes if nothing else is in it
    remainder: str = ""  # the digest of what is left without mem's part
    patch: Patch  # from that to the original

    def restore(self, remainder: str) -> str:
        if digest(remainder) == self.remainder:
            for start, end, text in reversed(self.patch):
                remainder = remainder[:start] + text + remainder[end:]
        return remainder


def _shared_length(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def patch_between(old: str, new: str) -> Patch:
    start = _shared_length(old, new)
    same = _shared_length(old[start:][::-1], new[start:][::-1])
    before, after = (re.findall(r"\w+|\s+|.", text[start : len(text) - same]) for text in (old, new))
    return [
        (start + len("".join(before[:a])), start + len("".join(before[:b])), "".join(after[c:d]))
        for kind, a, b, c, d in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if kind != "equal"
    ]


class Ledger:
    def __init__(self, draft: Draft, warn: Callable[[str], None]) -> None:
        self.sites: dict[str, list[str]] = {}  # the features wired for each host and project
        self.skills: dict[str, str] = {}  # the level chosen for each
        self.cold: set[str] = set()  # the sites for which `--hooks command` was chosen
        self.receipts: dict[str, Receipt] = {}  # by real path
        self.folders: list[str] = []  # those that setup made
        if text := draft.read(ledger_path()):
            try:
                kept = json.loads(text)
                receipts = {path: Receipt(**fields) for path, fields in kept["receipts"].items()}
                self.sites, self.folders, self.receipts = dict(kept["sites"]), list(kept["folders"]), receipts
                self.skills = {site: level for site, level in kept["skills"].items() if level in LEVELS}
                self.cold = set(kept.get("cold", ()))
            except (ValueError, TypeError, KeyError, AttributeError):
                warn(f"{ledger_path()} is damaged, so uninstall may not restore every file's spacing")

    @staticmethod
    def site(host: str, project: str | None) -> str:
        return f"{host} {project or 'global'}"

    def receipt(self, path: str) -> Receipt:
        unknown = Receipt(marks={}, patch=[], created=not os.path.islink(path))
        return self.receipts.get(files.real_path(path), unknown)

    def save(self, draft: Draft) -> None:
        receipts = {path: receipt.fields() for path, receipt in self.receipts.items()}
        kept = {
            "sites": self.sites,
            "skills": self.skills,
            "cold": sorted(self.cold & set(self.sites)),
            "receipts": receipts,
            "folders": sorted(set(self.folders)),
        }
        text = json.dumps(kept, indent=1, sort_keys=True) + "\n"
        draft.write(ledger_path(), text if self.sites or self.skills else None, private=True)
