from support.github import PROSE, WEB, serving
from support.home import read_jsonl


def test_a_person_follows_a_pull_request_to_its_merge(home, monkeypatch):
    def watch(*arguments):
        return read_jsonl(home.run("mem-watch", "--jsonl", *arguments).stdout)

    with serving(home, monkeypatch) as github:
        github.comment()
        refused = home.run("mem-watch", "add", "pr", "7", env={"GH_TOKEN": None}, status=1)
        assert "gh auth login" in refused.stderr
        watch("add", "pr", "7", "--events", "comment,ci,state")

        comment = github.comment()
        github.check("tests", "failure")
        github.fail_once("/status", 429, {"message": "Too many requests"}, {"Retry-After": 120})
        assert "rate limit" in home.run("mem-watch", "run", "--once").stderr
        assert len(watch("run", "--once")) == 2
        github.pull.update(state="closed", merged=True)
        watch("run", "--once")

    events = watch("events")
    assert [event["data"]["status"] for event in events] == ["posted", "failure", "merged"]
    assert f"{WEB}/pull/7#issuecomment-{comment['id']}" in events[0]["text"]
    assert watch("list") == []
    assert PROSE.encode() not in home.bytes_on_disk()


def test_the_repository_may_stand_before_the_number(home, monkeypatch):
    with serving(home, monkeypatch):
        added = home.run("mem-watch", "add", "pr", WEB, "7", "--jsonl", cwd=home.root)
    assert read_jsonl(added.stdout)[0]["target"].endswith("acme/shop#7")
    assert "one repository" in home.run("mem-watch", "add", "branch", "a/b", "c", "d", status=2).stderr
