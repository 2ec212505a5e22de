"""Binding what a memory states to the old code, and seeing what the change did to it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memlib.memories.anchors.drift.claims import (
    NAME,
    NUMBER,
    NUMBER_WORDS,
    WORD,
    Claim,
    claims_in,
    in_code,
    in_text,
    stems,
    value_of,
)
from memlib.memories.anchors.drift.tokens import Alignment, Tokens

MAX_REPLACEMENT_CHARACTERS = 80
_TRUTHS = ("true", "false")


class Finding(NamedTuple):
    claim: Claim
    now: str | None


def findings(text: str, change: Alignment, has_moved: Callable[[str], bool]) -> list[Finding]:
    """`has_moved` tells whether something that left the code is now where the code can still reach it."""
    found: list[Finding] = []
    claims = list(claims_in(text))
    for claim in claims:
        finding = (
            _number(claim, change, has_moved) if claim.kind == NUMBER else _name(claim, change, has_moved)
        )
        if finding and not any(_overlap(claim, each.claim) for each in found):
            found.append(finding)
    # In a list that has moved along, such as of versions, one's successor is another that the text has already.
    stated = {claim.text for claim in claims}
    is_shifted = any(each.now in stated for each in found if each.claim.kind == NUMBER)
    return [each._replace(now=None) if is_shifted and each.claim.kind == NUMBER else each for each in found]


def corrected(text: str, found: Sequence[Finding]) -> str | None:
    """None unless each has one replacement."""
    replaced = {each.claim for each in found if each.now}
    found = [each for each in found if each.now or each.claim not in replaced]
    ordered = sorted({(each.claim.start, each.claim.text, each.now or "") for each in found}, reverse=True)
    end = len(text)
    for start, said, now in ordered:
        if not now or start + len(said) > end:
            return None
        text, end = text[:start] + now + text[start + len(said) :], start
    return text if found else None


def _overlap(one: Claim, other: Claim) -> bool:
    return one.start < other.start + len(other.text) and other.start < one.start + len(one.text)


def _name(claim: Claim, change: Alignment, has_moved: Callable[[str], bool]) -> Finding | None:
    old, new = change.old, change.new
    spans = old.find(claim.text, any_case=claim.kind != NAME)
    if claim.kind == WORD:  # an everyday word is a claim only where the code has it as a value
        spans = [span for span in spans if old.is_string(span)]
    if not spans or new.find(claim.text, any_case=claim.kind != NAME) or has_moved(claim.text):
        return None
    successors = {
        new.spelling(after)
        for span in spans
        if (after := change.successor(span)) and _is_like(change, span, after)
    }
    now = successors.pop() if len(successors) == 1 else None
    if not now and (claim.kind == WORD or any(_is_named_now(claim, change, span) for span in spans)):
        return None
    return Finding(claim, now)


def _is_named_now(claim: Claim, change: Alignment, span: range) -> bool:
    """Whether a string has given way to a constant that is called after it."""
    if not change.old.is_string(span) or not span.start:
        return False
    after = change.successor(range(span.start - 1, span.stop + 1))
    return bool(after and stems(claim.text) & stems(change.new.spelling(after) or ""))


def _is_like(change: Alignment, before: range, after: range) -> bool:
    """A string for a string, or a new name for a name."""
    spelling = change.new.spelling(after)
    if not spelling or len(spelling) > MAX_REPLACEMENT_CHARACTERS or not change.is_plain(before, after):
        return False
    if change.old.is_string(before):
        return change.new.is_string(after) and '"' not in change.new.texts[after.start : after.stop]
    return bool(re.fullmatch(r"-*[^\W\d][\w./-]*", spelling)) and not change.old.find(spelling)


def _is_longer_version(claim: Claim, token: str) -> bool:
    """As 2.8.1 is of 2.8."""
    return token.count(".") >= 2 and token.startswith(f"{claim.text}.")


def _occurrences(claim: Claim, tokens: Tokens) -> Iterator[tuple[int, float]]:
    """Each place that has the number, and by how much it is scaled there."""
    value = value_of(claim.text)
    for text, places in tokens.places.items():
        if text == claim.text.lower() and text not in NUMBER_WORDS.values():
            yield from ((at, 1) for at in places)
        elif _is_longer_version(claim, text):
            yield from ((at, 1) for at in places if tokens.stems_at(at) & claim.near)
        elif text[0].isdigit() and value is not None and (other := value_of(text)) is not None:
            scales = [scale for scale in claim.scales if math.isclose(in_code(value, scale), other)]
            yield from ((at, scale) for scale in scales[:1] for at in places)


def _number(claim: Claim, change: Alignment, has_moved: Callable[[str], bool]) -> Finding | None:
    """The same number may stand for several things, so it is bound to the lines most like its sentence."""
    old, new = change.old, change.new
    before = dict(_occurrences(claim, old))
    if not before:
        return None
    fits = {at: len(old.stems_at(at) & claim.near) for at in before}
    best = max(fits.values())
    bound = [at for at in before if fits[at] == best]
    if any(at in change.kept for at in bound) or (not best and claim.text.lower() in _TRUTHS):
        return None
    stayed = {change.kept.get(at) for at in before}
    if any(
        at not in stayed and len(new.stems_at(at) & claim.near) >= best for at, _ in _occurrences(claim, new)
    ):
        return None
    successors = {
        _as_stated(claim, token, before[at], is_cut=_is_longer_version(claim, old.texts[at]))
        for at in bound
        if (after := change.successor(range(at, at + 1)))
        and (token := _value_in(new.texts[after.start : after.stop]))
    } - {None}
    if successors:
        return Finding(claim, successors.pop() if len(successors) == 1 else None)
    # With a name or a sum in its place, the value may be the same.
    is_rewritten = any(change.successor(range(at, at + 1)) for at in bound)
    digits = len(old.texts[bound[0]])
    is_telling = digits >= (2 if best else 4) and claim.text.lower() not in _TRUTHS
    return (
        Finding(claim, None)
        if is_telling and not is_rewritten and not has_moved(old.texts[bound[0]])
        else None
    )


def _value_in(texts: list[str]) -> str | None:
    """One token, which may follow the signs of a range of versions."""
    return texts[-1] if set(texts[:-1]) <= set("^~>=") else None


def _as_stated(claim: Claim, token: str, scale: float, *, is_cut: bool) -> str | None:
    """The code's new value, in the memory's unit and style."""
    if claim.text.lower() in _TRUTHS:
        is_truth = token.lower() in _TRUTHS
        return (token.lower() if claim.text.islower() else token.capitalize()) if is_truth else None
    if not token[0].isdigit():
        return None
    if is_cut:
        return ".".join(token.split(".")[: claim.text.count(".") + 1])
    if (value := value_of(token)) is None:
        return token if scale == 1 else None
    if claim.text.isalpha() and value in NUMBER_WORDS:
        return NUMBER_WORDS[int(value)]
    if scale == 1 and "." in claim.text:
        return token
    return f"{in_text(value, scale):,.12g}" if "," in claim.text else f"{in_text(value, scale):.12g}"
