"""The hooks with 10,000 anchored memories: first as they are, then after a branch has corrected 1,000 of them."""

from contextlib import closing

from bench.common import print_table, throwaway_home, time_against_python
from bench.filler import filler_texts, give_vectors
from bench.speed import assert_no_faults, hook, prompt_hook, tool_hook
from memlib.memories import table, writes
from memlib.memories.anchors.anchorer import Anchorer
from memlib.memories.model import DEFAULTS
from memlib.memories.scopes import scope_to_write
from memlib.store.workspace import Workspace

FILES, SYMBOLS, CORRECTED_FILES = 500, 20, 50


def write_code(home, files, value):
    for file in range(files):
        code = "".join(f"def step{file}_{n}():\n    return {value}{file}{n}\n" for n in range(SYMBOLS))
        (home.repo / f"part{file}.py").write_text(code)
    home.git("add", "-A")
    home.git("commit", "-qm", "Change the steps")


def fill(home, corrected_files):
    write_code(home, FILES, 1)
    targets = [f"part{file}.py::step{file}_{n}" for file in range(FILES) for n in range(SYMBOLS)]
    texts = dict(zip(targets, filler_texts(len(targets)), strict=True))
    with closing(Workspace(home.repo, env=home.env)) as workspace:
        fields, anchorer = DEFAULTS | {"scope": scope_to_write(workspace)}, Anchorer(workspace)
        with writes.changing(workspace) as source:
            ids = [
                table.insert(
                    workspace.db, fields | {"text": text, "anchors": [anchorer.explicit(each)]}, source
                )
                for each, text in texts.items()
            ]
        if corrected_files:
            home.git("switch", "-qc", "feature")
            write_code(home, corrected_files, 2)
            anchorer = Anchorer(workspace)
            with writes.changing(workspace) as source:
                for memory_id, each in zip(ids[: corrected_files * SYMBOLS], targets, strict=False):
                    changes = {"text": f"{texts[each]} Since May.", "anchors": [anchorer.explicit(each)]}
                    table.revise(workspace.db, memory_id, "edit", changes, source)
            home.git("switch", "-q", "main")
    give_vectors(home, table.FEED)
    home.mem("embed")


def main():
    for name, corrected_files in {
        "one truth each": 0,
        "1,000 corrected on a branch": CORRECTED_FILES,
    }.items():
        with throwaway_home() as home:
            fill(home, corrected_files)
            cases = {
                f"prompt hook, {name}": prompt_hook(home),
                f"start hook, {name}": hook(home, "SessionStart"),
                f"after-tool hook, {name}": tool_hook(home, "Read", {"file_path": "part3.py"}),
            }
            print_table(["Command", "ms", "Against Python", "MB"], time_against_python(cases))
            assert_no_faults(home)


if __name__ == "__main__":
    main()
