"""One question to `claude -p`."""

from __future__ import annotations

from memlib.hosts.one_shot import (
    ANTHROPIC_USAGE,
    ROLE,
    Answer,
    Client,
    count_tokens,
    records_in,
)


def ask(client: Client, prompt: str, model: str) -> Answer:
    alone = ["--safe-mode", "--no-session-persistence", "--tools", "", "--system-prompt", ROLE]
    done = client.run("-p", *alone, "--model", model, "--output-format", "json", stdin=prompt)
    result = next((each for each in records_in(done.stdout) if "result" in each), {})
    if done.returncode or result.get("is_error") or not isinstance(result.get("result"), str):
        raise client.failure(done, result.get("result"))
    return Answer(result["result"], count_tokens(result.get("usage"), *ANTHROPIC_USAGE))
