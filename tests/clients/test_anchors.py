"""In each real client, a file's memory arrives when the file is read, and is flagged when an edit makes it stale."""

import pytest

from clients.conversation import CLIENTS
from support.home import jsonl

NOTE = "The auditors insist on exactly two places"


@pytest.mark.parametrize("name", CLIENTS)
def test_a_memory_arrives_with_its_file_and_is_flagged_after_an_edit(home, mem, name):
    (home.repo / "tax.py").write_text("def rate(base):\n    return round(base, 2)\n")
    mem.add(NOTE, about="tax.py::rate")
    home.mem(
        "import", "-", stdin=jsonl({"text": f"newer note {number}"} for number in range(70))
    )  # out of the brief
    client = CLIENTS[name](home)
    home.mem("setup", client.host)
    talk = client.talk("Go ahead", client.shell("cat tax.py"), client.shell("sed -i s/2/3/ tax.py"))
    assert [talk.times_told(NOTE, request) for request in (-3, -2, -1)] == [0, 1, 2]
    assert talk.times_told("stale: tax.py::rate is changed") == 1
