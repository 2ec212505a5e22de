"""What the shared tests leave out for these two, in few conversations."""

import pytest

from memlib.hosts import assets
from support.history import LIMIT, Past
from support.hooks import Session

BOTH = pytest.mark.parametrize("client", ["copilot", "gemini"], indirect=True)
COPILOT = pytest.mark.parametrize("client", ["copilot"], indirect=True)
GEMINI = pytest.mark.parametrize("client", ["gemini"], indirect=True)
PIN = "Never write to the staging database."


@BOTH
def test_history_and_mail_reach_the_model(home, client):
    past = Past(home)
    past.decide()
    past.commit("Fix a label", {"uptime/gaps.py": LIMIT.format(60).replace(".name", ".url")})
    home.mem("setup", client.host, "--with", "chat")
    Session(home, "earlier").start()
    home.mem("embed")  # the worker's jobs

    talk = client.talk(
        "Look around",
        client.shell("cat uptime/gaps.py"),
        client.shell(
            "echo the build is gree_ | tr _ n | env -u COPILOT_AGENT_SESSION_ID xargs -0 mem-chat send --as ci all"
        ),
        {"text": "Done."},
        {"text": "Good to know."},
    )

    assert [talk.times_told("because it is not an outage", request) for request in (0, 1)] == [0, 1]
    assert [talk.times_told("the build is green", request) for request in (-2, -1)] == [0, 1]


@COPILOT
def test_copilot_answers_as_itself_alone_beside_claude_code(home, client):
    """It runs Claude Code's hooks too, and reads its skills and its list of servers."""
    home.mem("setup", "claude", "codex", "copilot", "--with", "gate", "--hooks", "command")
    home.mem("add", PIN, "--pin")
    home.mem("rule", "add", "asked", "Ask about this", "--command", "touch asked", "--action", "ask")

    talk = client.talk(
        "Find a helper",
        client.call("remember", text="Lanterns are counted in pairs."),
        client.delegate("Count the lanterns"),
        client.shell("touch asked"),
    )

    [helpers, *_] = [request for request in talk.requests if "Find a helper" not in request]
    assert (talk.times_told(PIN), helpers.count(PIN)) == (1, 1)
    assert talk.times_told("<name>mem-recall-and-save</name>") == 1
    assert not talk.times_told("mem-defrag")  # a command costs no context
    assert not (home.repo / "asked").exists()
    assert {(each["host"], each["session"]) for each in home.json("log") if each["host"]} == {
        ("copilot", talk.session)
    }
    checks = home.mem("doctor").stdout
    assert "with command hooks, but its hooks have not run yet" in checks
    assert "a hook " not in checks  # neither failed nor warned


@COPILOT
def test_the_gate_reads_a_patch_from_copilots_gpt_models(home, client):
    home.mem("setup", "copilot", "--global", "--with", "gate")
    home.mem("rule", "add", "vendored", "Leave it alone", "--path", "vendored.py", "--action", "deny")
    patches = [
        {"tool": "apply_patch", "input": f"*** Begin Patch\n*** Add File: {name}\n+a = 1\n*** End Patch"}
        for name in ("vendored.py", "own.py")
    ]

    client.talk("Go", *patches, env={"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"})

    assert [path.name for path in home.repo.glob("*.py")] == ["own.py"]


@GEMINI
def test_gemini_lists_the_skills_once_and_expands_a_command(home, client):
    home.mem("setup", "codex", "gemini")
    [save] = [command for command in assets.commands() if command.name == "save"]

    talk = client.talk(
        "/mem-save quartz-needs-a-token", client.call("remember", text="Quartz needs a token.")
    )

    assert talk.times_told("<name>mem-recall-and-save</name>") == 1
    assert talk.times_told(save.filled("quartz-needs-a-token").strip()) == 1
    assert home.json("list")[0]["source"]["session"] == talk.session
