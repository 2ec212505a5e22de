"""A wrap-up that finds all clear makes the real OpenCode compact or exit."""

import pytest

from clients.terminals import play


def wrap_up(client, then):
    return [
        client.call("session", action="handoff", goal="Ship the parser", next=["Tag it"]),
        client.call("session", action="wrap", then=then),
        {"text": "Wrapped up.", "when": f"All clear: it is safe to {then}"},
    ]


@pytest.mark.parametrize("client", ["opencode1", "opencode2"], indirect=True)
def test_opencode_compacts(home, client):
    home.mem("setup", "opencode", "--global")

    play(
        home,
        [client],
        f"open {client.name} 'Wrap up'; told '## Objective'; idle opencode",
        *wrap_up(client, "compact"),
        {"text": "## Objective\nGo on.", "when": "## Objective"},
    )

    requests = (home.root / "requests.jsonl").read_text().splitlines()
    assert "Wrapped up." in next(each for each in requests if "## Objective" in each)


@pytest.mark.parametrize("client", ["opencode1"], indirect=True)
def test_opencode_exits(home, client):
    home.mem("setup", "opencode", "--global")

    play(
        home,
        [client],
        """
        closed() { ! tmux has -t opencode1; }
        open opencode1 'Wrap up'; told 'All clear: it is safe to exit'; eventually closed
        """,
        *wrap_up(client, "exit"),
    )

    home.mem("embed")
    assert "Wrapped up." in home.mem("session", "transcript").stdout
