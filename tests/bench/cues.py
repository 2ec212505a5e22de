"""What cues add to injection: those that a memory's writer gives, and those that are learned from use.

In the simulation, memories start with no cues. In each round a user asks once about each memory, in the words of one
of its withheld cues. If the hook does not give it, the agent searches for the prompt, and opens the memory if that is
among the hits; one time in ten it opens another hit instead. The prompts that are scored never teach anything.

Arguments narrow the run to some models, sets and tables: `python -m bench.cues MiniLM research learned`.
"""

import random
import sys
from collections import defaultdict
from contextlib import closing
from statistics import mean

import memlib
from bench.common import MODELS, OWN_SETS, load, print_table, throwaway_home
from bench.learning import injected
from memlib.app.tools.memory import TOOLS
from memlib.recall.learning import learn_from
from support.distilling import capture
from support.home import jsonl, workspace_in

ROUNDS = 3
HITS = 10
WRONGLY_OPENED = 0.1
TOOL = {tool.name: tool for tool in TOOLS}
WRITTEN = {
    "Text alone": lambda number, cues: {},
    "Three cues": lambda number, cues: {"cues": cues},
    "Cues for every other memory": lambda number, cues: {"cues": cues} if number % 2 else {},
    "The cues given as triggers": lambda number, cues: {"when": cues},
}


def chosen(names):
    return [name for name in names if name in sys.argv] or list(names)


def cues_of(folder):
    return {each["key"]: each["cues"] for each in load(folder / "cues.jsonl")}


def fill(home, folder, more_fields):
    """Returns the memories' ids, by key."""
    memories, cues = load(folder / "memories.jsonl"), cues_of(folder)
    lines = [memory | more_fields(number, cues[memory["key"]]) for number, memory in enumerate(memories)]
    home.mem("import", "-", stdin=jsonl(lines))
    home.mem("embed")
    ids = {each["text"]: each["id"] for each in home.json("list", "--all")}
    return {memory["key"]: ids[memory["text"]] for memory in memories}


def outcomes(home, folder, ids):
    """For each prompt: the memories that it was given, needs, and may have."""
    for case in load(folder / "prompts.jsonl"):
        text = injected(home, case["prompt"])
        given = {key for key, memory_id in ids.items() if memory_id in text}
        yield given, set(case["relevant"]), {*case["relevant"], *case["acceptable"]}


def figures(results):
    found = [key in given for given, needed, _ in results for key in needed]
    useful = [key in welcome for given, _, welcome in results for key in given]
    silent = [given <= welcome for given, needed, welcome in results if not needed]
    return " / ".join(f"{100 * mean(each):.0f}" for each in (found, useful, silent))


def ask(home, session, prompt, needed, draw):
    if needed in injected(home, prompt):
        return
    capture(home, [("user", prompt)], session)
    with closing(workspace_in(home.repo)) as workspace:
        workspace.author, workspace.session, workspace.host = "agent", session, "claude"
        hits = [hit.id for hit in memlib.Mem(workspace).ask(prompt, sources="memories", limit=HITS)]
        opened = draw.choice(hits) if hits and draw.random() < WRONGLY_OPENED else needed
        if opened in hits:
            TOOL["show"].call(workspace, {"ids": [opened]})
        learn_from(workspace, workspace.db.value("SELECT n FROM sessions WHERE id = ?", (session,)))


def learned(model, folder):
    draw, cues = random.Random(0), cues_of(folder)
    with throwaway_home(model) as home:
        ids = fill(home, folder, WRITTEN["Text alone"])
        yield "Before any use", list(outcomes(home, folder, ids))
        for number in range(ROUNDS):
            for key, memory_id in ids.items():
                ask(home, f"{key}-{number}", cues[key][number], memory_id, draw)
            home.mem("embed")
            yield f"After round {number + 1}", list(outcomes(home, folder, ids))


def written(model, folder):
    for label, more_fields in WRITTEN.items():
        with throwaway_home(model) as home:
            yield label, list(outcomes(home, folder, fill(home, folder, more_fields)))


def main():
    tables, models = {"written": written, "learned": learned}, chosen(MODELS)
    for table in chosen(tables):
        results = defaultdict(lambda: defaultdict(list))
        for model in models:
            for name in chosen(OWN_SETS):
                for label, more in tables[table](MODELS[model], OWN_SETS[name]):
                    results[label][model] += more
        rows = [[label, *map(figures, by_model.values())] for label, by_model in results.items()]
        print_table(["Recall / precision / silence", *models], rows)


if __name__ == "__main__":
    main()
