"""A command fails and is put right in two conversations, and each real client's third starts with the warning."""

import pytest

from clients.conversation import CLIENTS

WARNING = "`ls --newest` fails with"


@pytest.mark.parametrize("name", CLIENTS)
def test_the_third_conversation_is_warned(home, name):
    client = CLIENTS[name](home)
    home.mem("setup", client.host)
    for folder in (".", ".git"):
        talk = client.talk(
            "What is new?", client.shell(f"ls --newest {folder}"), client.shell(f"ls -at {folder}")
        )
        assert talk.times_told(WARNING) == 0
        home.mem("embed")  # the worker's jobs

    third = client.talk("Look around")

    assert third.times_told(WARNING, request=0) == third.times_told("What worked: `ls -at", request=0) == 1
