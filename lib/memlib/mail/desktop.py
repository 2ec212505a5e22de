"""Banners and speech, through the programs that the desktop has."""

from __future__ import annotations

import html
import os
import re
import shutil
import subprocess
import sys

from memlib.base.errors import InvalidInputError
from memlib.base.paths import Environment
from memlib.base.record import Record
from memlib.base.settings import NOTIFY_MODES
from memlib.base.text import choice, one_line, printable, storable
from memlib.store.workspace import Workspace

TITLE_CHARACTERS, BANNER_CHARACTERS, SPEECH_CHARACTERS = 80, 500, 200
BANNER_SECONDS, SPEECH_SECONDS = 5, 30


class Notified(Record):
    mode: str
    shown: bool
    spoken: bool
    problems: list[str]  # why a banner or speech that was wanted did not come

    def summary(self) -> str:
        if self.mode == "off":
            return "Nothing sent: notifications are off"
        done = [word for word, did in (("shown", self.shown), ("spoken", self.spoken)) if did]
        return " and ".join(done).capitalize() or "Nothing was shown or spoken"


def notify(workspace: Workspace, text: str, *, title: str = "mem", mode: str | None = None) -> Notified:
    """A missing desktop is among the result's `problems`. With `notify.mode` off, `mode` changes nothing."""
    config, env = workspace.config, workspace.env
    preferred = config.text("notify.mode")
    mode = choice(mode or preferred, NOTIFY_MODES, "way to notify")
    if preferred == "off":
        mode = "off"
    if not (text := _plain(text.strip(), BANNER_CHARACTERS)):
        raise InvalidInputError("the notification has no text", "Give a line to show.")
    title = _plain(title, TITLE_CHARACTERS) or "mem"
    failures = {}
    if mode in ("banner", "both"):
        failures["banner"] = _show(env, title, text, _plain(config.text("notify.sound"), TITLE_CHARACTERS))
    if mode in ("voice", "both"):
        words = text if title == "mem" else f"{title}. {text}"
        failures["speech"] = _speak(env, words, _plain(config.text("notify.voice"), TITLE_CHARACTERS))
    return Notified(
        mode=mode,
        shown=failures.get("banner") == "",
        spoken=failures.get("speech") == "",
        problems=[f"no {what}: {why}" for what, why in failures.items() if why],
    )


def _plain(text: str, limit: int) -> str:
    return printable(one_line(storable(text), limit))


def _is_macos() -> bool:
    return sys.platform == "darwin"


def _is_installed(env: Environment, program: str) -> bool:
    return bool(shutil.which(program, path=env.get("PATH", os.defpath)))


def _show(env: Environment, title: str, text: str, sound: str) -> str:
    if _is_macos():  # the script is fixed, and the words are its arguments
        display = "display notification (item 2 of argv) with title (item 1 of argv)"
        display += " sound name (item 3 of argv)" if sound else ""
        script = ["-e", "on run argv", "-e", display, "-e", "end run"]
        return _run(env, ["osascript", *script, "--", title, text, sound], BANNER_SECONDS)
    if not _is_installed(env, "notify-send"):
        return "notify-send is not installed; it comes with libnotify (libnotify-bin on Debian)"
    # notify-send expands backslashes in the body, and the desktop then reads it as markup.
    body = html.escape(text, quote=False).replace("\\", "\\\\")
    hints = [f"--hint=string:sound-name:{sound}"] if sound else []
    failure = _run(env, ["notify-send", "--app-name=mem", *hints, "--", title, body], BANNER_SECONDS)
    return failure and f"no desktop answered ({failure})"


def _speak(env: Environment, text: str, voice: str) -> str:
    # Synthesisers take [[…]] for commands or phonemes, and some take <…> for SSML.
    words = one_line(re.sub(r"[\[\]<>]", " ", text), SPEECH_CHARACTERS)
    speakers = (
        {"say": ("-v", ["-f", "-"])}
        if _is_macos()
        else {
            "spd-say": ("-y", ["--wait", "--", words]),
            "espeak-ng": ("-v", ["--stdin"]),
            "espeak": ("-v", ["--stdin"]),
        }
    )
    failure = f"found none of {', '.join(speakers)}; install one"
    for program, (voice_flag, arguments) in speakers.items():
        if _is_installed(env, program):
            command = [program, *([voice_flag, voice] if voice else []), *arguments]
            if not (failure := _run(env, command, SPEECH_SECONDS, words)):
                break
    return failure


def _run(env: Environment, command: list[str], seconds: float, stdin: str = "") -> str:
    """Why the program failed, or nothing."""
    program = command[0]
    try:
        done = subprocess.run(
            [part.encode() for part in command],
            input=stdin.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            # Hosts may pass on no locale, and notify-send then refuses all but ASCII.
            env=dict(env) | ({"LC_ALL": "C.UTF-8"} if program == "notify-send" else {}),
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"{program} did not finish in {seconds} seconds"
    except OSError as error:
        return f"{program}: {error.strerror}"
    last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if program.startswith("espeak") and last.startswith("error:"):  # it still exits 0
        return f"{program} could not open a sound device"
    if done.returncode:
        return f"{program}: {_plain(last, 160) or f'exit status {done.returncode}'}"
    return ""
