"""Which language model mem may use, and how much."""

from __future__ import annotations

from typing import NamedTuple

from memlib.base.config import Config
from memlib.base.errors import InvalidInputError
from memlib.hosts.one_shot import client_names

_OTHER_PROVIDERS = ("anthropic", "openai", "local")  # than the hosts' own clients
MAX_REPLY_TOKENS = 2_000


class Llm(NamedTuple):
    provider: str
    model: str
    url: str
    key_variable: str
    timeout: int
    daily_tokens: int


def has_provider(config: Config) -> bool:
    return config.text("llm.provider").lower() not in ("", "none")


def read_llm(config: Config) -> Llm:
    provider = config.text("llm.provider").lower()
    providers = (*client_names(), *_OTHER_PROVIDERS)
    if provider not in providers:
        raise InvalidInputError(
            f"{provider[:40]!r} is not a provider" if has_provider(config) else "no language model is set",
            f"Run `mem config set llm.provider NAME` with one of: {', '.join(providers)}.",
            code="no_provider",
        )
    return Llm(
        provider,
        config.text("llm.model"),
        config.text("llm.url"),
        config.text("llm.key_variable"),
        max(config.number("llm.timeout"), 1),
        config.number("llm.daily_tokens"),
    )
