"""What a section of the brief is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from memlib.memories import scopes, standing
from memlib.memories.model import Memory
from memlib.recall.instructed import InstructionFiles
from memlib.store.workspace import Workspace


class Item(NamedTuple):
    text: str
    rank: float  # when the brief is too long, the lowest go first
    id: str | None = None  # of the memory that it gives
    memory: Memory | None = None  # with its `notes`, if the text is its usual line
    notes: Sequence[str] = ()


class Situation:
    """What sections need to know, each thing looked up once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.scopes = scopes.visible_scopes(workspace)
        self.instructions = InstructionFiles(workspace)
        self.branch = workspace.checkout.branch() if workspace.checkout else None

    @cached_property
    def memories(self) -> list[Memory]:
        return standing.candidates(self.workspace, self.scopes, self.branch)


class Section(NamedTuple):
    heading: str
    items: Callable[[Situation], Iterable[Item]]
    stored: bool = False  # its text comes from the store or the clone, and so goes inside the frame
