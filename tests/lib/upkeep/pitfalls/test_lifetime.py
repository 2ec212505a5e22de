"""A pitfall's proof, delivery and retirement."""

import json
from contextlib import closing

import pytest

import memlib
from memlib.base import times
from memlib.sessions.archive import expire_outputs
from memlib.upkeep.proposals import confirm
from support import transcripts
from support.claude_log import ClaudeLog
from support.home import workspace_in
from support.hooks import Session, context_of
from support.pitfalls import NO_NPM, NO_PYTHON, Archive, fails, runs
from support.transcripts import Agent, Shell, User

LESSON = '`python` fails with "command not found: python". What worked: `python3 …`.'
DATABASE = (fails("pytest", "Connection refused"), runs("docker compose up -d db"), runs("pytest"))


@pytest.fixture
def archive(mem):
    return Archive(mem)


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def test_it_is_proposed_until_it_has_cost_two_conversations(archive, mem):
    archive.talk(*NO_PYTHON, *NO_PYTHON)
    assert archive.states() == ["proposed"]
    assert LESSON not in mem.brief().text
    archive.talk(fails("python other.py", "zsh: command not found: python"))
    assert mem.pitfalls()[0].record == "failed 3 of 3 times in 2 conversations"
    [lesson] = mem.list()
    assert (lesson.kind, lesson.tags, lesson.text) == ("lesson", ["pitfall"], LESSON)
    assert lesson.when == ["command: python", "error: command not found: python"]
    assert len(lesson.source_turns) == 4
    assert f"- [{lesson.id}] {LESSON}" in mem.brief().text


def test_a_form_that_used_to_work_needs_a_third_conversation(archive):
    archive.talk(*[runs("npm install")] * 6)
    archive.twice(*NO_NPM)
    assert archive.states() == ["proposed"]
    archive.talk(*NO_NPM)
    assert archive.states() == ["active"]


def test_a_success_after_the_preparation_does_not_count(archive, mem):
    archive.twice(*DATABASE)
    archive.talk(*DATABASE[1:], runs("pytest -x"))
    assert [(each.state, each.runs) for each in mem.pitfalls()] == [("active", 2)]


def test_a_success_in_another_environment_does_not_count(archive):
    archive.twice(*NO_PYTHON)
    archive.talk(runs("source .venv/bin/activate && python a.py"))
    assert archive.states() == ["active"]


def test_a_sub_agent_is_no_second_conversation(home, mem):
    steps = [User("Go"), Shell("python a.py", "python: command not found", 127), Shell("python3 a.py", "ok")]
    folder = home.root / ".claude/projects/p"
    for name in ("s1.jsonl", "s1/subagents/agent-a.jsonl"):
        transcripts.write(folder / name, list(transcripts.claude_records(steps, str(home.repo))))
    mem.session_sync()
    assert [(each.state, each.failures, each.conversations) for each in mem.pitfalls()] == [
        ("proposed", 2, 1)
    ]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode", "cursor"])
def test_each_hosts_archive_is_mined(home, mem, host):
    home.mem("config", "set", "capture.output_days", "36500")
    steps = [
        User("Go"),
        Shell("python a.py", "python: command not found", 127),
        Shell("python3 a.py"),
        Agent("Done"),
    ]
    for name in ("one", "two"):
        path = home.root / f"{name}.{'db' if host == 'opencode' else 'jsonl'}"
        if host == "opencode":
            transcripts.write_opencode_database(path, transcripts.opencode_messages(steps), session=name)
        else:
            named = {"session": name} if host in ("codex", "gemini") else {}
            transcripts.write(path, list(getattr(transcripts, f"{host}_records")(steps, **named)))
        mem.session_import(path, source=host)
    # Cursor records no results.
    assert [each.state for each in mem.pitfalls()] == ([] if host == "cursor" else ["active"])


def test_a_result_and_a_fix_may_come_in_later_captures(home, mem):
    for name in ("one", "two"):
        log = ClaudeLog(home, name).says("Go")
        for command, output in (("python a.py | tail", "python: command not found"), ("python3 a.py", "ok")):
            for add, text in ((log.calls, command), (log.gets, output)):
                add(text)
                mem.session_sync()
                mem.embed()
    assert [each.tags for each in mem.list()] == [["pitfall"]]
    assert mem.pitfalls()[0].record == "failed 2 of 2 times in 2 conversations"


def test_the_record_outlasts_the_outputs(archive, mem):
    archive.twice(*NO_PYTHON)
    mem.pitfalls()
    with closing(workspace_in()) as workspace:
        expire_outputs(workspace.db, 0)
    archive.talk(runs("ls"), session="talk-2")
    assert [(each.state, each.failures) for each in mem.pitfalls()] == [("active", 2)]


def test_what_comes_from_the_machine_goes_to_the_user(archive, mem, home):
    other = str(home.new_repo("other"))
    archive.talk(*NO_PYTHON, *NO_NPM)
    mem.pitfalls()
    archive.talk(*NO_PYTHON, *NO_NPM, scope=other)
    found = [(each.command, each.state, each.scope[:4]) for each in mem.pitfalls(all_scopes=True)]
    assert found == [("python", "active", "user"), *[("npm install", "proposed", "repo")] * 2]
    third = home.new_repo("third")
    archive.talk(runs("python a.py"), scope=str(third))
    with memlib.open(cwd=third) as there:
        assert [each.state for each in there.pitfalls()] == ["active"]


def test_it_is_shared_only_by_name(archive, mem, home):
    archive.twice(*NO_NPM)
    [found] = mem.pitfalls()
    assert mem.sync_init(all=True).written == []
    [written] = mem.share(found.id).written
    assert written.endswith(f"-{found.id}.md")


def test_it_retires_when_the_form_works_and_may_return(archive, mem):
    archive.twice(*NO_PYTHON, *NO_PYTHON)
    assert archive.states() == ["active"]
    archive.talk(runs("python b.py"))
    assert archive.states() == ["retired"]
    assert LESSON not in mem.brief().text
    archive.talk(*NO_PYTHON)
    assert archive.states() == ["active"]


@pytest.mark.parametrize(
    ("calls", "path", "before", "after"),
    [
        (NO_NPM, "pnpm-lock.yaml", "a", None),
        ((fails("pytest", "pytest: command not found"), runs("./pytest")), "pytest", "a", None),
        ((fails("make t", "No rule to make target 't'"), runs("make t-all")), "Makefile", "t-all:", "other:"),
    ],
)
def test_it_retires_when_its_script_or_configuration_is_gone(archive, home, mem, calls, path, before, after):
    (home.repo / path).write_text(before)
    archive.twice(*calls)
    assert archive.states() == ["active"]
    (home.repo / path).write_text(after) if after else (home.repo / path).unlink()
    mem.embed()
    assert mem.list() == []
    assert archive.states() == ["retired"]


@pytest.mark.parametrize("how", [[], ["--purge"]])
def test_one_that_the_user_forgot_stays_forgotten(archive, mem, home, how):
    archive.twice(*NO_PYTHON)
    home.mem("forget", mem.pitfalls()[0].id, *how)
    archive.talk(runs("python b.py"))
    mem.pitfalls()
    for _ in range(2):
        archive.twice(*NO_PYTHON)
    archive.talk(*NO_PYTHON, scope=str(home.new_repo("other")))
    assert mem.pitfalls() == []


def test_an_agent_cannot_approve_a_risky_fix(archive, mem):
    archive.twice(fails("docker ps", "permission denied"), runs("sudo docker ps"))
    [found] = mem.pitfalls()
    with closing(workspace_in()) as workspace:
        workspace.author = "agent"
        with pytest.raises(memlib.InvalidInputError, match="only the user"):
            confirm(workspace, found.id)


def test_the_users_wording_stays(archive, mem):
    archive.twice(*NO_PYTHON)
    mem.edit(mem.pitfalls()[0].id, text="Say python3.")
    archive.twice(NO_PYTHON[0], runs("uv run python tools/report.py"))
    assert [each.text for each in mem.pitfalls()] == ["Say python3."]


def test_learning_can_be_turned_off(archive, home):
    home.mem("config", "set", "pitfalls.learn", "false")
    archive.twice(*NO_PYTHON)
    assert archive.states() == []
    home.mem("config", "set", "pitfalls.learn", "true")
    assert archive.states() == ["active"]


def test_forgetting_a_conversation_takes_back_its_evidence(archive, mem):
    first, second = archive.twice(*NO_PYTHON)
    mem.pitfalls()
    mem.session_forget(first)
    assert mem.list() == []
    assert archive.states() == ["proposed"]
    mem.session_forget(second)
    assert archive.states() == ["retired"]
    for name in (first, second):
        mem.session_restore(name)
    assert [each.text for each in mem.list()] == [LESSON]


@pytest.mark.parametrize("how", ["purge", "redact"])
def test_nothing_is_left_of_what_was_erased(archive, mem, home, how):
    home.mem("config", "set", "backup.keep", "0")
    names = archive.twice(fails("zebrawrap make", "unknown command 'make'"), runs("quaggawrap make"))
    assert archive.states() == ["active"]
    if how == "purge":
        for name in names:
            mem.session_forget(name, purge=True)
    else:
        for word in ("zebrawrap", "quaggawrap"):
            mem.redact(word)
    assert [word for word in (b"zebrawrap", b"quaggawrap") if word in home.bytes_on_disk()] == []


def test_the_user_hears_once_and_is_shown_the_instruction(archive, mem, home):
    (home.repo / "AGENTS.md").write_text("Never use `npm install` in CI.\n\n- Run `npm install` first.\n")
    archive.twice(*NO_NPM)
    mem.embed()
    notices = [Session(home, name).send("SessionStart", source="startup")["systemMessage"] for name in "ab"]
    assert ["learned a pitfall" in each for each in notices] == [True, False]
    assert "AGENTS.md:3 tells the agent" in notices[0]
    for command in (["pitfalls"], ["session", "sync"], ["prime"]):
        *_, record, line = home.mem(*command).stdout.splitlines()
        assert record.strip() == "failed 2 of 2 times in 2 conversations, none since mem began to warn"
        assert line.strip() == "AGENTS.md:3 tells the agent to do it: - Run `npm install` first."


def test_it_comes_back_with_its_error_and_only_then(archive, mem, home):
    archive.twice(*NO_PYTHON)
    mem.embed()
    session = Session(home)
    assert LESSON in session.start()

    def after(name, command, **fields):
        return LESSON in context_of(session.send(name, **bash(command), **fields))

    assert not after("PostToolUse", "uv run python x.py", tool_response={"stdout": "fine"})
    assert not after("PostToolUse", "cat ci.log", tool_response={"stdout": "command not found: python"})
    error = "bash: python: command not found"
    assert [after("PostToolUseFailure", f"python {name}", error=error) for name in "ab"] == [True, False]


def test_the_gate_stops_a_sure_one_once(archive, mem, home):
    archive.twice(fails("cat -A x", "cat: illegal option -- A"), runs("cat -v x"), *DATABASE)
    mem.embed()
    session = Session(home)

    def reason(command):
        said = home.run(
            "mem-gate", "--host", "claude", stdin=session.payload("PreToolUse", **bash(command))
        ).stdout
        return json.loads(said or "{}").get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    assert [reason(each) for each in ("cat -v y", "echo 'cat -A'", "pytest", ". env && cat -A")] == [""] * 4
    assert "What worked: `cat -v …`" in reason("head y | cat -A")
    assert reason("head y | cat -A") == ""


def test_stats_count_only_failures_after_a_warning(archive, mem, home):
    archive.twice(*NO_PYTHON)
    mem.embed()
    for name in ("heeded", "unheeded"):
        Session(home, name).start()
    later = Archive(mem, start=5)
    later.talk(NO_PYTHON[1], session="heeded")
    later.talk(*NO_PYTHON, session="unheeded")
    later.talk(*NO_PYTHON, session="never told")
    [found] = mem.pitfalls()
    assert found.record == "failed 4 of 4 times in 4 conversations, 2 since mem began to warn"
    assert found.warned <= times.now()
    assert "1 failure repeated after a warning, in 2 warned conversations" in home.mem("stats").stdout


def test_a_digest_names_the_command_that_worked(archive, mem, home):
    name = archive.talk(*NO_PYTHON)
    mem.embed()
    assert "(what worked: python3 tools/report.py)" in home.mem("session", "get", name).stdout
