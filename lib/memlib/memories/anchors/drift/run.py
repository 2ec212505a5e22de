"""The diff and the verdict for stale anchors."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property, partial

from memlib.base import deadlines
from memlib.base.errors import StorageError
from memlib.base.record import Json
from memlib.base.text import storable
from memlib.code.source import skipped_by_name
from memlib.memories.anchors.drift import kept
from memlib.memories.anchors.drift.claims import NAME, claims_in
from memlib.memories.anchors.drift.model import CONTRADICTED, UNCLEAR, Code, Judged, Particular, StaleAnchor
from memlib.memories.anchors.drift.tokens import Alignment, Tokens
from memlib.memories.anchors.drift.verdict import Finding, corrected, findings
from memlib.memories.anchors.drift.versions import SPARED_SECONDS, Versions, version_in
from memlib.memories.anchors.status import STALE, is_glob
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Anchor, Memory
from memlib.memories.scopes import require_checkout
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

CONTEXT_LINES = 3
MAX_LINES = 10_000  # that are compared
MAX_NEW_NAMES = 60  # that are followed to their definitions
MAX_NAMESAKES = 2
NOT_FOUND = "The old code cannot be had: no commit in this clone has it, and mem has no copy."
NOT_AT_HAND = "The old code is not at hand. mem's show looks further back."
SHALLOW = "The old code cannot be had: this clone is shallow. `git fetch --unshallow` may bring it."
SECRET = "The change is not shown, since files of this name hold secrets."
TOO_LONG = f"The change is not shown, since the code has over {MAX_LINES:,} lines."
NO_TEXT = "The change is not in lines of text that can be shown."
AREA = "No file is left there."


def stored_anchors(workspace: Workspace, memory: Memory) -> list[tuple[Json, Anchor]]:
    """Each as it was stored, and as it is here."""
    content = workspace.db.value("SELECT content FROM revisions WHERE id = ?", (memory.revision,))
    return list(zip(json.loads(content)["anchors"] if content else [], memory.about, strict=False))


def contradicted_first(memories: Iterable[Judged]) -> list[Judged]:
    return sorted(memories, key=lambda memory: memory.verdict != CONTRADICTED)


def code_now(tree: Worktree, target: str) -> Code | None:
    path, _, name = target.partition("::")
    whole = os.path.realpath(os.path.join(tree.root, path))
    # A clone's anchor or link may lead to any file of the user's.
    if not whole.startswith(tree.root + "/") or is_secret(whole.removeprefix(tree.root + "/")):
        return None
    with suppress(OSError):
        if contents := tree.contents(path):
            with open(whole, "rb") as file:
                version = version_in(file.read(), contents, name)
            return version.code if version else None
    return None


def is_secret(path: str) -> bool:
    return skipped_by_name(path) == "secret" or ".git" in path.lower().split("/")


class Comparer:
    """Compares old code with a working tree. It uses no store."""

    def __init__(self, tree: Worktree, redact: Callable[[str], str]) -> None:
        self._tree, self._redact = tree, redact
        self._changes: dict[tuple[str, str, Code | None], tuple[str, Alignment]] = {}
        self._definitions = cache(self._find_definitions)
        self._code_now = cache(partial(code_now, tree))

    def compare(
        self, text: str, stored: str, anchor: Anchor, old: Code | None, others: Iterable[str] = ()
    ) -> tuple[StaleAnchor, list[Finding]]:
        """`stored` is the target that `old` had, and `others` are the memory's other targets."""
        diff, found = None, []
        new = self._code_now(anchor.target) if anchor.status == "changed" else Code("", 0)
        if not (note := self._obstacle(stored, old, new)) and old and new:
            if (key := (stored, anchor.target, old)) not in self._changes:
                self._changes[key] = self._change(stored, anchor.target, old, new)
            diff, change = self._changes[key]
            note = None if diff else NO_TEXT
            if anchor.status == "changed":
                found = findings(text, change, self._reach(anchor.target, change, others))
        if anchor.status == "missing":
            found = list(self._named_and_gone(text, anchor.target))
        particulars = [Particular(says=each.claim.text, now=each.now) for each in found]
        stale = StaleAnchor(
            **anchor.fields(),
            verdict=CONTRADICTED if found else UNCLEAR,
            particulars=list(dict.fromkeys(particulars)),
            diff=diff or None,
            note=note,
            commits=[],
            requests=[],
        )
        return stale, found

    def _obstacle(self, target: str, old: Code | None, new: Code | None) -> str | None:
        path = target.partition("::")[0]
        if is_secret(path):
            return SECRET
        if not old and (path.endswith("/") or is_glob(path)):
            return AREA
        if not old and self._tree.workspace.in_hook:
            return NOT_AT_HAND
        if not old:
            is_shallow = os.path.exists(os.path.join(self._tree.checkout.common_dir, "shallow"))
            return SHALLOW if is_shallow else NOT_FOUND
        if not new:
            return NO_TEXT
        return TOO_LONG if max(old.text.count("\n"), new.text.count("\n")) > MAX_LINES else None

    def _change(self, stored: str, target: str, old: Code, new: Code) -> tuple[str, Alignment]:
        old, new = (each._replace(text=self._redact(each.text)) for each in (old, new))
        old_path, path = stored.partition("::")[0], target.partition("::")[0]
        hunks = list(_hunks(old, new))
        head = [f"--- a/{old_path}", f"+++ b/{path}" if new.line else "+++ /dev/null"]
        diff = "\n".join([*head, *hunks]) if hunks else ""
        return diff, Alignment(Tokens(old_path, old.text), Tokens(path, new.text))

    def _reach(self, target: str, change: Alignment, others: Iterable[str]) -> Callable[[str], bool]:
        """Tells what is in the memory's other code, or in a definition that the change has begun to use."""
        path = target.partition("::")[0]
        old = set(change.old.texts)
        names = [name for name in dict.fromkeys(change.new.texts) if name not in old and name.isidentifier()]

        def has_moved(text: str) -> bool:
            used = (each for name in names[:MAX_NEW_NAMES] for each in self._definitions(name, path))
            symbols = [each for each in [*used, *others] if "::" in each and each != target]
            codes = ((each.partition("::")[0], self._code_now(each)) for each in symbols)
            return any(code and Tokens(place, code.text).find(text) for place, code in codes)

        return has_moved

    def _find_definitions(self, name: str, near: str) -> list[str]:
        """Those in the file `near`, or else those elsewhere, if they are few enough to be what is meant."""

        def defined_in(path: str) -> list[str]:
            contents = self._tree.contents(path)
            return [f"{path}::{each}" for each in contents.named(name)] if contents else []

        if here := defined_in(near):
            return here
        paths = dict.fromkeys(self._tree.paths_that_may_define(name, None))
        found = [each for path in paths for each in defined_in(path)]
        return found if len(found) <= MAX_NAMESAKES else []

    def _named_and_gone(self, text: str, target: str) -> Iterator[Finding]:
        """What is missing may only have moved, unless its name is nowhere in the code."""
        path, _, name = target.partition("::")
        word = name.rpartition(".")[2] or os.path.basename(path)
        for claim in claims_in(text):
            is_named = claim.text == word if name else f"/{path}".rstrip("/").endswith(f"/{claim.text}")
            if (
                claim.kind == NAME
                and is_named
                and not (self._is_defined(word) if name else self._has_file(claim.text))
            ):
                yield Finding(claim, None)

    def _is_defined(self, word: str) -> bool:
        listed = self._tree.checkout.git("grep", "-lwzIF", "--untracked", "-e", word) or ""
        return any(
            (contents := self._tree.contents(path)) and contents.named(word)
            for path in listed.split("\0")
            if path
        )

    def _has_file(self, ending: str) -> bool:
        return any(f"/{path}".endswith(f"/{ending}") and self._tree.has(path) for path in self._files)

    @cached_property
    def _files(self) -> list[str]:
        return (
            self._tree.checkout.git("ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
        ).split("\0")


def _hunks(old: Code, new: Code) -> Iterator[str]:
    """Numbered as the files are. Indentation alone is no change."""
    before, after = (each.text.split("\n") if each.text else [] for each in (old, new))
    bare_before, bare_after = ([line.strip() for line in lines] for lines in (before, after))
    for matcher in (SequenceMatcher(None, bare_before, bare_after), SequenceMatcher(None, before, after)):
        if groups := list(matcher.get_grouped_opcodes(CONTEXT_LINES)):
            break
    for group in groups:
        (_, a, _, b, _), (_, _, a_end, _, b_end) = group[0], group[-1]
        yield f"@@ -{old.line + a},{a_end - a} +{new.line + b},{b_end - b} @@"
        for tag, a, a_end, b, b_end in group:
            if tag != "equal":
                yield from (f"-{line}" for line in before[a:a_end])
            yield from (f"{' ' if tag == 'equal' else '+'}{line}" for line in after[b:b_end])


class Judge:
    """Judges stored memories in this worktree. One that is kept for many memories reads each file once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def tree(self) -> Worktree:
        return Worktree(self._workspace, require_checkout(self._workspace))

    @cached_property
    def versions(self) -> Versions:
        checkout = self.tree.checkout
        return Versions(checkout, is_hurried=self._workspace.in_hook)

    @cached_property
    def _comparer(self) -> Comparer:
        return Comparer(self.tree, self.redact)

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(self._workspace.db)

    def redact(self, text: str) -> str:
        return self._redactor.redact(storable(text), keep_lines=True)[0]

    def judge(self, memory: Memory) -> Judged:
        """With diffs and verdicts. `history.changes` adds the commits and requests, which take longer."""
        if isinstance(memory, Judged):
            return memory
        about, found = list(memory.about), []
        pairs = stored_anchors(self._workspace, memory) if any(each.status in STALE for each in about) else []
        for at, (stored, anchor) in enumerate(pairs):
            if anchor.status in STALE and deadlines.seconds_left() > SPARED_SECONDS:
                old, targets = self._old_code(memory, stored), [each.target for each in about]
                about[at], more = self._comparer.compare(memory.text, stored["target"], anchor, old, targets)
                found += more
        verdict = CONTRADICTED if found else UNCLEAR if pairs else None
        fields: Json = {name: getattr(memory, name) for name in Memory._fields} | {"about": about}
        return Judged(**fields, verdict=verdict, correction=corrected(memory.text, found))

    def keep_code(self, memory: Memory) -> None:
        """Of a memory that has just been anchored."""
        for stored, anchor in stored_anchors(self._workspace, memory):
            if anchor.status == "fresh" and stored.get("fingerprint") and not stored.get("place"):
                code = kept.kept_code(self._workspace.db, stored) or code_now(self.tree, anchor.target)
                self._keep(memory, stored, code)

    def _old_code(self, memory: Memory, stored: Json) -> Code | None:
        path = stored["target"].partition("::")[0]
        if is_secret(path) or path.endswith("/") or path.startswith(("/", "..")):
            return None
        if not (code := kept.kept_code(self._workspace.db, stored)):
            code = self.versions.anchored(stored, memory.source.commit, memory.updated)
            self._keep(memory, stored, code)
        return code

    def _keep(self, memory: Memory, stored: Json, code: Code | None) -> None:
        if code and stored.get("fingerprint") and len(code.text) <= kept.MAX_CHARACTERS:
            with suppress(StorageError):  # git may still have it
                kept.keep(self._workspace.db, memory.id, stored, code._replace(text=self.redact(code.text)))
