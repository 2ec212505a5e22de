"""An OpenAI-compatible embeddings endpoint: how a choice of model names one, and one request to it."""

from __future__ import annotations

import json
import re
import time
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from memlib.base import http
from memlib.base.errors import ModelError
from memlib.base.paths import Environment
from memlib.base.record import Json

MAX_REPLY_BYTES = 32 << 20  # a full batch of the widest vectors takes a fifth of this
MAX_TRIES = 4
_PASSING = (429, 500, 502, 503, 504)
_USAGE = "Run `mem model use URL --name MODEL`, with `--key-variable VARIABLE` if it needs a key."


class Patience(NamedTuple):
    answer_seconds: float
    pause_seconds: float  # in all, between tries


PATIENT = Patience(60, 30)  # Ollama may have to load the model first
HASTY = Patience(10, 2)  # someone is waiting, and words will do


def failure(message: str, hint: str) -> ModelError:
    return ModelError(message, hint, code="endpoint")


class Endpoint(NamedTuple):
    """It is spelt as one setting, so that a key can never be paired with another URL."""

    url: str
    name: str
    key_variable: str

    @classmethod
    def read(cls, choice: str) -> Endpoint:
        url, _, fragment = choice.partition("#")
        fields = dict(parse_qsl(fragment))
        return cls(
            url.rstrip("/").removesuffix("/embeddings"),
            fields.get("name", ""),
            fields.get("key_variable", ""),
        )

    @property
    def choice(self) -> str:
        fields = {"name": self.name} | ({"key_variable": self.key_variable} if self.key_variable else {})
        return f"{self.url}#{urlencode(fields, safe='/:')}"

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in http.LOCAL_HOSTS

    def check(self) -> None:
        """Nothing is quoted, in case a key was put there."""
        try:
            parts = urlsplit(self.url)
            sound = bool(parts.hostname) and parts.port != 0
        except ValueError:
            sound = False
        if not sound:
            raise failure("the endpoint's URL is not valid", _USAGE)
        if "@" in parts.netloc or parts.query:
            raise failure("the endpoint's URL may hold no password or query, as it is stored", _USAGE)
        if not self.name:
            raise failure("an endpoint needs the name of a model", _USAGE)
        if not re.fullmatch(r"([A-Za-z_]\w*)?", self.key_variable):
            raise failure("`--key-variable` takes the name of a variable, not the key", _USAGE)

    def _key(self, env: Environment) -> str:
        key = env.get(self.key_variable, "").strip() if self.key_variable else ""
        if self.key_variable and not (key and http.is_sendable(key)):
            name = self.key_variable if self.key_variable.isupper() else "the variable that was named"
            raise failure(f"there is no key in {name}", "Export it where mem and your agent start.")
        return key

    def post(self, request: Json, patience: Patience, env: Environment) -> Any:
        """The decoded reply. A busy endpoint is asked again, for as long as patience lasts."""
        seconds, left = patience.answer_seconds, patience.pause_seconds
        # A proxy must not see what was meant to stay here.
        with closing(http.Client(self.url, self._key(env), seconds, use_proxy=not self.is_local)) as client:
            for tried in range(1, MAX_TRIES + 1):
                reply = self._send(client, request, seconds)
                if reply.is_success:
                    return json.loads(reply.text)
                pause = 2.0 ** (tried - 1) if reply.retry_after is None else reply.retry_after
                passing = reply.status in _PASSING and "insufficient_quota" not in reply.text
                if not passing or pause > left or tried == MAX_TRIES:
                    break
                time.sleep(pause)
                left -= pause
        raise failure(
            f"{self.url} answered {reply.status} ({client.quoted(_complaint(reply.text)) or reply.reason})",
            "Try again later." if passing else self._cure(reply.status),
        )

    def _send(self, client: http.Client, request: Json, seconds: float) -> http.Reply:
        # httpx's own JSON would fail on a lone surrogate.
        body, headers = json.dumps({"model": self.name} | request), {"Content-Type": "application/json"}
        try:
            return client.call("POST", "embeddings", content=body, headers=headers, max_bytes=MAX_REPLY_BYTES)
        except http.TooLargeError:
            raise failure(f"the reply of {self.url} is too large", "Check the URL.") from None
        except http.NoReplyError as error:
            if error.timed_out:
                raise failure(
                    f"{self.url} gave no answer in {seconds:g} seconds", "Try again later."
                ) from None
            raise failure(f"cannot reach {self.url} ({error})", "Check the server and the network.") from None

    def _cure(self, status: int) -> str:
        if status in (401, 403):
            return f"Check the key in {self.key_variable}." if self.key_variable else _USAGE
        if status == 429:
            return "Check the account's quota."
        return "Check the model's name, and the URL, which usually ends in /v1."


def _complaint(body: str) -> str:
    """OpenAI and Ollama explain in `error.message`, and Voyage in `detail`."""
    try:
        reply = json.loads(body)
        return str(reply["detail"] if "detail" in reply else reply["error"]["message"])
    except http.MALFORMED:
        return body
