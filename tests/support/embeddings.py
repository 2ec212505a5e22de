"""An OpenAI-compatible embeddings endpoint on loopback, which serves a local model's real vectors."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memlib.embed.catalog import place_of
from memlib.embed.model import load_model
from support.home import MINILM, MODEL_PATHS

MAX_TEXTS = 32  # Text Embeddings Inference's default


@cache
def _vector(model, text):
    return load_model(place_of(model, MODEL_PATHS)).embed_queries([text])[0].tolist()


class Embeddings(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.model, self.key = MINILM, None
        self.is_gemini = False
        self.requests = []
        self.next_replies = []  # each a status, a body and headers
        self.state = "up"  # or down, or hanging
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def reply_to(self, path, authorization, request):
        if self.next_replies:
            return self.next_replies.pop(0)
        if path != "/v1/embeddings":
            return 404, "404 page not found", {}
        if self.key and authorization != f"Bearer {self.key}":
            return 401, {"error": {"message": f"Wrong key: {authorization}"}}, {}
        texts = request["input"]
        if not 0 < len(texts) <= MAX_TEXTS or not all(texts):
            return 400, {"detail": "The input is not acceptable"}, {}
        data = [{"index": at, "embedding": _vector(self.model, text)} for at, text in enumerate(texts)]
        if self.is_gemini:
            del data[0]["index"]
            return 200, {"object": "list", "data": data}, {}
        return 200, {"object": "list", "data": data[::-1]}, {}  # only `index` gives the order


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.server.state == "hanging":
            self.server.stopping.wait()
        elif self.server.state == "up":
            status, body, headers = self.server.reply_to(self.path, self.headers["Authorization"], request)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
