"""Whole runs of `mem-gate` with 10,000 memories, against a bare Python start."""

from bench.common import print_table, throwaway_home, time_against_python
from bench.filler import NOTES, filler_texts
from bench.speed import assert_no_faults
from support.home import jsonl
from support.hooks import Session

MEMORIES, LESSONS, ANCHORED = 10_000, 100, 100


def call(home, tool, given):
    """Each run is a new session, so nothing has been told or spent."""

    def make(run):
        session = Session(home, f"{id(make)}-{run}")
        event = session.payload("PreToolUse", tool_name=tool, tool_input=given(run))
        return ["mem-gate", "--host", "claude"], event

    return home, make


def shell(home, command):
    return call(home, "Bash", lambda run: {"command": command})


def edit(home, path):
    return call(home, "Edit", lambda run: {"file_path": path, "new_string": NOTES[run * 7]})


def fill(home):
    records = [{"text": text} for text in filler_texts(MEMORIES)]
    for record in records[:LESSONS]:
        record |= {"kind": "lesson", "when": [" ".join(record["text"].split()[:5])]}
    for number, record in enumerate(records[-ANCHORED:]):
        (home.repo / f"part{number}.py").write_text(f"def step{number}():\n    return {number}\n")
        record["about"] = [f"part{number}.py"]
    (home.repo / "orders.py").write_text("".join(f"def step{n}():\n    return {n}\n" for n in range(300)))
    home.mem("import", "-", stdin=jsonl(records))
    home.mem("embed")


def main():
    with throwaway_home("none") as home:
        fill(home)
        cases = {
            "a file read": call(home, "Read", lambda run: {"file_path": "orders.py"}),
            "a plain read-only command": shell(home, "git status --short"),
            "a read-only pipeline": shell(home, "grep -rn 'retry' src | sort | head -20"),
            "a command that writes": shell(home, "npm install left-pad && npm run migrate"),
            "a command that a rule stops": shell(home, "git reset --hard"),
            "an edit": edit(home, "orders.py"),
            "an edit of a file with a memory about it": edit(home, "part7.py"),
        }
        print_table(["In `nudge`", "ms", "Against Python", "MB"], time_against_python(cases))
        home.mem("config", "set", "gate.mode", "strict")
        cases = {"a read-only pipeline": cases["a read-only pipeline"], "an edit, denied": cases["an edit"]}
        print_table(["In `strict`", "ms", "Against Python", "MB"], time_against_python(cases))
        assert_no_faults(home)


if __name__ == "__main__":
    main()
