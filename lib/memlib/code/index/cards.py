"""Offering an index's cards for embedding."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.base.ids import text_key
from memlib.code.roles import SOURCE
from memlib.embed.feed import Feed
from memlib.embed.vectors import erase_vectors, keys_in_collections
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.code.index.access import CodeIndex

_NAME = "code"


def _scope(workspace: Workspace, index: CodeIndex) -> int:
    """The same for all worktrees of one clone, so that they share vectors."""
    return text_key(ascii(workspace.checkout.common_dir if workspace.checkout else index.root))


def card_feeds(workspace: Workspace, index: CodeIndex) -> list[Feed]:
    """Source first, then tests and documents."""
    series = text_key(ascii((index.db.path, index.db.value("SELECT id FROM chunk_series"))))
    select = (
        f"SELECT n AS sequence, '{_scope(workspace, index)}' AS scope, text_key AS key, card AS text"
        " FROM chunks INDEXED BY chunks_with_cards WHERE text_key IS NOT NULL AND role"
    )
    return [
        Feed(_NAME, f"{select} {test} '{SOURCE}'", index.db, f" {series} {part}", index.root)
        for part, test in (("source", "="), ("rest", "!="))
    ]


def erase_old_cards(workspace: Workspace, current: set[int]) -> None:
    """What a card said is not kept once its code has changed, so any such vector may be of a secret."""
    erase_vectors(workspace, keys_in_collections(workspace, Feed(_NAME, "").collection("")) - current)


def card_collection(workspace: Workspace, index: CodeIndex) -> str:
    return Feed(_NAME, "").collection(str(_scope(workspace, index)))
