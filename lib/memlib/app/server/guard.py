"""What every request to the server must pass: its Origin, its key and its size."""

from __future__ import annotations

import hmac

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Record

_STATUS = {"no_key": 401, "origin": 403, "too_large": 413, "invalid_input": 400, "not_found": 404}


class Policy(Record):
    key: str
    origins: list[str]
    max_body: int  # bytes


def refusal(error: MemError) -> JSONResponse:
    return JSONResponse(
        {"ok": False, "error": {"code": error.code, "message": error.message, "hint": error.hint}},
        _STATUS.get(error.code, 500),
        {"WWW-Authenticate": "Bearer"} if error.code == "no_key" else None,
    )


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy
        self._origins = {origin.lower().rstrip("/") for origin in policy.origins}
        # A browser's preflight carries no key, so it is answered before the key is asked for.
        self._cors = CORSMiddleware(
            self._with_key, sorted(self._origins), allow_methods=("GET", "POST"), allow_headers=("*",)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        # Only a browser sends an Origin, and the server has no pages, so none is its own.
        if not {origin.lower() for origin in Request(scope).headers.getlist("origin")} <= self._origins:
            error = MemError(
                "that Origin is not allowed", "Start the server with --allow-origin.", code="origin"
            )
            return await refusal(error)(scope, receive, send)
        return await self._cors(scope, receive, send)

    async def _with_key(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            self._check_key(request)
            unread: list[Message] = [{"type": "http.request", "body": await self._body(request)}]
        except MemError as error:
            return await refusal(error)(scope, receive, send)
        except ClientDisconnect:
            return None

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    def _check_key(self, request: Request) -> None:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(
            key.strip().encode(), self._policy.key.encode()
        ):
            raise MemError("the key is missing or wrong", "Send `Authorization: Bearer KEY`.", code="no_key")

    async def _body(self, request: Request) -> bytes:
        """Counted as it arrives, since a request need not state its length."""
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self._policy.max_body:
                raise MemError(
                    f"the request is over the limit of {self._policy.max_body:,} bytes",
                    "Start the server with a larger --max-body.",
                    code="too_large",
                )
        try:
            body.decode()  # the 1.x SDK takes this for its own fault
        except UnicodeDecodeError:
            raise InvalidInputError("the request is not UTF-8 text") from None
        return bytes(body)
