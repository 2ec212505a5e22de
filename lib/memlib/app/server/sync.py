"""The server's side of sync."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from http import HTTPStatus

import anyio
import anyio.to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from memlib.app.admin.redact import carry_out_received
from memlib.app.server.guard import refusal
from memlib.app.server.tools import confined_workspace
from memlib.base.errors import InvalidInputError, explain
from memlib.base.paths import Environment
from memlib.base.record import Json
from memlib.exchange import records
from memlib.exchange.remote.lines import changed_records, merge_lines
from memlib.exchange.remote.marks import note_receipt, receipt_for
from memlib.store import redactions
from memlib.store.workspace import Workspace

CHUNK_BYTES = 1 << 18
MAX_CURSOR_BYTES = 200_000
MAX_REDACTIONS_BYTES = 2_000_000
MAX_READERS = 4


def _object(body: bytes, most_bytes: int = MAX_CURSOR_BYTES) -> Json:
    try:
        value = json.loads(body) if len(body) <= most_bytes else None
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InvalidInputError("the request is not a small JSON object")
    return value


def _store_id(client: str) -> str:
    if not re.fullmatch(r"[0-9a-z]{1,64}", client):
        raise InvalidInputError("that is not a store's id")
    return client


def _receipt(workspace: Workspace, _: bytes, client: str) -> Response:
    return JSONResponse({"cursor": receipt_for(workspace.db, _store_id(client))})


def _leave_receipt(workspace: Workspace, body: bytes, client: str) -> Response:
    note_receipt(workspace.db, _store_id(client), _object(body).get("cursor"))
    return JSONResponse({})


def _take_records(workspace: Workspace, body: bytes) -> Response:
    """The good ones are stored in any case. The status is an error's if any is bad, so that no client misses it."""
    refused: list[str] = []
    changed = merge_lines(workspace, body.splitlines(), refused)
    if not refused:
        return JSONResponse({"changed": changed})
    error = {"code": InvalidInputError.code, "message": refused[0], "hint": "The other records were stored."}
    return JSONResponse({"ok": False, "error": error, "changed": changed}, HTTPStatus.BAD_REQUEST)


def _trade_redactions(workspace: Workspace, body: bytes) -> Response:
    redactions.receive(workspace.db, _object(body, MAX_REDACTIONS_BYTES))
    carry_out_received(workspace)
    return JSONResponse(redactions.to_share(workspace.db))


def _give_changes(workspace: Workspace, body: bytes) -> Response:
    """Through a file, so that a slow client holds no transaction open, and can tell a reply that was cut off."""
    asked, cursor = _object(body), records.cursor(workspace.db)
    file = tempfile.TemporaryFile(dir=os.path.dirname(workspace.db.path))  # noqa: SIM115
    refused: list[str] = []
    for record in changed_records(
        workspace, asked.get("since"), refused, sessions=bool(asked.get("sessions"))
    ):
        file.write(json.dumps(record).encode() + b"\n")
    heading = json.dumps({"cursor": cursor, "refused": refused}).encode() + b"\n"

    def chunks() -> Iterator[bytes]:
        with file:
            yield heading
            file.seek(0)
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    headers = {"Content-Length": str(len(heading) + file.tell())}
    return StreamingResponse(chunks(), headers=headers, media_type="application/jsonl")


def sync_routes(db: str, env: Environment) -> list[Route]:
    # Writers queue here, where waiting is free, and not at the database, where it times out.
    readers, writer = anyio.Semaphore(MAX_READERS), anyio.Semaphore(1)

    def route(method: str, path: str, handle: Callable[..., Response], turn: anyio.Semaphore) -> Route:
        def answer(body: bytes, names: Json) -> Response:
            try:
                with closing(confined_workspace(db, env)) as workspace:
                    return handle(workspace, body, **names)
            except Exception as error:
                return refusal(explain(error))

        async def endpoint(request: Request) -> Response:
            body = await request.body()
            async with turn:
                return await anyio.to_thread.run_sync(answer, body, request.path_params)

        return Route(path, endpoint, methods=[method])

    return [
        route("GET", "/receipts/{client}", _receipt, readers),
        route("PUT", "/receipts/{client}", _leave_receipt, writer),
        route("POST", "/records", _take_records, writer),
        route("POST", "/redactions", _trade_redactions, writer),
        route("POST", "/changes", _give_changes, readers),
    ]
