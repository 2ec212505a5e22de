import pytest

import memlib
from memlib.sessions import focus
from support.home import texts
from support.hooks import Session
from support.past_sessions import archived, edited, said


def test_priorities_are_added_finished_set_and_cleared_and_none_is_lost(home):
    def after(*arguments, **options):
        return texts(home.json("focus", *arguments, **options)["priorities"])

    assert after() == []
    assert not home.db.exists()
    assert after("add", "Learn", "Rust", "--scope", "user") == ["Learn Rust"]
    assert after("add", "-", stdin="- one\n\n2. two\nthree\none\n") == ["one", "two", "three", "Learn Rust"]
    assert after("done", "1", "2") == ["three", "Learn Rust"]
    assert home.error("focus", "set", "-", stdin="\n")["message"] == "the priority is empty"
    assert after("set", "four", "three") == ["four", "three", "Learn Rust"]
    assert after("done", "FOU") == ["three", "Learn Rust"]
    assert after("clear") == ["Learn Rust"]
    closed = sorted((each["text"], each["state"]) for each in home.json("focus", "history"))
    assert closed == [("four", "done"), ("one", "done"), ("three", "dropped"), ("two", "done")]


def test_a_change_that_fails_changes_nothing(mem):
    before = mem.focus(add=[f"task {n}" for n in range(20)])
    for change, message in [
        ({"done": "1", "add": ["a", "b"]}, "at most 20"),
        ({"done": ["1", "21"]}, "no open priority"),
        ({"done": "task"}, "several"),
        ({"replace": "x" * 401}, "limit"),
    ]:
        with pytest.raises(memlib.MemError, match=message):
            mem.focus(**change)
    assert mem.focus() == before
    assert "5. task 4\n(15 more" in mem.brief().text


def test_recent_activity_comes_from_the_archive(home, mem):
    home.git("commit", "-q", "--allow-empty", "-m", "Start")
    home.git("worktree", "add", "-q", home.root / "twin")
    archived(home.repo, "old", [said("user", "Ancient")], offset=-30 * 86400)
    archived(home.repo, "here", [said("user", "Fix login"), edited("auth.py")], offset=-7300)
    archived(home.repo, "child", [said("user", "Subtask")], parent="here")
    archived(home.root / "twin", "there", [said("user", "Parallel")], branch="twin")
    archived(home.new_repo("other"), "far", [said("user", "Unrelated")])
    assert [each.session for each in mem.focus().recent] == ["there", "here", "old"]
    assert "changed auth.py" in home.mem("focus").stdout
    assert "Recent sessions:\n- 2 hours ago in claude: Fix login\n</mem-data>" in Session(home).start()
    assert "Fix login" not in Session(home, "here").start("resume")


def test_a_merge_keeps_both_lists_in_order(mem):
    target = mem.focus(add=["a", "b"]).priorities[0].scope
    mem.focus(add=["c", "a"], scope="space:x")
    focus.move_scope(mem._workspace.db, "space:x", target)
    assert texts(mem.focus().priorities) == ["a", "b", "c"]
