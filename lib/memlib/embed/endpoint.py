"""An OpenAI-compatible embeddings endpoint: how a choice of model names one, and one request to it."""

from __future__ import annotations

import json
import os
import re
import time
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from memlib.base.errors import ModelError
from memlib.base.record import Json
from memlib.base.redaction import MARKER, redact
from memlib.base.text import one_line

if TYPE_CHECKING:
    import httpx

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
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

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

    def _key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip() if self.key_variable else ""
        if self.key_variable and not (key and key.isascii() and key.isprintable()):
            name = self.key_variable if self.key_variable.isupper() else "the variable that was named"
            raise failure(f"there is no key in {name}", "Export it where mem and your agent start.")
        return key

    def post(self, request: Json, patience: Patience) -> Any:
        """The decoded reply. A busy endpoint is asked again, for as long as patience lasts."""
        key, left = self._key(), patience.pause_seconds
        for tried in range(1, MAX_TRIES + 1):
            response, body = self._send(request, key, patience.answer_seconds)
            if response.is_success:
                return json.loads(body)
            asked = response.headers.get("retry-after", "")
            pause = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 2.0 ** (tried - 1)
            passing = response.status_code in _PASSING and "insufficient_quota" not in body
            if not passing or pause > left or tried == MAX_TRIES:
                break
            time.sleep(pause)
            left -= pause
        said = one_line(redact(_complaint(body).replace(key, MARKER) if key else _complaint(body))[0], 200)
        raise failure(
            f"{self.url} answered {response.status_code} ({said or response.reason_phrase})",
            "Try again later." if passing else self._cure(response.status_code),
        )

    def _send(self, request: Json, key: str, seconds: float) -> tuple[httpx.Response, str]:
        import httpx

        body, deadline = bytearray(), time.monotonic() + seconds
        try:
            with httpx.stream(
                "POST",
                self.url + "/embeddings",
                headers={"Content-Type": "application/json"}
                | ({"Authorization": f"Bearer {key}"} if key else {}),
                content=json.dumps({"model": self.name} | request),
                timeout=seconds,
                trust_env=not self.is_local,  # a proxy must not see what was meant to stay here
            ) as response:
                for piece in response.iter_bytes():
                    body += piece
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("the reply trickles")
                    if len(body) > MAX_REPLY_BYTES:
                        raise failure(f"the reply of {self.url} is too large", "Check the URL.")
        except httpx.TimeoutException:
            raise failure(f"{self.url} gave no answer in {seconds:g} seconds", "Try again later.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise failure(
                f"cannot reach {self.url} ({type(error).__name__})", "Check the server and the network."
            ) from None
        return response, body.decode(errors="replace")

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
    except (ValueError, LookupError, TypeError, RecursionError):
        return body
