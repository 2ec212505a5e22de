import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import memlib
from memlib.app.tools.registry import Toolbox
from memlib.base import times
from memlib.mail import inbox
from memlib.mail.watches import table
from support import github
from support.home import workspace_in
from support.hooks import Session


@pytest.fixture
def hub(home, monkeypatch):
    with github.serving(home, monkeypatch) as served:
        yield served


@pytest.fixture
def db(home):
    with closing(workspace_in(home.repo)) as workspace:
        yield workspace.db


def types(events):
    return [event.data["type"] for event in events]


def tool(session, **arguments):
    return Toolbox([], None, None, os.environ).call("watch", arguments, {"sessionId": session})


def age(db, days=0):
    with db.write():
        db.run("UPDATE watches SET expires = ?", (times.now(-1 - days * times.DAY),))


def test_a_command_fires_once_and_its_output_is_kept_nowhere(home, mem):
    (home.repo / "log").write_text("private words")
    watch = mem.watch_add("command", "cat log; cat log >&2; test -f done", label="build")
    assert mem.watch_poll() == []
    assert mem.watch_list()[0].last == "exit 1"
    (home.repo / "done").touch()
    (event,) = mem.watch_poll()
    assert event.text.startswith("build: the command exited with 0")
    assert (event.data["watch"], event.data["status"], event.data["ended"]) == (watch.id, "0", True)
    assert (mem.watch_poll(), mem.watch_list(), mem.watch_events()) == ([], [], [event])
    assert mem.watch_events(after=event.position) == []
    assert b"private words" not in home.bytes_on_disk()


def test_only_the_given_codes_fire(mem):
    mem.watch_add("command", "true", exit_codes=[3])
    mem.watch_add("command", "exit 3", exit_codes="2, 3")
    assert [event.data["status"] for event in mem.watch_poll()] == ["3"]


def test_polls_that_race_run_the_command_once(home, mem):
    mem.watch_add("command", "echo run >> runs; sleep 0.2")

    def poll(_):
        with memlib.open() as other:
            return len(other.watch_poll())

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(poll, range(4))) == 1
    assert (home.repo / "runs").read_text() == "run\n"


def test_a_command_keeps_the_path_of_whoever_added_it(home, mem, monkeypatch):
    (home.root / "ready").symlink_to(shutil.which("bash"))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{home.root}:{home.env['PATH']}")
        mem.watch_add("command", "ready -c true")
    assert types(mem.watch_poll()) == ["command_exit"]


def test_the_main_checkout_stands_in_for_a_removed_worktree(home, mem):
    home.git("commit", "--allow-empty", "-m", "Start")
    home.git("worktree", "add", home.root / "side")
    (home.root / "plain").mkdir()
    for folder in ("side", "plain"):
        with memlib.open(cwd=home.root / folder) as there:
            there.watch_add("command", "test -d .git")
    home.git("worktree", "remove", home.root / "side")
    (home.root / "plain").rmdir()
    assert types(mem.watch_poll()) == ["command_exit", "watch_ended"]


def test_an_expired_command_is_not_run(home, mem, db):
    mem.watch_add("command", "touch ran", expires="30m")
    age(db)
    assert types(mem.watch_poll()) == ["watch_expired"]
    assert not (home.repo / "ran").exists()


@pytest.mark.parametrize(
    ("target", "options", "complaint"),
    [
        (" ", {}, "give a command"),
        ("x" * 20_001, {}, "give a command"),
        ("echo 'open", {}, "cannot read"),
        ("no-such-program --flag", {}, "there is no program"),
        ("echo ghp_" + "aB3x" * 9, {}, "holds a secret"),
        ("true", {"exit_codes": [256]}, "0 to 255"),
        ("true", {"exit_codes": "one"}, "whole number"),
        ("true", {"timeout": 0}, "from 1 to"),
        ("true", {"expires": "yesterday"}, "cannot expire"),
        ("true", {"events": ["ci"]}, "does not apply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_could_never_work_is_refused(mem, target, options, complaint):
    with pytest.raises(memlib.MemError, match=complaint):
        mem.watch_add("command", target, **options)
    assert mem.watch_list() == []


@pytest.mark.parametrize("action", ["deny", "ask"])
def test_a_rule_stops_a_command_until_a_person_approves(home, mem, action):
    mem.rule_add("no-stamp", "Leave the stamp alone", action=action, command="touch stamp")
    with pytest.raises(memlib.MemError, match="Leave the stamp alone"):
        mem.watch_add("command", "sh -c 'touch stamp'")
    refusal = tool("s1", action="command", target="touch stamp")
    assert refusal.is_error
    assert (mem.watch_poll(), (home.repo / "stamp").exists()) == ([], False)
    mem.override_approve(refusal.text.partition("override approve ")[2].partition("`")[0])
    assert [tool("s1", action="command", target="touch stamp").is_error for _ in range(2)] == [False, True]


def test_a_watch_cannot_loosen_the_gate():
    assert "Only a person" in tool("s1", action="command", target="mem pause").text


def test_each_session_has_its_own_watches_and_cap(home, mem):
    home.mem("config", "set", "watch.limit", "2")
    assert [tool("s1", action="command", target="false").is_error for _ in range(3)] == [False, False, True]
    assert not tool("s2", action="command", target="false").is_error
    first, _, other = mem.watch_list()
    assert other.id not in tool("s1", action="list").text
    assert tool("s2", action="cancel", target=first.id).is_error
    assert tool("s1", action="cancel", target=first.id.upper()).text == f"Cancelled {first.id}."
    assert not tool("s1", action="command", target="false").is_error


def test_the_tool_is_small():
    assert (
        len(
            json.dumps(Toolbox([], None, None, os.environ).tools["watch"].definition(), separators=(",", ":"))
        )
        < 750
    )


def test_every_event_of_a_pull_request_comes_once(home, mem, hub):
    hub.comment()
    mem.watch_add("pr", "7")
    for _ in range(15):
        hub.comment()
    assert types(mem.watch_poll()) == ["comment"] * 15
    assert mem.watch_poll() == []
    hub.pull |= {"state": "closed", "merged": True}
    assert [(event.data["type"], event.data["ended"]) for event in mem.watch_poll()] == [("state", True)]
    assert github.PROSE.encode() not in home.bytes_on_disk()


def test_filters_and_one_shot(mem, hub):
    mem.watch_add("pr", "7", events="Check, review", match="FAILURE", once=True)
    hub.comment()
    hub.check("lint", "success")
    assert mem.watch_poll() == []
    hub.check("unit", "failure")
    hub.check("slow", "failure")
    assert [event.data["status"] for event in mem.watch_poll()] == ["failure"]
    assert mem.watch_list() == []
    with pytest.raises(memlib.InvalidInputError, match="Use one of: commit"):
        mem.watch_add("branch", "main", events="comment")


def test_a_poll_that_dies_halfway_loses_and_doubles_nothing(mem, hub, db):
    mem.watch_add("pr", "7")
    hub.comment()
    hub.comment()
    with db.write():
        db.run(
            "CREATE TRIGGER crash BEFORE INSERT ON mail WHEN (SELECT count(*) FROM mail)"
            " BEGIN SELECT raise(ABORT, 'crash'); END"
        )
    with pytest.raises(memlib.StorageError):
        mem.watch_poll()
    db.run("DROP TRIGGER crash")
    mem.watch_poll()
    assert types(mem.watch_events()) == ["comment", "comment"]


def test_failures_back_off_are_reported_once_and_lose_nothing(mem, hub):
    mem.watch_add("pr", "7")
    hub.comment()
    hub.fail_once("/pulls/7", 429, {"message": "secondary rate limit"}, {"Retry-After": 3000})
    mem.watch_poll()
    assert mem.watch_list()[0].due > time.time() + 2000
    assert "could not be polled" in mem.warnings[-1]
    for _ in range(5):
        hub.fail_once("/pulls/7", 500, {"message": "Server Error"})
        mem.watch_poll()
    mem.watch_poll()
    assert types(mem.watch_events()) == ["watch_failing", "comment"]
    assert mem.watch_list()[0].failures == 0


def test_a_resumed_session_hears_what_happened_meanwhile(home, mem, hub, db):
    session = Session(home)
    session.start()
    assert not tool("s1", action="pr", target=7).is_error
    session.send("SessionEnd", reason="other")
    hub.review("APPROVED")
    hub.requests.clear()
    age(db)
    mem.watch_poll()
    assert (mem.watch_list()[0].state, hub.requests) == ("dormant", [])
    session.start("resume")
    mem.watch_poll()
    assert types(inbox.since(db, "s1", 0)) == ["review", "watch_expired"]
    assert "approved" in session.prompt("Go on").lower()


def test_a_watch_whose_session_never_resumes_is_pruned(mem, db):
    mem.watch_add("command", "false")
    age(db, table.DORMANT_DAYS)
    kept = mem.watch_add("command", "false")
    table.prune(db)
    assert mem.watch_list() == [kept]


def test_an_event_names_a_command_that_has_no_label(mem):
    mem.watch_add("command", "test -d .")
    [event] = mem.watch_poll()
    assert event.text.startswith("`test -d .`: the command exited with 0")
    assert event.data["target"] == "test -d ."


def test_a_session_is_told_of_a_dormant_watch_in_its_own_project(home, db):
    first = Session(home, "first")
    first.start()
    tool("first", action="command", target="test -f bundle.done")
    assert "bundle.done" not in Session(home, "beside").start()
    first.deliver(first.payload("SessionEnd"))
    assert "command `test -f bundle.done`, of session first" in Session(home, "later").start()
    assert "bundle.done" not in Session(home, "elsewhere", cwd=home.new_repo("other")).start()
    age(db)
    assert "bundle.done" not in Session(home, "too late").start()
