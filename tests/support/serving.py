"""A `mem serve` of the test's own, on loopback, and the official MCP client for it."""

import json
import secrets
from contextlib import asynccontextmanager, contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import ClientSession
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

from support.home import Home
from support.mcp_client import Client


class Server:
    def __init__(self, root, *options, program=("mem",)):
        self.home, self.key, self.port = Home(root), secrets.token_hex(16), 0
        self.headers = {"Authorization": f"Bearer {self.key}"}
        self.key_file, self.log = self.home.root / "key", self.home.root / "serve.log"
        self.key_file.write_text(f"\ufeff{self.key}\r\n")
        self._command = [*program, "--jsonl", "serve", "--key-file", self.key_file, *options]

    def start(self):
        """On the same port as before, if it has run."""
        with self.log.open("a") as log:
            self.process = self.home.start(*self._command, "--port", self.port, stderr=log)
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        self.url = json.loads(line)["url"]
        self.port = int(self.url.rpartition(":")[2])
        self.env = {"MEM_URL": self.url, "MEM_API_KEY": self.key}
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.kill()
        assert "Traceback" not in self.log.read_text()
        assert self.key not in self.log.read_text()

    @contextmanager
    def connect(self):
        @asynccontextmanager
        async def session():
            async with (
                create_mcp_http_client(self.headers) as http,
                streamable_http_client(f"{self.url}/mcp", http_client=http) as streams,
                ClientSession(*streams[:2]) as opened,
            ):
                yield opened

        with start_blocking_portal() as portal, portal.wrap_async_context_manager(session()) as opened:
            yield Client(portal, opened)
