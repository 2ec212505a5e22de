"""The Anthropic API, and endpoints that speak OpenAI's chat completions."""

from __future__ import annotations

from contextlib import closing
from typing import Any, NamedTuple

from memlib.base import http
from memlib.base.errors import MemError
from memlib.base.paths import Environment
from memlib.base.record import Json
from memlib.hosts.one_shot import ANTHROPIC_USAGE, Answer, count_tokens
from memlib.llm.settings import MAX_REPLY_TOKENS, Llm

REASONING_TOKENS = 4_000  # OpenAI counts them against the limit of the reply


class _Service(NamedTuple):
    url: str
    key_variable: str
    cheap_model: str


_SERVICES = {
    "anthropic": _Service("https://api.anthropic.com", "ANTHROPIC_API_KEY", "claude-haiku-4-5"),
    "openai": _Service("https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-6-luna"),
}


def _variable(llm: Llm) -> str:
    return llm.key_variable or _SERVICES[llm.provider].key_variable


def api_key(llm: Llm, env: Environment) -> str:
    """It may be empty for the user's own endpoint."""
    key = env.get(_variable(llm), "").strip()
    if (not key and (llm.key_variable or not llm.url)) or not http.is_sendable(key):
        # The setting is not quoted, in case the key itself was put there.
        name = "the variable named in `llm.key_variable`" if llm.key_variable else _variable(llm)
        raise MemError(f"there is no key in {name}", "Export it where your agent starts.", code="provider")
    return key


def _post(llm: Llm, client: http.Client, path: str, request: Json) -> Any:
    where = f"the {llm.provider} endpoint"  # a URL may hold a password
    model = llm.model or _SERVICES[llm.provider].cheap_model
    try:
        reply = client.call("POST", path, json={"model": model} | request)
    except http.NoReplyError as error:
        if error.was_sent:
            message = f"{where} gave no answer in {llm.timeout} seconds"
            raise MemError(message, "Raise `llm.timeout`.", code="provider_timeout") from None
        message = f"cannot reach {where} ({error})"
        raise MemError(message, "Check `llm.url` and the network.", code="provider") from None
    if reply.is_success:
        return reply.json()
    cure = "Check `llm.model` and `llm.url`."
    if reply.status in (401, 403):
        cure = f"Check the key in {_variable(llm)}."
    elif reply.status == 429 or reply.is_server_error:
        cure = "Try again later."
    raise MemError(f"{where} answered {reply.status} ({client.quoted(reply.text)})", cure, code="provider")


def _anthropic(llm: Llm, url: str, key: str, messages: list[Json]) -> Answer:
    url, headers = url.removesuffix("/v1/messages").removesuffix("/v1"), {"anthropic-version": "2023-06-01"}
    with closing(http.Client(url, key, llm.timeout, key_header="x-api-key", headers=headers)) as client:
        reply = _post(llm, client, "/v1/messages", {"max_tokens": MAX_REPLY_TOKENS, "messages": messages})
    text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
    return Answer(text, count_tokens(reply.get("usage"), *ANTHROPIC_USAGE))


def _openai(llm: Llm, url: str, key: str, messages: list[Json]) -> Answer:
    path = "/chat/completions"
    limit = MAX_REPLY_TOKENS + REASONING_TOKENS
    # Other servers often know only the older name for the limit, which OpenAI's newer models refuse.
    older, newer = ({name: limit, "messages": messages} for name in ("max_tokens", "max_completion_tokens"))
    with closing(http.Client(url.removesuffix(path), key, llm.timeout)) as client:
        try:
            reply = _post(llm, client, path, older if llm.url else newer)
        except MemError as error:
            if not llm.url or "max_completion_tokens" not in error.message:
                raise
            reply = _post(llm, client, path, newer)
    text = str(reply["choices"][0]["message"]["content"] or "")
    return Answer(text, count_tokens(reply.get("usage"), "prompt_tokens", "completion_tokens"))


def ask(llm: Llm, prompt: str, env: Environment) -> Answer:
    speak = _anthropic if llm.provider == "anthropic" else _openai
    url = (llm.url or _SERVICES[llm.provider].url).rstrip("/")
    try:
        return speak(llm, url, api_key(llm, env), [{"role": "user", "content": prompt}])
    except (ValueError, LookupError, TypeError):
        raise MemError(
            f"the endpoint's answer is not in the {llm.provider} format", "Check `llm.url`.", code="provider"
        ) from None
