import pytest

from support.history import Past
from support.home import texts

SOURCES = ["memories", "facts", "sessions", "commits", "handoffs", "code"]
TEXT = "We read the backlog of the webhook queue at full speed"


@pytest.fixture(params=["words", "meaning"])
def stocked(request, home, mem):
    if request.param == "meaning":
        request.getfixturevalue("minilm")
    past = Past(home)
    past.commit(TEXT, {"queue.py": f'def drain():\n    """{TEXT}."""\n'})
    past.chat(TEXT, "Understood.")
    past.index()
    mem.add(TEXT)
    mem.handoff(goal=TEXT)
    mem.kg_add("webhook queue", "backlog", "read at full speed")
    return mem


def test_every_source_leaves_out_what_is_plainly_unrelated(stocked):
    for source in SOURCES:
        assert stocked.ask("how is the webhook backlog handled?", sources=source), source
        assert stocked.ask("webhok", sources=source), source
        # One is a letter away from "read", and the other shares "full".
        for question in ("a recipe for banana bread", "do wolves howl louder under a full moon in winter?"):
            assert texts(stocked.ask(question, sources=source)) == [], source
