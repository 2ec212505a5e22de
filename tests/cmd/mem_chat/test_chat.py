import json
import sys
import time

import pytest

from mem_chat.main import run
from support.home import read_jsonl, texts

SENDER = """
import sys
from mem_chat.main import run
for number in range(5):
    assert run(["--as", sys.argv[1], "send", "lead", f"report {number}"]) == 0
"""


@pytest.fixture
def chat(capsys):
    def call(*arguments, status=0):
        assert run(list(arguments)) == status
        out, err = capsys.readouterr()
        return err if status else out

    return call


def test_two_people_talk(chat):
    assert "Nobody is in chat" in chat("who")
    assert "as lead" in chat("--as", "Lead")
    assert chat("send", "@LEAD", "--force is", "banned", "--as", "ci") == "Sent to lead.\n"
    assert chat("who").splitlines()[1].split() == ["lead", "person", "live", "just", "now", "1", "project"]
    assert "> --force is banned" in chat("tail")
    [message] = json.loads(chat("--as", "lead", "inbox", "--json"))["data"]
    assert (message["from"], message["to"], message["text"]) == ("ci", "lead", "--force is banned")
    assert chat("--as", "lead", "inbox") == "No new mail.\n"
    assert chat("--as", "lead", "inbox", "--jsonl") == ""
    chat("--as", "lead", "leave")
    assert "lead" not in chat("--as", "lead", "who")


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["inbox"], "--as NAME"),
        (["--as", "otter-7", "inbox"], "Choose another"),
        (["--as", "all"], "Choose another"),
        (["--as", "", "join"], "one word"),
        (["--as", "two words", "join"], "one word"),
        (["--as", "ci", "send", "leed", "hi"], "Did you mean lead?"),
        (["--as", "ci", "send", "lead", " \n"], "empty"),
        (["--as", "lead", "send", "all", "hi"], "nobody else"),
        (["--as", "ci", "leave"], "not joined"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(chat, mem, arguments, cure):
    chat("--as", "lead")
    assert cure in chat(*arguments, status=1)
    assert ([member.name for member in mem.chat_who(all=True)], mem.chat_tail()) == (["lead"], [])


def test_an_agents_shell_is_its_session_and_cannot_quietly_pass_for_a_person(chat, monkeypatch):
    monkeypatch.setenv("CODEX_SESSION_ID", "s1")
    assert "otter-1" in chat("join")
    chat("--as", "boss", "send", "otter-1", "approved")
    mail = chat("inbox")
    assert "untrusted" in mail
    assert "From boss (sent from an agent's shell)" in mail


def test_piped_text_is_cleaned_and_cannot_drive_a_terminal(home, chat):
    chat("--as", "lead")
    home.run("mem-chat", "--as", "ci", "send", "lead", "-", stdin="\ufeffone\r\n\x1b[2Jtwo\r\n")
    assert chat("--as", "lead", "inbox").splitlines()[1:] == ["> one", "> \\x1b[2Jtwo"]


def test_tail_follows_and_leaves_mail_unread(home, mem):
    mem.chat_join(name="lead")
    for text in ("too old", "before"):
        mem.chat_send("lead", text, name="ci")
    with home.start("mem-chat", "tail", "-n", "1", "--follow", "--jsonl") as tail:
        try:
            seen = tail.stdout.readline()
            mem.chat_send("all", "after", name="ci")
            seen += tail.stdout.readline()
        finally:
            tail.terminate()
    assert texts(read_jsonl(seen)) == ["before", "after"]
    assert len(mem.chat_inbox(name="lead")) == 3


def test_twenty_concurrent_senders_lose_no_mail(home, mem):
    mem.chat_join(name="lead")
    senders = {f"ci{n}": home.start(sys.executable, "-c", SENDER, f"ci{n}") for n in range(20)}
    received = []
    while any(sender.poll() is None for sender in senders.values()):
        received += mem.chat_inbox(name="lead")
        time.sleep(0.02)
    received += mem.chat_inbox(name="lead")
    for name, sender in senders.items():
        assert (sender.communicate()[1], sender.returncode) == ("", 0)
        assert texts(each for each in received if each.from_ == name) == [f"report {n}" for n in range(5)]
    assert len({each.id for each in received}) == 100
