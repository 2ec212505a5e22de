"""Sending events to `mem hook` as a host would."""

import json


class Session:
    def __init__(self, home, session="s1", host="claude", cwd=None):
        self.home, self.id, self.host, self.cwd = home, session, host, cwd or home.repo
        self.turn = 0
        self.defaults = {}

    def payload(self, name, **fields):
        self.turn += 1
        common = {
            "hook_event_name": name,
            "session_id": self.id,
            "cwd": str(self.cwd),
            "prompt_id": self.turn,
        }
        if self.host == "cursor":
            common = {
                "hook_event_name": name,
                "conversation_id": self.id,
                "generation_id": self.turn,
                "cursor_version": "1",
                "workspace_roots": [str(self.cwd)],
            }
        return json.dumps(common | self.defaults | fields)

    def deliver(self, payload, **options):
        done = self.home.mem("hook", "--host", self.host, stdin=payload, cwd=self.home.root, **options)
        assert done.stderr == ""
        return json.loads(done.stdout) if done.stdout else {}

    def send(self, name, **fields):
        return self.deliver(self.payload(name, **fields))

    def start(self, source="startup"):
        return context_of(self.send("SessionStart", source=source))

    def prompt(self, text, **fields):
        name = "beforeSubmitPrompt" if self.host == "cursor" else "UserPromptSubmit"
        return context_of(self.send(name, prompt=text, **fields))


def context_of(reply):
    nested = reply.get("hookSpecificOutput", {}).get("additionalContext")
    return nested or reply.get("additional_context") or reply.get("context") or ""
