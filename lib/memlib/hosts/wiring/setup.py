"""What setup needs to know of a host: where it keeps its settings, and what mem puts there."""

from __future__ import annotations

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module

from memlib.base.paths import Environment, absolute
from memlib.base.record import Json, Record
from memlib.hosts import assets, get_host
from memlib.hosts.wiring import launch
from memlib.hosts.wiring.part import Part
from memlib.hosts.wiring.shelves import PREFIX, Bundle, description_line

Read = Callable[[str], str | None]  # a file's text, or None if it is missing

SERVER_ENTRY: Json = {"command": launch.SERVER_COMMAND[0], "args": launch.SERVER_COMMAND[1:]}


class Wiring(Record):
    parts: list[Part]
    elsewhere: Sequence[Part] = ()  # where an earlier setup may have put them, when other files existed


class Setup(ABC):
    """For the project in that folder, or with None for all the user's projects."""

    also_reads: tuple[str, ...] = ()  # other hosts' folders, in which it finds skills as well

    def __init__(self, name: str, project: str | None, env: Environment, warm: bool = True) -> None:
        self.warm = warm  # or else every hook is a command
        self.name, self.host, self.project, self.env = name, get_host(name), project, env

    @abstractmethod
    def wiring(self, features: Sequence[str], read: Read) -> Wiring: ...

    def user_folder(self) -> str:
        return absolute(self.env.get(self.host.settings_variable) or f"~/{self.host.settings_folders[0]}")

    @property
    def folder(self) -> str:
        return f"{self.project}/{self.host.settings_folders[0]}" if self.project else self.user_folder()

    def is_installed(self) -> bool:
        path = self.env.get("PATH", os.defpath)
        on_path = any(shutil.which(program, path=path) for program in {self.name, self.host.program})
        return on_path or os.path.isdir(self.user_folder())

    def steps_left(self) -> Iterator[str]:
        """What only the user may do: mem grants itself no trust."""
        yield f"Restart {self.host.title}."

    def steps_for_skills(self) -> Iterator[str]:
        """With no MCP server, the agent runs `mem` in its own shell."""
        yield f"Restart {self.host.title}, with `mem` on its PATH."

    def skill_folder(self) -> str:
        return f"{self.folder}/skills"

    def borrowed_files(self) -> list[str]:
        """Other hosts' files that may hold a part of its wiring. Such a part is not `essential` to it."""
        return []

    def borrowed_folders(self) -> list[str]:
        return [f"{self.project or absolute('~')}/{name}/skills" for name in self.also_reads]

    def command_folder(self) -> str:
        return f"{self.folder}/commands"

    def command_bundle(self, name: str, command: assets.Text) -> Bundle:
        return {f"{name}.md": f"---\n{description_line(command)}---\n\n{command.body}"}

    def command_bundles(self) -> dict[str, Bundle]:
        return {
            PREFIX + each.name: self.command_bundle(PREFIX + each.name, each) for each in assets.commands()
        }


def setup_of(host: str, project: str | None, env: Environment, *, warm: bool = True) -> Setup:
    kind: type[Setup] = import_module(f"memlib.hosts.{host}.wiring").SETUP
    return kind(host, project, env, warm)
