"""Which memories an agent has been given already, by its host's instruction files."""

from __future__ import annotations

import os
from functools import cached_property

from memlib.base.text import word_starts
from memlib.hosts import get_host, wired_hosts
from memlib.hosts.instructions import loaded_by
from memlib.memories.anchors.status import is_stale
from memlib.memories.model import Memory
from memlib.store.workspace import Workspace

_WORTH_COMPARING = 0.5  # the share of a memory's words that a file has


class InstructionFiles:
    """Those of the workspace's host. For a person, those of any host; for an unknown agent, none."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _root(self) -> str:
        checkout = self._workspace.checkout
        return checkout.root if checkout else self._workspace.cwd

    @cached_property
    def _texts(self) -> dict[str, str]:
        workspace = self._workspace
        if workspace.db.served:
            return {}
        is_agent = workspace.author == "agent"
        hosts = [get_host(workspace.host or "")] if is_agent else list(wired_hosts().values())
        return {
            path: text
            for host in hosts
            for path, text in loaded_by(host, self._root, workspace.cwd, workspace.env).items()
        }

    @cached_property
    def _lowered(self) -> dict[str, str]:
        return {path: text.lower() for path, text in self._texts.items()}

    def saying(self, memory: Memory) -> str | None:
        """The file that says all of it. A stale memory is news: it warns that the file is out of date too."""
        return None if is_stale(memory) else self.saying_text(memory.text)

    def saying_text(self, text: str) -> str | None:
        """Its path from the project's root, or in full if it is the user's own."""
        starts = word_starts(text) if self._texts else set()
        for path, lowered in self._lowered.items():
            # Most memories end here, before anything more is loaded.
            if sum(start in lowered for start in starts) >= _WORTH_COMPARING * len(starts):
                from memlib.recall.restatement import says

                if says(self._texts[path], text):
                    return path.removeprefix(os.path.join(self._root, ""))
        return None
