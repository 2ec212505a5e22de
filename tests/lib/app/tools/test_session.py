import json
import re

from support.mcp_client import connect
from support.past_sessions import archived, edited, ran, said


def test_an_agent_reads_past_sessions_and_leaves_a_handoff(home):
    archived(
        home.repo, "s1", [said("user", "Fix login"), edited("auth.py"), ran("make", "quillwort missing")]
    )
    with connect(home) as client:
        [tool] = [tool for tool in client.tools() if tool["name"] == "session"]
        assert len(json.dumps(tool)) < 1500

        def stored(action, **arguments):
            text = client.call("session", action=action, **arguments)
            return re.fullmatch(r"(?s)<mem-data [^>]*>(.*)</mem-data>", text)[1]

        assert "[s1]" in stored("list")
        assert "- auth.py" in stored("get", id="s1")
        assert "quillwort missing" in stored("search", query="illw.rt", regex=True)
        assert "not a regular expression" in client.call(
            "session", action="search", query="-(", regex=True, fails=True
        )
        client.call("session", action="handoff", goal="Ship it", next="Tag the release")
        assert "- Tag the release" in stored("handoff")
        assert "Ship it" in client.call("brief")
        stored("focus", add=["first", "second"])
        assert re.search(
            r"1\. \[\w+\] second\nRecent", stored("focus", done=[1], set=[], query="", clear=False)
        )
        assert "No priorities" in stored("focus", clear=True)
        assert "It takes: limit" in client.call("session", action="list", goal="x", fails=True)
        home.mem("session", "forget", "s1")
        assert "forgotten" in client.call("session", action="transcript", id="s1", fails=True)


def test_pages_are_small_and_give_each_turn_once(home):
    filler = ["語" * 900, "\x1b" * 20_000, "</mem-data>" * 500, "short"]
    archived(home.repo, "long", [said("user", f"turn-{n} {filler[n % 4]}") for n in range(30)])
    seen, more = [], [None, 0]
    with connect(home) as client:
        while more:
            page = client.call("session", action="transcript", id="long", offset=more[1])
            assert len(page.encode()) < 30_000
            assert page.count("</mem-data>") == 1
            seen += re.findall(r"turn-(\d+)", page)
            more = re.search(r"offset (\d+)", page)
    assert seen == [str(n) for n in range(30)]
