from contextlib import closing
from itertools import count

import pytest

from memlib.app.tools.memory import TOOLS
from memlib.app.worker import run_slice
from memlib.embed.embedder import Embedder, find_model
from memlib.memories import cues
from memlib.memories.learned import MAX_LEARNED
from memlib.recall.eligible import injectable
from memlib.search.meaning import Meaning
from support.claude_log import ClaudeLog
from support.home import workspace_in
from support.hooks import Session

TEXT = "Call markDeleted(), which leaves a tombstone, or the next pull restores the row."
PROMPT = "binned workouts keep reappearing"
TOOL = {tool.name: tool for tool in TOOLS}


@pytest.fixture
def converse(home):
    """Runs a session of one prompt and some calls of mem's tools, and captures it. Returns its id."""
    numbers = count()

    def run(prompt, *calls):
        name = f"talk{next(numbers)}"
        log = ClaudeLog(home, name).says(prompt)
        with closing(workspace_in(home.repo)) as workspace:
            workspace.author, workspace.session, workspace.host = "agent", name, "claude"
            for tool, arguments in calls:
                TOOL[tool].call(workspace, arguments)
            Session(home, name).send("Stop", transcript_path=str(log.path))
            while run_slice(workspace):
                pass
        return name

    return run


def learned(home, memory):
    with closing(workspace_in(home.repo)) as workspace:
        return cues.learned_by(workspace.db, memory.id)


def opening(*memories):
    return ("recall", {"query": "tombstone"}), ("show", {"ids": [each.id for each in memories]})


def marking(memory, signal):
    return "feedback", {"id": memory.id, "signal": signal, "here": "anything"}


def test_a_prompt_that_needed_a_search_brings_the_memory_next_time(home, minilm, mem, converse):
    saved, again = mem.add(TEXT), "my binned workouts are reappearing again"
    assert saved.id not in Session(home, "before").prompt(again)
    converse(PROMPT, *opening(saved))
    given = Session(home, "after").prompt(again)
    assert saved.id in given
    assert PROMPT not in given
    assert PROMPT in home.mem("show", saved.id).stdout
    assert "reappearing" not in home.mem("export").stdout
    assert mem.show(saved.id).revision == saved.revision


@pytest.mark.parametrize("written", [[], ["deleted rows come back"]])
def test_a_learned_cue_takes_a_memory_no_further_from_other_prompts(home, minilm, mem, converse, written):
    saved = mem.add(TEXT, cues=written)

    def closeness():
        with closing(workspace_in(home.repo)) as workspace:
            while run_slice(workspace):
                pass
            with closing(Embedder(workspace, find_model(workspace, download=False))) as embedder:
                meaning = Meaning(injectable(workspace), embedder, embedder.model.embed_queries([TEXT])[0])
                [(row, cosine)] = meaning.nearest(1).items()
                return cosine, meaning.of([row])[row]

    before = closeness()
    converse(PROMPT, *opening(saved))
    assert learned(home, saved) == [PROMPT]
    assert closeness() == pytest.approx(before, abs=1e-4)


def test_what_shows_no_need_teaches_nothing(home, mem, converse):
    saved, *others = (mem.add(f"{TEXT} See part {n}.") for n in range(3))
    search, show = opening(saved)
    converse(PROMPT, search)
    converse(PROMPT, show)
    converse("ok go ahead", search, show)
    converse(PROMPT * 10, search, show)
    converse(PROMPT, search, show, marking(saved, "weak-down"))
    converse(PROMPT, *opening(saved, *others))
    assert learned(home, saved) == []
    converse(PROMPT, *opening(saved, *others), marking(saved, "up"))
    assert [learned(home, each) for each in (saved, *others)] == [[PROMPT], [], []]


def test_only_the_latest_few_are_kept_and_irrelevant_drops_them(home, mem, converse):
    saved = mem.add(TEXT)
    prompts = [f"{thing} keep reappearing" for thing in ("routines", "medals", "laps", "splits")]
    for prompt in prompts:
        converse(prompt, *opening(saved))
    mem.edit(saved.id, tags="sync")
    assert learned(home, saved) == prompts[-MAX_LEARNED:]
    assert [len(mem.ask(word, sources="memories")) for word in ("routines", "splits")] == [0, 1]
    mem.feedback(saved.id, "irrelevant", here="splits")
    assert not mem.ask("splits", sources="memories")


@pytest.mark.parametrize("erase", ["purge", "redact"])
def test_erasing_the_prompt_reaches_its_cue(home, mem, converse, erase):
    saved = mem.add(TEXT)
    session = converse("quillwort workouts keep reappearing", *opening(saved))
    assert learned(home, saved)
    if erase == "purge":
        home.mem("session", "forget", session, "--purge")
    else:
        mem.redact("quillwort")
    assert not any(b"quillwort" in path.read_bytes() for path in home.data.glob(home.db.name + "*"))
