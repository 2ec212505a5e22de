"""Tokens a second, beside llama.cpp's own `llama-bench` on the same file. `--install` needs micromamba.

`llama-bench` runs one sequence of random tokens as a batch, so mem's encoder is given the same. The rows for notes
are all of mem's work, from text to vectors. `llama-bench` counts with or without flash attention, whichever is faster.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from unittest import mock

from bench.common import print_table, throwaway_home
from bench.filler import NOTES
from bench.peers_install import FOLDER, LLAMA_CPP, install, is_installed
from memlib.embed import llama
from memlib.embed.catalog import place_of
from memlib.embed.model import LocalModel
from support.home import MINILM, MODEL_PATHS

THREADS = (1, 2)
BATCHES = {"idle": (32, 128, 256, 512), "busy": (32, 512)}
TEXTS = NOTES[:20]


@contextmanager
def busy_cores(count):
    with ExitStack() as stack:
        for _ in range(count):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinner.kill)
        yield


def rate(tokens, repeats, work, given):
    seconds = []
    for _ in range(repeats + 1):  # the first warms up
        start = time.perf_counter()
        work(given)
        seconds.append(time.perf_counter() - start)
    return tokens / statistics.median(seconds[1:])


def reference_rate(home, file, threads, tokens, repeats):
    if not is_installed(LLAMA_CPP):
        return None
    options = f"-embd 1 -n 0 -p {tokens} -b {tokens} -ub {tokens} -t {threads} -fa 0,1 -r {repeats} -o json"
    limit = dict.fromkeys(["MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], threads)  # `-t` may not reach its BLAS
    done = home.run(FOLDER / LLAMA_CPP / "bin/llama-bench", "-m", file.path, *options.split(), env=limit)
    return max(statistics.median(test["samples_ts"]) for test in json.loads(done.stdout))


def rates(home, threads, batches, repeats):
    file = place_of(MINILM, MODEL_PATHS)
    with mock.patch.object(llama, "THREADS", threads):
        model = LocalModel(file)
    references = []
    for tokens in batches:
        sequence = random.Random(0).choices(range(1000, 30_000), k=tokens)
        references.append(reference_rate(home, file, threads, tokens, repeats))
        yield f"{tokens} tokens", rate(tokens, repeats, model.encoder.encode, [sequence]), references[-1]
    tokens = sum(len(model.encoder.tokenize(text, marked=True)) for text in TEXTS)
    best = max(filter(None, references), default=None)
    yield "notes, against its best batch", rate(tokens, repeats, model.embed_passages, TEXTS), best


def rows(home, cores, repeats):
    with busy_cores(os.cpu_count() if cores == "busy" else 0):
        for threads in THREADS:
            label = f"{threads} (mem's)" if threads == llama.THREADS else threads
            for work, own, reference in rates(home, threads, BATCHES[cores], repeats):
                beside = (f"{reference:,.0f}", f"{own / reference:.0%}") if reference else ("", "")
                yield work, label, f"{own:,.0f}", *beside


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--install", action="store_true", help="install llama.cpp from conda-forge, and time nothing"
    )
    parser.add_argument("--only", choices=list(BATCHES))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.install:
        install(LLAMA_CPP)
        return
    if not is_installed(LLAMA_CPP):
        print("\nllama-bench is left out, as it is not installed: see `python -m bench.embedding --help`.")
    with throwaway_home() as home:
        for cores in [options.only] if options.only else BATCHES:
            heads = [f"MiniLM, {cores} cores", "Threads", "mem, tokens a second", "llama-bench", "Share"]
            print_table(heads, rows(home, cores, options.repeats))


if __name__ == "__main__":
    main()
