"""What every request must pass, so that only the user who started `mem ui` gets in."""

from __future__ import annotations

import hmac
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memlib.app.ui.rendering import error_page
from memlib.base.errors import MemError

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under `no-referrer`, a form would send no Origin
    "X-Content-Type-Options": "nosniff",
}
MAX_FORM_BYTES = 16_000_000  # the longest memory as it was and as it is, with every byte escaped
_HINT = "Open the address that `mem ui` printed in your terminal. Each run has a new key."


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


class Keys:
    def __init__(self) -> None:
        self.printed, self.cookie = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        # Other users can read the command line that starts the browser, so its key works only once.
        self.for_browser = secrets.token_urlsafe(24)

    def accept(self, key: str) -> bool:
        if _same(key, self.for_browser):
            self.for_browser = secrets.token_urlsafe(24)
            return True
        return _same(key, self.printed)


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys, port: int) -> None:
        self._app, self._keys = app, keys
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._cookie = f"mem-ui-{port}"  # a browser shares cookies among a host's ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            answer = self._answerer(Request(scope))
        except MemError as error:
            answer = error_page(error)
        await answer(scope, receive, send_with_headers)

    def _answerer(self, request: Request) -> ASGIApp:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts:  # another site's name, pointed at this machine
            raise MemError("this page is not served under that name", _HINT, code="forbidden")
        if request.method == "GET" and request.scope["path"].startswith("/static/"):
            return self._app  # it holds nothing of the user's, and a refusal needs its styles
        _check_sender(request, f"http://{host}")
        if request.method == "GET" and self._keys.accept(request.query_params.get("key", "")):
            return self._let_in()
        if not _same(request.cookies.get(self._cookie, ""), self._keys.cookie):
            raise MemError("this browser has no key to the page", _HINT, code="no_key")
        length = request.headers.get("content-length", "")
        if request.method == "POST" and not (length.isdecimal() and int(length) <= MAX_FORM_BYTES):
            raise MemError(
                f"a form must state its size, and be under {MAX_FORM_BYTES:,} bytes", code="too_large"
            )
        return self._app

    def _let_in(self) -> Response:
        response = RedirectResponse("/", 303)
        response.set_cookie(self._cookie, self._keys.cookie, httponly=True, samesite="strict")
        return response


def _check_sender(request: Request, own_origin: str) -> None:
    """A page on another port of this machine is the same site, so the cookie alone proves too little."""
    origin = request.headers.get("origin", own_origin if request.method in ("GET", "HEAD") else None)
    if origin != own_origin or request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise MemError("the request came from another page, so it was refused", _HINT, code="forbidden")
