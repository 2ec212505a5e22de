"""What the plugin forwards and passes back in the real OpenCode, with a stand-in for `mem hook`."""

import os
import shutil
import sys

import pytest

from support.home import PROJECT, read_jsonl

PLUGIN = PROJECT / "lib/memlib/assets/opencode/mem.js"
BOTH_LINES = pytest.mark.parametrize("client", ["opencode1", "opencode2"], indirect=True)

RECORDER = f"""#!{sys.executable}
import json, os, sys, time
if "--wait" in sys.argv:
    sys.exit()
assert [sys.argv[1], *sys.argv[-2:]] == ["hook", "--host", "opencode"]
def answer(event):
    name = event["hook_event_name"]
    if name == "Stop":
        time.sleep(0.5)  # longer than the client takes to exit
    with open(os.path.expanduser("~/events.jsonl"), "a") as log:
        print(json.dumps(event), file=log)
    return json.dumps({{"context": f"<{{event.get('source', name)}}>", "notice": "a notice"}})
if "--serve" in sys.argv:
    for request in map(json.loads, sys.stdin):
        print(json.dumps({{"id": request["id"], "answer": answer(request["event"])}}), flush=True)
else:
    print(answer(json.load(sys.stdin)))
"""


@pytest.fixture(autouse=True)
def stand_in(home):
    """The plugin is installed twice, and mem is only in the folder that it falls back on."""
    for folder in (home.repo / ".opencode/plugins", home.root / ".config/opencode/plugins"):
        folder.mkdir(parents=True)
        shutil.copy(PLUGIN, folder)
    folders = home.env["PATH"].split(os.pathsep)
    home.env["PATH"] = os.pathsep.join(folder for folder in folders if not shutil.which("mem", path=folder))
    program = home.root / ".local/share/mem/bin/mem"
    program.parent.mkdir(parents=True)
    program.write_text(RECORDER)
    program.chmod(0o755)
    return program


def forwarded(home):
    log = home.root / "events.jsonl"
    return read_jsonl(log.read_text()) if log.exists() else []


@BOTH_LINES
def test_each_event_is_forwarded_once_and_answers_reach_the_model(home, client):
    talk = client.talk(
        "hello",
        client.shell("echo session=$OPENCODE_SESSION_ID"),
        client.delegate("Look around"),
        {"text": "Nothing here."},
        *client.overflow(),
    )

    events = forwarded(home)
    assert {(event.pop("session_id"), event.pop("cwd")) for event in events} == {
        (talk.session, str(home.repo))
    }
    used = events.pop(2)
    assert (used["hook_event_name"], used["tool_response"]["exitCode"]) == ("PostToolUse", 0)
    assert talk.session in used["tool_response"]["output"]
    events = [event for event in events if event["hook_event_name"] != "PostToolUse"]
    child = events[2].get("agent_id")
    assert child not in (None, talk.session)
    assert [event["hook_event_name"] for event in events if "agent_id" in event] == ["SessionStart", "Stop"]
    assert [event for event in events if event.get("agent_id") != child] == [
        {"hook_event_name": "SessionStart", "source": "startup"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "hello"},
        {"hook_event_name": "PreCompact"},
        {"hook_event_name": "SessionStart", "source": "compact"},
        {"hook_event_name": "Stop"},
        {"hook_event_name": "SessionEnd"},
    ]
    assert [talk.times_told(text, request=0) for text in ("<startup>", "<UserPromptSubmit>")] == [1, 1]
    assert talk.times_told(f"session={talk.session}", request=1)
    assert [talk.times_told(text) for text in ("<startup>", "<compact>")] == [0, 1]


@BOTH_LINES
def test_a_long_prompt_is_cut_to_its_ends(home, client):
    client.talk("a" * 7_999 + "😀" * 10_000 + "z" * 7_000)

    (prompt,) = [event["prompt"] for event in forwarded(home) if "prompt" in event]
    assert prompt.startswith("a" * 7_999)
    assert prompt.endswith("z" * 7_000)
    assert len(prompt.encode("utf-16-le")) <= 2 * 16_000  # half a surrogate pair would not encode


@BOTH_LINES
def test_mem_disable_switches_it_off(home, client):
    assert client.talk("hello", env={"MEM_DISABLE": "1"}).requests
    assert forwarded(home) == []


@pytest.mark.parametrize("client", ["opencode1"], indirect=True)
def test_it_changes_nothing_without_mem(client, stand_in):
    stand_in.unlink()

    assert client.talk("hello", client.shell("echo session=${OPENCODE_SESSION_ID-no}ne")).times_told(
        "session=none"
    )


@BOTH_LINES
def test_the_conversation_goes_on_when_mem_hangs_or_fails(home, client, stand_in):
    stand_in.write_text('#!/bin/sh\nmkdir ~/hung && exec sleep 600\necho "not JSON" | tee ~/failed\nexit 2\n')

    client.talk("hello", {"text": "Hello."})

    assert (home.root / "failed").exists()


@BOTH_LINES
def test_with_alerts_a_wait_for_permission_is_forwarded(home, client):
    for plugin in home.root.rglob("plugins/mem.js"):
        plugin.write_text(PLUGIN.read_text().replace("FEATURES = []", 'FEATURES = ["alerts"]'))
    (home.repo / "opencode.json").write_text('{"permission": {"bash": "ask"}}')

    client.talk("hello", client.shell("touch asked"))

    assert [event["hook_event_name"] for event in forwarded(home)].count("PermissionRequest") == 1
