import json

import pytest

from memlib.upkeep.distill.cues import BATCH
from support.distilling import Endpoint, capture, configure, note, reply

CUES = ["add a dependency", "the lock file keeps changing", "set up my laptop"]


@pytest.fixture
def model(home):
    with Endpoint() as endpoint:
        configure(home, provider="openai", url=endpoint.url, daily_tokens=5_000)
        yield endpoint


def cues_for(memories):
    return json.dumps({"memories": [{"id": each.id, "cues": CUES} for each in memories]})


def test_distilling_writes_cues_and_bad_ones_cost_no_memory(home, mem, model):
    capture(home)
    model.answers = [reply(note() | {"cues": [*CUES, 7, ""]}, note("CI needs corepack.") | {"cues": "x"})]
    assert [each.cues for each in mem.distill().memories] == [CUES, []]
    assert '"cues"' in model.prompts[0]


def test_older_memories_get_cues_within_the_cap(home, mem, model):
    plain = [mem.add(f"Note {number}") for number in range(BATCH + 2)]
    kept = [mem.add("Has its own", cues="mine"), mem.add("In every brief", pin=True)]
    model.answers = [cues_for([*plain, *kept])]
    assert "Would send 14 memories" in home.mem("distill", "--cues", "--dry-run").stdout
    assert not model.requests

    assert "2 memories left" in home.mem("distill", "--cues").stdout
    assert len(model.requests) == 1
    assert [mem.show(each.id).cues for each in (*plain, *kept)] == [[], [], *[CUES] * BATCH, ["mine"], []]


def test_a_memory_that_was_rewritten_meanwhile_is_left(home, mem, model):
    saved = mem.add("Install with npm")
    model.answers = [lambda: home.mem("edit", saved.id, "Deploy on Mondays") and cues_for([saved])]
    assert mem.add_cues().waiting == 1
    assert mem.show(saved.id).cues == []


def test_a_bad_reply_is_an_error(home, mem, model):
    mem.add("Install with npm")
    model.answers = ['{"memories": [{"id": "other", "cues": ["a b"]}]}']
    assert "cues for none" in home.mem("distill", "--cues", status=1).stderr


def test_a_pair_that_was_judged_stays_so(home, mem, model):
    pair = [mem.add(f"The API listens on port {port}") for port in (8000, 9000)]
    assert pair[0].id in home.mem("hygiene").stdout
    home.mem("hygiene", "verdict", pair[0].id, pair[1].id, "unrelated")
    model.answers = [cues_for(pair)]
    assert len(mem.add_cues().memories) == 2
    assert pair[0].id not in home.mem("hygiene").stdout
