"""Taking a port, for `mem serve` and `mem ui`."""

from __future__ import annotations

import socket

from memlib.base.errors import MemError


def listen(host: str, port: int, hint: str) -> socket.socket:
    if not host.strip():  # an unset variable in a script must not open it to every network
        raise MemError("--host is empty", "Leave it out, or name an address.", code="invalid_input")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise MemError(
            f"cannot listen on {host}, port {port}: {(error.strerror or str(error)).partition(' (')[0]}", hint
        ) from None
