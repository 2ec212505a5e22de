"""Sessions to distil, and stand-ins for the models that do it."""

import json
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memlib.base import times
from memlib.hosts.transcripts.types import RawTurn
from memlib.memories.scopes import scope_to_write
from memlib.sessions import archive
from memlib.upkeep.distill.run import after_capture
from support.home import workspace_in

TALK = [
    ("user", "Stop using npm here, we have moved to pnpm."),
    ("assistant", "Switched the scripts to pnpm."),
]
PNPM = "Install packages with pnpm, not npm."


def note(text=PNPM, kind="convention", turns=(1,), supersedes=()):
    return {"kind": kind, "text": text, "turns": list(turns), "supersedes": list(supersedes)}


def reply(*notes, summary=""):
    return json.dumps({"summary": summary, "memories": notes})


def configure(home, **settings):
    home.data.mkdir(exist_ok=True, mode=0o700)
    lines = (f"llm.{key} = {json.dumps(value)}\n" for key, value in settings.items())
    (home.data / "config.toml").write_text("".join(lines))


def capture(home, turns=TALK, session="s1", *, start=0, age=0, ended=None):
    """Each turn is a role, a text and perhaps more fields. With `ended` given, it is queued as a hook's would be."""
    raw = [
        RawTurn(f"u{number}", role, text, times.now(-age), **dict(*more))
        for number, (role, text, *more) in enumerate(turns, start)
    ]
    with closing(workspace_in(home.repo)) as workspace:
        heading = archive.Heading(
            "claude", session, scope_to_write(workspace), str(home.repo), str(home.repo)
        )
        prepared = archive.prepare(workspace, heading, raw, times.now())
        archive.store(workspace.db, prepared)
        if ended is not None:
            after_capture(
                workspace, workspace.db.value("SELECT n FROM sessions WHERE id = ?", (session,)), ended
            )
    return [row.id for row in prepared.rows]


def stand_in(home, name, code):
    """A program on the home's PATH, written in Python."""
    path = home.root / "stand-ins" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{sys.executable}\nimport json, os, subprocess, sys, time\n{code}\n")
    path.chmod(0o755)
    home.env["PATH"] = f"{path.parent}:{home.env['PATH']}"


class Endpoint(ThreadingHTTPServer):
    """Speaks both APIs on loopback. An answer is a text, a function that gives one, or a status and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers = []  # the last is given again and again
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return [body["messages"][0]["content"] for _, _, body in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, request))
        answers = self.server.answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        answer = answer() if callable(answer) else answer
        if isinstance(answer, tuple):
            status, body = answer
        elif self.path == "/v1/messages":
            content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": answer}]
            status, body = 200, {"content": content, "usage": {"input_tokens": 2900, "output_tokens": 100}}
        else:
            usage = {"prompt_tokens": 2900, "completion_tokens": 100}
            status, body = 200, {"choices": [{"message": {"content": answer}}], "usage": usage}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
