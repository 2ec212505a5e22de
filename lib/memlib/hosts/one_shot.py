"""Asking a host's own command line one question, without its tools, its hooks or a stored session."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from memlib.base import files
from memlib.base.errors import MemError
from memlib.base.paths import Environment
from memlib.base.record import Json
from memlib.base.text import one_line
from memlib.hosts import get_host, wired_hosts

if TYPE_CHECKING:  # hooks import this module, so what is slow to import waits until it is used
    import subprocess

FOLDER_NAME = "mem-one-shot"
ROLE = "You have no tools. Answer the user's message in exactly the form that it asks for."


class Answer(NamedTuple):
    text: str
    tokens: int = 0  # in and out; 0 if they were not reported


def is_one_shot_folder(cwd: str | None) -> bool:
    """Whether a conversation held there is one of mem's own requests, which must never be captured."""
    return os.path.basename(cwd or "") == FOLDER_NAME


def client_names() -> list[str]:
    """The hosts that can be asked."""
    return [name for name, host in wired_hosts().items() if host.answers_once]


def ask(host: str, prompt: str, model: str, parent_folder: str, seconds: int, env: Environment) -> Answer:
    ask_host: Ask = import_module(f"memlib.hosts.{host}.one_shot").ask
    return ask_host(Client(host, parent_folder, seconds, env), prompt, model or get_host(host).cheap_model)


def find_client(host: str, env: Environment) -> str:
    import shutil

    if program := shutil.which(get_host(host).program, path=env.get("PATH", os.defpath)):
        return os.path.abspath(program)
    raise MemError(f"`{host}` is not on PATH", "Install it, or set another `llm.provider`.", code="provider")


class Client:
    def __init__(self, host: str, parent_folder: str, seconds: int, env: Environment) -> None:
        self.host, self.program, self.seconds = host, find_client(host, env), seconds
        self.folder = os.path.join(parent_folder, FOLDER_NAME)  # so that no project's settings are loaded
        files.make_private_folder(self.folder)
        self.env = dict(env)
        # With these, the client would take itself for a part of the session whose hook started the worker.
        for each in wired_hosts().values():
            for name in (each.session_variable, *each.nesting_variables):
                self.env.pop(name, None)
        self.env |= {"MEM_DISABLE": "1", "PWD": self.folder}

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        import signal
        import subprocess

        with subprocess.Popen(
            [self.program, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.folder,
            env=self.env,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                out, err = process.communicate(stdin, timeout=self.seconds)
            except subprocess.TimeoutExpired:
                raise MemError(
                    f"`{self.host}` gave no answer in {self.seconds} seconds",
                    "Check that it works, or raise `llm.timeout`.",
                    code="provider_timeout",
                ) from None
            finally:
                if process.returncode is None:  # its children go with it
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def failure(self, done: subprocess.CompletedProcess[str], reported: object = None) -> MemError:
        from memlib.base.secrets import redact

        last_line = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
        said = one_line(redact(str(reported or last_line))[0], 200) or f"exit status {done.returncode}"
        return MemError(
            f"`{self.host}` gave no answer ({said})",
            f"Run `{self.host}` to check that it is signed in, and that it has the model in `llm.model`.",
            code="provider",
        )


Ask = Callable[[Client, str, str], Answer]  # takes the prompt and the model


def records_in(output: str) -> Iterator[Json]:
    """The objects in one JSON document, or in JSON lines among other lines."""
    for texts in ([output], output.split("\n")):
        found = []
        for text in texts:
            with suppress(ValueError, RecursionError):
                value = json.loads(text)
                found += value if isinstance(value, list) else [value]
        if found:
            yield from (each for each in found if isinstance(each, dict))
            return


def value_at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def last_value(records: list[Json], kind: str, *keys: str) -> object:
    return next((value_at(each, *keys) for each in reversed(records) if each.get("type") == kind), None)


def count_tokens(usage: object, *names: str) -> int:
    return sum(number for name in names if isinstance(number := value_at(usage, name), int) and number > 0)


ANTHROPIC_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
