"""A GGUF chat model, run in this process by llama.cpp."""

from __future__ import annotations

import os
import time
from contextlib import closing
from typing import Any

from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.hosts.one_shot import Answer
from memlib.llm.settings import MAX_REPLY_TOKENS, Llm

CONTEXT_TOKENS = 16_384  # the most; a request gets only what it needs
_TEMPLATE_TOKENS = 256
_CURE = "Set `llm.model` to the full path of a GGUF chat model."


def model_file(llm: Llm) -> str:
    path = os.path.expanduser(llm.model)
    if not (os.path.isabs(path) and os.path.isfile(path)):  # the worker runs in another folder
        raise MemError(f"there is no model file at {llm.model!r}", _CURE, code="provider")
    with open(path, "rb") as file:
        if file.read(4) != b"GGUF":  # older releases of llama_cpp answer this with a traceback
            raise MemError(f"cannot run {path}: it is not a GGUF file", _CURE, code="provider")
    return path


def ask(llm: Llm, prompt: str, schema: Json) -> Answer:
    """Sampling is held to `schema`, without which small models seldom write valid JSON."""
    from llama_cpp import Llama

    path = model_file(llm)
    context = min(len(prompt.encode()) + _TEMPLATE_TOKENS + MAX_REPLY_TOKENS, CONTEXT_TOKENS)
    threads = max((os.cpu_count() or 1) // 2, 1)  # on busy cores, more only wait on each other
    deadline, pieces = time.monotonic() + llm.timeout, []
    try:
        model = Llama(path, n_ctx=context, n_threads=threads, n_threads_batch=threads, verbose=False)
        with closing(model):
            chunks: Any = model.create_chat_completion(
                [{"role": "user", "content": prompt}],
                response_format={"type": "json_object", "schema": schema},
                max_tokens=MAX_REPLY_TOKENS,
                repeat_penalty=1.1,
                seed=int.from_bytes(os.urandom(3)),  # or a retry would give the same reply
                stream=True,
            )
            for chunk in chunks:
                pieces.append(chunk["choices"][0]["delta"].get("content") or "")
                if time.monotonic() > deadline:  # other jobs are waiting
                    raise MemError(
                        f"the local model did not finish in {llm.timeout} seconds",
                        "Raise `llm.timeout`, or set another `llm.model`.",
                        code="provider_timeout",
                    )
            return Answer("".join(pieces), model.n_tokens)
    except (ValueError, RuntimeError) as error:
        raise MemError(f"cannot run {path}: {error}", _CURE, code="provider") from None
