"""What one branch's files say stays on that branch until it is merged."""

import pytest

from support.hooks import Session
from support.team import join

CENTS, EUROS, PENCE = "Prices are in cents.", "Prices are in euros.", "Prices are in pence."
STEPS = "def total():\n" + "".join(f"    step{n} = 0\n" for n in range(6))


@pytest.fixture
def author(home):
    return join(home, "author")


@pytest.fixture
def shared(author):
    (author.root / "cart.py").write_text(STEPS)
    memory_id = author.publish(CENTS, about="cart.py::total")
    author.push()
    return memory_id


def change(clone, step):
    path = clone.root / "cart.py"
    path.write_text(path.read_text().replace(f"step{step} = 0", f"step{step} = 1"))


@pytest.mark.parametrize("merge", [None, "--squash", "--ff-only"])
def test_a_pull_request_adds_edits_and_deletes_nothing_on_main_until_it_is_merged(
    home, author, shared, merge
):
    deleted = author.publish("Deploy on Mondays.")
    author.push()
    reviewer = join(home, "reviewer")
    main = reviewer.worktree("elsewhere")
    author.git("switch", "-qc", "request")
    author.reword(shared, "cents", "euros")
    author.file(deleted).unlink()
    author.write("tabs.md", "Use tabs.")
    author.push()
    reviewer.git("fetch", "-q")
    for _ in range(2):
        reviewer.git("switch", "-q", "request")
        reviewer.sync()
        assert reviewer.knows() == [EUROS, "Use tabs."]
        assert main.knows() == ["Deploy on Mondays.", CENTS]
        reviewer.git("switch", "-q", "main")
        assert reviewer.knows() == ["Deploy on Mondays.", CENTS]
        reviewer.mem.sync_init(all=True)
        assert reviewer.git("status", "--porcelain") == ""
    assert EUROS in [revision.text for revision in reviewer.mem.history(shared)]
    if merge:
        reviewer.git("switch", "-q", "request")
        reviewer.sync()
        reviewer.git("switch", "-q", "main")
        reviewer.git("merge", merge, "request")
        reviewer.commit()
        reviewer.sync()
        assert reviewer.knows() == main.knows() == [EUROS, "Use tabs."]
        assert reviewer.git("status", "--porcelain") == ""


def test_a_cherry_pick_of_an_older_edit_is_seen_only_on_its_branch(home, author, shared):
    author.git("branch", "release")
    for text in (EUROS, PENCE):
        author.mem.edit(shared, text)
        author.push()
    author.git("switch", "-q", "release")
    author.commit()
    author.git("cherry-pick", "main~1")
    author.git("push", "-q", "origin", "release")
    visitor = join(home, "visitor")
    for branch, text in [("release", EUROS), ("main", PENCE)]:
        visitor.git("switch", "-q", branch)
        assert visitor.sync().written == []
        assert visitor.knows() == [text]


def test_a_teammates_correction_reaches_only_the_code_that_it_is_for(home, author, shared):
    early = join(home, "early")
    behind = early.worktree("behind")
    change(author, 0)
    author.mem.edit(shared, EUROS)
    author.push()
    early.pull()
    assert (early.knows(), behind.knows()) == ([EUROS], [CENTS])
    change(behind, 5)
    assert behind.knows() == [CENTS]
    late = join(home, "late")
    late.git("checkout", "-q", "main~1")
    assert (late.sync().written, late.knows()) == ([], [CENTS])


def test_an_edit_on_a_branch_outlasts_the_merge_of_the_branchs_own_file(author, shared):
    author.git("switch", "-qc", "feature")
    author.reword(shared, "cents", "euros")
    author.push()
    change(author, 0)
    author.commit()
    author.mem.edit(shared, PENCE)
    author.git("switch", "-q", "main")
    assert author.knows() == [CENTS]
    author.git("merge", "feature")
    author.sync()
    assert author.knows() == [PENCE]
    assert PENCE in author.file(shared).read_text()


def test_confirmations_merge_without_conflict_time_after_time_and_satisfy_the_check(home, author, shared):
    other, words = join(home, "other"), author.file(shared).read_bytes()
    for ours, theirs in [(0, 4), (1, 5)]:
        for clone, step in [(author, ours), (other, theirs)]:
            change(clone, step)
            home.mem("changes", "--check", cwd=clone.root, status=1)
            clone.mem.confirm(shared)
            clone.sync()
            home.mem("changes", "--check", cwd=clone.root)
            clone.commit()
        author.push()
        other.pull()
        assert other.mem.show(shared).about[0].status == "changed"
        other.mem.confirm(shared)
        other.push()
        author.pull()
        assert author.mem.show(shared).about[0].status == "fresh"
    assert author.mem.warnings == other.mem.warnings == []
    assert author.file(shared).read_bytes() == words
    assert len(list((author.folder / ".confirmed").iterdir())) == 1
    assert join(home, "new").mem.show(shared).about[0].status == "fresh"
    change(author, 2)
    home.mem("changes", "--check", cwd=author.root, status=1)
    author.mem.edit(shared, EUROS)
    author.sync()
    assert list((author.folder / ".confirmed").iterdir()) == []


def test_a_fresh_clone_is_told_what_is_waiting_until_it_opts_in(home, author, shared):
    new = join(home, "new", opt_in=False)

    def said():
        doctor = home.mem("doctor", cwd=new.root, status=None).stdout
        return [each for each in (home.mem("brief", cwd=new.root).stdout, doctor) if "mem sync init" in each]

    assert ["1 shared memory is waiting" in each for each in said()] == [True, True]
    home.mem("sync", "init", cwd=new.root)
    assert said() == []
    home.mem("sync", "stop", cwd=new.root)
    assert said() == []


def test_with_all_every_save_reaches_its_file_at_once(home, mem):
    folder = home.repo / ".mem/memories"
    mem.sync_init(all=True)
    memory_id = home.json("add", "Totals include 19% VAT: see `tax/../rate`!")["id"]
    [file] = folder.iterdir()
    assert file.name == f"totals-include-vat-see-tax-rate-{memory_id}.md"
    mem.edit(memory_id, EUROS)
    assert EUROS in file.read_text()
    mem.forget(memory_id)
    assert not file.exists()
    elsewhere = home.json("add", "部署之前先备份", "--scope", home.repo, cwd=home.root)["id"]
    Session(home).start()
    home.mem("embed")
    assert [path.name for path in folder.iterdir()] == [f"部署之前先备份-{elsewhere}.md"]


def test_a_name_does_not_keep_a_word_that_was_redacted(home, author):
    leaked = author.publish("The door code is swordfish.")
    home.mem("--db", author.db, "redact", "swordfish", cwd=author.root)
    author.sync()
    assert [path.name for path in author.folder.iterdir()] == [f"the-door-code-is-redacted-{leaked}.md"]
    assert author.sync().forgotten == []


@pytest.mark.parametrize("memories", [2, 31], ids=["in the hook", "in the background"])
def test_the_user_hears_which_memories_went_with_their_files_and_how_to_undo_it(home, mem, memories):
    ids = [mem.add(f"Note number {n}").id for n in range(memories)]
    mem.sync_init(all=True)
    home.git("clean", "-fdq")
    notice = Session(home).send("SessionStart").get("systemMessage")
    if memories > 30:
        home.mem("embed")
        notice = Session(home, "s2").send("SessionStart")["systemMessage"]
    assert f"forgot {memories} memories" in notice
    assert '"Note number' in notice
    assert "`mem restore " in notice
    assert "forgot" not in str(Session(home, "s3").send("SessionStart"))
    home.mem("restore", *ids)
    assert len(mem.list()) == len(list((home.repo / ".mem/memories").iterdir())) == memories
