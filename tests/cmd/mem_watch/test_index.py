import json
import signal

import pytest

import memlib
from support.indexed import SITE, stored, write


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 130)])
def test_it_follows_edits_until_it_is_stopped(home, stop, status):
    write(home.repo, SITE)
    with home.start("mem-watch", "index", "--jsonl") as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["files"] == 2
            write(home.repo, {"sub/new.py": "def added():\n    pass\n"})
            assert json.loads(watcher.stdout.readline())["updated"] == 1
            assert ("added",) in stored(home.repo, "SELECT name FROM symbols")
        finally:
            watcher.send_signal(stop)
        assert (watcher.wait(), watcher.stderr.read()) == (status, "")


def test_version_and_a_missing_folder(home):
    assert home.run("mem-watch", "--version").stdout == f"mem-watch {memlib.__version__}\n"
    assert "there is no folder" in home.run("mem-watch", "index", "nowhere", status=1).stderr
