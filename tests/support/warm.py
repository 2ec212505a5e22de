"""The two processes that answer hooks warm, spoken to as their hosts do."""

import json
import re
from contextlib import contextmanager

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "claude-code", "version": "1"},
}


class Door:
    def __init__(self, process):
        self.process, self.count = process, 0

    def write(self, message):
        self.process.stdin.write(json.dumps(message) + "\n")
        self.process.stdin.flush()

    def begin(self, message):
        self.count += 1
        self.write(message | {"id": self.count})
        return self.count

    def exchange(self, message):
        number = self.begin(message)
        return next(reply for reply in map(json.loads, self.process.stdout) if reply.get("id") == number)


class Server(Door):
    """`mem-mcp`, called by the hooks in the project's settings for Claude Code."""

    def __init__(self, process, settings):
        super().__init__(process)
        self.inputs = {
            event: handler["input"]
            for event, groups in json.loads(settings.read_text())["hooks"].items()
            for group in groups
            for handler in group["hooks"]
            if handler["type"] == "mcp_tool"
        }
        self.exchange(request("initialize", HELLO))
        self.write(request("notifications/initialized", {}))

    def arguments(self, payload):
        event = json.loads(payload)

        def fill(match):
            value = event.get(match[1], "")
            return value if isinstance(value, str) else json.dumps(value)

        template = self.inputs[event["hook_event_name"]]
        return {name: re.sub(r"\$\{(\w+)\}", fill, text) for name, text in template.items()}

    def deliver(self, payload):
        result = self.exchange(tool_call("hook", self.arguments(payload)))["result"]
        assert not result["isError"], result
        return json.loads(result["content"][0]["text"] or "{}")


class Child(Door):
    """`mem hook --serve`."""

    def deliver(self, payload, **request):
        return json.loads(self.exchange({"event": json.loads(payload)} | request)["answer"] or "{}")


def request(method, params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def tool_call(name, arguments, **more):
    return request("tools/call", {"name": name, "arguments": arguments} | more)


@contextmanager
def server(home, **options):
    """Run `mem setup claude` first."""
    with home.start("mem-mcp", stderr=None, **options) as process:
        yield Server(process, home.repo / ".claude/settings.json")


@contextmanager
def child(home, host="claude", **options):
    with home.start("mem", "hook", "--serve", "--host", host, stderr=None, **options) as process:
        yield Child(process)
