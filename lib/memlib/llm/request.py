"""One request to whichever provider is set, within the daily cap."""

from __future__ import annotations

from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.hosts import one_shot
from memlib.hosts.one_shot import Answer
from memlib.llm import apis, budget, local
from memlib.llm.settings import MAX_REPLY_TOKENS, Llm
from memlib.store.activity import estimate_tokens
from memlib.store.workspace import Workspace


def check_ready(workspace: Workspace, llm: Llm) -> None:
    """Raise what can be known to be wrong without a request."""
    if llm.provider in one_shot.client_names():
        one_shot.find_client(llm.provider, workspace.env)
    elif llm.provider == "local":
        local.model_file(llm)
    else:
        apis.api_key(llm, workspace.env)


def generate(workspace: Workspace, llm: Llm, prompt: str, schema: Json) -> Answer:
    """Only a local model is held to `schema`, so the caller checks the reply."""
    db, reserved = workspace.db, estimate_tokens(prompt) + MAX_REPLY_TOKENS
    day = budget.reserve(db, reserved, llm.daily_tokens)
    try:
        if llm.provider in one_shot.client_names():
            answer = one_shot.ask(
                llm.provider, prompt, llm.model, workspace.paths.cache, llm.timeout, workspace.env
            )
        elif llm.provider == "local":
            answer = local.ask(llm, prompt, schema)
        else:
            answer = apis.ask(llm, prompt, workspace.env)
    except MemError as error:
        if error.code != "provider_timeout":  # which may well have been billed
            budget.charge(db, day, -reserved)
        raise
    tokens = answer.tokens or estimate_tokens(prompt + answer.text)
    budget.charge(db, day, tokens - reserved)
    return Answer(answer.text, tokens)
