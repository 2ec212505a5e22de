"""The gate in each real client. `touch` stands in for a dangerous command."""

import os

from clients.conversation import in_every_client
from support.home import jsonl


def test_strict_mode_stops_an_edit_until_the_agent_has_recalled(home, mem, client):
    mem.add("Invoices are rounded half to even")
    home.mem("setup", client.host, "--with", "gate")
    home.mem("config", "set", "gate.mode", "strict")
    early, late = home.repo / "early.py", home.repo / "late.py"

    talk = client.talk(
        "Go ahead",
        client.write(early, "a = 1"),
        client.call("recall", query="late"),
        client.write(late, "a = 2"),
    )

    assert (early.exists(), late.exists()) == (False, True)
    assert talk.times_told("has not consulted memory")


@in_every_client
def test_a_rule_stops_a_command_and_advice_stops_nothing(home, mem, client):
    mem.add("Ledger totals must stay in whole cents", about="ledger/")
    home.mem(
        "import", "-", stdin=jsonl({"text": f"newer note {number}"} for number in range(70))
    )  # out of the brief
    home.mem("setup", client.host, "--with", "gate")
    home.mem("rule", "add", "denied", "Never do this", "--command", "touch denied", "--action", "deny")
    home.mem("rule", "add", "asked", "Ask about this", "--command", "touch asked", "--action", "ask")

    talk = client.talk(
        "Go ahead",
        client.write(home.repo / "ledger/totals.py", "cents = 1"),
        client.shell("touch allowed"),
        client.shell("ls && touch denied"),
        client.shell("touch asked"),  # nobody is there to say yes
    )

    assert {"ledger", "allowed", "denied", "asked"} & set(os.listdir(home.repo)) == {"ledger", "allowed"}
    assert talk.times_told("whole cents") == 1
    assert talk.times_told("Never do this")


@in_every_client
def test_a_gate_that_crashes_lets_the_call_go_on(home, client):
    home.mem("setup", client.host, "--with", "gate", "--hooks", "command")
    broken = home.root / "broken/mem-gate"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\ntouch ~/crashed\nexit 2\n")
    broken.chmod(0o755)
    path = os.pathsep.join([str(broken.parent), str(client.program.parent), home.env["PATH"]])

    client.talk("Go ahead", client.shell("touch allowed"), env={"PATH": path})

    assert (home.root / "crashed").exists()
    assert (home.repo / "allowed").exists()


def test_stopping_with_steps_open_is_reported(home, client):
    home.mem("setup", client.host, "--with", "gate")
    home.mem("workflow", "add", "release", "Tag the build", "Publish the notes")

    client.talk("Go ahead", client.call("gate", action="start", name="release"))

    assert any(
        "Publish the notes" in entry["reason"] for entry in home.json("log") if entry["kind"] == "workflow"
    )
