"""What the brief and injection leave out, put last or mark."""

import pytest

from memlib.app.tools.memory import TOOLS
from memlib.recall.instructed import InstructionFiles
from support.home import jsonl, workspace_in
from support.hooks import Session, context_of

RULE = "Install dependencies with pnpm, never with npm."
FILE = """# Working here

- **Always** install the dependencies with `pnpm`, never with `npm`.
- Webhooks are retried 5 times. The queue is drained
  at midnight.
- On Windows machines without a container runtime, start the database by hand.
- Use npm for the site and yarn for the app.
<!-- Staging is wiped on Fridays. -->

## Never
- Squash commits on release branches.
"""


def anchored(home, count):
    for number in range(count):
        (home.repo / f"part{number}.py").write_text("LIMIT = 100\n")
    home.git("add", "-A")
    home.git("commit", "-qm", "Set the limits")
    notes = ({"text": f"part{n}.py sets LIMIT to 100", "about": [f"part{n}.py"]} for n in range(count))
    home.mem("import", "-", stdin=jsonl(notes))
    for number in range(count):
        (home.repo / f"part{number}.py").write_text("LIMIT = 250\n")


def test_stale_memories_give_way_to_older_fresh_ones(home, mem):
    fresh = [mem.add(f"Note on {'abcdefghijkl'[number] * 5}").id for number in range(12)]
    anchored(home, 14)
    assert set(mem.brief().memories) == set(fresh)

    mem.forget(fresh.pop())
    brief = mem.brief()
    assert set(brief.memories[:11]) == set(fresh)
    [last] = [line for line in brief.text.splitlines() if brief.memories[11] in line]
    assert "contradicted" in last
    assert "LIMIT to 250" in last


def test_both_sides_of_a_contradiction_are_marked_until_it_is_settled(home, mem):
    pin = mem.add("Webhooks are retried 5 times", pin=True)
    other = mem.add("Webhooks are retried 3 times")
    cache, store = mem.add("Sessions live in Redis"), mem.add("Postgres holds who is logged in")
    home.mem("link", cache.id, store.id, "--kind", "contradicts")

    def marks():
        lines = mem.brief().text.splitlines()
        return {line[3 : line.index("]")]: line for line in lines if "conflicts with" in line}

    found = marks()
    for one, another in ((pin, other), (other, pin), (cache, store), (store, cache)):
        assert f"conflicts with {another.id}" in found[one.id]
    home.mem("hygiene", "verdict", pin.id, other.id, "supplement")
    mem.forget(store.id)
    assert marks() == {}


@pytest.mark.parametrize("saved_as", [FILE, "\ufeff" + FILE.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_only_what_a_file_says_in_full_counts_as_said(home, saved_as):
    (home.repo / "AGENTS.md").write_bytes(saved_as.encode())
    said = [
        RULE,
        "In this repo, install dependencies with pnpm, not npm",
        "The queue is drained at midnight. Webhooks are retried 5 times.",
    ]
    news = [
        "Install dependencies with npm, never with pnpm.",
        "Install dependencies with bun, never with npm.",
        f"{RULE} The lock file breaks otherwise.",
        "Webhooks are retried 3 times.",
        "Webhooks are not retried 5 times.",
        "Start the database by hand.",
        "Use yarn for the site and npm for the app.",
        "Staging is wiped on Fridays.",
        "Squash commits on release branches.",
    ]
    files = InstructionFiles(workspace_in(home.repo))
    assert [text for text in said + news if files.saying_text(text)] == said


@pytest.mark.parametrize(
    ("files", "informed"),
    [
        ({"project/CLAUDE.md": FILE}, {"claude"}),
        ({"project/AGENTS.md": FILE}, {"claude", "codex"}),
        ({"project/AGENTS.md": FILE, "project/CLAUDE.md": "Be brief."}, {"codex"}),
        (
            {"project/CLAUDE.md": "@rules.md", "project/AGENTS.md": "@rules.md", "project/rules.md": FILE},
            {"claude"},
        ),
        ({".codex/AGENTS.md": FILE}, {"codex"}),
    ],
)
def test_a_host_is_not_told_what_its_own_files_say(home, mem, files, informed):
    for name, text in files.items():
        (home.root / name).parent.mkdir(exist_ok=True)
        (home.root / name).write_text(text)
    mem.add(RULE)
    assert {host for host in ("claude", "codex") if RULE not in Session(home, host, host).start()} == informed


def test_injection_leaves_it_out_and_hygiene_lists_it(home, mem):
    prompt = "Should I install dependencies with pnpm or npm here?"
    memory = mem.add(RULE)
    assert RULE in Session(home, "before").prompt(prompt)
    (home.repo / "CLAUDE.md").write_text(FILE)

    assert Session(home, "after").prompt(prompt) == ""
    assert "CLAUDE.md says so already" in home.mem("add", RULE, "--scope", "user").stdout
    listed = [each for each in home.json("hygiene") if each["kind"] == "instructed"]
    assert [(each["ids"], each["detail"]) for each in listed] == [([memory.id], "CLAUDE.md says so already")]


def test_remember_tells_the_agent_of_its_own_file_only(home):
    (home.repo / "CLAUDE.md").write_text(FILE)
    workspace = workspace_in(home.repo)
    workspace.author = "agent"
    [remember] = [tool for tool in TOOLS if tool.name == "remember"]
    for workspace.host, is_told in (("claude", True), ("codex", False)):
        assert ("says so already" in remember.run(workspace, RULE)) == is_told


@pytest.mark.parametrize(
    ("host", "event"), [("claude", "SubagentStart"), ("codex", "SubagentStart"), ("opencode", "SessionStart")]
)
def test_a_subagent_gets_the_pins_alone(home, mem, host, event):
    session = Session(home, host=host)
    mem.add("Deploys go out on Tuesdays")
    assert session.send(event, agent_id="first") == {}
    mem.add(RULE, pin=True)
    (home.repo / "AGENTS.md").write_text(FILE)

    given = context_of(session.send(event, agent_id="second"))

    assert RULE in given
    assert "Tuesdays" not in given
