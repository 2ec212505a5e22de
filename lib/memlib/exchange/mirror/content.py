"""What a file says, set against what the store holds."""

from __future__ import annotations

from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.base.text import MARKER
from memlib.exchange.mirror.files import MirrorFile
from memlib.memories import cues
from memlib.memories.anchors.anchorer import Anchorer
from memlib.memories.shortcuts import needs_approval, newly_excuses
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace


def _same_anchor(written: Json, stored: Json) -> bool:
    """One that was typed by hand has no fingerprint, and may name its target by a suffix."""
    if "fingerprint" in written:
        return written == stored
    target, full = written["target"].removeprefix("./").rstrip("/"), stored["target"].rstrip("/")
    return bool(full == target or full.endswith((f"/{target}", f"::{target}", f".{target}")))


def says_the_same(written: Json, stored: Json) -> bool:
    written, stored = cues.spelt_out(written), cues.spelt_out(stored)
    return (
        all(value == stored[name] for name, value in written.items() if name not in ("anchors", "state"))
        and (
            written["state"] == stored["state"] or (needs_approval(written) and stored["state"] == "proposed")
        )
        and len(written["anchors"]) == len(stored["anchors"])
        and all(map(_same_anchor, written["anchors"], stored["anchors"]))
    )


def combined(base: Json | None, ours: Json, theirs: Json) -> tuple[Json, bool]:
    """Both sides' changes, field by field, and whether they clashed. In a clash the file wins."""
    base, ours, theirs = base and cues.spelt_out(base), cues.spelt_out(ours), cues.spelt_out(theirs)
    changed = {name: value for name, value in theirs.items() if not base or value != base[name]}
    clash = any(
        ours[name] != value and not (base and ours[name] == base[name]) for name, value in changed.items()
    )
    if ours["state"] == "forgotten":  # else the next sync would delete someone's new work
        changed["state"] = theirs["state"]
    return cues.as_stored(ours | changed), clash


def combined_fields(base: Json, ours: Json, theirs: Json) -> Json:
    """Ours, with each field that they changed."""
    base, theirs = cues.spelt_out(base), cues.spelt_out(theirs)
    return cues.as_stored(ours | {name: value for name, value in theirs.items() if value != base[name]})


def held_for_approval(content: Json, before: Json | None) -> Json:
    """A file cannot excuse an agent from checks until the user has confirmed it."""
    return content | {"state": "proposed"} if newly_excuses(content, before) else content


class Intake:
    """Redacts and anchors a file's content, as any other write is."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._redactor = workspace, Redactor(workspace.db)
        at_root = workspace.moved_to(workspace.checkout.root) if workspace.checkout else workspace
        at_root.in_hook = workspace.in_hook
        self._anchorer = Anchorer(at_root)

    def redacted(self, file: MirrorFile) -> Json:
        def clean(text: str) -> str:
            text, found = self._redactor.redact(text)
            for label in found:
                self._workspace.warn(f"{file.path} holds a {label}, which was read as {MARKER}. Take it out")
            return text

        content = cues.as_stored(file.content | {"cues": list(map(clean, cues.of(file.content)))})
        return content | {
            "text": clean(content["text"]),
            "tags": list(map(clean, content["tags"])),
            "when": list(map(clean, content["when"])),
            "branch": content["branch"] and clean(content["branch"]),
            "anchors": [each | {"target": clean(each["target"])} for each in content["anchors"]],
        }

    def anchored(self, content: Json, stored: list[Json]) -> Json:
        return content | {"anchors": [self._anchor(each, stored) for each in content["anchors"]]}

    def _anchor(self, written: Json, stored: list[Json]) -> Json:
        if len(written) > 1:
            return written
        try:
            kept = next((each for each in stored if _same_anchor(written, each)), None)
            return kept or self._anchorer.explicit(written["target"])
        except InvalidInputError as error:
            self._workspace.warn(str(error))
            return written
