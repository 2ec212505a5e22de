import html
import json
import os
import shutil
import sys

import pytest

from memlib.app.tools.registry import Toolbox
from memlib.base.errors import InvalidInputError
from memlib.mail import desktop as notifying
from support.desktop import desktop_for, session_bus
from support.home import workspace_in


@pytest.fixture
def desktop(home, monkeypatch):
    with desktop_for(home, monkeypatch) as running:
        yield running


@pytest.fixture
def programs(home, monkeypatch):
    """The only folder on the PATH."""
    folder = home.root / "bin"
    folder.mkdir()
    (folder / "espeak-ng").symlink_to(shutil.which("espeak-ng"))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{home.root}/no-server")
    return folder


def recorder(folder, name):
    """Stands in for a program of another system, to show how it is called."""
    path, log = folder / name, folder / f"{name}.json"
    path.write_text(
        f"#!{sys.executable}\nimport json, sys\njson.dump([sys.argv[1:], sys.stdin.read()], open({str(log)!r}, 'w'))"
    )
    path.chmod(0o755)
    return lambda: json.loads(log.read_text())


def notify(text, **options):
    return notifying.notify(workspace_in(), text, **options)


def test_a_banner_reaches_the_desktop(home, desktop):
    home.mem("config", "set", "notify.sound", "bell")
    assert home.mem("notify", "--title", "api", "-", stdin="Tests\r\npass\n").stdout == "Shown\n"
    [banner] = desktop.banners
    assert (banner.title, banner.body, banner.hints["sound-name"]) == ("api", "Tests pass", ("s", "bell"))
    assert not home.db.exists()


@pytest.mark.parametrize(
    "text", ["--help", "-u critical", "<b>a</b> &amp; b", r"C:\new\074b\076", '$(date) "x" %s', "完了 🎉"]
)
def test_text_stays_text(desktop, monkeypatch, text):
    monkeypatch.delenv("LANG")
    assert notify(text, title=text).shown
    [banner] = desktop.banners
    assert (banner.title, html.unescape(banner.body)) == (text, text)
    assert "<" not in banner.body


def test_long_and_broken_text_is_tidied_and_blank_text_refused(desktop):
    assert notify("a\0\x1b\ud800 " + "long " * 100_000).shown
    assert len(desktop.banners[0].body) < 520
    assert desktop.banners[0].body.isprintable()
    with pytest.raises(InvalidInputError, match="no text"):
        notify(" \n")


def test_off_means_off_whatever_the_agent_asks_for(home, desktop):
    tools = Toolbox(["signals"], None, None, os.environ)
    assert tools.call("notify", {"text": "Ready"}, {}) == ("Shown.", False)
    home.mem("config", "set", "notify.mode", "off")
    assert "are off" in tools.call("notify", {"text": "Again", "mode": "banner"}, {}).text
    assert [(each.title, each.body) for each in desktop.banners] == [("project", "Ready")]


def test_a_bus_with_no_desktop_is_a_warning(home):
    with session_bus() as address:
        done = home.mem("notify", "Ready", env={"DBUS_SESSION_BUS_ADDRESS": address})
    assert done.stdout == "Nothing was shown or spoken\n"
    assert "no desktop answered" in done.stderr


def test_a_desktop_that_hangs_is_given_up_on(desktop, monkeypatch):
    monkeypatch.setattr(notifying, "BANNER_SECONDS", 0.2)
    desktop.answering.clear()
    assert "did not finish" in notify("Ready").problems[0]


def test_missing_programs_are_named(programs):
    (programs / "espeak-ng").unlink()
    banner, speech = notify("Ready", mode="both").problems
    assert "libnotify" in banner
    assert "espeak-ng" in speech


def test_speech_comes_out_as_sound(home, programs):
    sound = home.root / "sound.raw"
    sink = (
        f"|{shutil.which('cat', path=home.env['PATH'])} >>{sound}"  # a plain file is emptied at each opening
    )
    (home.root / ".asoundrc").write_text(f'pcm.!default {{ type file slave.pcm "null" file "{sink}" }}')
    assert notify("--version is ready", mode="voice").spoken
    assert len(set(sound.read_bytes())) > 100


def test_no_sound_device_is_a_problem(home, programs):
    (home.root / ".asoundrc").write_text('pcm.!default { type plug slave.pcm "absent" }')
    notified = notify("Ready", mode="voice")
    assert not notified.spoken
    assert notified.problems[0].startswith("no speech: espeak-ng")


def test_on_macos_the_words_are_no_part_of_the_script(programs, monkeypatch):
    monkeypatch.setattr(notifying, "_is_macos", lambda: True)
    osascript, say = recorder(programs, "osascript"), recorder(programs, "say")
    text = '-e "quoted" [[volm 0]]'
    assert notify(text, mode="both").summary() == "Shown and spoken"
    arguments = osascript()[0]
    assert arguments[arguments.index("--") + 1 :] == ["mem", text, ""]
    assert sum("quoted" in each for each in arguments) == 1
    assert say() == [["-f", "-"], '-e "quoted" volm 0']
