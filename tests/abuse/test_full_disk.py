"""Each writer meets a disk that fills at ever later points of its work, until there is room for all of it."""

import json
import os
from pathlib import Path

import pytest

from support.claude_log import ClaudeLog
from support.home import Home, jsonl, texts
from support.hooks import Session, context_of
from support.mounts import UNSHARE, needs_namespaces
from support.serving import Server

pytestmark = needs_namespaces
NOTES = sorted(f"note{number} " + "of some length " * 40 + "ends" for number in range(60))


class SmallHome(Home):
    """A home on a tmpfs that only its own programs see. The test reaches its files through `seen`."""

    holder = None

    def mount(self):
        script = 'mount -t tmpfs -o size=16m none "$0" && cp -a . "$0" && echo mounted && exec cat'
        holder = self.start(*UNSHARE, "sh", "-c", script, self.root, cwd=self.root)
        assert holder.stdout.readline() == "mounted\n", holder.stderr.read()
        self.holder = holder
        return holder

    def start(self, *command, cwd=None, **options):
        if self.holder:
            enter = ("nsenter", "--target", self.holder.pid, "--user", "--mount", "--preserve-credentials")
            command = (*enter, "sh", "-c", 'cd "$0" && exec "$@"', cwd or self.repo, *command)
        return super().start(*command, cwd=cwd, **options)

    def seen(self, path):
        return Path(f"/proc/{self.holder.pid}/root{path}")

    def leave_free(self, kilobytes):
        self.make_room()
        space = os.statvfs(self.seen(self.root))
        assert space.f_blocks * space.f_frsize == 16 << 20
        self.seen(self.root / "filler").write_bytes(bytes(space.f_bavail * space.f_frsize - kilobytes * 1024))

    def make_room(self):
        self.seen(self.root / "filler").unlink(missing_ok=True)

    def squeeze(self, *arguments, free=(0, 100), **options):
        """Run a command with more room each time, and yield after each refusal. At last it has plenty."""
        for kilobytes in free:
            self.leave_free(kilobytes)
            done = self.mem("--json", *arguments, status=None, **options)
            self.make_room()
            if kilobytes and done.returncode == 0:
                return
            assert done.returncode == 1, done.stdout
            assert 0 < done.stdout.count("no space left") < 3, done.stdout
            yield
        self.mem(*arguments, **options)

    def files(self, folder):
        found = self.seen(folder).rglob("*")
        return {path: path.read_bytes() for path in found if path.is_file() and path.suffix != ".lock"}

    def knows(self):
        return sorted(texts(self.json("list", "--all", "--all-scopes")))

    def assert_sound(self):
        self.mem("doctor")
        assert list(self.seen(self.root).rglob("*.partial")) == []


@pytest.fixture
def disk(tmp_path):
    home = SmallHome(tmp_path / "disk")
    with home.mount():
        home.mem("add", "before")
        yield home


def test_an_import_saves_all_or_nothing(disk):
    for _ in disk.squeeze("import", "-", stdin=jsonl({"text": note} for note in NOTES)):
        assert disk.knows() == ["before"]
    assert disk.knows() == ["before", *NOTES]
    disk.assert_sound()


def test_the_team_s_files_are_never_cut_short_or_taken_for_deleted(disk):
    disk.mem("sync", "init", "--all")
    folder = disk.repo / ".mem/memories"
    notes = jsonl({"text": note} for note in NOTES)
    disk.mem(
        "--cwd", "/", "import", "-", "--scope", disk.repo, stdin=notes
    )  # from here, no file is written yet
    disk.seen(folder / "pulled.md").write_text("pulled\n")
    for _ in disk.squeeze("sync", free=(0, 200)):
        assert all(
            data.endswith((b"before\n", b"pulled\n", b"ends\n")) for data in disk.files(folder).values()
        )
    assert disk.knows() == ["before", *NOTES, "pulled"]
    assert len(disk.files(folder)) == len(NOTES) + 2
    disk.assert_sound()


def test_what_a_server_sent_to_a_full_disk_is_fetched_again(disk, tmp_path):
    with Server(tmp_path / "server") as server:
        server.home.mem("import", "-", "--scope", "user", stdin=jsonl({"text": note} for note in NOTES))
        for _ in disk.squeeze("sync", env=server.env):
            assert "before" in disk.knows()
    assert disk.knows() == ["before", *NOTES]
    disk.assert_sound()


def test_an_index_that_cannot_be_built_or_updated_is_made_whole_later(disk):
    for name in ("first", "second"):
        source = "".join(f"def {name}_{n}():\n    return {name}_{n + 1}()\n" for n in range(200))
        disk.seen(disk.repo / f"{name}.py").write_text(source)
        for _ in disk.squeeze("index", free=(0, 120)):
            assert list(disk.seen(disk.data).rglob("*.building*")) == []
        assert f"{name}_6" in disk.mem("symbol", f"{name}_7").stdout
    disk.assert_sound()


def test_setup_leaves_a_host_s_settings_as_they_were(disk):
    folder = disk.root / ".claude"
    disk.seen(folder).mkdir()
    disk.seen(folder / "settings.json").write_text('{"theme": "dark"}\n')
    before = disk.files(folder)
    for _ in disk.squeeze("setup", "--global", "claude", free=(0, 4, 48)):
        assert disk.files(folder) == before
    assert {"theme", "hooks"} <= json.loads(disk.seen(folder / "settings.json").read_text()).keys()
    disk.mem("uninstall", "--global")
    assert disk.files(folder) == before


def test_hooks_stay_quiet_the_gate_still_asks_and_the_turns_are_captured_later(disk, home):
    disk.mem("add", "Deploy only from main", "--pin")
    session, log = Session(disk), ClaudeLog(home, cwd=disk.repo).says("Why the queue?", "For retries.")
    session.defaults = {"transcript_path": str(log.path)}
    disk.leave_free(0)
    assert "Deploy only from main" in context_of(session.send("SessionStart", source="startup"))
    session.prompt("Why the queue?")
    call = session.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git reset --hard"})
    verdict = json.loads(disk.run("mem-gate", "--host", "claude", stdin=call).stdout)
    assert verdict["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert session.send("Stop") == {}

    disk.make_room()
    session.send("Stop")
    disk.mem("embed")
    assert texts(disk.json("search", "retries")) == ["For retries."]
    disk.assert_sound()
