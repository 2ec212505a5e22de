"""The key for each choice, the same in a terminal and in a browser."""

from __future__ import annotations

from memlib.app.review.model import ReviewChoice, ReviewItem

KEYS = {"keep": "k", "correct": "c", "edit": "e", "anchor": "a", "forget": "f", "skip": "s"}


def by_key(item: ReviewItem) -> dict[str, ReviewChoice]:
    """Twins and candidates are numbered."""
    numbered = [choice for choice in item.choices if choice.value]
    lettered = {KEYS[choice.action]: choice for choice in item.choices if not choice.value}
    return {str(number): choice for number, choice in enumerate(numbered[:9], 1)} | lettered
