import json
import os

import pytest

from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.app.tools.registry import Toolbox
from memlib.base import programs
from support.desktop import desktop_for, session_bus
from support.home import wait_until
from support.hooks import Session

EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}


class Agent(Session):
    features = "alerts"

    def deliver(self, payload):
        return json.loads(
            answer_event(Delivery(self.host, payload.encode(), os.environ, features=self.features)) or "{}"
        )

    def turn_with(self, *calls, prompt="Mend the parser", **stop):
        self.prompt(prompt)
        for call in calls:
            self.send("PostToolUse", **call)
        return self.send("Stop", **stop)

    def ask_permission(self):
        return self.send("Notification", notification_type="permission_prompt")


def shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.fixture
def sent(monkeypatch):
    """The alerts that hooks hand on. They arrive later, so only here can their absence be seen."""
    monkeypatch.setenv("MEM_DEBUG", "1")
    texts = []
    monkeypatch.setattr(
        programs, "start_detached", lambda command, _: "notify" in command and texts.append(command[-1])
    )
    return texts


def test_the_hook_returns_before_the_desktop_answers(home, monkeypatch):
    with desktop_for(home, monkeypatch) as desktop:
        desktop.answering.clear()
        assert Agent(home).turn_with(EDIT) == {}
        desktop.answering.set()
        wait_until(lambda: desktop.banners, 20)
    assert [(each.title, each.body) for each in desktop.banners] == [("project", "Claude has finished")]


def test_doctor_tells_of_a_missing_desktop(home, monkeypatch):
    with session_bus() as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        Agent(home).ask_permission()
        wait_until(lambda: "no desktop answered" in home.mem("doctor", status=None).stdout, 20)
    assert "notify.mode off" in home.mem("doctor", status=None).stdout


def test_only_real_work_that_a_person_asked_for_alerts(home, sent):
    agent = Agent(home)
    agent.turn_with()
    agent.turn_with(
        {"tool_name": "mcp__mem__remember"}, shell("cd x && mem add 'a b'"), {"tool_name": "TodoWrite"}
    )
    agent.turn_with(EDIT, prompt="<task-notification>mail</task-notification>")
    agent.turn_with(EDIT, status="aborted")
    agent.prompt("Work that is broken off, with no stop")
    agent.send("PostToolUse", **EDIT)
    agent.turn_with(EDIT, prompt="<task-notification>mail</task-notification>")
    assert sent == []
    agent.turn_with(shell("mem ask parser && make test"))
    assert sent == ["Claude has finished"]


def test_a_turn_that_a_hook_prolongs_alerts_at_its_real_end(home, sent):
    agent = Agent(home)
    agent.start()
    started = {"action": "start", "name": "release", "steps": ["test", "tag"], "_session": agent.id}
    assert not Toolbox(["gate"], None, None, os.environ).call("gate", started, {}).is_error
    assert agent.turn_with(EDIT)["decision"] == "block"
    assert sent == []
    agent.send("Stop", stop_hook_active=True)
    assert sent == ["Claude has finished"]


def test_each_kind_is_debounced_in_each_session(home, sent):
    agent = Agent(home)
    for _ in range(3):
        agent.ask_permission()
        agent.turn_with(EDIT)
    Agent(home, "s2", "codex").turn_with(EDIT)
    assert sent == ["Claude is waiting for you", "Claude has finished", "Codex has finished"]
    home.mem("config", "set", "alerts.debounce_seconds", "0")
    agent.ask_permission()
    assert len(sent) == 4


def test_alerts_need_setting_up_and_each_can_be_switched_off(home, sent):
    plain = Agent(home, "plain")
    plain.features = ""
    plain.turn_with(EDIT)
    plain.ask_permission()
    home.mem("config", "set", "alerts.done", "off")
    agent = Agent(home)
    agent.turn_with(EDIT)
    agent.ask_permission()
    assert sent == ["Claude is waiting for you"]


def test_opencode_gets_a_toast_too(home, sent):
    assert Agent(home, host="opencode").turn_with(EDIT) == {"notice": "OpenCode has finished"}
    assert sent == ["OpenCode has finished"]
