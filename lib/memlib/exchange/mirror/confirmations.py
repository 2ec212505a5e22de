"""That a shared memory still holds for changed code, said beside its file and not in it.

Two branches that each rewrote the fingerprint would conflict. A confirmation is instead an empty file whose name says
it all: git merges those by adding them up, and never takes one for a renamed other.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from memlib.base.record import Json
from memlib.exchange.mirror.files import MirrorFile
from memlib.memories.shared_files import digest, stem_of

_FINGERPRINT = r"[a-z0-9]{1,12}:[0-9a-f-]{1,64}"


def _prefix(file: MirrorFile, anchor: Json) -> str:
    """It no longer matches once the file says something else."""
    claim = "\0".join([file.content["text"], anchor["target"], anchor.get("fingerprint", "")])
    return f"{stem_of(file.path)}.{digest(claim.encode())[:8]}."


def of_anchor(file: MirrorFile, anchor: Json, names: Sequence[str]) -> dict[str, str]:
    """The name of the confirmation for each fingerprint."""
    prefix = _prefix(file, anchor)
    found = {name.removeprefix(prefix).replace("_", ":"): name for name in names if name.startswith(prefix)}
    return {mark: name for mark, name in found.items() if re.fullmatch(_FINGERPRINT, mark)}


def of_file(file: MirrorFile, names: Sequence[str]) -> list[str]:
    return [name for anchor in file.content["anchors"] for name in of_anchor(file, anchor, names).values()]


def confirmed(file: MirrorFile, names: Sequence[str], now: Callable[[str], Sequence[str]]) -> MirrorFile:
    """With the fingerprints that were confirmed. Of several, one that the target has `now` is taken."""
    anchors = []
    for anchor in file.content["anchors"]:
        if marks := of_anchor(file, anchor, names):
            present = now(anchor["target"]) if len(marks) > 1 else ()
            anchor = anchor | {"fingerprint": next((each for each in present if each in marks), max(marks))}
        anchors.append(anchor)
    return file.replace(content=file.content | {"anchors": anchors})


def needed(file: MirrorFile, anchors: list[Json], names: Sequence[str]) -> list[str] | None:
    """Those with which `file` has the fingerprints of `anchors`. None if the anchors differ in more than that."""
    wanted = {anchor["target"]: anchor for anchor in anchors}
    found: list[str] = []
    for written in file.content["anchors"]:
        anchor = wanted.pop(written["target"], None)
        if not anchor or anchor | {"fingerprint": ""} != written | {"fingerprint": ""}:
            return None
        mark, marks = anchor.get("fingerprint", ""), of_anchor(file, written, names)
        if mark in marks:
            found += marks.values()
        elif mark != written.get("fingerprint", ""):
            if not re.fullmatch(_FINGERPRINT, mark):
                return None
            found.append(_prefix(file, written) + mark.replace(":", "_"))
    # Which names get an automatic anchor depends on each machine's index, so a new one is not worth a conflict.
    return found if all(anchor.get("auto") for anchor in wanted.values()) else None
