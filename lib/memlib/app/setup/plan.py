"""Working out, in a draft, the edits that wire or unwire one host."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from memlib.app.setup.draft import Draft, is_writable, missing_folders
from memlib.app.setup.ledger import Ledger, Receipt, patch_between
from memlib.base import files
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Record
from memlib.hosts import HOSTS
from memlib.hosts.wiring.features import CORE, FEATURES
from memlib.hosts.wiring.part import Part, digest
from memlib.hosts.wiring.setup import Setup, Wiring, setup_of
from memlib.store.workspace import Workspace


class Change(Record):
    path: str
    part: str
    action: (
        str  # created, updated, deleted, unchanged, kept (it is the user's work) or blocked (it is read-only)
    )
    snippet: str | None = None  # what to add by hand, if blocked


@contextmanager
def parsing(part: Part) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InvalidInputError(
            f"cannot edit {part.path}: {error}",
            "It was left as it is. Mend it, and run this again.",
            code="unparsable",
        ) from None


class Plan:
    """For one host, in a project or (with None) for all the user's projects."""

    def __init__(self, workspace: Workspace, host: str, project: str | None, draft: Draft) -> None:
        self.host, self.project, self.draft = host, project, draft
        self.ledger = Ledger(draft, workspace.warn)
        self._env = workspace.env
        self.site = Ledger.site(host, project)

    def setup(self, host: str | None = None) -> Setup:
        """Of this host, or of another in the same project."""
        host = host or self.host
        is_cold = Ledger.site(host, self.project) in self.ledger.cold
        return setup_of(host, self.project, self._env, warm=not is_cold)

    def choose_hooks(self, *, warm: bool) -> None:
        self.ledger.cold = self.ledger.cold - {self.site} if warm else self.ledger.cold | {self.site}

    def wiring(self, host: str | None = None, features: Sequence[str] = ()) -> Wiring:
        """With the features asked for, and those wired before."""
        host = host or self.host
        wanted = {CORE, *features, *self.ledger.sites.get(Ledger.site(host, self.project), ())}
        return self.setup(host).wiring([name for name in FEATURES if name in wanted], self.draft.read)

    def is_wired(self, host: str | None = None) -> bool:
        try:
            return any(
                part.essential and part.is_in(self.text(part)) and not self._is_lent(part)
                for part in self.wiring(host).parts
            )
        except ValueError:  # only a file that mentions mem is parsed
            return True
        except MemError:
            return False

    def _is_lent(self, part: Part) -> bool:
        """Whether another host, which is wired, finds its own use for this part."""
        return any(part.path in self.setup(host).borrowed_files() and self.is_wired(host) for host in HOSTS)

    def text(self, part: Part) -> str:
        return self.draft.read(part.path) or ""

    def write(self, path: str, text: str | None, *, owned_below: str | None = None) -> None:
        """None deletes the file, and the folders that this empties if setup made them or they are `owned_below`."""
        self._require_inside(path)
        target = files.real_path(path)
        self.draft.write(path, text, private=not self.project)
        if text is not None:
            self.ledger.folders += missing_folders(target)
            return
        while (target := os.path.dirname(target)) != os.sep:
            owned = owned_below and target.startswith(files.real_path(owned_below) + os.sep)
            if owned or target in self.ledger.folders:
                self.draft.spare_folders.add(target)

    def _require_inside(self, path: str) -> None:
        """A clone's links are a stranger's, and may lead to any file of the user's."""
        if self.project and not files.is_project_file(path, self.project):
            raise InvalidInputError(
                f"{path} leads through a link to {files.real_path(path)}, which is not one of the project's files",
                "Nothing was changed. Replace the link with a plain file or folder, or use --global.",
                code="outside_project",
            )

    def wire(self, features: Sequence[str]) -> list[Change]:
        changes = []
        for part in self.wiring(features=features).parts:
            with parsing(part):
                changes.append(self._add(part))
        self.ledger.sites[self.site] = sorted({*features, *self.ledger.sites.get(self.site, ())})
        return changes

    def unwire(self) -> list[Change]:
        others = [host for host in HOSTS if host != self.host and self.is_wired(host)]
        shared = {files.real_path(part.path) for host in others for part in self.wiring(host).parts}
        wiring = self.wiring()
        changes: list[Change] = []
        for part in (*wiring.parts, *wiring.elsewhere):
            with parsing(part):
                if files.real_path(part.path) not in shared or (part.essential and not self._is_lent(part)):
                    changes += self._remove(part)
        self.ledger.sites.pop(self.site, None)
        return list(dict.fromkeys(changes))

    def _add(self, part: Part) -> Change:
        self._require_inside(part.path)
        before, old = self.draft.read(part.path), self.ledger.receipt(part.path)
        text, marks = before or "", dict(old.marks)
        if "\0" in text:
            raise ValueError("it is not UTF-8 text")
        after = part.add(text, marks)
        bare, remainder = part.remove(text, marks), part.remove(after, marks)
        if bare == text and (after != text or not part.is_in(text)):  # the file is all the user's
            created, original = before is None, text
        else:
            created, original = old.created, old.restore(bare)
        target = files.real_path(part.path)
        self.ledger.receipts[target] = Receipt(
            marks=marks,
            created=created,
            remainder=digest(remainder),
            patch=patch_between(remainder, original),
        )
        if after != text and not is_writable(part.path):
            return Change(path=part.path, part=part.name, action="blocked", snippet=part.add("", {}))
        if after == text:
            return Change(
                path=part.path, part=part.name, action="unchanged" if part.is_current(text) else "kept"
            )
        self.write(part.path, after)
        return Change(path=part.path, part=part.name, action="created" if before is None else "updated")

    def _remove(self, part: Part) -> Iterator[Change]:
        text, receipt = self.text(part), self.ledger.receipt(part.path)
        remainder = part.remove(text, receipt.marks)
        if remainder != text and not is_writable(part.path):
            yield Change(path=part.path, part=part.name, action="blocked")
        elif remainder != text:
            original = receipt.restore(remainder)
            gone = receipt.created and part.is_blank(original)
            self.write(part.path, None if gone else original)
            yield Change(path=part.path, part=part.name, action="deleted" if gone else "updated")
        if part.is_in(remainder):
            yield Change(path=part.path, part=part.name, action="kept")
        elif remainder != text or not text:
            self.ledger.receipts.pop(files.real_path(part.path), None)
