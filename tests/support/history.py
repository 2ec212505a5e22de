"""A repository with a past, and sessions that are told of it, all in this process."""

import json
import os
from contextlib import closing

import memlib
from memlib.app.gate.answer import answer_call
from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.code.index.run import index_now
from memlib.history.run import update_now
from support.home import jsonl, workspace_in
from support.hooks import Session, context_of

LIMIT = "def downtime_minutes(gap):\n    limit = {}\n    return min(gap, limit) / 60\n\n\n"
LIMIT += "def label(site):\n    return site.name\n"
REASON = "Cap a gap at 60 seconds\n\n"
REASON += "The probe sleeps between rounds, so a longer gap must not count, because it is not an outage."


class Past:
    def __init__(self, home, root=None):
        self.home, self.root, self.chats = home, root or home.repo, 0

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def git(self, *arguments):
        return self.home.git(*arguments, cwd=self.root)

    def commit(self, message, files):
        for path, text in files.items():
            self.write(path, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")[:12]

    def decide(self):
        self.commit("Start", {"uptime/gaps.py": LIMIT.format(300)})
        return self.commit(REASON, {"uptime/gaps.py": LIMIT.format(60)})

    def chat(self, *turns, day="2026-03-01"):
        """Strings take turns between the user and the agent. A dictionary is a turn's own fields."""
        self.chats += 1
        records, speakers = [], 0
        for number, turn in enumerate(turns):
            if isinstance(turn, str):
                turn = {"role": "assistant" if speakers % 2 else "user", "text": turn}
                speakers += 1
            records.append(
                {"session": f"chat{self.chats}", "id": str(number), "time": f"{day}T10:{number:02}:00Z"}
                | turn
            )
        (self.home.root / "chat.jsonl").write_text(jsonl(records))
        with memlib.open(self.root) as mem:
            mem.session_import(self.home.root / "chat.jsonl")
        return f"chat{self.chats}"

    def index(self):
        with closing(workspace_in(self.root)) as workspace:
            index_now(workspace)
            update_now(workspace)

    def agent(self, name="s1", host="claude"):
        return Agent(Session(self.home, name, host, self.root), self.root)


def edit_turn(path, old, new):
    given = {"file_path": path, "old_string": old, "new_string": new}
    return {"role": "tool", "tool": "Edit", "text": json.dumps(given), "files": [path]}


class Agent:
    def __init__(self, session, root):
        self.session, self.root = session, root

    def send(self, name, answer=answer_event, **fields):
        event = self.session.payload(name, **fields).encode()
        said = answer(Delivery(self.session.host, event, os.environ | {"MEM_DEBUG": "1"}))
        return context_of(json.loads(said or "{}"))

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def call(self, tool, **given):
        return self.send("PostToolUse", tool_name=tool, tool_input=given, tool_response={})

    def read(self, path):
        return self.call("Read", file_path=str(self.root / path))

    def edit(self, path, old, new):
        file = self.root / path
        file.write_text(file.read_text().replace(old, new))
        return self.call("Edit", file_path=str(file), old_string=old, new_string=new)

    def before_edit(self, path, old, new):
        given = {"file_path": str(self.root / path), "old_string": old, "new_string": new}
        return self.send("PreToolUse", answer_call, tool_name="Edit", tool_input=given)
