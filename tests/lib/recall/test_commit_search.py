from contextlib import closing

import pytest

import memlib
from memlib.app.server.tools import confined_workspace
from memlib.history import commits
from memlib.recall import commit_search
from memlib.store import jobs
from support.history import REASON, Past
from support.home import texts, workspace_in
from support.mcp_client import connect

QUESTION = "why is a gap capped at 60 seconds?"


@pytest.fixture
def past(home):
    return Past(home)


def queued(home):
    with closing(workspace_in(home.repo)) as workspace:
        return [job.kind for job in jobs.all_jobs(workspace.db)]


def test_asking_for_commits_builds_the_index_and_show_opens_the_hit(home, past):
    name = past.decide()
    [hit] = home.json("ask", "--in", "commits", QUESTION)
    assert (hit["type"], hit["id"][:12], hit["text"], hit["files"]) == (
        "commit",
        name,
        REASON,
        ["uptime/gaps.py"],
    )
    assert hit["score"] > 0
    assert home.json("show", hit["id"])["text"] == REASON
    assert f"{name}  commit" in home.mem("search", "probe").stdout
    with connect(home) as client:
        assert f"[{name}] (commit by" in client.call("recall", query=QUESTION)


def test_a_default_search_uses_what_there_is_and_leaves_the_rest_to_the_worker(home, mem, past):
    past.decide()
    past.index()
    mem.add("Deploys wait for the tests")
    past.commit("Retry the probe twice", {"uptime/probe.py": "TRIES = 2\n"})
    with mem._workspace.db.holding_worker():
        assert [hit.text for hit in mem.search("probe") if hit.type == "commit"] == [REASON]
        assert "history" in queued(home)
    assert len(mem.search("probe", sources="commits")) == 2


def test_only_commits_that_the_worktree_contains_are_found(home, mem, past):
    past.decide()
    past.index()
    other = home.root / "other"
    past.git("worktree", "add", "-q", "--detach", str(other), "HEAD~1")
    with memlib.open(other) as elsewhere:
        assert elsewhere.ask(QUESTION, sources="commits") == []
    assert texts(mem.ask(QUESTION)) == [REASON]
    past.git("reset", "-q", "--hard", "HEAD~1")
    assert mem.ask(QUESTION) == mem.ask(QUESTION, sources="commits") == []


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"since": "2001-01-01"}, 1),
        ({"until": "2001-01-01"}, 0),
        ({"since": "2099-01-01"}, 0),
        ({"kind": "decision"}, 0),
        ({"scope": "user"}, 0),
    ],
)
def test_filters_apply(mem, past, filters, found):
    past.decide()
    assert len(mem.ask(QUESTION, sources="commits", **filters)) == found


def test_names_typos_and_patterns_are_found_but_a_trailer_is_no_topic(mem, past):
    message = "Make getUserById faster\n\nCo-Authored-By: Robin <robin@example.com>"
    past.commit(message, {"a.py": "1"})
    for query, regex in [("get_user_by_id", False), ("fastre", False), (r"User\w+ f", True)]:
        assert texts(mem.search(query, regex=regex, sources="commits")) == [message]
    assert mem.ask("robin", sources="commits") == []


def test_a_long_history_gives_its_newest_commits_and_says_so(mem, past, monkeypatch):
    past.decide()
    past.commit("Retry the probe twice", {"uptime/probe.py": "TRIES = 2\n"})
    monkeypatch.setattr(commits, "BATCH", 1)
    monkeypatch.setattr(commit_search, "UPDATE_SECONDS", 0)
    assert texts(mem.search("probe", sources="commits")) == ["Retry the probe twice"]
    assert "not every commit" in mem.warnings[0]


def test_a_server_has_no_commits(home, mem, past):
    past.decide()
    past.index()
    assert mem.ask(QUESTION, all_scopes=True)
    with closing(confined_workspace(mem._workspace.db.path, home.env)) as served:
        assert memlib.Mem(served).ask(QUESTION, all_scopes=True) == []


def test_the_head_is_known_before_its_first_commit_and_once_its_branch_is_packed(home, past):
    with closing(workspace_in(home.repo)) as workspace:
        assert workspace.checkout.commit() is None
        past.decide()
        past.git("branch", "a-branch", "HEAD~1")
        past.git("pack-refs", "--all")
        assert workspace.checkout.commit() == past.git("rev-parse", "HEAD")
        past.git("checkout", "-q", "--orphan", "branch")
        assert workspace.checkout.commit() is None
