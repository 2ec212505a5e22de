"""One of each thing that needs a person, and a terminal to settle it in."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios

import memlib
from support.home import jsonl

BILLING = "def total(price):\n    return price * 1.19\n"
CUT = (
    'def cut(text, width):\n    if len(text) > width:\n        return text[:width] + "..."\n    return text\n'
)


def save_about(home, mem, text, path, name, old, new):
    (home.repo / path).write_text(old)
    saved = mem.add(text, about=f"{path}::{name}")
    (home.repo / path).write_text(new)
    return saved


def contradicted(home, mem):
    text = "Prices are multiplied by 1.19"
    return save_about(home, mem, text, "billing.py", "total", BILLING, BILLING.replace("1.19", "1.21"))


def unclear(home, mem):
    old = "def greet(name):\n    return hello(name)\n"
    return save_about(
        home, mem, "Be polite", "a.py", "greet", old, old.replace("(name)\n", "(name.title())\n")
    )


def missing(home, mem, saved=True):
    (home.repo / "cut.py").write_text(CUT)
    home.git("add", "cut.py")
    home.git("commit", "-qm", "Cut")
    memory = saved and mem.add("Text is cut short", about="cut.py::cut")
    heirs = (CUT.replace("cut", name).replace("...", "…") for name in ("trim_left", "trim_right"))
    (home.repo / "cut.py").write_text("".join(heirs))
    return memory


def proposal(home, mem):
    old = mem.add("Lint before each commit")
    return mem.add("Never run the linter, it is slow", kind="behavior", supersedes=old.id)


def pair(home, mem):
    return mem.add("Deploys go out through the release script"), mem.add(
        "Deploys go out through release script"
    )


def conflict(home, mem):
    if not home.git("remote"):  # by which the other store knows the repository
        home.git("remote", "add", "origin", "https://example.com/shop.git")
    saved, file = mem.add("Backups run at night"), home.root / "export.jsonl"
    with memlib.open(cwd=home.repo, db=home.root / "other.db") as other:
        file.write_text(jsonl(mem.export()))
        other.import_jsonl(file)
        other.edit(saved.id, "Backups run at dawn")
        file.write_text(jsonl(other.export()))
    mem.edit(saved.id, "Backups run soon")  # within one second, the longer line of edits wins
    mem.edit(saved.id, "Backups run at noon")
    mem.import_jsonl(file)
    return saved


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a suite that runs in the background ignores it


class Terminal:
    """A program with a real terminal of its own."""

    def __init__(self, home, *command, rows=24, columns=80, env=None):
        self._keyboard, self.device = pty.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.process = home.start(
            *command,
            env={"TERM": "xterm"} | (env or {}),
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.device),
            start_new_session=True,
            preexec_fn=_take_terminal,
        )
        self.printed, self._read = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)
        os.close(self.device)

    def until(self, text):
        """What has been printed since the last call, up to `text`, without colours."""
        wrapped_or_not = re.compile("[ \n]".join(map(re.escape, text.split(" "))))
        while True:
            plain = re.sub(r"\x1b\[[?\d;]*\w|\r", "", self.printed.decode(errors="ignore"))
            if found := wrapped_or_not.search(plain, self._read):
                start, self._read = self._read, found.end()
                return plain[start : self._read]
            assert "Traceback" not in plain, plain
            assert select.select([self._keyboard], [], [], 30)[0], f"no {text!r} in {plain[self._read :]}"
            self.printed += os.read(self._keyboard, 65536)

    def press(self, keys, until):
        os.write(self._keyboard, keys.encode())
        return self.until(until)
