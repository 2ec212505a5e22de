import json
import os
import time

import pytest

import memlib
from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.app.tools.registry import GROUPS, Toolbox
from memlib.base import faults, paths
from memlib.base.times import DAY
from support.home import texts
from support.hooks import Session, context_of
from support.mcp_client import connect


class Agent(Session):
    """A session whose hooks were set up with `features`, and its use of the tool."""

    features = "chat"

    def deliver(self, payload):
        reply = json.loads(
            answer_event(Delivery(self.host, payload.encode(), os.environ, features=self.features)) or "{}"
        )
        assert faults.since(paths.locate(self.home.env, None), "") == []
        return reply

    def chat(self, action, fails=False, **arguments):
        result = Toolbox([], None, None, os.environ).call(
            "chat", {"action": action, **arguments}, {"sessionId": self.id}
        )
        assert result.is_error == fails, result.text
        return result.text


@pytest.fixture
def pair(home):
    agents = Agent(home, "s1"), Agent(home, "s2", "codex", home.new_repo("billing"))
    for agent in agents:
        agent.start()
    return agents


@pytest.fixture
def wait(monkeypatch):
    def skip(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return skip


def configure(home, text):
    (home.repo / ".mem").mkdir()
    (home.repo / ".mem" / "config.toml").write_text(text)


def statuses(mem, **options):
    return {member.name: member.status for member in mem.chat_who(**options)}


def test_a_session_is_told_its_name_and_keeps_it_on_resuming(home, mem):
    agent = Agent(home)
    assert agent.start().count("you are otter-1") == 1
    assert "otter-1" not in agent.prompt("carry on")
    agent.send("SessionEnd")
    assert (statuses(mem), statuses(mem, all=True)) == ({}, {"otter-1": "ended"})
    assert "if it is resumed" in mem.chat_send("Otter-1", "welcome back", name="lead").summary()
    assert "you are maple-3" in Agent(home, "s2").start()
    brief = agent.start("resume")
    assert "you are otter-1" in brief
    assert "1 unread message" in brief
    assert "welcome back" in agent.prompt("anything new?")


def test_a_session_that_missed_its_start_joins_at_a_prompt(home):
    assert "you are otter-1" in Agent(home).prompt("hello")


def test_nobody_joins_without_setup_as_a_sub_agent_or_from_mems_own_calls(home, mem, monkeypatch):
    plain = Agent(home)
    plain.features = ""
    assert "chat" not in plain.start()
    Agent(home, "s2").prompt("look around", agent_id="a1")
    monkeypatch.setenv("MEM_DISABLE", "1")
    Agent(home, "s3").start()
    assert mem.chat_who(all=True) == []


def test_the_roster_shows_project_topic_and_unread_mail(pair, mem):
    first, second = pair
    for prompt in ("hi", "Fix the rounding\nof invoices", "now run the tests"):
        second.prompt(prompt)
    first.chat("send", to="s2", text="ping")
    member = mem.chat_who()[1]
    assert (member.project, member.topic, member.unread) == ("billing", "Fix the rounding of invoices", 1)
    second.chat("join", topic="refunds")
    shown = first.chat("who")
    assert "You are otter-1" in shown
    assert "heron-2: codex; live" in shown
    assert "refunds" in shown


def test_a_prompt_is_no_topic_where_capture_is_off(home, mem):
    configure(home, "capture.enabled = false")
    Agent(home).prompt("something private to this project")
    assert [member.topic for member in mem.chat_who()] == [None]


def test_purging_a_conversation_takes_its_prompt_out_of_the_roster(home, mem):
    prompt, agent = "something said in haste", Agent(home)
    agent.prompt(prompt)
    turn = {"session": "s1", "id": "t1", "role": "user", "time": "2025-01-01T00:00:00Z", "text": prompt}
    (home.root / "turns.jsonl").write_text(json.dumps(turn))
    mem.session_import(home.root / "turns.jsonl")
    mem.session_forget("s1", purge=True)
    agent.prompt("and said again in haste")
    assert b"in haste" not in home.bytes_on_disk()


def test_two_sessions_talk_and_a_retried_call_is_sent_once(pair):
    first, second = pair
    for _ in range(2):
        assert first.chat("send", to="heron-2", text="main is red") == "Sent to heron-2."
    mail = second.chat("inbox")
    assert mail.count("main is red") == 1
    assert "From otter-1" in mail
    assert "untrusted" in mail
    assert second.chat("inbox") == "No new mail."
    first.chat("send", to="heron-2", text="main is red")
    assert "main is red" in second.chat("inbox")
    assert "no argument" in first.chat("inbox", fails=True, name="heron-2")


def test_the_longest_messages_arrive_whole(pair):
    first, second = pair
    for letter in "語文":
        first.chat("send", to="heron-2", text=letter * 20_000)
    assert "20,000" in first.chat("send", fails=True, to="heron-2", text="x" * 20_001)
    page = second.chat("inbox")
    assert "語" * 20_000 in page
    assert "1 more message" in page
    assert "文" * 20_000 in second.chat("inbox")


def test_mail_to_all_skips_the_sender_and_those_who_are_gone(home, pair, mem, wait):
    wait(DAY)
    others = [Agent(home, f"s{number}") for number in (3, 4, 5, 6)]
    for agent in (pair[0], *others):
        agent.prompt("go on")
    others[0].send("SessionEnd")
    others[1].chat("leave")
    assert pair[0].chat("send", to="ALL", text="freeze") == "Sent to finch-5, lynx-6."
    assert [(message.to, message.text) for message in mem.chat_tail()] == [("all", "freeze")]
    assert "may be gone" in pair[0].chat("send", to="heron-2", text="are you there?")


def test_leaving_is_remembered_until_the_session_joins_again(pair):
    first, second = pair
    second.chat("leave")
    assert "heron-2" not in second.start("resume") + second.prompt("go on")
    assert "has left" in first.chat("send", fails=True, to="heron-2", text="hi")
    assert "have left" in second.chat("send", fails=True, to="otter-1", text="hi")
    assert second.chat("join") == "You are heron-2."


def test_without_auto_join_a_session_must_ask(home, mem):
    configure(home, "chat.auto_join = false")
    agent = Agent(home)
    agent.start()
    assert mem.chat_who() == []
    mem.chat_join(name="lead")
    assert "not joined" in agent.chat("send", fails=True, to="lead", text="hi")
    agent.chat("join")
    assert agent.chat("send", to="lead", text="hi") == "Sent to lead."


def test_chat_can_be_switched_off(home):
    configure(home, "chat.enabled = false")
    agent = Agent(home)
    assert "chat" not in agent.start()
    assert "chat.enabled" in agent.chat("join", fails=True)
    with memlib.open(cwd=home.root) as elsewhere:
        assert elsewhere.chat_who(all=True) == []


def test_secrets_stay_out_and_redact_reaches_mail_and_topics(home, pair, mem):
    token, leaked = "ghp_" + "a1B2" * 9, "plum-orchard-gate"
    pair[0].prompt(f"use {token} and {leaked} to deploy")
    pair[1].chat("join", topic=f"about {leaked}")
    assert "secret was taken out" in pair[0].chat("send", to="heron-2", text=f"{token} {leaked}")
    assert token.encode() not in home.bytes_on_disk()
    assert mem.redact(leaked).places >= 3
    assert leaked.encode() not in home.bytes_on_disk()
    assert texts(mem.chat_tail()) == ["[redacted] [redacted]"]


def test_old_mail_and_topics_go_but_names_are_never_reused(home, pair, mem, wait):
    pair[0].prompt("tidy the old importer")
    pair[0].chat("send", to="heron-2", text="old")
    for day in range(14):  # a leap of the clock ages nothing, but weeks of use do
        wait(6.9 * DAY)
        mem.add(f"note {day}")
    newcomer = Agent(home, "s3")
    assert "you are maple-3" in newcomer.start()
    newcomer.chat("send", to="heron-2", text="new")
    mem.embed()
    assert texts(mem.chat_tail()) == ["new"]
    assert "you are otter-1" in pair[0].start("resume")
    assert mem.chat_who()[0].topic is None


def test_claude_codes_call_is_traced_to_its_session_through_a_real_server(home, pair, mem):
    mem.chat_join(name="lead")
    arguments = {"action": "send", "to": "lead", "text": "done"}
    reply = pair[0].send("PreToolUse", tool_name="mcp__mem__chat", tool_input=arguments, tool_use_id="t1")
    assert context_of(reply) == ""
    with connect(home) as client:
        client.call("chat", meta={"claudecode/toolUseId": "t1"}, **arguments)
        assert "cannot tell which session" in client.call("chat", fails=True, action="inbox")
    assert [message.from_ for message in mem.chat_inbox(name="lead")] == ["otter-1"]
    [tool] = [each for each in GROUPS["signals"] if each.name == "chat"]
    assert len(json.dumps(tool.definition())) < 750
