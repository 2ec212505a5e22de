import json
import shutil
from contextlib import closing

import apsw
import pytest

from support.home import texts
from support.hooks import Session, context_of
from support.mcp_client import connect

ROUNDING = "Invoices are rounded half to even, because the auditors compare totals with the ledger"
PROMPT = "why are the invoice totals rounded like this?"
OTHERS = [
    "Deploys go out from the release branch on Tuesdays",
    "The `sync_ledger_rows` job must never run twice at once",
]


@pytest.fixture
def rounding(mem):
    for text in OTHERS:
        mem.add(text)
    return mem.add(ROUNDING).id


def test_a_prompt_gets_its_memory_once_until_a_compaction(home, each_model, rounding):
    session = Session(home)
    reply = session.send("UserPromptSubmit", prompt=PROMPT)
    assert reply["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert context_of(reply).count("\n- ") == 1
    assert f"[{rounding}]" in context_of(reply)
    assert rounding in reply["systemMessage"]
    assert session.prompt(PROMPT) == ""
    assert rounding in Session(home, "s2").prompt(PROMPT)
    session.send("PreCompact")
    assert rounding in session.prompt(PROMPT)


def test_chatter_other_topics_and_machines_get_silence(home, each_model, rounding):
    session = Session(home)
    for prompt in (
        "ok, continue",
        "",
        "/compact",
        "write a haiku about autumn",
        f"<task-notification>\n{PROMPT}",
    ):
        assert session.send("UserPromptSubmit", prompt=prompt) == {}
    assert session.prompt(PROMPT, agent_id="a1") == ""


def test_chatter_loads_no_model(home, minilm, rounding):
    event = Session(home).payload("UserPromptSubmit", prompt="looks good, thanks")
    imports = home.mem("hook", "--host", "claude", stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert [name for name in ("apsw", "numpy", "llama", "click") if name in imports] == ["apsw"]


def test_the_request_is_found_beside_a_huge_pasted_log(home, minilm, rounding):
    log = "INFO request served in 12 ms\n" * 180_000
    assert rounding in Session(home, "first").prompt(f"{PROMPT}\n{log}")
    assert rounding in Session(home, "last").prompt(f"{log}\n{PROMPT}")


def test_an_identifier_is_enough_even_without_a_model(home, rounding):
    assert "never run twice" in Session(home).prompt("tidy up syncLedgerRows")


def test_what_the_brief_gave_is_not_injected_again(home, minilm, rounding):
    session = Session(home)
    assert rounding in session.start()
    assert session.prompt(PROMPT) == ""
    assert rounding in session.start("resume")
    assert rounding in session.start("compact")


def test_an_event_that_arrives_twice_is_answered_once(home, rounding):
    session = Session(home)
    event = session.payload("SessionStart", source="startup")
    assert [bool(session.deliver(event)) for _ in range(2)] == [True, False]


def test_branches(home, mem):
    home.git("commit", "--allow-empty", "-m", "first")
    home.git("switch", "-c", "feature")
    home.git("commit", "--allow-empty", "-m", "second")
    mem.add("The `export_rows` command takes a limit")
    mem.add("The `import_rows` command is switched off", branch="feature")
    assert "switched off" in Session(home, "on it").prompt("fix import_rows")
    home.git("switch", "main")
    assert "switched off" not in Session(home, "off it").prompt("fix import_rows") + Session(home).start()
    assert "learned on unmerged branch feature" in Session(home, "before").prompt("fix export_rows")
    home.git("merge", "feature")
    merged = Session(home, "after").prompt("fix export_rows")
    assert "takes a limit" in merged
    assert "unmerged" not in merged


def test_cursor_gets_json_and_its_brief_at_the_event_after_a_compaction(home, rounding):
    session = Session(home, host="cursor")
    assert rounding in session.send("sessionStart")["additional_context"]
    assert session.send("beforeSubmitPrompt", prompt="ok") == {"continue": True}
    assert session.send("preCompact") == {}
    assert rounding in session.send("postToolUse", tool_name="Shell")["additional_context"]
    assert home.mem("hook", "--host", "cursor", stdin=session.payload("postToolUse")).stdout == "{}\n"
    assert home.mem("hook", "--host", "claude", stdin=session.payload("sessionStart")).stdout == ""


def test_pause_config_and_the_variable_switch_hooks_off(home, rounding):
    session = Session(home)
    home.mem("pause")
    assert session.start() == ""
    assert "paused" in home.mem("doctor").stdout
    home.mem("resume")
    assert session.deliver(session.payload("SessionStart"), env={"MEM_DISABLE": "1"}) == {}
    home.mem("config", "set", "hooks.notices", "off")
    assert session.send("SessionStart").keys() == {"hookSpecificOutput"}
    home.mem("config", "set", "hooks.start", "false")
    home.mem("config", "set", "hooks.prompt", "false")
    assert session.start() == Session(home, "s2").prompt("tidy up sync_ledger_rows") == ""


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("", "empty"),
        ("{nope", "not JSON"),
        ("[]", "not a JSON object"),
        ('{"hook_event_name": "Novel"}', "unknown"),
    ],
)
def test_a_bad_event_exits_0_and_is_reported(home, event, cause):
    assert Session(home).deliver(event) == {}
    assert cause in home.mem("doctor").stdout
    assert "1 hook failed" in Session(home).start()


@pytest.mark.parametrize(
    "arguments", [[], ["--host"], ["--host", "other"], ["--host=claude", "--bogus", "x"]]
)
def test_wrong_usage_never_exits_2(home, arguments):
    assert home.mem("hook", *arguments, stdin=Session(home).payload("Stop")).stdout == ""


def test_a_deleted_folder_a_missing_model_and_a_damaged_database_are_recorded(home, mem, rounding):
    mem.close()
    gone = home.new_repo("gone")
    shutil.rmtree(gone)
    assert Session(home, cwd=gone).prompt(PROMPT) == ""
    home.env["MEM_MODEL"] = "some/model"
    home.env["MEM_MODEL_CACHE"] = str(home.root / "none")
    assert "never run twice" in Session(home).prompt("tidy up sync_ledger_rows")
    home.db.write_bytes(b"junk" * 999)
    assert Session(home).send("SessionStart").keys() == {"systemMessage"}
    failures = [
        each["message"]
        for each in json.loads(home.mem("doctor", "--json", status=1).stdout)["data"]
        if each["check"] == "hooks"
    ]
    assert all(
        any(cause in message for message in failures)
        for cause in ("no folder", "not been downloaded", "damaged")
    )


def test_a_locked_database_does_not_hold_up_or_starve_the_agent(home, rounding):
    with closing(apsw.Connection(str(home.db))) as db:
        db.execute("BEGIN IMMEDIATE")
        assert rounding in Session(home).start()
    assert "another process" in home.mem("doctor").stdout


def test_each_mcp_call_is_traced_to_its_own_session(home, mem):
    for name in ("one", "two"):
        Session(home, name).send("PreToolUse", tool_name="mcp__mem__remember", tool_use_id=f"call-{name}")
    Session(home, "three", "cursor").send(
        "preToolUse", tool_name="MCP:remember", tool_input='{"text": "cursor"}'
    )
    with connect(home, env={"CLAUDE_CODE_SESSION_ID": "stale"}) as client:
        client.call("remember", text="claude 2", meta={"claudecode/toolUseId": "call-two"})
        client.call("remember", text="claude 1", meta={"claudecode/toolUseId": "call-one"})
        client.call("remember", text="cursor")
        client.call("remember", text="codex", meta={"sessionId": "four"})
        client.call("remember", text="opencode 2", meta={"ai.opencode/sessionID": "five"})
        client.call("remember", text="opencode 1", _session="six")
    assert {memory.text: (memory.source.host, memory.source.session) for memory in mem.list()} == {
        "claude 1": ("claude", "one"),
        "claude 2": ("claude", "two"),
        "cursor": ("cursor", "three"),
        "codex": ("codex", "four"),
        "opencode 2": ("opencode", "five"),
        "opencode 1": ("opencode", "six"),
    }


def test_a_save_is_announced_once_and_the_log_and_stats_account_for_everything(home, rounding):
    session, shell = Session(home), {"CLAUDE_CODE_SESSION_ID": "s1"}
    session.prompt("tidy up sync_ledger_rows")
    saved = home.json("add", "The ledger is append-only", env=shell)["id"]
    home.mem("search", "ledger", "token=" + "a1b2" * 6, env=shell)
    home.mem("feedback", rounding, "up", env=shell)
    assert saved in session.send("Stop")["systemMessage"]
    assert session.send("Stop") == {}
    log = {entry["kind"]: entry for entry in home.json("log", "--session")}
    assert log.keys() == {"injection", "save", "query", "feedback"}
    assert "syncledgerrows" in log["injection"]["reason"]
    assert log["query"]["reason"] == "ledger token=[redacted]"
    assert home.json("stats")["tokens"] == {"injection": log["injection"]["tokens"]}
    assert home.mem("log").stdout.count(" save ") == 4


def test_forgetting_a_session_undoes_its_saves_and_only_those(home, mem):
    replaced, edited, contested = (mem.add(text).id for text in ("replaced", "edited", "contested"))
    shell = {"CODEX_SESSION_ID": "0199-abcd"}
    added = home.json("add", "added", "--supersedes", replaced, env=shell)["id"]
    for memory_id in (edited, contested):
        home.mem("edit", memory_id, "by the agent", env=shell)
    mem.edit(contested, "by the user")
    undone = home.json("forget", "--session", "0199")
    assert (undone["forgotten"], set(undone["reverted"]), undone["kept"]) == (
        [added],
        {replaced, edited},
        [contested],
    )
    assert sorted(texts(mem.list())) == ["by the user", "edited", "replaced"]
