"""A command fails and is put right in two conversations, and each real client's third starts with the warning."""

from clients.conversation import in_every_client

WARNING = "`ls --newest` fails with"


@in_every_client
def test_the_third_conversation_is_warned(home, client):
    home.mem("setup", client.host)
    for folder in (".", ".git"):
        talk = client.talk(
            "What is new?", client.shell(f"ls --newest {folder}"), client.shell(f"ls -at {folder}")
        )
        assert talk.times_told(WARNING) == 0
        home.mem("embed")  # the worker's jobs

    third = client.talk("Look around")

    assert third.times_told(WARNING, request=0) == third.times_told("What worked: `ls -at", request=0) == 1
