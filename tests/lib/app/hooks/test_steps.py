import os

from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.base import faults, paths
from support.hooks import Session


def test_a_step_that_fails_costs_only_its_own_part(home, mem, monkeypatch):
    mem.add("Invoices are rounded half to even.")
    monkeypatch.setattr("memlib.store.visits.set_state", lambda *_: 1 / 0)
    event = Session(home).payload("UserPromptSubmit", prompt="how are invoices rounded, half to even?")

    assert "half to even" in answer_event(Delivery("claude", event.encode(), os.environ))

    [fault] = faults.since(paths.locate(os.environ), "2000")
    assert fault.startswith("claude UserPromptSubmit mail.track: ")
    assert 'hooks/mail.py", line' in (home.data / "faults.log").read_text()


def test_a_hook_reads_the_environment_that_it_is_given(home, mem):
    event = Session(home).payload("SessionStart").encode()
    assert answer_event(Delivery("claude", event, os.environ | {"MEM_DISABLE": "1"})) == ""
    assert "long-term memory" in answer_event(Delivery("claude", event, os.environ))
