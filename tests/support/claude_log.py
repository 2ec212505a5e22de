"""A Claude Code session that grows turn by turn, in the place where the host would keep it."""

import json

from memlib.base import times


class ClaudeLog:
    def __init__(self, home, session="s1", cwd=None):
        self.session, self.cwd, self.count = session, str(cwd or home.repo), 0
        self.path = home.root / ".claude/projects" / self.cwd.replace("/", "-") / f"{session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def record(self, role, content, time=None):
        self.count += 1
        return {
            "type": role,
            "uuid": f"{self.session}-{self.count}",
            "sessionId": self.session,
            "cwd": self.cwd,
            "gitBranch": "main",
            "timestamp": time or times.now(),
            "message": {"role": role, "content": content},
        }

    def append(self, *records):
        with self.path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return self

    def says(self, prompt, answer="Done.", time=None):
        asked = self.record("user", prompt, time) | {"origin": {"kind": "human"}}
        return self.append(asked, self.record("assistant", [{"type": "text", "text": answer}], time))

    def calls(self, command, time=None):
        call = {"type": "tool_use", "id": f"call-{self.count}", "name": "Bash", "input": {"command": command}}
        self.call_id = call["id"]
        return self.append(self.record("assistant", [call], time))

    def gets(self, output, time=None):
        result = {"type": "tool_result", "tool_use_id": self.call_id, "content": output}
        return self.append(self.record("user", [result], time))
