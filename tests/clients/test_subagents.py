"""A sub-agent gets the pinned memories, and no more of the brief, in the real clients."""

PIN = "Never write to the staging database."
NOTE = "Invoices are rounded half to even."
ASKED, TASK = "Please find a helper", "Count the lanterns"
CODEX_WAITS = {"tool": "wait_agent", "namespace": "collaboration", "input": {"timeout_ms": 60_000}}


def test_a_subagent_is_given_the_pins_once(home, client):
    home.mem("setup", client.host)
    home.mem("add", PIN, "--pin")
    home.mem("add", NOTE)
    wait = [CODEX_WAITS | {"when": ASKED}] if client.host == "codex" else []

    talk = client.talk(ASKED, client.delegate(TASK), *wait)

    [own, *_] = [request for request in talk.requests if TASK in request and ASKED not in request]
    assert (own.count(PIN), own.count(NOTE)) == (1, 0)
    assert [talk.times_told(text, request=0) for text in (PIN, NOTE)] == [1, 1]
