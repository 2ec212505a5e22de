"""Conversations made of shell calls and edits, put straight into the archive."""

import io

from memlib.base import times
from support.home import jsonl


def fails(command, output):
    return {"tool": "Bash", "text": command, "output": f"Exit code 1\n{output}", "failed": True}


def runs(command, output="done"):
    """It reports success, whatever it prints."""
    return {"tool": "Bash", "text": command, "output": output}


def edits(path):
    return {"tool": "Edit", "text": "{}", "output": "Updated", "files": [path]}


NO_PYTHON = (
    fails("python tools/report.py", "zsh: command not found: python"),
    runs("python3 tools/report.py"),
)
NO_NPM = (fails("npm install", "ERROR: This project is configured to use pnpm"), runs("pnpm install"))


class Archive:
    def __init__(self, mem, start=-3600):
        self.mem, self.clock, self.sessions = mem, start, 0

    def talk(self, *calls, session=None, scope=None):
        """Returns the conversation's name. Each turn comes a second after the last."""
        self.sessions += 1
        session = session or f"talk-{self.sessions}"
        turns = [{"role": "user", "text": "Go on"}, *calls, {"role": "assistant", "text": "Done."}]
        records = []
        for turn in turns:
            self.clock += 1
            where = {"session": session, "id": str(self.clock), "time": times.now(self.clock)}
            records.append({"role": "tool"} | where | turn)
        self.mem.session_import(io.BufferedReader(io.BytesIO(jsonl(records).encode())), scope=scope)
        return session

    def twice(self, *calls):
        return [self.talk(*calls), self.talk(*calls)]

    def states(self):
        return [each.state for each in self.mem.pitfalls(everything=True)]
