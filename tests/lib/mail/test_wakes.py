"""Mail reaches a busy agent through its hooks, and an idle one through a waiter or `codex queue`."""

import itertools
import json
import os
import shutil
import sys
from contextlib import ExitStack, closing

import pytest

from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.base import times
from memlib.mail import inbox, wakes
from memlib.store import visits
from support.home import wait_until, workspace_in

TURNS = itertools.count()


@pytest.fixture
def workspace(home, monkeypatch):
    monkeypatch.setenv("MEM_DEBUG", "1")
    with closing(workspace_in()) as opened:
        yield opened


def event(name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "s", "turn_id": next(TURNS)} | fields)


def hook(name, host="claude", **fields):
    return answer_event(Delivery(host, event(name, **fields).encode(), os.environ))


def send(workspace, text):
    inbox.post(workspace.db, "s", "ada", text, kind="chat")
    wakes.announce(workspace, "s")


@pytest.fixture
def waiter(home, workspace):
    def start(*before, options=("--with", "chat"), **env):
        known = workspace.db.value("SELECT waiter FROM sleepers")
        process = stack.enter_context(
            home.start(*before, "mem", "hook", "--wait", "--host", "claude", *options, env=env)
        )
        stack.callback(process.kill)
        process.stdin.write(event("Stop"))
        process.stdin.close()
        wait_until(
            lambda: process.poll() is not None or workspace.db.value("SELECT waiter FROM sleepers") != known
        )
        return process

    with ExitStack() as stack:
        yield start


@pytest.fixture
def queued(home, monkeypatch):
    """What a stand-in for Codex was asked to queue. tests/clients has the real one."""
    program, log = home.root / "bin/codex", home.root / "queued"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "$@" >> ~/queued\n')
    program.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    return log.read_text


@pytest.mark.parametrize("host", ["claude", "codex", "opencode"])
def test_mail_comes_once_with_the_next_prompt(workspace, host):
    send(workspace, "the build is green")

    assert "green" not in hook("UserPromptSubmit", host, prompt="go", agent_id="child")
    assert "> the build is green" in hook("UserPromptSubmit", host, prompt="go")
    assert "green" not in hook("UserPromptSubmit", host, prompt="go") + hook("Stop", host)


def test_cursor_gets_mail_with_a_prompt_and_only_once(workspace):
    send(workspace, "the build is green")

    assert "green" in json.loads(hook("beforeSubmitPrompt", "cursor", prompt="go"))["additional_context"]
    assert "green" not in hook("stop", "cursor", status="completed")


def test_cursor_gets_mail_when_a_turn_ends_unless_the_user_broke_it_off(workspace):
    send(workspace, "the build is green")

    assert "green" not in hook("stop", "cursor", status="aborted")
    assert "green" in json.loads(hook("stop", "cursor", status="completed"))["followup_message"]


def test_mail_that_does_not_fit_stays_and_is_pointed_to(workspace):
    for letter in "abc":
        send(workspace, letter * 4_000)

    context = json.loads(hook("UserPromptSubmit", prompt="go"))["hookSpecificOutput"]["additionalContext"]

    assert "More mail is waiting" in context
    assert len(context.encode()) < 10_000
    assert inbox.waiting(workspace.db, "s") == {"ada": 1}


def test_a_partner_who_always_replies_prolongs_only_so_many_turns(workspace):
    prolonged = []
    for _ in range(8):
        send(workspace, "and you?")
        prolonged.append("block" in hook("Stop"))

    assert prolonged == [True] * 6 + [False] * 2
    assert hook("UserPromptSubmit", prompt="go").count("and you?") == 2


def test_codex_is_woken_once_when_idle_and_not_told_the_text(workspace, queued):
    hook("UserPromptSubmit", "codex", prompt="go")
    send(workspace, "while busy")
    assert "while busy" in hook("Stop", "codex")
    hook("Stop", "codex", stop_hook_active=True)
    send(workspace, "while idle")
    send(workspace, "while waking")

    assert "1 new message, from ada" in wait_until(queued)
    assert queued().count("queue --thread=s") == 1
    assert "while" not in queued()
    assert workspace.db.value("SELECT count(*) FROM wakes") == 2


def test_mail_that_was_refused_a_wake_does_not_restart_the_loop_an_hour_later(workspace, queued):
    hook("Stop", "codex")
    while wakes.spend_wake(workspace, "s"):
        pass
    send(workspace, "and you?")
    with workspace.db.write():
        workspace.db.run("UPDATE wakes SET time = time - ?", (times.DAY,))

    wakes.announce(workspace, "s")
    assert visits.state_of(workspace.db, "s") == visits.IDLE

    send(workspace, "something new")
    assert "2 new messages" in wait_until(queued)


def test_an_ended_session_is_left_alone_until_it_resumes(workspace, queued):
    hook("Stop", "codex")
    hook("SessionEnd", "codex")
    send(workspace, "hello")
    assert not visits.is_live(workspace.db, "s")
    assert workspace.db.value("SELECT count(*) FROM wakes") == 0

    hook("SessionStart", "codex", source="resume")
    assert visits.is_live(workspace.db, "s")


def test_the_newest_waiter_wakes_the_session(workspace, waiter):
    hook("Stop")
    first, second = waiter(), waiter()
    assert first.wait(30) == 0

    send(workspace, "hello")

    assert second.wait(30) == 2
    assert "1 new message, from ada" in second.stderr.read()


def test_a_waiter_ends_with_its_session(waiter):
    hook("Stop")
    process = waiter()
    assert process.poll() is None

    hook("SessionEnd")

    assert process.wait(30) == 0


def test_a_waiter_whose_host_dies_ends_the_session(workspace, waiter):
    hook("Stop")
    host = waiter("sh", "-c", '"$@"; true', "sh")

    host.kill()

    assert host.stderr.read() == ""  # returns once the waiter has closed it too
    assert not visits.is_live(workspace.db, "s")


@pytest.mark.parametrize(
    "case", [{"options": ()}, {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, {"MEM_DISABLE": "1"}]
)
def test_nothing_waits_where_it_would_be_of_no_use(waiter, case):
    hook("Stop")

    assert waiter(**case).poll() == 0


@pytest.mark.parametrize("host", ["claude", "codex", "cursor"])
def test_setup_tells_every_hook_of_chat_and_alerts(home, host):
    home.mem("setup", host)
    home.mem("setup", host, "--with", "chat,alerts")

    text = (home.repo / f".{host}" / ("settings.json" if host == "claude" else "hooks.json")).read_text()

    assert text.count("mem hook") == text.count("--with chat,alerts") > 0
    assert ("permission" in text.lower()) == (host != "cursor")


def test_compacting_an_idle_session_leaves_it_idle(workspace):
    hook("Stop")
    hook("SessionStart", source="compact")

    assert visits.state_of(workspace.db, "s") == visits.IDLE


def test_mail_leaves_room_for_memories(workspace, mem):
    mem.add("The quillwort exporter must run before midnight")
    send(workspace, "the build is green")

    reply = hook("UserPromptSubmit", "claude", prompt="when must the quillwort exporter run?")

    assert "the build is green" in reply
    assert "before midnight" in reply


def test_mail_that_was_taken_arrives_though_a_later_step_fails(home, workspace, monkeypatch):
    monkeypatch.setattr("memlib.recall.injection.pick_memories", lambda *_, **__: 1 / 0)
    monkeypatch.delenv("MEM_DEBUG")
    send(workspace, "the build is green")

    assert "the build is green" in hook("UserPromptSubmit", "claude", prompt="mend the invoice parser")
    assert "ZeroDivisionError" in (home.data / "faults.log").read_text()


@pytest.mark.parametrize("name", ["codex", "launcher"])
def test_a_session_whose_host_is_killed_has_ended_until_it_resumes(home, workspace, name):
    (home.root / name).symlink_to(shutil.which("bash"))  # busybox, as sh, would go by that name
    script = 'printf %s "$0" | mem hook --host codex --with chat >/dev/null; echo ready; read -r _'
    with home.start(home.root / name, "-c", script, event("SessionStart")) as host:
        assert host.stdout.readline() == "ready\n"
        assert visits.is_live(workspace.db, "s")
        host.kill()

    # The end of a process that is not the host says nothing.
    is_known = name == "codex" and sys.platform == "linux"
    [member] = json.loads(home.run("mem-chat", "--json", "who", "--all").stdout)["data"]
    assert member["status"] == ("ended" if is_known else "live")

    hook("SessionStart", "codex", source="resume")
    assert visits.is_live(workspace.db, "s")
