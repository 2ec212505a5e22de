"""With nothing saved, what a commit and a conversation in another host decided reaches each real client's model."""

import pytest

from clients.conversation import CLIENTS
from support.history import LIMIT, Past

RULE = "No, ROUND_PLACES must stay at two, because the auditors reject any other figure."
WHY = "because it is not an outage"


@pytest.mark.parametrize("name", CLIENTS)
def test_decisions_reach_the_model(home, name):
    client = CLIENTS[name](home)
    other = CLIENTS["codex" if client.host == "claude" else "claude"](home)
    past = Past(home)
    past.write("tax.py", "ROUND_PLACES = 2\n")
    past.decide()
    past.commit(
        "Fix the label of a site with no name", {"uptime/gaps.py": LIMIT.format(60).replace(".name", ".url")}
    )
    home.mem("setup", client.host, other.host)
    other.talk(RULE)
    home.mem("embed")  # the worker's jobs

    talk = client.talk(
        "Raise ROUND_PLACES",
        client.shell("cat uptime/gaps.py"),
        client.shell("sed -i s/url/name/ uptime/gaps.py"),
    )

    assert home.json("list") == []
    assert talk.times_told(f"user: {RULE}", request=-3) == 1
    assert [talk.times_told(WHY, request) for request in (-3, -2)] == [0, 1]
    assert [talk.times_told("undoes earlier work", request) for request in (-2, -1)] == [0, 1]
