"""With nothing saved, what a commit and a conversation in another host decided reaches each real client's model."""

import pytest

from clients.conversation import CLIENTS
from support.history import LIMIT, Past

# It names no code, so only the edit that follows can tie it to any.
RULE = "No, prices must keep two places, because the auditors reject any other figure."
WHY = "because it is not an outage"


@pytest.mark.parametrize(
    ("earlier", "name"),
    [("opencode2", "claude"), ("opencode1", "codex"), ("codex", "opencode1"), ("claude", "opencode2")],
)
def test_decisions_reach_the_model(home, earlier, name):
    other, client = CLIENTS[earlier](home), CLIENTS[name](home)
    past = Past(home)
    past.decide()
    past.commit(
        "Fix the label of a site with no name", {"uptime/gaps.py": LIMIT.format(60).replace(".name", ".url")}
    )
    home.mem("setup", client.host, other.host)
    other.talk(RULE, other.write(home.repo / "tax.py", "ROUND_PLACES = 2"))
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
