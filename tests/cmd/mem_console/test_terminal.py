"""Every command, in a real pseudo-terminal."""

import os
import pty
import re
import sys
import termios
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout, suppress

import click
import pytest

from mem_chat.main import root as chat
from mem_cli import main
from mem_cli.root import root
from mem_console import boundary
from mem_watch.root import root as watch
from support import review
from support.claude_log import ClaudeLog
from support.history import Past

ROOTS = {"mem": root, "mem-chat": chat, "mem-watch": watch}
PATH = "services/billing-and-invoicing/internal/reconciliation/monthly_statement_totals.py"
PROSE = (
    "Invoices are reconciled against the well-known ledger every night, because the payment provider "
    "sometimes reports a refund twice and the [bold]finance[/bold] team must never see a double-counted total"
)
WIDE = "請求書の合計には消費税が含まれており、毎晩台帳と照合されます。" * 4
HOSTILE = "ledger \x1b[2J\x1b[35m\x1b]0;title\x07\x9b wipes\tthe screen"
COLOUR = re.compile(r"\x1b\[(?:0|2|3[1236]|1;33|22|39)?m")


def run(program, *arguments):
    if program == "mem":
        return main.run(list(arguments))
    return boundary.run(
        program, list(arguments), lambda app: boundary.dispatch(ROOTS[program], app, list(arguments))
    )


def on_terminal(columns, *command):
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (24, columns))

    def read():
        printed = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 65536):
                printed += more
        os.close(screen)
        return printed.decode().replace("\r\n", "\n")

    with ThreadPoolExecutor(1) as pool:
        printed = pool.submit(read)
        with (
            open(device, "w", encoding="utf-8") as terminal,
            redirect_stdout(terminal),
            redirect_stderr(terminal),
        ):
            status = run(*command)
    assert status != 2, printed.result()
    return printed.result()


def cells(line):
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in line)


def too_wide(shown, columns):
    """Only one path, command or line of JSON may be, as a break would spoil a copy of it."""
    whole = re.compile(r'[ >]*(?:\S*/\S*|`[^`]*`\S*|mem [^#]*|".*)')
    return [line for line in shown.split("\n") if cells(line) > columns and not whole.fullmatch(line)]


def commands(group, *path):
    yield path, group
    if isinstance(group, click.Group):
        ctx = click.Context(group)
        for name in group.list_commands(ctx):
            yield from commands(group.get_command(ctx, name), *path, name)


EVERY = [each for program, group in ROOTS.items() for each in commands(group, program)]
# These wait, download, or print JSON or a script.
NOT_RUN = {"serve", "ui", "hook", "prefetch", "export", "completion", "run", "worker", "notify"}


@pytest.fixture
def uses(home, mem):
    """A filled store, and commands with their arguments."""
    past = Past(home)
    past.commit(f"Total the statement\n\n{PROSE}", {PATH: review.BILLING})
    session = past.chat(f"Why does total in {PATH} multiply? {PROSE}", f"{WIDE} {HOSTILE}")
    ClaudeLog(home, "0f8fad5b-d9cb-469f-a165-70867728950e").says(PROSE, WIDE)
    stale = mem.add(f"Prices are multiplied by 1.19. {PROSE}", about=f"{PATH}::total").id
    past.commit(f"Raise the rate\n\n{PROSE}", {PATH: review.BILLING.replace("1.19", "1.21")})
    one, _, wide, hostile = (mem.add(text).id for text in (PROSE, f"{PROSE} again", WIDE, HOSTILE))
    mem.add(f"The ledger is totalled in {PATH} and nowhere else", tags=["台帳"], when=PROSE[:120])
    past.index()
    return [
        ("mem", "session", "sync"),
        ("mem", "add", f"{PROSE} at all"),
        ("mem", "link", one, wide),
        ("mem", "link", one, stale),
        ("mem", "graph", one),
        ("mem", "show", stale, wide, hostile),
        ("mem", "show", stale, "--diff"),
        ("mem", "history", one),
        ("mem", "search", "ledger"),
        ("mem", "ask", "ledger total", "--explain"),
        ("mem", "why", f"{PATH}::total"),
        ("mem", "symbol", "total"),
        ("mem", "impact", "total"),
        ("mem", "changes", "HEAD~1"),
        ("mem", "focus", "add", PROSE),
        ("mem", "session", "handoff", f"{PROSE} {WIDE}"),
        ("mem", "session", "transcript", session),
        ("mem", "session", "search", "ledger"),
        ("mem", "kg", "add", "請求サービス", "reconciled_by", PROSE[:150]),
        ("mem", "workflow", "add", "release", PROSE[:90], "Tag it"),
        ("mem", "rule", "check", "git push --force origin main"),
        ("mem", "setup", "claude", "--dry-run"),
        ("mem", "backup", "create"),
        ("mem", "show", f"no/such/{PATH}"),
        ("mem-chat", "join", "--as", "ada", "--topic", PROSE[:100]),
        ("mem-chat", "join", "--as", "bo", "--topic", WIDE[:40]),
        ("mem-chat", "send", "--as", "ada", "bo", f"{PROSE}\n{WIDE}\n{HOSTILE}"),
        ("mem-chat", "inbox", "--as", "bo"),
        ("mem-watch", "add", "command", "--label", PROSE[:60], "--", "test", "-e", PATH),
        ("mem-watch", "list"),
    ]


def needs_no_arguments(path, command):
    endless = NOT_RUN & set(path) or path in (("mem-watch", "index"), ("mem", "domain", "sync"))
    needy = path[-1] in (
        "ask",
        "forget",
        "redact",
        "cancel",
        "eval",
        "import",
        "bind",
        "branch",
        "approve",
        "reject",
        "restore",
        "share",
    )
    return not (
        endless or needy or isinstance(command, click.Group) or any(each.required for each in command.params)
    )


@pytest.mark.parametrize("columns", [80, 100])
def test_no_command_overflows_or_lets_a_control_character_through(uses, columns):
    bare = [path for path, command in EVERY if needs_no_arguments(path, command)]
    for command in [*uses, ("mem", "hygiene"), *bare]:
        shown = COLOUR.sub("", on_terminal(columns, *command))
        assert not too_wide(shown, columns), command
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown), command


@pytest.mark.parametrize("columns", [80, 100])
def test_every_help_fits_and_has_the_words_of_its_summaries(columns):
    for path, command in EVERY:
        shown = on_terminal(columns, *path, "--help")
        assert max(map(cells, shown.split("\n"))) <= columns, path
        assert not re.search(r"\w-\n", shown), path
        for other, each in EVERY:
            if other[:-1] == path and not each.hidden:
                assert " ".join(each.help.split()).partition(". ")[0] in " ".join(shown.split()), (
                    other,
                    command,
                )


@pytest.mark.parametrize("program", ["mem-gate", "mem-mcp"])
def test_the_help_of_a_program_for_hosts_fits(home, program):
    with review.Terminal(home, program, "--help") as terminal:
        assert max(map(cells, terminal.until("Show this message and exit.").split("\n"))) <= 80


def test_wrapping_changes_only_the_spaces_between_words(uses, capsys):
    for command in [("mem", "hygiene"), ("mem", "doctor"), ("mem", "why", PATH), ("mem", "rule", "list")]:
        run(*command)
        piped = capsys.readouterr().out
        shown = COLOUR.sub("", on_terminal(80, *command))
        assert max(map(len, piped.split("\n"))) > 80
        assert re.findall("[!-~]+", shown) == re.findall("[!-~]+", piped)
        for copied in re.findall(r"`mem [^`]+`|(?<=    )mem .*?(?=  )", piped):
            assert copied in shown


def test_a_long_command_stays_on_one_line(uses, mem):
    shown = COLOUR.sub("", on_terminal(80, "mem", "review", "-n", "9"))
    offered = [choice.command for item in mem.review() for choice in item.choices if choice.command]
    assert max(map(len, offered)) > 200
    assert all(command in shown for command in offered)


def test_stale_has_a_colour_unless_none_is_wanted(home, mem, monkeypatch):
    review.contradicted(home, mem)
    assert "\x1b[33m[stale]\x1b[0m" in on_terminal(80, "mem", "list")
    assert "\x1b" not in home.mem("list").stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in on_terminal(80, "mem", "list")


def test_a_script_reaches_a_terminal_as_it_is(home):
    assert on_terminal(40, "mem", "completion", "zsh") == home.mem("completion", "zsh").stdout
    instructions = home.json("setup", "--print")["instructions"]
    assert instructions.rstrip() in on_terminal(40, "mem", "setup", "--print")


def test_a_hit_keeps_its_marks_and_whole_words_when_its_start_is_left_out(home, mem):
    text = f"{PROSE} {PROSE} in Zanzibar. {PROSE}"
    review.save_about(home, mem, text, "a.py", "total", review.BILLING, review.BILLING.replace("*", "+"))
    _, excerpt = COLOUR.sub("", on_terminal(80, "mem", "search", "Zanzibar")).split("[stale] …")
    assert set(excerpt.replace("…", "").split()) <= set(text.split())


def test_the_help_leads_with_first_steps(home):
    first = home.mem("--help").stdout.split("\n\n")[2]
    assert re.findall(r"(?m)^  (\w+)", first) == ["setup", "prime", "add", "ask", "ui", "doctor"]


def test_a_pipe_does_not_load_the_wrapping(home, mem):
    mem.add(PROSE)
    script = "import sys; from mem_cli.main import run; run(['search', 'ledger']); sys.exit('wcwidth' in sys.modules)"
    assert PROSE in home.run(sys.executable, "-c", script).stdout
