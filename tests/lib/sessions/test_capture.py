import json
import re
import shutil
import zipfile
from contextlib import closing

import pytest

from memlib.base import times
from memlib.base.errors import InvalidInputError
from memlib.sessions.archive import expire_outputs
from memlib.store import jobs
from support.claude_log import ClaudeLog
from support.home import jsonl, read_jsonl, texts, wait_until, workspace_in
from support.hooks import Session

KEY = "Zq7" * 8


def transcript(home, session="s1"):
    return read_jsonl(home.mem("session", "transcript", session, "--jsonl").stdout)


@pytest.mark.parametrize("event", ["Stop", "PreCompact", "SessionEnd"])
def test_a_hook_queues_a_capture_that_outlives_it(home, event):
    home.background_jobs(True)
    log = ClaudeLog(home).says("Why did we drop the queue?", "It lost messages on restart.")
    assert Session(home).send(event, transcript_path=str(log.path)) == {}
    with closing(workspace_in()) as workspace:
        wait_until(lambda: not jobs.all_jobs(workspace.db))
    [hit] = home.json("search", "lost messages")
    assert (hit["type"], hit["session"], hit["role"], hit["host"]) == ("turn", "s1", "assistant", "claude")


def test_sync_is_incremental_and_survives_the_host_deleting_its_copy(home, mem):
    log = ClaudeLog(home).says("first").calls("make test")
    assert [mem.session_sync().turns for _ in range(2)] == [3, 0]
    log.gets("2 quokkas failed").says("second")
    assert mem.session_sync().turns == 2
    log.path.unlink()
    mem.session_sync()
    home.mem("reindex")
    assert texts(transcript(home)) == ["first", "Done.", "make test", "second", "Done."]
    assert next((hit.text, hit.output) for hit in mem.ask("quokka")) == ("make test", "2 quokkas failed")
    home.mem("doctor")


def test_sync_takes_this_project_unless_asked_for_all(home, mem):
    other, gone = home.new_repo("other"), home.repo / "removed/worktree"
    for session, cwd in {"here": home.repo, "gone": gone, "there": other, "loose": home.root}.items():
        ClaudeLog(home, session, cwd).says(f"said {session}")
    assert mem.session_sync(dry_run=True).sessions == 2
    assert not home.db.exists()
    assert (mem.session_sync("codex").sessions, mem.session_sync(since="tomorrow").sessions) == (0, 0)
    assert [mem.session_sync("claude-code", limit=1).sessions for _ in range(3)] == [1, 1, 0]
    mem.session_sync(all_projects=True)
    for folder, expected in ((home.repo, {"here", "gone"}), (other, {"there"}), (home.root, {"loose"})):
        assert {hit["session"] for hit in home.json("search", "said", cwd=folder)} == expected


def test_secrets_private_spans_and_injected_text_are_not_kept(home, mem):
    mem.add("Use pnpm here")
    injected = home.mem("brief").stdout.partition("<mem-data")
    log = ClaudeLog(home).says(
        f"export STRIPE_SECRET_KEY={KEY} <PRIVATE>my <private>x</private> salary</private> then run"
    )
    log.says("so <private>never closed").calls("cat notes").gets("notes\n" + "".join(injected[1:]))
    log.calls("env").gets("x" * 1988 + f" API_KEY={KEY} " + "y " * 50_000 + "the end")
    mem.session_sync()
    turns = transcript(home)
    assert texts(turns)[:3] == [
        "export STRIPE_SECRET_KEY=[redacted] [private] then run",
        "Done.",
        "so [private]",
    ]
    assert turns[-2]["output"] == "notes"
    assert len(turns[-1]["output"]) < 4100
    assert turns[-1]["output"].endswith("the end")
    assert not [trace for trace in (b"zq7", b"salary") if trace in home.bytes_on_disk().lower()]


def test_capture_can_be_switched_off_by_path_by_repository_or_altogether(home, mem):
    private = home.new_repo("clients/secret")
    log = ClaudeLog(home, "private", private / "src").says("hidden")
    ClaudeLog(home).says("also hidden")
    home.mem("config", "set", "capture.exclude", "~/clients")
    (home.repo / ".mem").mkdir()
    (home.repo / ".mem/config.toml").write_text("capture.enabled = false")
    Session(home, "private", cwd=private).send("Stop", transcript_path=str(log.path))
    home.mem("embed")
    assert home.json("session", "sync", "--all-projects")["excluded"] == 2

    home.mem("config", "unset", "capture.exclude")
    home.mem("config", "set", "capture.enabled", "false")
    (home.repo / ".mem/config.toml").write_text("capture.enabled = true")
    assert home.json("session", "sync", "--all-projects")["excluded"] == 2
    assert mem.session_list(all_scopes=True) == []


def test_what_was_said_during_a_pause_is_never_captured(home, mem):
    home.data.mkdir()
    (home.data / "pauses.json").write_text(json.dumps([[times.now(-200), times.now(-100)]]))
    log = ClaudeLog(home)
    for text, age in (("before", 300), ("during", 150), ("after", 50)):
        log.says(text, text, times.now(-age))
    mem.session_sync()
    assert set(texts(transcript(home))) == {"before", "after"}


def test_a_transcript_that_yields_nothing_is_reported_and_tried_again(home):
    path = home.root / ".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-abc.jsonl"
    path.parent.mkdir(parents=True)
    meta = {"type": "session_meta", "payload": {"id": "abc", "cwd": str(home.repo)}}
    novel = {
        "type": "event_msg",
        "payload": {"type": "item_completed", "item": {"type": "Utterance", "words": "hi"}},
    }
    path.write_text(jsonl([meta, *[novel] * 40]))
    ClaudeLog(home).says("the quokka plan")
    for _ in range(2):
        assert str(path) in home.mem("session", "sync", status=1).stderr
    assert [each["title"] for each in home.json("session", "list")] == ["the quokka plan"]
    assert str(path) in home.mem("doctor").stdout


def test_a_fork_is_kept_whole_but_found_once(home, mem):
    log = ClaudeLog(home).says("the quokka plan")
    fork = log.path.with_name("fork.jsonl")
    fork.write_text(log.path.read_text().replace('"sessionId": "s1"', '"sessionId": "fork"'))
    mem.session_sync()
    assert len(transcript(home, "fork")) == len(transcript(home)) == 2
    assert len(mem.search("quokka")) == 1


def test_old_tool_output_is_dropped_and_its_call_is_kept(home, mem):
    ClaudeLog(home).calls("ls", times.now(-10 * times.DAY)).gets("quokka_file").calls("pwd").gets(
        "quokka_home"
    )
    mem.session_sync()
    with closing(workspace_in()) as workspace:
        assert expire_outputs(workspace.db, 5)
    assert [(turn["text"], turn["output"]) for turn in transcript(home)] == [
        ("ls", None),
        ("pwd", "quokka_home"),
    ]
    assert texts(mem.search("quokka")) == ["pwd"]


def test_save_captures_the_callers_session_at_once(home):
    ClaudeLog(home).says("now")
    assert home.json("session", "save", env={"CLAUDE_CODE_SESSION_ID": "s1"})["turns"] == 2


def test_a_forgotten_session_stays_away_and_a_purged_one_leaves_no_trace(home, mem, minilm):
    log = ClaudeLog(home).says("the zanzibar plan")
    home.mem("config", "set", "backup.keep", "0")
    home.mem("session", "sync")
    home.mem("embed")
    mem.session_forget("s1")
    log.says("more on zanzibar")
    home.mem("session", "sync")
    assert mem.ask("zanzibar") == mem.session_search("zanzibar") == mem.session_list() == []
    mem.session_restore("s1")
    assert len(mem.search("zanzibar")) == 2
    mem.session_forget("s1", purge=True)
    log.says("zanzibar again")
    home.mem("session", "sync")
    assert mem.session_list() == []
    assert b"zanzibar plan" not in home.bytes_on_disk()


def test_redact_cleans_every_store_and_backup_and_no_sync_brings_it_back(home, mem, minilm):
    leak = 'zanzibarQuokka"é-xylo'
    saved = mem.add(f"the door code is {leak}", tags=[leak])
    mem.edit(saved.id, f"now {leak} opens the shed")
    log = ClaudeLog(home).says(f"try {leak} there").calls(f"open {leak}").gets(f"bad {leak}")
    mem.session_sync()
    home.mem("session", "handoff", f"use {leak}")
    home.mem("search", leak)
    home.mem("embed")
    backup = home.json("backup")["path"]

    assert backup in home.json("redact", "-", stdin=leak + "\n")["backups"]
    shutil.copy(log.says(f"again {leak}").path, log.path.with_name("copy.jsonl"))
    home.mem("session", "sync")
    mem.add(f"and {leak}")
    assert not re.findall(b".{0,40}(?:zanzibar|quokka|xylo).{0,20}", home.bytes_on_disk().lower())
    assert mem.show(saved.id).text == "now [redacted] opens the shed"
    assert home.json("embed")["pending"] == 0
    assert mem.ask("what unlocks the garden hut?")[0].id == saved.id
    home.mem("backup", "restore", backup)
    home.mem("doctor")
    assert mem.add(f"once more {leak}").text == "once more [redacted]"


def test_redacting_a_word_that_mem_itself_uses_breaks_nothing(mem):
    saved = mem.add("the password was active", pin=True)
    for word in ("active", "pinned"):
        mem.redact(word)
    edited = mem.edit(saved.id, tags="x")
    assert (edited.text, edited.state, edited.pinned) == ("the password was [redacted]", "active", True)


def test_a_capture_that_met_a_lock_is_made_up(home, mem):
    mem.add("seed")
    log = ClaudeLog(home).says("we chose Postgres")
    with closing(workspace_in()) as workspace:
        with workspace.db.write():
            Session(home).send("Stop", transcript_path=str(log.path))
        Session(home, "s2").send("SessionStart", source="startup")
        assert "capture" in [job.kind for job in jobs.all_jobs(workspace.db)]
    home.mem("embed")
    assert texts(transcript(home)) == ["we chose Postgres", "Done."]


def test_a_session_is_titled_by_its_summary_until_it_is_renamed(home, mem):
    log = ClaudeLog(home)
    summary = log.record("user", "Analysis: …\n1. Primary Request and Intent:\n Move to cents")
    log.append(summary | {"isCompactSummary": True})
    mem.session_sync()
    assert mem.session_list()[0].title == "Move to cents"
    log.append({"type": "custom-title", "customTitle": "ledger"})
    mem.session_sync()
    assert mem.session_list()[0].title == "ledger"


def test_a_removed_worktrees_sessions_find_their_repository(home, mem):
    sibling = home.root / "sibling"
    home.git("commit", "--allow-empty", "-m", "start")
    home.git("worktree", "add", str(sibling))
    home.mem("add", "seed", cwd=sibling)
    ClaudeLog(home, cwd=sibling).says("why so slow?")
    home.git("worktree", "remove", str(sibling))
    mem.session_sync()
    assert [each.id for each in mem.session_list()] == ["s1"]


def test_an_export_that_is_downloaded_again_is_no_longer_called_damaged(home, mem):
    path = home.root / "export.zip"
    path.write_bytes(b"PK\3\4 and no more")
    with pytest.raises(InvalidInputError):
        mem.session_import(path)
    chat = {"uuid": "c1", "chat_messages": [{"sender": "human", "text": "The rate?"}]}
    with zipfile.ZipFile(path, "w") as whole:
        whole.writestr("conversations.json", json.dumps([chat]))
    done = mem.session_import(path)
    assert (done.turns, done.unread) == (1, [])


def test_an_export_is_known_by_its_content_even_in_a_nested_zip(home, mem):
    messages = [
        {"sender": "human", "text": "The rate?"},
        {
            "sender": "assistant",
            "text": "Hm. 19.",
            "content": [{"type": "thinking"}, {"type": "text", "text": "19."}],
        },
    ]
    with zipfile.ZipFile(home.root / "inner.zip", "w") as inner:
        inner.writestr("conversations.json", json.dumps([{"uuid": "c1", "chat_messages": messages}]))
    with zipfile.ZipFile(home.root / "outer.zip", "w") as outer:
        outer.write(home.root / "inner.zip", "activity/inner.zip")
    assert [mem.session_import(home.root / "outer.zip").turns for _ in range(2)] == [2, 0]
    assert texts(transcript(home, "c1")) == ["The rate?", "19."]
    assert len(mem.session_list(host="claude.ai")) == 1


@pytest.mark.parametrize(
    ("name", "content", "source"),
    [
        ("conversations.json", '[{"a": 1}]', None),
        ("a.jsonl", "", None),
        ("a.jsonl", "{}", "codex"),
        ("a.zst", "x", "codex"),
    ],
)
def test_an_import_that_yields_nothing_fails(home, mem, name, content, source):
    (home.root / name).write_text(content)
    with pytest.raises(InvalidInputError, match="no conversation"):
        mem.session_import(home.root / name, source=source)
