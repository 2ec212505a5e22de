"""Input far past each limit in the docs, given to a program that has little memory and processor time.

Endless input and sparse files of 8 GB show that the refusal comes before the reading.
"""

import json
import subprocess
import sys

import pytest

from support.home import jsonl, texts
from support.hooks import Session

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on data")

CAPPED = ("sh", "-c", 'ulimit -d 250000 && ulimit -t 30 && exec "$@"', "sh")
ENDLESS = ("sh", "-c", 'tr "\\0" x < /dev/zero 2>/dev/null | "$@"', "sh")
DOTTED = "a." * 45_000 + "a = 1.5\n"  # tomllib needs memory by the square of a key's length
CONFIG, RULES, SHARED = ".mem/config.toml", ".mem/rules.toml", ".mem/memories/big.md"
RULE = '[rules.big]\nmessage = "No."\n'
HUGE = None


def capped(home, *command, **options):
    done = home.run(*CAPPED, *command, **{"status": None} | options)
    said = done.stdout + done.stderr
    assert done.returncode in (0, 1), said
    assert "MemoryError" not in said
    assert "a fault in mem" not in said
    return said


def write(home, name, text):
    path = home.repo / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.truncate(8 << 30) if text is HUGE else file.write(text)


def cases(*rows):
    return [pytest.param(*row, id=name) for name, *row in rows]


def test_the_cap_is_real(home):
    with home.start(*CAPPED, sys.executable, "-c", "bytearray(300_000_000)", stdin=subprocess.DEVNULL) as hog:
        assert "MemoryError" in hog.stderr.read()


@pytest.mark.parametrize(
    "command",
    [
        "mem add -",
        "mem import -",
        "mem session import -",
        "mem ask --batch",
        "mem-chat --as lead send all -",
    ],
)
def test_endless_input_is_refused(home, command):
    assert json.loads(capped(home, *ENDLESS, *command.split(), "--json"))["error"]["code"] == "too_large"


@pytest.mark.parametrize(
    ("name", "text", "command", "expected"),
    cases(
        ("config", CONFIG, HUGE, "list", "100,000 characters"),
        ("config-key", CONFIG, DOTTED, "list", "nested too deeply"),
        ("rules", RULES, HUGE, "rule check", "200,000 characters"),
        (
            "rules-keys",
            RULES,
            "".join(f"k{n}{DOTTED[-3_900:]}" for n in range(50)),
            "rule check",
            "too deeply",
        ),
        ("rule-pattern", RULES, RULE + f"content = '{'(a' * 50_000}'", "rule check", "2,000 characters"),
        ("rule-list", RULES, RULE + f"path = {['a'] * 20_000}", "rule check", "200 items"),
        ("shared", SHARED, HUGE, "sync init", "is over"),
        ("shared-text", SHARED, "word " * 400_000, "sync init", "1 MB"),
        ("shared-nesting", SHARED, f"---\ntags: {'[' * 90_000}\n---\nx", "sync init", "20 deep"),
        ("shared-aliases", SHARED, "---\na: &a [x, x]\nb: [*a, *a]\n---\nx", "sync init", "aliases"),
        ("shared-key", SHARED, f"+++\n{DOTTED}+++\nx", "sync init", "nested too deeply"),
        ("domain", "rules/big.md", HUGE, "domain sync --from rules", "over"),
        ("domain-key", "rules/big.toml", DOTTED, "domain sync --from rules", "nested too deeply"),
        ("source", "big.py", HUGE, "index", "oversized"),
        ("gold-key", "gold.toml", DOTTED, "eval --gold gold.toml", "nested too deeply"),
        ("tags", "in", jsonl([{"text": "x", "tags": ["t"] * 500_000}]), "import in", "100 items"),
        ("trigger", "in", jsonl([{"text": "x", "when": "w " * 2_000_000}]), "import in", "1,000 characters"),
        ("anchors", "in", jsonl([{"text": "x", "about": ["a.py"] * 200_000}]), "import in", "100 items"),
        ("line-nesting", "in", "[" * 5_000_000, "import in", "nested too deeply"),
    ),
)
def test_a_file_past_a_limit_is_named(home, name, text, command, expected):
    write(home, name, text)
    assert expected in capped(home, "mem", *command.split())


@pytest.mark.parametrize(
    ("command", "expected"),
    cases(
        ("handoff", ["session", "handoff", "word " * 20_000], "16,000"),
        ("priority", ["focus", "add", "word " * 20_000], "400"),
        ("fact", ["kg", "add", "api", "uses", "word " * 20_000], "1,000"),
        ("steps", ["workflow", "add", "big", *map(str, range(5_000))], "50 steps"),
        ("watch", ["watch", "add", "command", "--expires", "9999d", "--", "true"], "90 days"),
        ("nesting", ["rule", "check", "$(" * 20_000 + "ls" + ")" * 20_000], "too-complex"),
        ("pipes", ["rule", "check", "a | " * 25_000], "too-complex"),
    ),
)
def test_an_argument_past_a_limit_is_named(home, command, expected):
    program = ["mem-watch"] if command[0] == "watch" else ["mem", command[0]]
    assert expected in capped(home, *program, *command[1:])


def test_a_manifest_that_would_exhaust_its_parser_does_not_stop_the_index_or_priming(home):
    for name in ("Cargo.toml", "pyproject.toml"):
        write(home, name, DOTTED)
    write(home, "src/lib.rs", "use shop::cart;\npub fn total() { cart::sum() }\n")
    capped(home, "mem", "prime", "--no-sessions", "--no-agent", status=0)
    assert "src/lib.rs" in home.mem("symbol", "total").stdout


def test_a_long_query_is_cut_and_answered(home, mem):
    mem.add("Invoices are sent monthly")
    query = "invoices " + " ".join(f"w{number}" for number in range(120_000))
    found = json.loads(home.run(*CAPPED, "mem", "--json", "ask", "-", stdin=query).stdout)
    assert texts(found["data"]) == ["Invoices are sent monthly"]


def test_the_gate_stops_a_command_that_it_cannot_read_whole(home):
    call = Session(home).payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls; " * 2_000_000})
    assert "too-complex" in capped(home, "mem-gate", "--host", "claude", stdin=call, status=0)


def test_a_hook_reads_the_ends_of_a_huge_prompt(home, mem):
    mem.add("Run the migrations before a deploy", kind="lesson", when="deploying billing to staging")
    prompt = "log line\n" * 1_000_000 + "I am deploying billing to staging now"
    event = Session(home).payload("UserPromptSubmit", prompt=prompt)
    assert "migrations" in capped(home, "mem", "hook", "--host", "claude", stdin=event, status=0)
