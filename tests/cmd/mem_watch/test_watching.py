import json
import signal
import subprocess
from contextlib import contextmanager

import pytest

from memlib.base import files
from support.home import read_jsonl, wait_until
from support.hooks import Session

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
# Children in its group, in a group of their own, and in a session of their own. All hold the lock `held`.
FAMILY = """python -c '
import fcntl, os, time
held = open("held", "w")
fcntl.flock(held, fcntl.LOCK_EX)
for leave in {}:
    if not os.fork():
        leave()
        time.sleep(100)
        os._exit(1)
open("started", "w")
time.sleep(100)'"""


def watch(home, *arguments, **options):
    return read_jsonl(home.run("mem-watch", "--jsonl", *arguments, **options).stdout)


def is_free(path):
    with files.lock(str(path), wait=False) as free:
        return free


def poller_is_gone(home):
    return is_free(f"{home.db}.poller.lock")


@contextmanager
def resident(home, *arguments):
    with home.start("mem-watch", *arguments) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_adding_starts_the_poller_which_reports_and_leaves(home, mem):
    home.background_jobs(True)
    with resident(home, "events", "--follow", "--jsonl") as follower:
        (added,) = watch(home, "add", "command", "--every", "1", "--", "test", "-f", "a flag; b")
        try:
            wait_until(lambda: mem.watch_list()[0].last == "exit 1")
        finally:
            (home.repo / "a flag; b").touch()
        assert json.loads(follower.stdout.readline())["data"]["watch"] == added["id"]
    wait_until(lambda: poller_is_gone(home))
    assert "exited with 0" in home.run("mem-watch", "events").stdout


def test_there_is_one_poller_and_once_works_beside_it(home, mem):
    mem.watch_add("command", "test -f done", every=3600)
    with resident(home, "run") as poller:
        wait_until(lambda: mem.watch_list()[0].last)
        assert "running already" in home.run("mem-watch", "run").stdout
        (home.repo / "done").touch()
        assert len(watch(home, "run", "--once")) == 1
        assert poller.wait(30) == 0
    assert len(mem.watch_events()) == 1


def test_a_time_out_kills_the_children_and_the_watch_goes_on(home, mem):
    mem.watch_add("command", FAMILY.format("(int, os.setpgrp, os.setsid)"), timeout=2)
    assert mem.watch_poll() == []
    assert (home.repo / "started").exists()
    wait_until(lambda: is_free(home.repo / "held"), 10)
    assert mem.watch_list()[0].last.startswith("timed out")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL, "cancel"])
def test_a_slow_command_holds_up_no_other_and_does_not_outlive_its_poller(home, mem, stop):
    mem.watch_add("command", FAMILY.format("[int]"), timeout=100)
    mem.watch_add("command", "true")
    with resident(home, "run") as poller:
        wait_until(lambda: (home.repo / "started").exists() and mem.watch_events())
        if stop == "cancel":
            assert len(watch(home, "cancel", "--all")) == 1
        else:
            poller.send_signal(stop)
        poller.wait(30)
    wait_until(lambda: is_free(home.repo / "held"), 10)
    assert len(mem.watch_list()) == (stop != "cancel")


def test_the_poller_leaves_with_the_session_and_returns_with_it(home, mem):
    session = Session(home)
    session.start()
    watch(home, "add", "command", "--", "true", env=AGENT)
    session.send("SessionEnd", reason="other")
    assert "No watch is active" in home.run("mem-watch", "run").stdout
    assert "dormant" in home.run("mem-watch", "list").stdout
    home.background_jobs(True)
    session.start("resume")
    home.background_jobs(False)
    wait_until(lambda: not mem.watch_list() and poller_is_gone(home))
    assert (len(watch(home, "events", env=AGENT)), watch(home, "events")) == (1, [])


def test_a_persons_event_is_handed_to_the_desktop(home):
    (home.root / "bin").mkdir()
    for name in ("notify-send", "osascript"):
        (home.root / "bin" / name).write_text('#!/bin/sh\necho "$@" >> "$HOME/banners"\n')
        (home.root / "bin" / name).chmod(0o755)
    home.env["PATH"] = f"{home.root / 'bin'}:{home.env['PATH']}"
    home.mem("config", "set", "notify.mode", "banner")
    watch(home, "add", "command", "--label", "mine", "--", "true")
    watch(home, "add", "command", "--label", "theirs", "--", "true", env=AGENT)
    watch(home, "run", "--once")
    (banner,) = (home.root / "banners").read_text().splitlines()
    assert "mine: the command exited with 0" in banner


def test_errors_and_reading_an_empty_store(home):
    assert (watch(home, "list"), watch(home, "events"), watch(home, "run", "--once")) == ([], [], [])
    missing = home.run("mem-watch", "cancel", "nope", "--json", status=1)
    assert json.loads(missing.stdout)["error"]["code"] == "not_found"
    assert "after `--`" in home.run("mem-watch", "add", "command", "test", "-f", "x", status=2).stderr
    assert not home.db.exists()


def test_a_command_that_stays_gives_each_record_an_envelope(home, mem):
    watch = mem.watch_add("command", "true")
    mem.watch_poll()
    with home.start("mem-watch", "events", "--follow", "--json", stdout=subprocess.PIPE) as follower:
        first = json.loads(follower.stdout.readline())
        follower.terminate()
    assert (first["ok"], first["data"]["data"]["watch"]) == (True, watch.id)
