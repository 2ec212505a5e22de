"""Prompts as people send them in the course of work: plans, follow-ups and long messages."""

import pytest

from memlib.recall.coincidence import beyond_coincidence
from memlib.recall.documents import outline_of
from memlib.recall.evidence import Evidence
from memlib.recall.injection import pick_memories
from memlib.recall.prompts import is_wordy, parts_of
from memlib.recall.relevance import choose
from support.home import workspace_in
from support.hooks import Session

NOTES = {
    "rounding": "Invoices are rounded half to even, because the auditors compare totals with the ledger",
    "job": "The `sync_ledger_rows` job must never run twice at once",
    "deploys": "Deploys go out from the release branch on Tuesdays",
    "printer": "The label printer jams unless its driver is restarted after each batch",
    "recordings": "Support keeps the full transcript of each phone call for ninety days",
    "pool": "`connection pool exhausted after waiting` means that a report forgot to close its cursor",
}
PLAN = """Implement the following plan:

# Show how invoice totals are rounded

## Context

Auditors cannot tell why invoice totals differ from the ledger by a cent.

## Steps

```sh
# Deploys go out from the release branch
make check
```

If you need more detail, read the full transcript at: notes/call.jsonl
"""


@pytest.fixture
def ids(mem):
    return {name: mem.add(text).id for name, text in NOTES.items()}


@pytest.fixture
def picked(home, ids, minilm):
    home.mem("embed")
    names = {memory: name for name, memory in ids.items()}
    workspace = workspace_in(home.repo)
    yield lambda prompt, **options: [
        names[pick.memory.id] for pick in pick_memories(workspace, prompt, **options)
    ]
    workspace.close()


def texts_of(prompt):
    return [part.query.text for part in parts_of(prompt)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_plan_is_read_by_its_title_and_first_paragraph(newline):
    assert texts_of(PLAN.replace("\n", newline)) == [
        "Show how invoice totals are rounded",
        "Auditors cannot tell why invoice totals differ from the ledger by a cent.",
    ]


def test_what_is_asked_around_a_document_comes_first():
    document = PLAN.partition("\n")[2]
    question = "Would the label printer cope with this?"
    assert texts_of(f"{question}\n{document}")[0] == question
    assert texts_of(f"{document}\n{question}")[0] == question


@pytest.mark.parametrize(
    "pasted",
    [
        "# set up\ncd app\n# run\nmake ## all",
        "```\n# Title\n## Section\n```",
        "## main...origin/main\n M a.py",
    ],
)
def test_a_script_or_a_commands_output_is_no_document(pasted):
    assert outline_of(f"why does this fail?\n{pasted}") is None
    assert not is_wordy(f"why does this fail?\n{pasted}")


def test_a_plan_gets_the_memory_on_its_subject_and_none_for_its_details(picked):
    assert picked(PLAN) == ["rounding"]


def test_one_shared_word_is_not_enough_in_a_follow_up(picked):
    prompt = "leave the printer alone, then"
    assert picked(prompt) == ["printer"]
    assert picked(prompt, is_follow_up=True) == []


def test_a_follow_up_that_names_or_quotes_a_subject_gets_its_memory(picked):
    for prompt, name in {
        "and why are the invoice totals rounded like this?": "rounding",
        "now tidy up syncLedgerRows": "job",
        "hm, I get this:\nERROR worker 7: connection pool exhausted after waiting 30s": "pool",
    }.items():
        assert picked(prompt, is_follow_up=True) == [name]


def test_a_long_message_gets_nothing_for_a_word_said_in_passing(picked):
    aside = "I was standing by the printer this morning"
    request = (
        "it struck me that our sign-up form should ask for a postcode before it offers any delivery slots"
    )
    assert picked(f"{aside} and {request}") == []


def test_the_first_prompt_with_a_subject_opens_a_session(home, picked, ids):
    prompt = "leave the printer alone, then"
    greeted, busy = Session(home, "greeted"), Session(home, "busy")
    greeted.prompt("hello")
    assert ids["printer"] in greeted.prompt(prompt)
    busy.prompt("write a haiku about autumn")
    assert busy.prompt(prompt) == ""
    busy.send("PreCompact")
    assert ids["printer"] in busy.prompt(prompt)


@pytest.mark.parametrize(("words", "is_chosen"), [(["batch"], False), (["batch", "driver"], True)])
def test_a_clause_gains_nothing_by_one_shared_word(words, is_chosen):
    weights = {"fragment": 1.0, "bias": -0.5}
    evidence = [Evidence(1, words, {"fragment": 1.0, "name": 0.0})]
    assert bool(choose(beyond_coincidence(evidence, weights, strictly=False), weights, 1)) == is_chosen
