"""Hold a conversation in a real client, whose model follows a script.

    client = CLIENTS["codex"](home)
    first = client.talk("Note this", client.call("remember", text="Use tabs"))
    client.talk("And now?", resume=first).times_told("Use tabs")

`rig/mock_model.py` describes the replies of a script.
"""

import json
import os
from dataclasses import dataclass

import pytest

from clients.rig import pinned
from clients.rig.isolation import run_isolated
from support.home import CACHE, read_jsonl


@dataclass
class Conversation:
    session: str  # as the client itself reports it
    events: list[dict]  # what the client printed
    requests: list[str]  # the agent's turns as they reached the model; none that came without tools

    def times_told(self, text, request=-1):
        return self.requests[request].count(json.dumps(text)[1:-1])


class Client:
    name: str
    host: str  # mem's name for it
    session_key: str

    def __init__(self, home):
        self.home = home
        self.program = pinned.install(self.name, CACHE / "clients")

    def arguments(self, session):
        """For one prompt without a terminal, in a new session or the given one."""
        raise NotImplementedError

    def call(self, tool, **arguments):
        """The reply with which the model calls one of mem's MCP tools.

        Codex and OpenCode 2.x ask the model before the server has connected, so there the call is retried.
        """
        raise NotImplementedError

    def shell(self, command):
        """The reply with which the model runs a shell command."""
        raise NotImplementedError

    def write(self, path, content):
        """The reply with which the model makes a file through the client's own edit tool."""
        raise NotImplementedError

    def overflow(self):
        """The replies that make the client compact the conversation in the middle of a turn."""
        return [self.shell("true"), self.shell("true") | {"tokens": 990_000}]

    def talk(self, prompt, *script, resume=None, cwd=None, env=None):
        """Fails unless the client succeeds and uses every reply. After the script the model just ends its turn."""
        home, cwd = self.home, cwd or self.home.repo
        log, scratch = home.root / "requests.jsonl", home.root / "tmp"
        scratch.mkdir(exist_ok=True)
        own = {
            "PATH": os.pathsep.join([str(self.program.parent), home.env["PATH"]]),
            "PWD": cwd,
            "SHELL": "/bin/bash",
            "TMPDIR": scratch,  # Codex objects to a HOME inside TMPDIR
        }
        command = [self.program, *self.arguments(resume and resume.session), prompt]
        env = home.env | own | pinned.PINS[self.name].env | (env or {})
        events = read_jsonl(run_isolated(home, command, script, log, cwd=cwd, env=env).stdout)
        return Conversation(
            session=next(event[self.session_key] for event in events if self.session_key in event),
            events=events,
            requests=[json.dumps(entry["body"]) for entry in read_jsonl(log.read_text()) if entry["turn"]],
        )


class Claude(Client):
    name = host = "claude"
    session_key = "session_id"

    def arguments(self, session):
        approvals = ["--permission-mode", "default", "--allowedTools", "Bash,Write,mcp__mem"]
        resume = ["--resume", session] if session else []
        return [*approvals, *resume, "--output-format", "stream-json", "--verbose", "-p"]

    def call(self, tool, **arguments):
        return {"tool": f"mcp__mem__{tool}", "input": arguments}

    def shell(self, command):
        return {"tool": "Bash", "input": {"command": command}}

    def write(self, path, content):
        return {"tool": "Write", "input": {"file_path": str(path), "content": content}}

    def delegate(self, prompt):
        arguments = {"description": "Help", "prompt": prompt, "subagent_type": "general-purpose"}
        return {"tool": "Agent", "input": arguments | {"run_in_background": False}}


class Codex(Client):
    name = host = "codex"
    session_key = "thread_id"

    def __init__(self, home):
        super().__init__(home)
        pinned.point_codex_at_mock(home.root)

    def arguments(self, session):
        # These two flags stand for the trust dialog and the review of hooks.
        trust = ["--trust", "--dangerously-bypass-hook-trust"]
        return ["exec", *trust, "--json", *(["resume", session] if session else [])]

    def call(self, tool, **arguments):
        code = f"text(await tools.mcp__mem__{tool}({json.dumps(arguments)}))"
        return {"tool": "exec", "input": code, "retry_on": f"{tool} is not a function"}

    def shell(self, command):
        return {"tool": "exec", "input": f"text(await tools.exec_command({json.dumps({'cmd': command})}))"}

    def write(self, path, content):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{content}\n*** End Patch"
        return {"tool": "exec", "input": f"text(await tools.apply_patch({json.dumps(patch)}))"}

    def delegate(self, prompt):
        arguments = {"task_name": "help", "message": prompt, "fork_turns": "none"}
        return {"tool": "spawn_agent", "namespace": "collaboration", "input": arguments}


class OpenCode1(Client):
    name = "opencode1"
    host = "opencode"
    session_key = "sessionID"

    def arguments(self, session):
        return ["run", "--format", "json", *(["--session", session] if session else [])]

    def call(self, tool, **arguments):
        return {"tool": f"mem_{tool}", "input": arguments}

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command}}

    def write(self, path, content):
        return {"tool": "write", "input": {"filePath": str(path), "content": content}}

    def overflow(self):
        # The summary follows the template in OpenCode's request for it.
        return [*super().overflow(), {"text": "## Objective\nGo on.", "when": "## Objective"}]

    def delegate(self, prompt):
        """The reply with which the model starts a sub-agent, which takes the replies that follow."""
        return {
            "tool": "task",
            "input": {"description": "Help", "prompt": prompt, "subagent_type": "general"},
        }


class OpenCode2(OpenCode1):
    name = "opencode2"

    def arguments(self, session):
        return [*super().arguments(session), "--standalone"]

    def call(self, tool, **arguments):
        code = f"return await tools.mem.{tool}({json.dumps(arguments)})"
        return {"tool": "execute", "input": {"code": code}, "retry_on": f"Unknown tool 'mem.{tool}'"}

    def shell(self, command):
        return {"tool": "shell", "input": {"command": command}}

    def write(self, path, content):
        return {"tool": "write", "input": {"path": str(path), "content": content}}

    def delegate(self, prompt):
        return {"tool": "subagent", "input": {"description": "Help", "prompt": prompt, "agent": "general"}}


class Copilot(Client):
    name = host = "copilot"
    session_key = "sessionId"

    def arguments(self, session):
        return [*([f"--resume={session}"] if session else []), "--output-format", "json", "-p"]

    def call(self, tool, **arguments):
        return {"tool": f"mem-{tool}", "input": arguments}

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run it"}}

    def write(self, path, content):
        path.parent.mkdir(exist_ok=True)  # its tool makes no folders
        return {"tool": "create", "input": {"path": str(path), "file_text": content}}

    def delegate(self, prompt):
        arguments = {"name": "help", "description": "Help", "prompt": prompt, "mode": "sync"}
        return {"tool": "task", "input": arguments | {"agent_type": "general-purpose"}}


class Gemini(Client):
    name = host = "gemini"
    session_key = "session_id"

    def __init__(self, home):
        super().__init__(home)
        pinned.keep_gemini_offline(home.root)
        home.env["PATH"] += os.pathsep + os.path.dirname(pinned.NODE)

    def arguments(self, session):
        return ["--yolo", *(["--resume", session] if session else []), "-o", "stream-json", "-p"]

    def call(self, tool, **arguments):
        # It offers its model this argument with every tool, and passes it on.
        return {"tool": f"mcp_mem_{tool}", "input": arguments | {"wait_for_previous": True}}

    def shell(self, command):
        return {"tool": "run_shell_command", "input": {"command": command}}

    def write(self, path, content):
        return {"tool": "write_file", "input": {"file_path": str(path), "content": content}}


CLIENTS = {client.name: client for client in (Claude, Codex, OpenCode1, OpenCode2)}
# To keep the suite short, the last two take only the tests that ask for them.
EVERY_CLIENT = CLIENTS | {client.name: client for client in (Copilot, Gemini)}
in_every_client = pytest.mark.parametrize("client", EVERY_CLIENT, indirect=True)
