"""A process that keeps its connections must answer as one that opens them anew."""

import os
import shutil
from contextlib import closing

import pytest

from memlib.app.hooks.boundary import Delivery, answer_event
from memlib.base import watchdog
from memlib.base.errors import StorageError
from memlib.store import jobs, spares
from memlib.store.database import Database
from support.home import wait_until, workspace_in
from support.hooks import Session

FLEET = "The automobile fleet is insured until March"


@pytest.fixture(autouse=True)
def keeping(home, monkeypatch):
    monkeypatch.setattr(Database, "spare_seconds", 600)
    home.mem("add", "first")
    spares.keep()
    yield
    spares.stop_keeping()


def stored():
    with closing(workspace_in()) as workspace:
        return workspace.db.column("SELECT text FROM memories ORDER BY n")


def handle():
    with closing(workspace_in()) as workspace:
        return workspace.db.raw


def test_a_connection_serves_again_but_never_two_at_once():
    first = handle()
    with closing(workspace_in()) as workspace:
        assert workspace.db.raw is first
        assert handle() is not first


def test_it_sees_a_save_and_a_restore_by_other_processes(home):
    home.mem("backup")
    assert stored() == ["first"]
    home.mem("add", "second")
    assert stored() == ["first", "second"]
    home.mem("backup", "restore")
    assert stored() == ["first"]


def test_it_sees_another_file_in_its_place(home):
    assert stored() == ["first"]
    shutil.rmtree(home.data)
    assert stored() == []
    home.mem("add", "other")
    assert stored() == ["other"]


def test_it_refuses_a_file_that_a_newer_release_has_migrated(home):
    handle().execute("PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="newer mem"):
        stored()


def test_an_idle_process_leaves_the_file_whole(home, monkeypatch):
    monkeypatch.setattr(Database, "spare_seconds", 0.05)
    with closing(workspace_in()) as workspace:
        jobs.enqueue(workspace.db, "prune", {})
        assert os.path.exists(f"{home.db}-wal")
    wait_until(lambda: not os.path.exists(f"{home.db}-wal"))


def test_a_save_is_durable_on_a_connection_that_a_hook_had():
    with closing(workspace_in()) as workspace:
        workspace.db.be_brief(0.1)
        assert workspace.db.value("PRAGMA synchronous") == 1
    assert handle().pragma("synchronous") == 2


def test_a_function_belongs_to_the_latest_user():
    for answer in (1, 2):
        with closing(workspace_in()) as workspace:
            workspace.db.define("answer", lambda answer=answer: answer)
            assert workspace.db.value("SELECT answer()") == answer


def test_each_user_s_changes_call_for_a_sync(home):
    with (home.root / "system.toml").open("a") as settings:
        settings.write('remote.url = "http://127.0.0.1:1"\n')
    for name in ("a", "b"):
        with closing(workspace_in()) as workspace:
            with workspace.db.write():
                jobs.drop(workspace.db, "remote")
                workspace.db.run("INSERT INTO tombstones VALUES (?, '')", (name,))
            assert "remote" in [job.kind for job in jobs.all_jobs(workspace.db)]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_takes_none(home):
    handle()
    taken = watchdog.in_child(lambda report: report({"any": bool(spares.take(str(home.db)))}), 30)
    assert taken == {"any": False}


def test_a_prompt_finds_vectors_that_were_made_since_the_last(home, minilm):
    def answer(session):
        payload = Session(home, session).payload(
            "UserPromptSubmit", prompt="when does our car insurance expire?"
        )
        return answer_event(Delivery("claude", payload.encode(), os.environ))

    home.mem("embed")
    assert FLEET not in answer("one")
    home.mem("add", FLEET)
    assert FLEET in answer("two")
    shutil.rmtree(home.data / "cache")
    home.mem("embed")
    assert FLEET in answer("three")
    assert not (home.data / "faults.log").exists()
