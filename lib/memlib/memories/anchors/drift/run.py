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
from memlib.memories.anchors.drift import kept
from memlib.memories.anchors.drift.claims import NAME, NUMBER, STRING, claims_in
from memlib.memories.anchors.drift.model import CONTRADICTED, UNCLEAR, Code, Judged, Particular, StaleAnchor
from memlib.memories.anchors.drift.tokens import Alignment, Tokens
from memlib.memories.anchors.drift.verdict import Finding, corrected, findings
from memlib.memories.anchors.drift.versions import SPARED_SECONDS, Versions
from memlib.memories.anchors.drift.whereabouts import Whereabouts, code_now, is_secret
from memlib.memories.anchors.status import STALE, is_glob
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Anchor, Memory
from memlib.memories.scopes import require_checkout
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

CONTEXT_LINES = 3
MAX_LINES = 10_000  # that are compared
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


class Comparer:
    """Compares old code with a working tree. It uses no store."""

    def __init__(self, tree: Worktree, redact: Callable[[str], str]) -> None:
        self._tree, self._redact = tree, redact
        self._changes: dict[tuple[str, str, Code | None], tuple[str, Alignment]] = {}
        self._places = Whereabouts(tree)
        self._code_now = cache(partial(code_now, tree))

    def compare(
        self, text: str, stored: str, anchor: Anchor, old: Code | None, others: Iterable[str] = ()
    ) -> tuple[StaleAnchor, list[Finding]]:
        """`stored` is the target that `old` had, and `others` are the memory's other targets."""
        diff, change = None, None
        new = self._code_now(anchor.target) if anchor.status == "changed" else Code("", 0)
        if not (note := self._obstacle(stored, old, new)) and old and new:
            if (key := (stored, anchor.target, old)) not in self._changes:
                self._changes[key] = self._change(stored, anchor.target, old, new)
            diff, change = self._changes[key]
            note = None if diff else NO_TEXT
        if anchor.status == "missing":
            found = list(self._vanished(text, anchor.target, change.old if change else None))
        else:
            found = self._replaced(text, anchor.target, change, others) if change else []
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

    def _replaced(self, text: str, target: str, change: Alignment, others: Iterable[str]) -> list[Finding]:
        symbols = [each for each in others if "::" in each and each != target]

        def is_in_reach(stated: str) -> bool:
            return self._places.is_in(stated, symbols) or self._places.is_behind(
                stated, change.new_names, target
            )

        def has_moved(finding: Finding) -> bool:
            """A string is often given a home in another file, and so is what a file defines."""
            stated = finding.claim.text
            if finding.now or finding.claim.kind == NUMBER or not self._is_code(target):
                return False
            if any(map(change.old.is_in_string, change.old.find(stated, any_case=True))):
                return self._places.is_in_other_code(stated, any_case=True)
            return "::" not in target and self._places.is_defined(stated)

        return [each for each in findings(text, change, is_in_reach) if not has_moved(each)]

    def _is_code(self, target: str) -> bool:
        contents = self._tree.contents(target.partition("::")[0])
        return bool(contents and contents.is_code)

    def _vanished(self, text: str, target: str, old: Tokens | None) -> Iterator[Finding]:
        """What is missing may only have moved, unless what the text says of it is nowhere in the code."""
        path, _, name = target.partition("::")
        for claim in claims_in(text):
            if claim.kind == NAME and name and claim.text == name.rpartition(".")[2]:
                is_gone = not self._places.is_defined(claim.text)
            elif claim.kind == NAME and not name and f"/{path}".rstrip("/").endswith(f"/{claim.text}"):
                is_gone = not self._places.has_file(claim.text)
            elif old and (claim.kind == STRING or (claim.kind == NAME and "." not in claim.text)):
                is_gone = bool(old.find(claim.text)) and not self._places.is_in_other_code(claim.text)
            else:
                is_gone = False
            if is_gone:
                yield Finding(claim, None)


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
        return Versions(checkout, is_hurried=self._workspace.in_hook, cache=self._workspace.paths.cache)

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
