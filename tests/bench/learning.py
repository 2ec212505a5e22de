"""Whether predictions fire when they should, and get better with feedback.

The simulated user has one preference in each situation. The simulated agent knows only what the prompt hook gives
it: it takes the most trusted prediction or else guesses, reports how that went, and saves a correction. The user
acts out of character in a tenth of their reactions, and halfway through changes every preference.
"""

import json
import random
import re
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import mean

import memlib
from bench.common import MODELS, load, print_table, throwaway_home
from memlib.app.hooks.hook import Hook
from memlib.app.hooks.prompt import recall
from memlib.hosts.events import read_event
from support.home import workspace_in

SITUATIONS = load(Path(__file__).parent / "data/triggers.jsonl")  # model-labelled
STYLES = ("amber", "cobalt", "jade", "violet")
NOISE = 0.1
ROUNDS = 12  # before the change of mind, and again after it
SEEDS = 3
_sessions = count()


def injected(home, prompt):
    """What the prompt hook gives a new session."""
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{next(_sessions)}", "prompt": prompt}
    with closing(workspace_in(home.repo)) as workspace:
        reply = recall(Hook(workspace, read_event("claude", json.dumps(payload).encode())))
    return reply.context if reply else ""


def simulate(home, situations, seed, *, feedback=True):
    """For each round, the share of situations in which the agent chose what the user prefers."""
    draw = random.Random(seed)
    wanted = {each["when"]: draw.choice(STYLES) for each in situations}
    shares = []
    with memlib.open(cwd=home.repo) as mem:
        for number in range(2 * ROUNDS):
            if number == ROUNDS:
                wanted = {when: draw.choice([s for s in STYLES if s != old]) for when, old in wanted.items()}
            shares.append(
                mean(_episode(home, mem, each, wanted[each["when"]], draw, feedback) for each in situations)
            )
    return shares


def _episode(home, mem, situation, preferred, draw, feedback):
    when = situation["when"]
    given = injected(home, draw.choice(situation["fires"]))
    offers = re.findall(r"\[(\w+)\] \(prediction, confidence ([\d.]+).* the (\w+) style", given)
    chosen = max(offers, key=lambda offer: float(offer[1]))[2] if offers else draw.choice(STYLES)
    reaction = draw.choice([s for s in STYLES if s != preferred]) if draw.random() < NOISE else preferred
    for memory_id, _, style in offers if feedback else ():
        mem.feedback(memory_id, "up" if style == reaction else "down")
    if reaction not in [style for *_, style in offers]:
        mem.add(f"For {when}, the user wants the {reaction} style", kind="prediction", when=when)
    return chosen == preferred


def firing_rates(home, situations):
    """Of the prompts that should fire a trigger, of decoys that share a word with it, and of all other pairs."""
    with memlib.open(cwd=home.repo) as mem:
        ids = [
            mem.add(f"Habit {n}", kind="prediction", when=each["when"]).id
            for n, each in enumerate(situations)
        ]
    hits, decoys, strays = [], [], []
    for own, each in zip(ids, situations, strict=True):
        for prompt in [*each["fires"], each["decoy"]]:
            given = injected(home, prompt)
            (decoys if prompt == each["decoy"] else hits).append(own in given)
            strays += [other in given for other in ids if other != own]
    return mean(hits), mean(decoys), mean(strays)


def main():
    rows = []
    for label, model in (MODELS | {"no model": "none"}).items():
        for half, situations in {"tuning": SITUATIONS[::2], "held out": SITUATIONS[1::2]}.items():
            with throwaway_home(model) as home:
                rows.append([f"{label}, {half}", *(f"{rate:.1%}" for rate in firing_rates(home, situations))])
    print_table(["Triggers", "Fires when due", "On a decoy", "On another's prompt"], rows)
    spans = [(0, 1), (1, 4), (4, 8), (8, 12), (12, 13), (13, 16), (16, 20), (20, 24)]
    rows = []
    for feedback in (True, False):
        runs = []
        for seed in range(SEEDS):
            with throwaway_home() as home:
                runs.append(simulate(home, SITUATIONS[1::3], seed, feedback=feedback))
        shares = [f"{mean(share for run in runs for share in run[start:end]):.0%}" for start, end in spans]
        rows.append(["with feedback" if feedback else "saving only", *shares])
    print_table(["Right in rounds", *(f"{start + 1} to {end}" for start, end in spans)], rows)


if __name__ == "__main__":
    main()
