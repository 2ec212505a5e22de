"""Asking a host's own command line one question, without its tools, its hooks or a stored session."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memlib.base import files
from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.base.text import one_line

if TYPE_CHECKING:  # hooks import this module, so what is slow to import waits until it is used
    import subprocess

FOLDER_NAME = "mem-one-shot"
CHEAP_MODELS = {"claude": "haiku", "codex": "gpt-6-luna"}
# With these, the client would take itself for a part of the session whose hook started the worker.
_SESSION_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "OPENCODE_SESSION_ID")
_CODEX_FEATURES_OFF = """hooks shell_tool apps plugins multi_agent browser_use computer_use image_generation
view_image unbounded_connection_retries""".split()
_ROLE = "You have no tools. Answer the user's message in exactly the form that it asks for."


class Answer(NamedTuple):
    text: str
    tokens: int = 0  # in and out; 0 if they were not reported


def is_one_shot_folder(cwd: str | None) -> bool:
    """Whether a conversation held there is one of mem's own requests, which must never be captured."""
    return os.path.basename(cwd or "") == FOLDER_NAME


def ask(host: str, prompt: str, model: str, parent_folder: str, seconds: int) -> Answer:
    return _ASKERS[host](_Client(host, parent_folder, seconds), prompt, model or CHEAP_MODELS.get(host, ""))


def find_client(host: str) -> str:
    import shutil

    if program := shutil.which(host):
        return os.path.abspath(program)
    raise MemError(f"`{host}` is not on PATH", "Install it, or set another `llm.provider`.", code="provider")


class _Client:
    def __init__(self, host: str, parent_folder: str, seconds: int) -> None:
        self.host, self.program, self.seconds = host, find_client(host), seconds
        self.folder = os.path.join(parent_folder, FOLDER_NAME)  # so that no project's settings are loaded
        files.make_private_folder(self.folder)
        self.env = {name: value for name, value in os.environ.items() if name not in _SESSION_VARIABLES}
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
        from memlib.base.redaction import redact

        last_line = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
        said = one_line(redact(str(reported or last_line))[0], 200) or f"exit status {done.returncode}"
        return MemError(
            f"`{self.host}` gave no answer ({said})",
            f"Run `{self.host}` to check that it is signed in, and that it has the model in `llm.model`.",
            code="provider",
        )


def _records(output: str) -> Iterator[Json]:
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


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _last(records: list[Json], kind: str, *keys: str) -> object:
    return next((_at(each, *keys) for each in reversed(records) if each.get("type") == kind), None)


def count_tokens(usage: object, *names: str) -> int:
    return sum(number for name in names if isinstance(number := _at(usage, name), int) and number > 0)


ANTHROPIC_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def _claude(client: _Client, prompt: str, model: str) -> Answer:
    alone = ["--safe-mode", "--no-session-persistence", "--tools", "", "--system-prompt", _ROLE]
    done = client.run("-p", *alone, "--model", model, "--output-format", "json", stdin=prompt)
    result = next((each for each in _records(done.stdout) if "result" in each), {})
    if done.returncode or result.get("is_error") or not isinstance(result.get("result"), str):
        raise client.failure(done, result.get("result"))
    return Answer(result["result"], count_tokens(result.get("usage"), *ANTHROPIC_USAGE))


def _codex_options(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _codex(client: _Client, prompt: str, model: str) -> Answer:
    # Unlike --disable, -c accepts a feature that this release does not have.
    bare = _codex_options([f"features.{name}=false" for name in _CODEX_FEATURES_OFF])
    listed = _records(client.run("mcp", "list", "--json", *bare).stdout)
    servers = ",".join(f"{json.dumps(each['name'])}={{enabled=false}}" for each in listed if "name" in each)
    role = os.path.join(client.folder, "role.md")  # in place of several thousand tokens about coding
    files.write_atomically(role, _ROLE.encode())
    settings = [
        f"mcp_servers={{{servers}}}",
        f"model_instructions_file={json.dumps(role, ensure_ascii=False)}",
        'model_reasoning_effort="low"',
        'web_search="disabled"',
        "notify=[]",
    ]
    alone = ["--ephemeral", "--skip-git-repo-check", "-s", "read-only", *bare, *_codex_options(settings)]
    done = client.run("exec", *alone, "-m", model, "--json", "-", stdin=prompt)
    events = list(_records(done.stdout))
    said = [each for each in events if _at(each, "item", "type") == "agent_message"]
    if done.returncode or not isinstance(text := _last(said, "item.completed", "item", "text"), str):
        raise client.failure(done, _last(events, "turn.failed", "error", "message"))
    return Answer(
        text, count_tokens(_last(events, "turn.completed", "usage"), "input_tokens", "output_tokens")
    )


def _opencode(client: _Client, prompt: str, model: str) -> Answer:
    client.env["OPENCODE_PERMISSION"] = '{"*":"deny"}'
    version = re.search(r"(\d+)\.\d+", client.run("--version").stdout)
    return (_opencode_2 if version and int(version[1]) > 1 else _opencode_1)(client, prompt, model)


def _opencode_1(client: _Client, prompt: str, model: str) -> Answer:
    if not model:  # which models there are depends on the user's providers
        config = next(_records(client.run("debug", "config", "--pure").stdout), {})
        model = str(config.get("small_model") or "")
    choice = ["--model", model] if model else []
    done = client.run("run", "--pure", "--title", FOLDER_NAME, "--format", "json", *choice, stdin=prompt)
    events = list(_records(done.stdout))
    for session in {str(each["sessionID"]) for each in events if "sessionID" in each}:
        client.run("session", "delete", session, "--pure")  # it cannot be told not to store one
    if done.returncode or not isinstance(text := _last(events, "text", "part", "text"), str):
        raise client.failure(done, _last(events, "error", "error", "data", "message"))
    return Answer(text, count_tokens(_last(events, "step_finish", "part", "tokens"), "total"))


def _opencode_2(client: _Client, prompt: str, model: str) -> Answer:
    provider, _, name = model.partition("/")
    request = {"prompt": prompt} | ({"model": {"providerID": provider, "id": name}} if model else {})
    body = json.dumps(request, ensure_ascii=False)
    done = client.run("api", "--standalone", "post", "/api/experimental/generate/text", "--data", body)
    reply = next(_records(done.stdout), {})
    if done.returncode or not isinstance(text := _at(reply, "data", "text"), str):
        raise client.failure(done, reply.get("message"))
    return Answer(text)


_ASKERS: dict[str, Callable[[_Client, str, str], Answer]] = {
    "claude": _claude,
    "codex": _codex,
    "opencode": _opencode,
}
