"""After `mem setup`, what one conversation saves reaches the model in the next, in the real clients."""

import json

from clients.conversation import CLIENTS, in_every_client
from support.home import jsonl

FACT = "Staging deploys need the QUARTZ_TOKEN variable, or the deploy script hangs."
QUESTION = "Why does the deploy script hang on staging?"


def save(client, text=FACT):
    return client.talk("Keep a note of what we found", client.call("remember", text=text))


def bury(home):
    """Forty newer memories push older ones out of the brief, so that only a prompt can bring them up."""
    parts = "invoice avatar calendar sidebar tooltip checkout gallery newsletter".split()
    rules = [
        "The {} widget takes its colours from the theme file.",
        "Translations of the {} page are sorted by key.",
        "Icons in the {} view are drawn on a 24 pixel grid.",
        "Labels on the {} form are written in sentence case.",
        "Dates in the {} list are shown in the reader's time zone.",
    ]
    home.mem("import", "-", stdin=jsonl({"text": rule.format(part)} for part in parts for rule in rules))
    home.mem("reindex")
    assert FACT not in home.mem("brief").stdout


def hooks_have_run(home):
    return "hooks last ran at" in home.mem("doctor").stdout


def test_a_saved_memory_is_in_the_next_brief_and_outlasts_a_compaction(home, client):
    home.mem("setup", client.host)
    assert not hooks_have_run(home)

    first = save(client)
    second = client.talk("hello", client.shell("echo $((6 * 7)) apples"), *client.overflow())

    assert second.session != first.session
    assert second.times_told(FACT, request=0) == 1
    assert second.times_told("42 apples", request=1)
    assert [second.times_told(text) for text in ("42 apples", FACT)] == [0, 1]
    (memory,) = home.json("list")
    assert (memory["source"]["host"], memory["source"]["session"]) == (client.host, first.session)
    assert hooks_have_run(home)
    assert "a hook " not in home.mem("doctor").stdout  # neither failed nor warned


@in_every_client
def test_a_prompt_brings_up_a_buried_memory_once(home, minilm, client):
    """Even with hooks both in the project and globally."""
    home.mem("setup", client.host)
    home.mem("setup", client.host, "--global")
    save(client)
    bury(home)
    briefed = home.json("add", "--pin", "Commit subjects are imperative.")["text"]

    asked = client.talk(QUESTION)
    assert [asked.times_told(text, request=0) for text in (FACT, briefed)] == [1, 1]

    resumed = client.talk(QUESTION + " It did so again.", resume=asked)
    assert resumed.session == asked.session
    assert resumed.times_told(FACT) == 1
    assert resumed.times_told(briefed)


def test_codex_keeps_a_reply_that_carries_a_notice(home):
    """It drops the whole of a reply that has a key it does not know."""
    codex = CLIENTS["codex"](home)
    home.mem("setup", "codex")
    home.mem("add", FACT)
    start = {"hook_event_name": "SessionStart", "session_id": "other", "cwd": str(home.repo)}

    assert "systemMessage" in json.loads(home.mem("hook", "--host", "codex", stdin=json.dumps(start)).stdout)
    assert codex.talk("hello").times_told(FACT) == 1


def test_claude_shows_the_user_a_save(home):
    claude = CLIENTS["claude"](home)
    home.mem("setup", "claude")

    shown = [event["content"] for event in save(claude).events if event.get("level") == "notice"]

    assert len([line for line in shown if "mem saved" in line]) == 1


def test_each_host_recalls_what_the_others_saved(home):
    clients = [client(home) for client in CLIENTS.values()]
    home.mem("setup", "claude", "codex", "opencode", "--global")
    notes = [f"The parser written in {client.name} needs a rewrite." for client in clients]

    for number, client in enumerate(clients):
        talk = save(client, notes[number])
        assert [talk.times_told(note, request=0) for note in notes] == [n < number for n in range(len(notes))]

    last = clients[0].talk("hello")
    assert all(last.times_told(note) == 1 for note in notes)
