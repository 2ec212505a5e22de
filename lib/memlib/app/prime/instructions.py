"""What a project's instruction files already tell an agent."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from memlib.app.prime.toolchains import Step
from memlib.base.errors import MemError
from memlib.hosts import wired_hosts
from memlib.hosts.instructions import read_files

_RUNNER = (
    r"^(?:(?:uv|poetry|pdm|pipenv) run |python3? -m |npx |bunx |(?:bundle|pnpm) exec |(?:ba)?sh |python3? )+"
)
# Programs that do different things by their first argument.
_WITH_TASKS = frozenset(
    "bazel bun cargo composer deno docker dotnet go gradle gradlew just make mise mix mvn mvnw npm pnpm rake ruff"
    " swift task yarn".split()
)


def usual_files() -> list[str]:
    return list(dict.fromkeys(host.instruction_files[0] for host in wired_hosts().values()))


class Instructions:
    def __init__(self, root: str, warn: Callable[[str], None]) -> None:
        def skip(error: MemError) -> None:
            warn(f"its facts may be repeated, because {error.message}")

        names = dict.fromkeys(name for host in wired_hosts().values() for name in host.instruction_files)
        texts = read_files([os.path.join(root, name) for name in names], root, skip, imports=True)
        self.texts = texts  # by path
        self._text = re.sub(r"[ \t]+", " ", "\n".join(texts.values()))

    def _has(self, pattern: str) -> bool:
        return bool(re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", self._text))

    def mention(self, command: str) -> bool:
        """Whether they name its program and its task, with any options."""
        words = [word for word in re.sub(_RUNNER, "", command).split() if word != "run" and word[0] != "-"]
        words = [word.removeprefix("./") for word in words] or [command]
        named = words[:2] if words[0] in _WITH_TASKS else words[:1]
        return self._has(" (?:run )?".join(map(re.escape, named)) + r"(?!:\w)")

    def cover(self, step: Step) -> bool:
        """Whether they give this command, however spelt, or a task of their own for its purpose."""
        words = [word for word in step.command.removeprefix("python ").split() if word != "run"]
        program = re.escape(words[0].removeprefix("./"))
        task = [re.escape(word) for word in words[1:2] if word[0] != "-" and words[0] != "ruff"]
        own_task = rf"(?:`|(?m:^) ?(?:\$ )?)(?:make|just|task|mise run) {step.purpose}"
        return self._has(" (?:run )?".join([program, *task])) or self._has(own_task)
