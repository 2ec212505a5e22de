import signal
import termios

import pytest

from support.home import read_jsonl
from support.review import Terminal, conflict, contradicted, missing, pair, proposal, save_about, unclear

KEYS = "q quit"


def test_each_item_takes_one_key_and_an_undo_goes_back(home, mem):
    wrong, vague, _ = contradicted(home, mem), unclear(home, mem), conflict(home, mem)
    proposed, (_, second) = proposal(home, mem), pair(home, mem)
    with Terminal(home, "mem", "review") as terminal:
        first = terminal.until("1 of 5 > ")
        for part in ("says 1.19; now 1.21", "multiplied by 1.21", "-    return price * 1.19", "c take the"):
            assert part in first
        assert "[contradicted" not in first
        assert f"Forgot {wrong.id}" in terminal.press("f", KEYS)
        assert "multiplied by 1.19" in terminal.press("u", "1 of 5 > ")
        assert "Be polite" in terminal.press("c", "2 of 5 > ")
        assert "Backups run at dawn" in terminal.press("s", KEYS)
        assert "Lint before each commit" in terminal.press("2", KEYS)
        assert "2 keep only this" in terminal.press("k", KEYS)
        assert "That was the last one" in terminal.press("2", KEYS)
        terminal.press("q", "4 settled, 1 skipped, 0 left.")
        assert terminal.process.wait() == 0
    assert {each.text for each in mem.list()} == {
        "Prices are multiplied by 1.21",
        "Backups run at dawn",
        *(each.text for each in (vague, proposed, second)),
    }
    assert [item.memory.id for item in mem.review()] == [vague.id]


def test_anchoring_again_by_name_or_by_number(home, mem):
    saved = missing(home, mem)
    with Terminal(home, "mem", "review") as terminal:
        assert "2 anchor to cut.py::trim_right" in terminal.until(KEYS)
        terminal.press("a", "Anchor to")
        terminal.press("cut.py::trim_lef\n", "Did you mean cut.py::trim_left")
        terminal.press("a", "Anchor to")
        terminal.press("trim_left\n", f"Anchored {saved.id} to cut.py::trim_left")
        terminal.press("u2", "to cut.py::trim_right\nThat was the last")
    assert [(each.target, each.status) for each in mem.show(saved.id).about] == [
        ("cut.py::trim_right", "fresh")
    ]


@pytest.mark.parametrize(
    ("editor", "said", "text"),
    [
        ("echo Be kind >", "Edited", "Be kind"),
        ("true", "Nothing was changed", "Be polite"),
        ("false", "Editing failed", "Be polite"),
    ],
)
def test_editing_opens_the_editor(home, mem, editor, said, text):
    saved, script = unclear(home, mem), home.root / "editor"
    script.write_text(f'#!/bin/sh\n{editor} "$1"\n')
    script.chmod(0o755)
    with Terminal(home, "mem", "review", env={"EDITOR": script}) as terminal:
        terminal.until(KEYS)
        terminal.press("e", said)
    assert mem.show(saved.id).text == text
    assert len(list(mem.review())) == (said != "Edited")


@pytest.mark.parametrize("end", ["q", "\x03", "\x04"])
def test_stray_input_does_nothing_and_the_terminal_is_put_back(home, mem, end):
    saved = unclear(home, mem)
    with Terminal(home, "mem", "review") as terminal:
        terminal.until("1 of 1 > ")
        terminal.press("\x1b[1;5f\x1bOk\x1bf\x1b[200~keep off\x1b[201~cu7é\n", "")
        terminal.press(end, "0 settled, 0 skipped, 1 left.")
        assert terminal.process.wait() == 0
        modes = termios.tcgetattr(terminal.device)[3]
        assert modes & termios.ECHO
        assert modes & termios.ICANON
    assert mem.show(saved.id).revision == saved.revision


def test_ctrl_c_ends_the_review_while_it_is_busy(home, mem):
    unclear(home, mem)
    with Terminal(home, "mem", "review") as terminal:
        terminal.until("1 of 1 > ")
        # Each key draws the prompt again, which is more than the terminal holds unread.
        terminal.press("7" * 4000, "1 of 1 > ")
        terminal.process.send_signal(signal.SIGINT)
        terminal.until("0 settled, 0 skipped, 1 left.")
        assert terminal.process.wait() == 0
        assert termios.tcgetattr(terminal.device)[3] & termios.ECHO


def test_an_item_that_changes_under_review_is_shown_again(home, mem):
    contradicted(home, mem)
    with Terminal(home, "mem", "review") as terminal:
        terminal.until("1 of 1 > ")
        (home.repo / "billing.py").write_text("def total(price):\n    return price * 1.25\n")
        again = terminal.press("c", KEYS)
        assert "nothing was done" in again
        assert "now 1.25" in again


def test_a_long_item_fits_the_screen_and_stays_text(home, mem):
    old = "def rates():\n" + "".join(f"    rate_{n} = 'old \x1b]0;title\x07{'x' * n}'\n" for n in range(100))
    text = "Mind \x1b[2J the rates. " * 100
    save_about(home, mem, text, "rates.py", "rates", old, old.replace("old", "new"))
    with Terminal(home, "mem", "review", env={"PAGER": "cat"}) as terminal:
        screen = terminal.until("> ").split("\n")
        assert len(screen) <= 24
        assert max(map(len, screen)) <= 80
        terminal.press("d", "+    rate_99")
        assert b"\x1b[2J" not in terminal.printed
        assert b"\x1b]" not in terminal.printed


def test_without_a_terminal_the_queue_is_printed(home, mem):
    assert home.mem("review").stdout == "Nothing needs review.\n"
    unclear(home, mem)
    wrong = contradicted(home, mem)
    printed = home.mem("review", stdin="kk").stdout
    assert (
        printed.index("says 1.19; now 1.21")
        < printed.index(f"mem confirm {wrong.id}")
        < printed.index("polite")
    )
    [item] = read_jsonl(home.mem("review", "--jsonl", "-n", "1").stdout)
    assert (item["memory"]["verdict"], item["memory"]["revision"]) == ("contradicted", wrong.revision)
    assert "1.21" in item["memory"]["about"][0]["diff"]


def test_an_agent_is_not_left_waiting_for_a_key(home, mem):
    saved = unclear(home, mem)
    with Terminal(home, "mem", "review", env={"CODEX_SESSION_ID": "s1"}) as terminal:
        terminal.until(f"mem confirm {saved.id}")
        assert terminal.process.wait(30) == 0
