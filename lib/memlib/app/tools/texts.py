"""What `mem-mcp` offers besides tools: the commands as prompts, and the store as Markdown resources."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

from memlib.app.api.mem import Mem
from memlib.app.tools.registry import Toolbox
from memlib.app.tools.tool import Tool
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.paths import Environment
from memlib.base.record import Json
from memlib.base.text import count, one_line
from memlib.hosts import assets
from memlib.memories.anchors.drift.access import worst_first
from memlib.memories.model import KINDS
from memlib.recall.wording import as_data, memory_line
from memlib.store.workspace import Workspace

MARKDOWN = "text/markdown"
SCHEME = "mem://"
PAGE_BYTES = 28_000  # of memories, which leaves room under 30 KB for headings, the frame and warnings
MAX_MEMORIES = 300
MEMORY_CHARACTERS = 600
LESSON_KINDS = ("lesson", "prediction", "behavior")
_ARGUMENT = {"name": "text", "description": "Any words of your own", "required": False}


def _brief(workspace: Workspace) -> str:
    return Mem(workspace).brief().text or "mem has nothing to say about this project yet."


def _memories(title: str, kinds: Sequence[str], workspace: Workspace) -> str:
    """The pinned and the newest that fit, grouped by kind."""
    found = Mem(workspace).list(kind=kinds, limit=MAX_MEMORIES + 1)
    if not found:
        return f"# {title}\n\nThere are none here yet."
    groups: dict[str, list[str]] = {kind: [] for kind in kinds}
    room, shown, frame = PAGE_BYTES, 0, len(as_data([]))
    for memory in worst_first(workspace, found[:MAX_MEMORIES]):
        line = memory_line(memory, MEMORY_CHARACTERS)
        if (room := room - (len(as_data([line]).encode()) - frame + 1)) < 0:
            break
        groups[memory.kind].append(line)
        shown += 1
    body = as_data(
        "\n".join(["", f"## {kind.title()}", "", *lines]) for kind, lines in groups.items() if lines
    )
    more = (
        f"\n\nOnly {count(shown, 'entry', 'entries')} fit, the pinned and the newest. recall finds the rest."
    )
    return f"# {title}\n\n{body}{more * (shown < len(found))}"


_PAGES = [
    Tool("brief", "What an agent is told at the start of a session here", {}, _brief),
    Tool(
        "memories",
        "The facts, preferences, decisions, conventions, procedures and domain rules that apply here",
        {},
        partial(_memories, "Memories", [kind for kind in KINDS if kind not in LESSON_KINDS]),
    ),
    Tool(
        "lessons",
        "The lessons, predictions and behaviours that apply here, with their triggers and confidence",
        {},
        partial(_memories, "Lessons", LESSON_KINDS),
    ),
]


class Texts(Toolbox):
    """A resource is read as a tool is called, so it sees the same project and fails in the same words."""

    def __init__(self, cwd: str | None, db: str | None, env: Environment) -> None:
        super().__init__([], cwd, db, env)
        self.tools = {SCHEME + page.name: page for page in _PAGES}

    @cached_property
    def _texts(self) -> dict[str, assets.Text]:
        return {text.name: text for text in (*assets.commands(), *assets.prompts())}

    def prompts(self) -> list[Json]:
        return [
            {"name": text.name, "description": text.description, "arguments": [_ARGUMENT]}
            for text in self._texts.values()
        ]

    def prompt(self, name: str, arguments: dict[str, str]) -> Json:
        if not (text := self._texts.get(name)):
            raise NotFoundError(
                f"there is no prompt {one_line(name, 40)!r}", f"Use one of: {', '.join(self._texts)}."
            )
        if stray := sorted(arguments.keys() - {"text"}):
            raise InvalidInputError(f"`{name}` has no argument {one_line(stray[0], 40)!r}", "It takes: text.")
        content = {"type": "text", "text": text.filled(arguments.get("text", ""))}
        return {"description": text.description, "messages": [{"role": "user", "content": content}]}

    def resources(self) -> list[Json]:
        return [
            {"uri": uri, "name": page.name, "description": page.description, "mimeType": MARKDOWN}
            for uri, page in self.tools.items()
        ]

    def resource(self, uri: str, meta: Json) -> Json:
        if uri not in self.tools:
            raise NotFoundError(
                f"there is no resource {one_line(uri, 80)!r}", f"Use one of: {', '.join(self.tools)}."
            )
        result = self.call(uri, {}, meta)
        if result.is_error:
            raise MemError(result.text)
        return {"contents": [{"uri": uri, "mimeType": MARKDOWN, "text": result.text}]}
