import os

import pytest

from memlib.base.errors import GitError
from memlib.base.git import find_checkout
from support.home import wait_until
from support.stalls import is_running, replace_git


@pytest.fixture
def checkout(home):
    (home.repo / "a.txt").write_text("one\n")
    home.git("add", "-A")
    home.git("commit", "-qm", "First")
    return find_checkout(str(home.repo))


def test_output_is_streamed_while_input_is_written(checkout):
    pieces = list(checkout.stream("cat-file", "--batch", stdin=b"HEAD:a.txt\n" * 10_000, seconds=60))
    assert len(pieces) > 1
    assert b"".join(pieces).count(b"\none\n") == 10_000
    with pytest.raises(GitError, match="`git cat-file` failed"):
        list(checkout.stream("cat-file", "blob", "HEAD:absent"))


def test_a_stalled_git_ends_with_all_that_it_started_and_is_soon_not_asked(home, checkout):
    started = home.root / "started"
    replace_git(home, f"sleep 600 & echo $! >> {started}; wait")
    assert [checkout.output("log", seconds=0.5) for _ in range(20)] == [None] * 20
    children = started.read_text().split()
    assert len(children) == 2
    wait_until(lambda: not any(map(is_running, children)))


def test_a_child_that_keeps_the_pipe_does_not_cost_the_answer(home, checkout):
    replace_git(home, "sleep 600 & echo answer")
    assert checkout.git("log") == "answer"


def test_no_program_that_the_repository_names_is_run(home, checkout):
    ran, program = home.root / "ran", home.repo / ".git/hooks/post-index-change"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\ntouch {ran}\n")
    program.chmod(0o755)
    (home.repo / ".gitattributes").write_text("* diff=own filter=a=b\n")
    for name in "core.fsmonitor diff.external diff.own.textconv diff.own.command filter.a=b.clean".split():
        home.git("config", name, program)
    home.git("config", "filter.a=b.required", "true")
    (home.repo / "a.txt").write_text("two\n")
    for command in ("diff HEAD", "log -p -Gone", "show", "-c a.b=c blame a.txt", "status -s", "ls-files -co"):
        assert checkout.git(*command.split()), command
        assert not ran.exists(), command
    home.run("git", "diff", status=None)
    assert ran.exists()


def test_a_missing_object_is_not_fetched(home, checkout):
    home.git("config", "uploadpack.allowFilter", "true")
    home.git("clone", "-qn", "--filter=blob:none", f"file://{home.repo}", home.root / "partial")
    assert find_checkout(str(home.root / "partial")).blob("HEAD", "a.txt") is None


@pytest.mark.parametrize("name", ["commondir", "mem-id"])
def test_a_named_pipe_in_the_git_folder_is_not_read(home, name):
    os.mkfifo(home.repo / ".git" / name)
    checkout = find_checkout(str(home.repo))
    checkout.mark()
    assert checkout.branch() == "main"
