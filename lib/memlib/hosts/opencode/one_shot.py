"""One question to `opencode run`, or in 2.x to its API."""

from __future__ import annotations

import json
import re

from memlib.hosts.one_shot import (
    FOLDER_NAME,
    Answer,
    Client,
    count_tokens,
    last_value,
    records_in,
    value_at,
)


def ask(client: Client, prompt: str, model: str) -> Answer:
    client.env["OPENCODE_PERMISSION"] = '{"*":"deny"}'
    version = re.search(r"(\d+)\.\d+", client.run("--version").stdout)
    return (_ask_2 if version and int(version[1]) > 1 else _ask_1)(client, prompt, model)


def _ask_1(client: Client, prompt: str, model: str) -> Answer:
    if not model:  # which models there are depends on the user's providers
        config = next(records_in(client.run("debug", "config", "--pure").stdout), {})
        model = str(config.get("small_model") or "")
    choice = ["--model", model] if model else []
    done = client.run("run", "--pure", "--title", FOLDER_NAME, "--format", "json", *choice, stdin=prompt)
    events = list(records_in(done.stdout))
    for session in {str(each["sessionID"]) for each in events if "sessionID" in each}:
        client.run("session", "delete", session, "--pure")  # it cannot be told not to store one
    if done.returncode or not isinstance(text := last_value(events, "text", "part", "text"), str):
        raise client.failure(done, last_value(events, "error", "error", "data", "message"))
    return Answer(text, count_tokens(last_value(events, "step_finish", "part", "tokens"), "total"))


def _ask_2(client: Client, prompt: str, model: str) -> Answer:
    provider, _, name = model.partition("/")
    request = {"prompt": prompt} | ({"model": {"providerID": provider, "id": name}} if model else {})
    body = json.dumps(request, ensure_ascii=False)
    done = client.run("api", "--standalone", "post", "/api/experimental/generate/text", "--data", body)
    reply = next(records_in(done.stdout), {})
    if done.returncode or not isinstance(text := value_at(reply, "data", "text"), str):
        raise client.failure(done, reply.get("message"))
    return Answer(text)
