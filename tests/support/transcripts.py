"""Small transcripts in each host's real shape.

A conversation is a list of `User`, `Agent` and `Shell` steps. Each host's `*_records` gives its records for them,
with the bookkeeping and the injected text (which starts with `CTX-`) that the host writes around them.
"""

import json
from contextlib import closing
from typing import NamedTuple

import apsw

from memlib.base import times
from memlib.hosts.transcripts.readers import reader_for

START = 1_798_181_000  # 2026-12-25T06:43:20Z
CWD = "/home/dev/project"


class User(NamedTuple):
    text: str


class Agent(NamedTuple):
    text: str


class Shell(NamedTuple):
    command: str
    output: str = ""
    exit: int = 0


def stamp(step):
    return times.iso(START + step).replace("Z", ".250Z")


def encoded(records):
    lines = (json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n" for record in records)
    return "".join(lines).encode()


def write(path, content):
    """Bytes as they are, a list as JSON lines, and an object as a document."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = json.dumps(content, indent=2).encode()
    path.write_bytes(content if isinstance(content, bytes) else encoded(content))
    return path


def text_blocks(text, kind="text"):
    return [{"type": kind, "text": text}]


def claude_record(step, kind, content, cwd=CWD, **fields):
    record = {
        "parentUuid": None,
        "isSidechain": False,
        "type": kind,
        "message": {"role": kind, "content": content},
    }
    return (
        record
        | {"uuid": f"{kind}-{step}", "timestamp": stamp(step), "cwd": cwd, "gitBranch": "main"}
        | fields
    )


def claude_call(step, tool, given, output="", failed=False, cwd=CWD):
    call = {"type": "tool_use", "id": f"toolu_{step}", "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": failed}
    return [claude_record(step, "assistant", [call], cwd), claude_record(step, "user", [result], cwd)]


def claude_records(steps, cwd=CWD):
    yield {"type": "permission-mode", "permissionMode": "default"}
    for at, step in enumerate(steps):
        if isinstance(step, User):
            yield claude_record(at, "user", step.text, cwd, origin={"kind": "human"})
            context = {"type": "hook_additional_context", "content": ["CTX-hook"]}
            yield {"parentUuid": None, "attachment": context, "type": "attachment", "cwd": cwd}
            yield {"type": "api-request-blob", "message": {"role": "user", "content": "CTX-repeat"}}
        elif isinstance(step, Agent):
            thought = {"type": "thinking", "thinking": "CTX-thought"}
            yield claude_record(at, "assistant", [thought, *text_blocks(step.text)], cwd)
        else:
            yield from claude_call(at, "Bash", {"command": step.command}, step.output, bool(step.exit), cwd)


def codex_record(step, kind, **payload):
    return {"timestamp": stamp(step), "type": kind, "payload": payload}


def codex_item(step, kind, **fields):
    return codex_record(
        step, "event_msg", type="item_completed", item={"type": kind, "id": f"item-{step}", **fields}
    )


def codex_records(steps, cwd=CWD, form="items", session="s1", **meta):
    """`form` is, from the newest to the oldest: items, events, responses or bare."""

    def sent(at, **item):
        return item if form == "bare" else codex_record(at, "response_item", **item)

    def message(at, role, text):
        return sent(at, type="message", role=role, content=text_blocks(text, "input_text"))

    meta |= {"id": session, "timestamp": stamp(0), "git": {"branch": "main"}}
    meta |= {"history_mode": "paginated"} if form == "items" else {}
    yield meta if form == "bare" else codex_record(0, "session_meta", cwd=cwd, **meta)
    yield message(0, "user", f"# AGENTS.md instructions for {cwd}\n\nCTX-instructions")
    yield message(0, "user", f"<environment_context>\n  <cwd>{cwd}</cwd>\n</environment_context>")
    for at, step in enumerate(steps):
        if isinstance(step, Shell):
            command = ["bash", "-lc", step.command]
            yield sent(
                at,
                type="function_call",
                name="shell",
                arguments=json.dumps({"command": command}),
                call_id=f"c{at}",
            )
            if form == "items":
                yield codex_item(
                    at,
                    "CommandExecution",
                    command=command,
                    aggregated_output=step.output,
                    exit_code=step.exit,
                )
            output = json.dumps({"output": step.output, "metadata": {"exit_code": step.exit}})
            yield sent(at, type="function_call_output", call_id=f"c{at}", output=output)
            continue
        name = type(step).__name__
        told = {
            "items": [codex_item(at, f"{name}Message", content=text_blocks(step.text))],
            "events": [codex_record(at, "event_msg", type=f"{name.lower()}_message", message=step.text)],
        }.get(form, [])
        if isinstance(step, User):
            yield from (message(at, "user", step.text), *told, message(at, "developer", "CTX-hook"))
            yield message(at, "user", "<skill>\nCTX-skill\n</skill>")
        else:
            yield sent(at, type="reasoning", summary=text_blocks("CTX-thought"))
            yield from (*told, message(at, "assistant", step.text))


def cursor_records(steps):
    for step in steps:
        if isinstance(step, User):
            when = "<timestamp>Friday, Dec 25, 2026, 12:13 PM (UTC+5:30)</timestamp>"
            content = text_blocks(
                f"<rules>CTX-rule</rules>\n{when}\n<user_query>\n{step.text}\n</user_query>"
            )
        elif isinstance(step, Agent):
            content = text_blocks(f"{step.text}\n\n[REDACTED]")
        else:
            content = [{"type": "tool_use", "name": "Shell", "input": {"command": step.command}}]
        yield {"role": "user" if isinstance(step, User) else "assistant", "message": {"content": content}}
    yield {"type": "turn_ended", "status": "success"}


def copilot_record(at, kind, data):
    return {"type": kind, "data": data, "id": f"{kind}-{at}", "timestamp": stamp(at)}


def copilot_records(steps, session="s1"):
    yield copilot_record(0, "session.start", {"sessionId": session, "context": {"cwd": CWD}})
    for at, step in enumerate(steps):
        yield copilot_record(at, "hook.end", {"output": {"additionalContext": "CTX-hook"}})
        if isinstance(step, Shell):
            call = {"toolCallId": f"c{at}", "toolName": "bash", "arguments": {"command": step.command}}
            content = f"{step.output}\n<shellId: 0 completed with exit code {step.exit}>\n\n"
            content += 'Tool "bash" succeeded. Additional guidance from postToolUse hooks:\nCTX-hook'
            result = {"toolCallId": f"c{at}", "success": True, "result": {"content": content}}
            yield copilot_record(at, "tool.execution_start", call)
            yield copilot_record(at, "tool.execution_complete", result)
        else:
            kind = "user.message" if isinstance(step, User) else "assistant.message"
            yield copilot_record(at, kind, {"content": step.text, "transformedContent": "CTX-hook"})


def gemini_message(at, step):
    message = {
        "id": f"m{at}",
        "timestamp": stamp(at),
        "type": "gemini",
        "thoughts": [{"subject": "CTX-thought"}],
    }
    if isinstance(step, User):
        return message | {
            "type": "user",
            "content": [{"text": step.text}, {"text": "<hook_context>CTX-hook</hook_context>"}],
        }
    if isinstance(step, Agent):
        return message | {"content": step.text}
    call = {"id": f"c{at}", "name": "run_shell_command", "args": {"command": step.command}}
    output = f"{step.output}\n\n<hook_context>CTX-hook</hook_context>"
    result = [{"functionResponse": {"response": {"error" if step.exit else "output": output}}}]
    return message | {
        "content": "",
        "toolCalls": [call | {"result": result, "status": "error" if step.exit else "success"}],
    }


def gemini_records(steps, session="s1"):
    yield {"sessionId": session, "projectHash": "0" * 64, "startTime": stamp(0)}
    for at, step in enumerate(steps):
        if isinstance(step, Shell):
            yield gemini_message(at, Agent(""))
        yield gemini_message(at, step)
        yield {"$set": {"lastUpdated": stamp(at)}}


def gemini_document(steps, session="s1"):
    return {"sessionId": session, "messages": [gemini_message(at, step) for at, step in enumerate(steps)]}


def chatgpt_conversation(steps, session="s1"):
    said = [("system", "all", {"content_type": "text", "parts": ["CTX-system"]})]
    said += [("user", "all", {"content_type": "user_editable_context", "user_instructions": "CTX-custom"})]
    for step in steps:
        if isinstance(step, Shell):
            said += [("assistant", "python", {"content_type": "code", "text": step.command})]
            kind = "system_error" if step.exit else "execution_output"
            said += [("tool", "all", {"content_type": kind, "text": step.output})]
        else:
            said += [
                (
                    "user" if isinstance(step, User) else "assistant",
                    "all",
                    {"content_type": "text", "parts": [step.text]},
                )
            ]
    nodes = {"n-1": {"message": None, "parent": None}}
    for at, (role, recipient, content) in enumerate(said):
        message = {
            "author": {"role": role},
            "recipient": recipient,
            "content": content,
            "create_time": START + 0.5,
        }
        nodes[f"n{at}"] = {"message": message, "parent": f"n{at - 1}"}
    return {
        "title": "A chat",
        "update_time": START,
        "mapping": nodes,
        "current_node": f"n{len(said) - 1}",
        "id": session,
    }


def opencode_messages(steps):
    """The id, the data and the parts of each, as 1.x has them."""
    for at, step in enumerate(steps):
        time = {"created": (START + at) * 1000}
        data = {"role": "assistant", "time": time | {"completed": time["created"]}}
        if isinstance(step, User):
            data = {"role": "user", "time": time, "summary": {"diffs": []}}
            parts = [*text_blocks(step.text), {"type": "text", "synthetic": True, "text": "CTX-hook"}]
        elif isinstance(step, Agent):
            parts = [
                {"type": "step-start"},
                *text_blocks("CTX-thought", "reasoning"),
                *text_blocks(step.text),
            ]
        else:
            state = {"status": "completed", "input": {"command": step.command}, "output": step.output}
            parts = [
                {
                    "type": "tool",
                    "tool": "bash",
                    "callID": "c",
                    "state": state | {"metadata": {"exit": step.exit}},
                }
            ]
        yield f"msg_{at:05}", data, parts


def _as_version_2(data, parts):
    if data["role"] == "user":
        return {"time": data["time"], "text": parts[0]["text"]}
    content = []
    for part in parts:
        if part["type"] == "tool":
            state = dict(part["state"])
            state["content"] = text_blocks(state.pop("output", ""))
            part = {"type": "tool", "id": part["callID"], "name": part["tool"], "state": state}
        content.append(part)
    return {"time": data["time"], "content": content}


def write_opencode_database(path, messages, version=1, session="s1", parent=None, cwd=CWD, updated=0):
    """Adds to the database, or replaces the rows that are there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    table = "session" if version == 1 else "session_v2"
    with closing(apsw.Connection(str(path))) as db, db:
        db.execute(
            f"CREATE TABLE IF NOT EXISTS {table} (id TEXT PRIMARY KEY, parent_id, directory, title, time_updated);"
            "CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);"
            "CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id, time_updated, data);"
            "CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_updated, data)"
        )
        db.execute(
            f"REPLACE INTO {table} VALUES (?, ?, ?, 'A chat', ?)", (session, parent, cwd, START * 1000)
        )
        for at, (name, data, parts) in enumerate(messages):
            name = f"{name}{session}"
            if version == 2:
                row = (name, session, data["role"], at, updated, json.dumps(_as_version_2(data, parts)))
                db.execute("REPLACE INTO session_message VALUES (?, ?, ?, ?, ?, ?)", row)
                continue
            db.execute(
                "REPLACE INTO message VALUES (?, ?, ?, 0, ?)", (name, session, START + at, json.dumps(data))
            )
            rows = [(f"prt_{name}{n}", name, updated, json.dumps(part)) for n, part in enumerate(parts)]
            db.executemany("REPLACE INTO part VALUES (?, ?, ?, ?)", rows)
    return path


def write_opencode_storage(storage, messages, session="s1", cwd=CWD):
    for name, data, parts in messages:
        write(storage / "message" / session / f"{name}{session}.json", data)
        for n, part in enumerate(parts):
            write(storage / "part" / f"{name}{session}" / f"prt_{n}.json", part)
    return write(storage / "session" / "project" / f"{session}.json", {"id": session, "directory": cwd})


class Reading:
    """Reads on in a file, as capture does: the cursor passes through JSON, and an id that comes again is merged."""

    def __init__(self, source, path):
        self.reader, self.path = reader_for(source), str(path)
        self.cursor, self.by_id, self.batches = None, {}, []

    def more(self, transcript=None):
        transcript = transcript or next(self.reader.at(self.path))
        while True:
            batch = self.reader.read(transcript, self.cursor)
            self.batches.append(batch)
            self.cursor = json.loads(json.dumps(batch.cursor))
            for turn in batch.turns:
                fields = {name: value for name, value in turn._asdict().items() if value}
                self.by_id[turn.id] = self.by_id.get(turn.id, turn)._replace(**fields)
            if batch.done:
                return self

    @property
    def turns(self):
        return list(self.by_id.values())

    @property
    def said(self):
        return [(turn.role, turn.text) for turn in self.turns]

    @property
    def unreadable(self):
        return sum(batch.unreadable for batch in self.batches)


def read(source, path):
    return Reading(source, path).more()


TALK = [User("Fix it"), Shell("make", "ok"), Agent("Fixed.")]


def family(transcripts):
    return {each.session: each.parent for each in transcripts}


def discover(source, home, **variables):
    return list(reader_for(source).discover({"HOME": str(home)} | {k: str(v) for k, v in variables.items()}))
