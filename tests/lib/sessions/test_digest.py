from memlib.sessions.digest import digest_lines, digest_of
from support.past_sessions import archived, edited, ran, said


def test_it_tells_what_was_asked_changed_and_failed_and_how_it_ended(home, mem):
    turns = [
        said("user", "Add retries"),
        edited("a.py"),
        edited("refused.py", failed=True),
        ran("make lint"),
        ran("pytest", "noise\n" * 100 + "1 failed", failed=True),
        ran("make lint", "E501", failed=True),
        ran("pytest", "ok"),
        said("assistant", "Retries are in."),
    ]
    row = archived(home.repo, "s", turns)
    archived(home.repo, "child", [said("user", "Help"), edited("b.py")], parent="s")
    archived(home.repo, "grandchild", [edited("c.py")], parent="child")
    archived(home.repo, "stranger", [edited("d.py")])
    digest = digest_of(mem._workspace.db, row)
    assert (digest.asked, digest.files, digest.partial) == (["Add retries"], ["c.py", "b.py", "a.py"], [])
    assert [(each.command, each.passed_later) for each in digest.failed] == [
        ("make lint", False),
        ("pytest", True),
    ]
    assert digest.failed[1].error.endswith("noise 1 failed")
    assert digest_lines(digest)[-1] == "Ended with: Retries are in."
    for turn, outcome in [(said("user", "And jitter"), "unanswered"), (ran("ls"), "interrupted")]:
        archived(home.repo, "s", [turn, said("summary", "So far…")])
        assert digest_of(mem._workspace.db, row).outcome == outcome


def test_its_work_does_not_grow_with_the_session(home, mem):
    def steps_after(rounds):
        turns = [
            turn
            for n in rounds
            for turn in (said("user", f"ask {n}"), edited(f"{n}.py"), ran(f"try {n}", failed=True))
        ]
        row, db, steps = archived(home.repo, "s", turns), mem._workspace.db, []
        db.raw.set_progress_handler(lambda: bool(steps.append(1)), 100)
        return digest_of(db, row), len(steps)

    _, short = steps_after(range(600))
    digest, long = steps_after(range(600, 4000))
    assert long < short * 1.1
    assert digest.asked == [f"ask {n}" for n in (0, 1, 2, *range(3995, 4000))]
    assert (digest.files[0], digest.partial) == ("3999.py", ["asked", "files", "failed"])
