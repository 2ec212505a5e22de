"""The Anthropic API, and endpoints that speak OpenAI's chat completions."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.base.redaction import MARKER, redact
from memlib.base.text import one_line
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


def api_key(llm: Llm) -> str:
    """It may be empty for the user's own endpoint."""
    key = os.environ.get(_variable(llm), "").strip()
    if (not key and (llm.key_variable or not llm.url)) or not (key.isascii() and key.isprintable()):
        # The setting is not quoted, in case the key itself was put there.
        name = "the variable named in `llm.key_variable`" if llm.key_variable else _variable(llm)
        raise MemError(f"there is no key in {name}", "Export it where your agent starts.", code="provider")
    return key


def _post(llm: Llm, path: str, headers: dict[str, str], request: Json) -> Any:
    import httpx

    service, key = _SERVICES[llm.provider], api_key(llm)
    url = (llm.url or service.url).rstrip("/").removesuffix(path)
    if llm.provider == "anthropic":
        url = url.removesuffix("/v1")
    where = f"the {llm.provider} endpoint"  # a URL may hold a password
    request = {"model": llm.model or service.cheap_model} | request
    try:
        response = httpx.post(url + path, headers=headers, json=request, timeout=llm.timeout)
    except httpx.ReadTimeout:
        raise MemError(
            f"{where} gave no answer in {llm.timeout} seconds",
            "Raise `llm.timeout`.",
            code="provider_timeout",
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise MemError(
            f"cannot reach {where} ({type(error).__name__})",
            "Check `llm.url` and the network.",
            code="provider",
        ) from None
    if not response.is_success:
        said = one_line(redact(response.text.replace(key, MARKER) if key else response.text)[0], 200)
        cure = "Check `llm.model` and `llm.url`."
        if response.status_code in (401, 403):
            cure = f"Check the key in {_variable(llm)}."
        elif response.status_code == 429 or response.is_server_error:
            cure = "Try again later."
        raise MemError(f"{where} answered {response.status_code} ({said})", cure, code="provider")
    return response.json()


def _anthropic(llm: Llm, messages: list[Json]) -> Answer:
    headers = {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if (key := api_key(llm)) else {})
    reply = _post(llm, "/v1/messages", headers, {"max_tokens": MAX_REPLY_TOKENS, "messages": messages})
    text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
    return Answer(text, count_tokens(reply.get("usage"), *ANTHROPIC_USAGE))


def _openai(llm: Llm, messages: list[Json]) -> Answer:
    headers = {"Authorization": f"Bearer {key}"} if (key := api_key(llm)) else {}
    limit = MAX_REPLY_TOKENS + REASONING_TOKENS
    # Other servers often know only the older name for the limit, which OpenAI's newer models refuse.
    older, newer = ({name: limit, "messages": messages} for name in ("max_tokens", "max_completion_tokens"))
    try:
        reply = _post(llm, "/chat/completions", headers, older if llm.url else newer)
    except MemError as error:
        if not llm.url or "max_completion_tokens" not in error.message:
            raise
        reply = _post(llm, "/chat/completions", headers, newer)
    text = str(reply["choices"][0]["message"]["content"] or "")
    return Answer(text, count_tokens(reply.get("usage"), "prompt_tokens", "completion_tokens"))


def ask(llm: Llm, prompt: str) -> Answer:
    speak = _anthropic if llm.provider == "anthropic" else _openai
    try:
        return speak(llm, [{"role": "user", "content": prompt}])
    except (ValueError, LookupError, TypeError):
        raise MemError(
            f"the endpoint's answer is not in the {llm.provider} format", "Check `llm.url`.", code="provider"
        ) from None
