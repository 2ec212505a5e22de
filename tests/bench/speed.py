"""Time and peak memory of whole processes, against a bare Python start."""

from bench.common import print_table, throwaway_home, time_against_python
from bench.filler import NOTES, PROMPTS, fill_with_memories
from support.home import jsonl
from support.hooks import Session

LESSONS = 100


def query(command):
    return lambda run: (["mem", command, PROMPTS[run * 7]], "")


def hook(home, name, **fields):
    def make(run):
        given = {key: value(run) for key, value in fields.items()}
        return ["mem", "hook", "--host", "claude"], Session(home, f"{name}{id(make)}{run}").payload(
            name, **given
        )

    return home, make


def prompt_hook(home, pasted=""):
    return hook(home, "UserPromptSubmit", prompt=lambda run: PROMPTS[run * 7] + pasted)


def tool_hook(home, tool, given, output=""):
    return hook(
        home,
        "PostToolUse",
        tool_name=lambda run: tool,
        tool_input=lambda run: given,
        tool_response=lambda run: {"stdout": output},
    )


def add_what_tools_set_off(home):
    """Lessons that every call is checked against, and a memory about a file."""
    (home.repo / "orders.py").write_text("".join(f"def step{n}():\n    return {n}\n" for n in range(300)))
    records = [
        {"text": text, "kind": "lesson", "when": [" ".join(text.split()[:5])]} for text in NOTES[:LESSONS]
    ]
    records.append({"text": "Order steps run in turn.", "about": ["orders.py"]})
    home.mem("import", "-", stdin=jsonl(records))
    home.mem("embed")


def assert_no_faults(*homes):
    """A hook that fails still exits with 0, and sooner."""
    for log in (home.data / "faults.log" for home in homes):
        assert not log.exists(), log.read_text()


def main():
    with throwaway_home() as usual:
        fill_with_memories(usual, 10_000)
        add_what_tools_set_off(usual)
        with throwaway_home() as large:
            fill_with_memories(large, 100_000)
            cases = {
                "`search`, 10,000 memories": (usual, query("search")),
                "`ask`, 10,000 memories": (usual, query("ask")),
                "`search`, 100,000 memories": (large, query("search")),
                "`ask`, 100,000 memories": (large, query("ask")),
                "prompt hook, 10,000 memories": prompt_hook(usual),
                "prompt hook, with 5 MB pasted": prompt_hook(
                    usual, "\nINFO request served in 12 ms" * 180_000
                ),
                "prompt hook, 100,000 memories": prompt_hook(large),
                "prompt hook, for chatter": hook(
                    usual, "UserPromptSubmit", prompt=lambda run: "ok, continue"
                ),
                "start hook, 10,000 memories": hook(usual, "SessionStart"),
                "after-tool hook, a command that fails": tool_hook(
                    usual, "Bash", {"command": "npm test"}, "ok 1 adds\n" * 200 + "Error: connection refused"
                ),
                "after-tool hook, an edit of a file with a memory about it": tool_hook(
                    usual, "Edit", {"file_path": "orders.py", "new_string": "return 7"}
                ),
                "stop hook": hook(usual, "Stop"),
            }
            print_table(["Work", "ms", "Against Python", "MB"], time_against_python(cases))
            assert_no_faults(usual, large)


if __name__ == "__main__":
    main()
