"""After `mem setup`, a conversation in each real client can be found, without what mem itself told it."""

from clients.conversation import CLIENTS, in_every_client

FACT = "Staging deploys need the QUARTZ_TOKEN variable."
PROMPT = "Why does the walrus exporter drop rows?"
COMMAND = "echo $((6 * 7)) pelicans; exit 3"
REPLY = "The marmot buffer is flushed too late."


def finish_capture(home):
    """The rig ends all that a client started, so the jobs that its hooks queued are run here."""
    home.mem("worker")


@in_every_client
def test_a_conversation_is_found_afterwards(home, client):
    home.mem("setup", client.host)
    home.mem("add", FACT)

    talk = client.talk(
        PROMPT,
        client.shell(COMMAND),
        client.call("recall", query="staging deploys"),
        client.shell("mem search staging"),
        {"text": REPLY},
    )
    finish_capture(home)

    for question, text in (("walrus exporter", PROMPT), ("pelicans", COMMAND), ("marmot buffer", REPLY)):
        hit = home.json("ask", question)[0]
        assert (hit["text"], hit["host"], hit["session"]) == (text, client.host, talk.session)
    turns = home.json("session", "transcript", talk.session)
    assert [(turn["role"], turn["text"]) for turn in turns] == [
        ("user", PROMPT),
        ("tool", COMMAND),
        ("tool", "mem search staging"),
        ("assistant", REPLY),
    ]
    assert "42 pelicans" in turns[1]["output"]
    assert turns[1]["failed"]
    assert talk.times_told(FACT) >= 2
    assert "QUARTZ_TOKEN" not in str(turns)


def test_a_session_that_moves_to_opencode_2_is_not_doubled(home):
    old, new = CLIENTS["opencode1"](home), CLIENTS["opencode2"](home)
    home.mem("setup", "opencode")
    first = old.talk(PROMPT, old.shell(COMMAND), {"text": REPLY})
    finish_capture(home)
    assert len(home.json("session", "transcript", first.session)) == 3

    new.talk("And the fix?", {"text": "Flush first."}, resume=first)
    finish_capture(home)

    texts = [turn["text"] for turn in home.json("session", "transcript", first.session)]
    assert texts == [PROMPT, COMMAND, REPLY, "And the fix?", "Flush first."]
