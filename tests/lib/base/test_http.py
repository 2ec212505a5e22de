import socket
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from memlib.base import http

KEY = "plain words as a key"


class Echo(BaseHTTPRequestHandler):
    """Redirects every request, and quotes its key."""

    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(307)
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", "1.5")
        self.end_headers()
        self.wfile.write(f"refused\n{self.headers['Authorization']}".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Echo) as started:
        started.paths = []
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield started
        started.shutdown()


def client_for(port, seconds=10):
    return closing(http.Client(f"http://127.0.0.1:{port}/v1/", KEY, seconds, use_proxy=False))


def test_the_key_follows_no_redirect_and_is_not_quoted(server):
    with client_for(server.server_port) as client:
        reply = client.call("GET", "/items")
    assert (server.paths, reply.status, reply.retry_after) == (["/v1/items"], 307, 1.5)
    assert KEY in reply.text
    assert client.quoted(reply.text) == f"refused Bearer {http.MARKER}"


def test_a_reply_over_the_limit_is_refused(server):
    with client_for(server.server_port) as client, pytest.raises(http.TooLargeError):
        client.call("GET", "items", max_bytes=5)


def test_silence_is_told_from_a_refused_connection():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with client_for(silent.getsockname()[1], 0.2) as client:
            with pytest.raises(http.NoReplyError) as refused:
                client.call("GET", "items")
            silent.listen()
            with pytest.raises(http.NoReplyError) as unanswered:
                client.call("GET", "items")
    assert not refused.value.was_sent
    assert (unanswered.value.timed_out, unanswered.value.was_sent) == (True, True)
