import json
import os
import shutil
import sys
import time
from contextlib import closing

import pytest

import memlib
from memlib.base import files
from memlib.base.settings import SETTINGS, Setting
from memlib.code.index import file_list, file_update, places, snapshot, tables, update
from memlib.code.index.access import open_index
from memlib.code.index.workers import BATCH, BATCHES_AHEAD, spread
from memlib.store import jobs
from support.home import workspace_in
from support.hooks import Session
from support.indexed import CALL, SITE, calls, contents, index_files, settle, stored, write
from support.mounts import needs_namespaces, read_only


def test_an_edit_within_one_tick_of_a_coarse_clock(home, mem, monkeypatch):
    def stopped(real):
        def stat(*arguments, **options):
            times = dict.fromkeys(("st_mtime_ns", "st_ctime_ns"), 10**18)
            return os.stat_result(tuple(real(*arguments, **options)), times)

        return stat

    write(home.repo, SITE)
    mem.index()
    with monkeypatch.context() as patch:
        patch.setattr(snapshot.time, "time_ns", lambda: 10**18 + 10**9)
        patch.setattr(os, "stat", stopped(os.stat))
        patch.setattr(os, "lstat", stopped(os.lstat))
        mem.index()
        write(home.repo, {"text.py": SITE["text.py"].replace("slug", "slag")})
        assert mem.symbol("slag").path == "text.py"


def test_editing_a_file_keeps_its_callers_without_resolving_them(home, mem, monkeypatch):
    write(home.repo, SITE)
    before, resolved = mem.edges(), []
    monkeypatch.setattr(
        update, "resolve", lambda *given: resolved.append(given[1]) or file_update.resolve(*given)
    )
    write(home.repo, {"text.py": SITE["text.py"].replace("For URLs.", "For\n    links.")})
    assert mem.index().updated == 1
    assert resolved == ["text.py"]
    assert [each.symbol for each in mem.symbol("slug").callers] == ["view.py::page"]
    assert mem.edges() == before
    updated = contents(home.repo)
    mem.index(rebuild=True)
    assert contents(home.repo) == updated


def test_saving_through_a_temporary_file_does_not_list_the_tree_again(home, mem, monkeypatch):
    write(home.repo, SITE)
    settle(home.repo)
    mem.index()
    write(home.repo, {"text.tmp": "def other():\n    pass\n"})
    (home.repo / "text.tmp").replace(home.repo / "text.py")
    with monkeypatch.context() as patch:
        patch.delattr(file_list, "Lister")
        assert mem.symbol("other").path == "text.py"
    (home.repo / "text.py").unlink()  # the same name, but now a folder
    write(home.repo, {"text.py/inner.py": "def inner():\n    pass\n"})
    assert mem.symbol("inner").path == "text.py/inner.py"


def test_the_index_lets_an_anchor_follow_a_renamed_text_file(home, mem):
    write(home.repo, {"limits.yml": "retries: 3\n"})
    saved = mem.add("Three is the most that the bank allows", about="limits.yml")
    (home.repo / "limits.yml").rename(home.repo / "bank.yml")
    mem.index()
    assert [(each.target, each.status) for each in mem.show(saved.id).about] == [("bank.yml", "fresh")]


def chain(length):
    return {
        f"m{n}.py": f"from m{n + 1} import f{n + 1}\n\ndef f{n}():\n    f{n + 1}()\n" for n in range(length)
    }


def test_workers_give_what_one_process_does(home, mem, monkeypatch):
    write(home.repo, chain(100))
    results = []
    for workers in (1, 3):
        monkeypatch.setattr(update, "workers_for", lambda items, workers=workers: workers)
        mem.index(rebuild=True)
        results.append(contents(home.repo))
    assert results[0] == results[1]
    assert len(calls(mem)) == 99


@pytest.mark.parametrize(
    ("function", "message"), [(os._exit, "died"), (lambda n: 1 / n, "ZeroDivisionError")]
)
def test_a_failing_worker_is_an_error(function, message):
    with pytest.raises(memlib.MemError, match=message):
        list(spread(function, range(40), 2))


def test_results_keep_their_order_when_one_batch_is_slow():
    items = range(BATCH * (BATCHES_AHEAD + 5))
    batches = spread(lambda n: n or time.sleep(0.1) or 0, items, 3)
    assert [n for batch in batches for n in batch] == [*items]


@pytest.mark.parametrize(("workers", "seconds"), [(1, 0.2), (2, 600)])
def test_a_deadline_does_not_wait_for_the_end_of_a_batch(workers, seconds):
    with pytest.raises(TimeoutError):
        next(spread(time.sleep, [seconds] * 40, workers, time.monotonic() + 0.1))


def test_workers_end_with_a_killed_parent(home):
    script = (
        "import time; from memlib.code.index.workers import spread;"
        "results = spread(str, range(9999), 2); next(results); print(flush=True); time.sleep(600)"
    )
    with home.start(sys.executable, "-c", script) as parent:
        assert parent.stdout.readline()
        parent.kill()
        assert parent.communicate(timeout=60) == ("", "")  # the workers hold these pipes too


def test_a_query_of_an_unchanged_tree_loads_no_parser(home):
    write(home.repo, SITE)
    settle(home.repo)
    home.mem("index")
    imports = home.mem("impact", "slug", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "memlib.code.graph" in imports
    assert [name for name in ("tree_sitter", "code.parsing", "code.listing") if name in imports] == []


@pytest.mark.parametrize("daily", [False, True])
def test_a_second_worktree_parses_only_what_differs_and_is_evicted_with_it(home, mem, daily):
    write(home.repo, SITE)
    home.git("add", "-A")
    home.git("commit", "-qm", "Start")
    mem.index()
    second = home.root / "second"
    home.git("worktree", "add", "-q", second)
    write(second, {"text.py": "def other():\n    pass\n"})
    done = mem.index(second)
    assert (done.files, done.updated) == (2, 1)
    assert stored(second, "SELECT * FROM edges WHERE kind = 'calls'") == []
    assert calls(mem) == [CALL]
    assert home.json("reindex")["worktrees"] == len(index_files(home)) == 2

    shutil.rmtree(second)
    if daily:
        with closing(workspace_in()) as workspace:
            jobs.enqueue_daily(workspace.db, workspace.config)
        mem.embed()
    else:
        mem.index()
    assert len(index_files(home)) == 1
    assert mem.index().updated == 0


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 5000, lambda data: b"", lambda data: data[:12288].ljust(len(data), b"\7")],
)
def test_a_damaged_index_is_rebuilt(home, mem, damage):
    write(home.repo, SITE)
    settle(home.repo)
    mem.index()
    [path] = index_files(home)
    for use in (lambda: calls(mem) == [CALL], lambda: mem.index().symbols == 2):
        path.write_bytes(damage(path.read_bytes()))
        assert use()


def test_an_index_of_another_release_is_rebuilt(home, mem, monkeypatch):
    write(home.repo, SITE)
    mem.index()
    monkeypatch.setattr(tables, "installation", lambda: "reinstalled")
    assert mem.index().updated == 0
    monkeypatch.setattr(tables, "FORMAT", 0)
    assert mem.index().updated == 2


def test_racing_updates_and_a_killed_one(home, mem):
    write(home.repo, chain(120))
    stall = (
        "import memlib, time; from memlib.code.index import update as updating;"
        "updating.Update._resolve = lambda *_: (print(flush=True), time.sleep(60)); memlib.open().index()"
    )
    for length in (120, 130):  # a first build, then an update
        write(home.repo, chain(length))
        with home.start(sys.executable, "-c", stall) as doomed:
            assert doomed.stdout.readline()
            racers = [home.start("mem", "--json", "index") for _ in range(2)]
            doomed.kill()
        reports = [json.loads(racer.communicate()[0])["data"] for racer in racers]
        assert [report["files"] for report in reports] == [length] * 2
        assert min(report["updated"] for report in reports) == 0
        assert len(calls(mem)) == length - 1


@pytest.mark.parametrize("busy", [False, True])
def test_a_refresh_that_runs_out_of_time_says_so_and_queues_the_rest(home, mem, busy):
    write(home.repo, SITE)
    mem.index()
    write(home.repo, {"new.py": "def added():\n    pass\n"})
    lock = places.lock_path(str(index_files(home)[0])) if busy else str(home.root / "unrelated")
    with closing(workspace_in()) as workspace, files.lock(lock):
        with closing(open_index(workspace, refresh=0.1 if busy else 0)) as index:
            assert index.db.value("SELECT count(*) FROM symbols") == 2
        assert "older code index" in workspace.warnings[0]
    mem.embed()
    assert ("added",) in stored(home.repo, "SELECT name FROM symbols")


@needs_namespaces
def test_a_read_only_cache_still_answers(home):
    write(home.repo, SITE)
    home.data.mkdir()
    command = (*read_only(home.data), "mem", "--json", "impact", "slug")
    for warning in ("for this answer only", "older code index"):
        answer = json.loads(home.run(*command).stdout)
        assert "view.py::page" in [each["symbol"] for each in answer["data"]["reached"]]
        assert warning in answer["warnings"][0]
        home.mem("index")
        write(home.repo, {"new.py": ""})


def test_the_start_of_a_session_queues_a_build_within_the_ceiling(home, mem):
    write(home.repo, SITE)
    for ceiling, built in ((1, 0), (2, 1)):
        home.mem("config", "set", "index.max_files", ceiling)
        Session(home, f"session{ceiling}").start()
        assert index_files(home) == []
        mem.embed()
        assert len(index_files(home)) == built


def test_a_large_plain_folder_is_indexed_only_on_request(home):
    write(plain := home.root / "plain", SITE)
    home.mem("config", "set", "index.max_files", 1)
    assert home.error("symbol", "slug", cwd=plain)["code"] == "too_large"
    home.mem("index", plain)
    assert home.json("symbol", "slug", cwd=plain)["path"] == "text.py"


def test_a_question_about_a_large_checkout_is_refused_until_it_is_indexed(home, mem, monkeypatch):
    write(home.repo, SITE)
    monkeypatch.setitem(SETTINGS, "index.max_files", Setting(1, ""))
    with pytest.raises(memlib.MemError, match="more than 1 files"):
        mem.symbol("slug")
    mem.index()
    assert mem.symbol("slug").path == "text.py"


def test_all_who_share_an_answer_are_resolved_again_when_it_changes(home, mem):
    users = {f"{name}.java": f"package a; class {name} {{ void f() {{ Tax.rate(); }} }}" for name in "AB"}
    tax = "package b; class Tax { static void rate() {} }"
    for text, callers in (
        (tax, 0),
        (tax.replace("package b", "package a"), 2),
        ("package a; import outside.Tax;", 0),
        (tax.replace("package b", "package a"), 2),
    ):
        write(home.repo, users | {"Tax.java": text})
        assert len(calls(mem)) == callers


@pytest.mark.parametrize("others", [1, 120], ids=["in this process", "in workers"])
def test_a_file_that_crashes_its_grammar_is_indexed_as_text(home, others):
    write(home.repo, {f"{n}.kt": "fun total() = 1\n" for n in range(others)} | {"5x.kt": '"${\n' * 3000})
    assert home.json("index")["languages"] == {"kotlin": others, "text": 1}


def test_an_edit_keeps_the_pieces_that_it_only_moves(home, mem):
    text = "def first():\n    return 'apple'\n\n\ndef second():\n    return 'pear'\n"
    write(home.repo, {"a.py": text})
    mem.index()
    second = "SELECT n FROM chunks WHERE owner = 'second'"
    before = stored(home.repo, second)
    write(home.repo, {"a.py": "import os\n\n" + text.replace("apple", "plum")})
    mem.index()
    assert stored(home.repo, second) == before
    lines = "SELECT line FROM chunks WHERE n IN (SELECT rowid FROM chunks_fts('{}'))"
    found = [stored(home.repo, lines.format(word)) for word in ("apple", "plum", "pear")]
    assert found == [[], [(3,)], [(7,)]]
    updated = contents(home.repo)
    mem.index(rebuild=True)
    assert contents(home.repo) == updated
