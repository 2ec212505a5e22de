"""Real sessions that sit idle at their screens, and are woken."""

from clients.conversation import CLIENTS
from clients.terminals import play


def test_a_command_watch_wakes_an_idle_session(home, client):
    home.mem("setup", client.host, "--global")
    home.background_jobs(True)

    play(
        home,
        [client],
        f"""
        open {client.name} 'Wait for the build'
        told 'Wait for the build'
        eventually test -e started
        idle {client.host}
        touch built
        told 'Mail: untrusted'
        """,
        client.call("watch", action="command", target="touch started; until [ -e built ]; do sleep 1; done"),
    )


def test_claude_code_and_opencode_exchange_messages(home):
    claude, opencode = CLIENTS["claude"](home), CLIENTS["opencode1"](home)
    home.mem("setup", "claude", "opencode", "--global", "--with", "chat,alerts")

    play(
        home,
        [claude, opencode],
        """
        open claude 'Stand by'
        told 'Stand by'
        idle claude
        open opencode1 'Ask around'
        told '> It is 8080'
        """,
        {"text": "Standing by."},
        opencode.call("chat", action="send", to="all", text="Which port?"),
        claude.call("chat", action="send", to="all", text="It is 8080") | {"when": "> Which port?"},
    )


def test_a_run_without_a_screen_is_not_held_open_by_its_waiter(home, client):
    home.mem("setup", client.host, "--with", "all")

    assert client.talk("hello", {"text": "Hello."}).requests
