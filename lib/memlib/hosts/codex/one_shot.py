"""One question to `codex exec`."""

from __future__ import annotations

import json
import os

from memlib.base import files
from memlib.hosts.one_shot import (
    ROLE,
    Answer,
    Client,
    count_tokens,
    last_value,
    records_in,
    value_at,
)

_FEATURES_OFF = """hooks shell_tool apps plugins multi_agent browser_use computer_use image_generation
view_image unbounded_connection_retries""".split()


def _options(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def ask(client: Client, prompt: str, model: str) -> Answer:
    # Unlike --disable, -c accepts a feature that this release does not have.
    bare = _options([f"features.{name}=false" for name in _FEATURES_OFF])
    listed = records_in(client.run("mcp", "list", "--json", *bare).stdout)
    servers = ",".join(f"{json.dumps(each['name'])}={{enabled=false}}" for each in listed if "name" in each)
    role = os.path.join(client.folder, "role.md")  # in place of several thousand tokens about coding
    files.write_atomically(role, ROLE.encode())
    settings = [
        f"mcp_servers={{{servers}}}",
        f"model_instructions_file={json.dumps(role, ensure_ascii=False)}",
        'model_reasoning_effort="low"',
        'web_search="disabled"',
        "notify=[]",
    ]
    alone = ["--ephemeral", "--skip-git-repo-check", "-s", "read-only", *bare, *_options(settings)]
    done = client.run("exec", *alone, "-m", model, "--json", "-", stdin=prompt)
    events = list(records_in(done.stdout))
    said = [each for each in events if value_at(each, "item", "type") == "agent_message"]
    if done.returncode or not isinstance(text := last_value(said, "item.completed", "item", "text"), str):
        raise client.failure(done, last_value(events, "turn.failed", "error", "message"))
    return Answer(
        text, count_tokens(last_value(events, "turn.completed", "usage"), "input_tokens", "output_tokens")
    )
