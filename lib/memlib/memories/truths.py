"""The truths of a memory that was corrected for one state of the code, or by one branch's file.

A revision begins a truth by having `holds` in its source, and those built on it carry that truth on:

    code    each anchored target with its fingerprint at the time; none for one that was gone
    fork    the commit at which the branch had left the trunk
    lines   hashes of the lines that the branch had changed there, by which a squash or a rebase is recognised
    file    the version of a shared file that says this, and that the trunk does not have
"""

from __future__ import annotations

from typing import NamedTuple

from memlib.base.record import Json

MERGED = "sync-merge"  # the action that ends a file's truth, once the trunk has that file


class Key(NamedTuple):
    file: str | None = None
    code: tuple[tuple[str, str], ...] = ()


class Truth(NamedTuple):
    key: Key
    revisions: list[Json]  # oldest first

    @property
    def current(self) -> Json:
        return self.revisions[-1]

    @property
    def content(self) -> Json:
        content: Json = self.current["content"]
        return content

    @property
    def file(self) -> str | None:
        return self.key.file

    @property
    def branch(self) -> str | None:
        branch: str | None = self.revisions[0]["source"].get("branch")
        return branch

    @property
    def holds(self) -> Json:
        holds: Json = self.revisions[0]["source"].get("holds", {"code": []})
        return holds

    @property
    def code(self) -> dict[str, str]:
        return fingerprints(self.content) | dict(self.key.code)


def single(content: Json) -> Truth:
    """Of a memory that is the same everywhere."""
    return Truth(Key(), [{"source": {}, "content": content}])


def fingerprints(content: Json) -> dict[str, str]:
    return {each["target"]: each["fingerprint"] for each in content["anchors"] if each.get("fingerprint")}


def as_stored(code: dict[str, str]) -> list[Json]:
    return [{"target": target} | ({"fingerprint": mark} if mark else {}) for target, mark in code.items()]


def face(content: Json) -> Json:
    """What searching goes by. Truths that differ only in their fingerprints share a row."""
    return content | {"anchors": [each["target"] for each in content["anchors"]]}


def answers(known: list[Truth], wording: Truth) -> list[object]:
    """The targets; then, latest first, whether each truth has this wording, with its fingerprints.

    Empty where more than the fingerprints must be asked.
    """
    targets = sorted(wording.code)
    if any(each.file or sorted(each.code) != targets for each in known):
        return []
    cases = [[face(each.content) == face(wording.content), *map(each.code.get, targets)] for each in known]
    return [targets, *reversed(cases)]


def all_of(history: list[Json]) -> list[Truth]:
    """Oldest wording first, so that no confirmation outranks a correction. `history` is from `lineage.in_order`."""
    keys: dict[str, Key] = {}
    texts = {revision["id"]: revision["content"]["text"] for revision in history}
    found: dict[Key, Truth] = {}
    ranks: dict[Key, int] = {}
    for place, revision in enumerate(history):
        key = before = keys.get(revision["parent"], Key())
        if holds := revision["source"].get("holds"):
            code = sorted((each["target"], each.get("fingerprint", "")) for each in holds["code"])
            key = Key(holds.get("file"), tuple(code))
        keys[revision["id"]] = key
        if key not in found:
            is_reworded = texts.get(revision["parent"]) != texts[revision["id"]]
            found[key], ranks[key] = Truth(key, []), place if is_reworded else ranks[before]
        found[key].revisions.append(revision)
    return sorted(found.values(), key=lambda truth: ranks[truth.key])


def live(history: list[Json]) -> list[Truth]:
    """Those that a worktree can see. A memory is in one scope for all of them."""
    found = all_of(history)
    found = [each for each in found if each.current["action"] != MERGED] or found
    ends = {each.current["id"] for each in found}
    scope = next(each["content"]["scope"] for each in reversed(history) if each["id"] in ends)
    return [each for each in found if each.content["scope"] == scope]
