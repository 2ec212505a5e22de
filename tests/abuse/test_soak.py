"""Everything that writes runs at once, and is killed at random.

The seed fixes what is done and which runs are killed. The work is bounded by a count and not by a clock, so a
busy machine does the same work, and nothing asserted depends on where a kill lands.
"""

import ctypes
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from pathlib import Path

import apsw
import pytest

import memlib
from memlib.exchange.mirror.files import read_folder
from memlib.memories.shared_files import FOLDER
from support.claude_log import ClaudeLog
from support.home import Home, jsonl, texts, wait_until
from support.hooks import Session
from support.serving import Server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="adopting detached workers needs Linux")

SEED = os.environ.get("MEM_SOAK_SEED", "0")
ROUNDS = int(os.environ.get("MEM_SOAK_ROUNDS", 4))
BATCH = 40
PR_SET_CHILD_SUBREAPER = 36


def children():
    """Whether each child of this process still runs. Its id cannot pass to another until it is reaped."""
    found = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, parent = (path / "stat").read_bytes().rpartition(b")")[2].split()[:2]
            if int(parent) == os.getpid():
                found[int(path.name)] = state != b"Z"
    return found


@pytest.fixture
def running():
    """Gives the ids of the processes that the test began and that still run, detached ones included."""
    earlier, prctl = children(), ctypes.CDLL(None).prctl

    def ids():
        return [pid for pid, alive in children().items() if alive and pid not in earlier]

    assert prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    yield ids
    while left := children().keys() - earlier.keys():
        for pid in left:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


@pytest.fixture
def server(tmp_path, running):
    with socket.socket() as reserved:  # so that nothing else gets the port while the server is down
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        server = Server(tmp_path / "server")
        server.port = reserved.getsockname()[1]
        with server:
            yield server


class Soak:
    def __init__(self, desk, laptop, server):
        self.desk, self.laptop, self.server = desk, laptop, server
        self.acknowledged, self.shared, self.said = set(), set(), []
        self.seconds = {}

    def risk(self, chance, home, *command, stdin="", may_fail=False):
        """Run a command, and half of the time kill it late in its usual run. Gives whether it succeeded."""
        doomed, share = chance.random() < 0.5, chance.uniform(0.5, 1)
        usual, began = self.seconds.get(command[:2]), time.monotonic()
        with home.start(*command) as process:
            try:
                out, err = process.communicate(stdin, timeout=usual * share if usual and doomed else 600)
                self.seconds[command[:2]] = time.monotonic() - began
            except subprocess.TimeoutExpired:
                process.kill()
                assert doomed, f"{command} hung"
                return False
        assert "Traceback" not in err
        assert "a fault in mem" not in err
        assert may_fail or process.returncode == 0, out + err
        return process.returncode == 0

    def type_commands(self, chance):
        for number in range(ROUNDS):
            if self.risk(chance, self.desk, "mem", "add", text := f"typed note{number}"):
                self.acknowledged.add(text)
            batch = [f"batch{number} line{line}" for line in range(BATCH)]
            lines = jsonl({"text": text} for text in batch)
            if self.risk(chance, self.desk, "mem", "import", "-", stdin=lines):
                self.acknowledged.update(batch)

    def converse(self, chance):
        session, log = Session(self.desk), ClaudeLog(self.desk)
        for number in range(ROUNDS):
            self.said += [f"What of note{number}?", f"Answer {number}."]
            log.says(*self.said[-2:])
            for name in (chance.choice(["SessionStart", "UserPromptSubmit"]), "Stop"):
                event = session.payload(name, prompt=self.said[-2], transcript_path=str(log.path))
                self.risk(chance, self.desk, "mem", "hook", "--host", "claude", stdin=event)

    def share(self, chance):
        for number in range(ROUNDS):
            with memlib.open(cwd=self.desk.repo) as mem:
                memory = mem.add(f"team note{number}")
            self.acknowledged.add(memory.text)
            if self.risk(chance, self.desk, "mem", "share", memory.id):
                self.shared.add(memory.text)
            (self.desk.repo / FOLDER).mkdir(parents=True, exist_ok=True)
            pulled = self.desk.repo / f"pulled{number}.md"
            pulled.write_text(text := f"teammate's note{number}")
            pulled.rename(self.desk.repo / FOLDER / pulled.name)
            self.acknowledged.add(text)
            self.risk(chance, self.desk, "mem", "sync", may_fail=True)  # the server may be down

    def travel(self, chance):
        for number in range(ROUNDS):
            if self.risk(chance, self.laptop, "mem", "add", text := f"laptop note{number}"):
                self.acknowledged.add(text)
            self.risk(chance, self.laptop, "mem", "sync", may_fail=True)

    def call_tools(self, chance):
        """Requests are sent ahead of their replies, so the kill finds the server in the middle of one."""
        client = {"protocolVersion": "2025-06-18", "capabilities": {}}
        client["clientInfo"] = {"name": "soak", "version": "1"}
        for _ in range(max(ROUNDS // 6, 1)):
            notes = [f"agent note{chance.getrandbits(48)}" for _ in range(20)]
            with self.desk.start("mem-mcp", stderr=subprocess.DEVNULL) as process:
                try:
                    send(process, id="hello", method="initialize", params=client)
                    process.stdout.readline()
                    send(process, method="notifications/initialized")
                    for number, text in enumerate(notes):
                        call = {"name": "remember", "arguments": {"text": text}}
                        send(process, id=number, method="tools/call", params=call)
                    for _ in range(chance.randint(3, 12)):
                        reply = json.loads(process.stdout.readline())
                        assert not reply["result"]["isError"], reply
                        self.acknowledged.add(notes[reply["id"]])
                finally:
                    process.kill()

    def crash_server(self, chance):
        for _ in range(max(ROUNDS // 6, 1)):
            wait_until(lambda: self.acknowledged, 600)
            time.sleep(chance.uniform(1, 3))
            self.server.kill()
            self.server.start()


def send(process, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)


def is_at_work(pid):
    """Whether it is a worker that has got as far as taking a job."""
    with suppress(OSError):
        if Path(f"/proc/{pid}/cmdline").read_bytes().endswith(b"\0worker\0"):
            return any(os.readlink(each).endswith(".job.lock") for each in Path(f"/proc/{pid}/fd").iterdir())
    return False


def kill_workers(chance, running, until):
    kills = 0
    while wait(until, timeout=chance.uniform(0.1, 0.5)).not_done:
        for pid in filter(is_at_work, running()):
            if kills < ROUNDS // 2:
                os.kill(pid, signal.SIGKILL)
                kills += 1


def assert_sound(home):
    with closing(apsw.Connection(str(home.db))) as db:
        db.set_busy_timeout(60_000)
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
    assert [finding for finding in home.json("doctor", status=None) if finding["status"] == "fault"] == []


def test_no_acknowledged_write_is_lost_and_no_process_is_left(home, tmp_path, server, running):
    desk, laptop = home, Home(tmp_path / "laptop")
    for each in (desk, laptop):
        each.git("remote", "add", "origin", "https://example.com/shop/shop.git")
    desk.mem("sync", "init")
    desk.env |= server.env
    laptop.env |= server.env
    desk.env["MEM_SYSTEM_CONFIG"] = str(tmp_path / "defaults.toml")  # so its programs start the worker

    soak = Soak(desk, laptop, server)
    parts = [soak.type_commands, soak.converse, soak.share, soak.travel, soak.crash_server]
    parts += [soak.call_tools, soak.call_tools]
    with ThreadPoolExecutor(len(parts)) as pool:
        busy = [pool.submit(part, random.Random(f"{SEED} {n}")) for n, part in enumerate(parts)]
        kill_workers(random.Random(SEED), running, until=busy)
    for part in busy:
        part.result()
    wait_until(lambda: running() == [server.process.pid], 600)

    desk.env["MEM_SYSTEM_CONFIG"] = str(desk.root / "system.toml")
    # A hook that was killed, or met a lock, leaves its turns to the next one.
    Session(desk).send("Stop", transcript_path=str(ClaudeLog(desk).path))
    desk.mem("embed")
    for each in (laptop, desk, laptop):
        each.mem("sync")

    stored = []
    for each in (desk, laptop, server.home):
        assert_sound(each)
        with memlib.open(db=each.db) as mem:
            stored.append(sorted(texts(mem.list(all_scopes=True))))
            assert texts(mem.session_transcript("s1")) == soak.said
    assert stored[0] == stored[1] == stored[2] == sorted(set(stored[0]))
    assert soak.acknowledged <= set(stored[0])
    assert set(Counter(text.split()[0] for text in stored[0] if "batch" in text).values()) == {BATCH}
    assert soak.shared <= {file.content["text"] for file in read_folder(str(desk.repo / FOLDER), pytest.fail)}
    server.kill()
    assert running() == []
