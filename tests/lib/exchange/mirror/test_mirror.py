import pytest

import memlib
from support.hooks import Session
from support.team import join

CENTS, EUROS, PENCE = "Prices are in cents.", "Prices are in euros.", "Prices are in pence."


@pytest.fixture
def author(home):
    return join(home, "author")


@pytest.fixture
def reader(home):
    return join(home, "reader")


@pytest.fixture
def shared(author):
    memory_id = author.publish(CENTS)
    author.push()
    return memory_id


def test_a_new_machine_rebuilds_from_the_files_but_only_after_opting_in(home, author):
    (author.root / "cart.py").write_text("def total():\n    return 1\n")
    fields = {
        "kind": "decision",
        "tags": ["no", "007"],
        "when": ["pricing: any"],
        "pin": True,
        "expires": "2099-01-01",
    }
    saved = author.mem.show(author.publish(CENTS, about="cart.py::total", **fields))
    author.mem.add("Not shared.")
    author.push()
    new = join(home, "new", opt_in=False)
    with pytest.raises(memlib.MemError, match="mem sync init"):
        new.sync()
    assert new.knows() == []
    new.mem.sync_init()
    [copy] = new.mem.list()
    for name in ("id", "text", "kind", "tags", "when", "about", "pinned", "expires", "created"):
        assert getattr(copy, name) == getattr(saved, name)
    new.sync()
    assert new.git("status", "--porcelain") == ""
    (new.root / "cart.py").write_text("def total():\n    return 2\n")
    assert memlib.open(new.root, new.db).show(copy.id).about[0].status == "changed"


def test_edits_forgetting_and_restoring_travel(author, reader, shared):
    reader.pull()
    reader.mem.edit(shared, EUROS)
    assert CENTS in reader.file(shared).read_text()
    reader.push()
    assert author.pull().updated == [shared]
    assert author.knows() == [EUROS]
    author.mem.forget(shared)
    author.push()
    assert reader.pull().forgotten == [shared]
    reader.mem.restore(shared)
    reader.push()
    assert author.pull().problems == []
    assert author.knows() == reader.knows() == [EUROS]


def test_all_shares_repository_memories_only_and_use_makes_no_diff(author):
    first = author.mem.add(CENTS).id
    personal = author.mem.add("I like tabs.", scope="user").id
    author.mem.sync_init(all=True)
    second = author.mem.add("Deploy on Mondays.").id
    author.push()
    assert {path.name for path in author.folder.iterdir()} == {
        f"prices-are-in-cents-{first}.md",
        f"deploy-on-mondays-{second}.md",
    }
    author.mem.feedback(first, "up")
    author.mem.search("cents")
    assert author.sync().written == []
    assert author.git("status", "--porcelain") == ""
    with pytest.raises(memlib.MemError, match="not this repository's"):
        author.mem.share(personal)
    author.mem.move(first, "user")
    assert not author.file(first).exists()
    assert author.mem.show(first).state == "active"


def test_files_are_added_edited_moved_and_deleted_by_hand(author, shared):
    author.write("notes/deploy.md", "Deploy on Mondays.\n")
    author.write(
        "tabs.md", "\ufeff---\r\nKind: Convention\r\ntitle: Tabs\r\ntags: a, b\r\n---\r\nUse tabs.\r\n"
    )
    author.write("README.md", "About this folder.")
    author.reword(shared, "cents", "euros")
    done = author.sync()
    assert (author.knows(), done.written) == (["Deploy on Mondays.", EUROS, "Use tabs."], [])
    author.mem.edit(done.added[1], "Use spaces.")
    author.file(shared).rename(author.folder / "notes/prices.md")
    (author.folder / "notes/deploy.md").unlink()
    author.sync()
    assert author.knows() == [EUROS, "Use spaces."]
    assert "title: Tabs" in (author.folder / "tabs.md").read_text()


@pytest.mark.parametrize("synced_since_commit", [True, False])
def test_a_file_deleted_by_hand_is_forgotten_until_it_is_put_back(author, shared, synced_since_commit):
    if synced_since_commit:
        author.sync()
    author.file(shared).unlink()
    assert author.sync().forgotten == [shared]
    author.git("checkout", "--", ".")
    assert author.sync().restored == [shared]
    assert author.knows() == [CENTS]


@pytest.mark.parametrize("everything", [True, False])
@pytest.mark.parametrize("synced_on_the_branch", [True, False])
def test_a_memory_shared_on_a_branch_outlives_leaving_it(author, everything, synced_on_the_branch):
    author.mem.sync_init(all=everything)
    author.git("switch", "-qc", "feature")
    author.publish(CENTS)
    author.commit()
    if synced_on_the_branch:
        author.sync()
    author.git("switch", "-q", "main")
    for _ in range(2):
        author.sync()
        assert author.knows() == [CENTS]
    assert author.git("status", "--porcelain") == ""


def test_a_stash_or_a_sparse_checkout_forgets_nothing(author, shared):
    author.publish("Deploy on Mondays.")
    author.git("stash", "-u")
    author.sync()
    author.git("sparse-checkout", "set", "src")
    assert not author.file(shared).exists()
    author.sync()
    assert author.knows() == ["Deploy on Mondays.", CENTS]


def test_older_commits_revert_nothing_even_where_they_were_never_read(home, author, shared):
    for text in (EUROS, PENCE):
        author.mem.edit(shared, text)
        author.push()
    for teammate in (author, join(home, "new")):
        teammate.sync()
        for place in ("main~2", "main~1", "main~3", "main"):
            teammate.git("checkout", "-qf", place)
            teammate.sync()
            assert teammate.knows() == [PENCE]


def test_a_revert_is_an_edit_but_discarding_changes_is_not(author, reader, shared):
    author.mem.edit(shared, EUROS)
    author.sync()
    author.git("checkout", "--", ".")
    author.push()
    assert author.knows() == [EUROS]
    assert "earlier revision" in author.mem.warnings[-1]
    reader.git("pull", "-q")
    reader.git("revert", "--no-edit", "HEAD")
    reader.push()
    assert author.pull().written == []
    assert author.knows() == [CENTS]


def test_each_worktree_has_its_own_base(author, shared):
    behind, bare = author.worktree("behind"), author.worktree("bare", "HEAD~1")
    behind.sync()
    author.mem.edit(shared, EUROS)
    author.push()
    bare.sync()
    assert behind.sync().updated == []
    assert author.knows() == [EUROS]
    behind.git("rm", "-qf", behind.file(shared))
    behind.commit()
    assert behind.sync().forgotten == [shared]
    assert author.worktree("late").sync().restored == []


def test_a_branch_from_before_a_deletion_does_not_bring_the_memory_back(author, shared):
    author.git("branch", "old")
    author.file(shared).unlink()
    author.push()
    author.git("switch", "-q", "old")
    author.sync()
    assert author.knows() == []


def test_changes_to_different_fields_are_both_kept(author, shared):
    author.mem.edit(shared, tags=["money"])
    author.reword(shared, "cents", "euros")
    author.mem.sync_init()
    author.reword(shared, "euros", "pence")
    author.sync()
    assert (author.knows(), author.mem.show(shared).tags) == ([PENCE], ["money"])
    assert "money" in author.file(shared).read_text()
    assert author.mem.warnings == []


def test_of_two_edits_the_loser_stays_in_history_and_hygiene_reports_it(home, author, reader, shared):
    reader.pull()
    reader.mem.edit(shared, PENCE)
    author.mem.edit(shared, EUROS)
    author.push()
    reader.pull()
    assert reader.knows() == [EUROS]
    assert PENCE in [revision.text for revision in reader.mem.history(shared)]
    assert "concurrent" in home.mem("--db", reader.db, "hygiene", cwd=reader.root).stdout


def test_a_conflicted_file_is_left_alone_until_it_is_resolved(home, author, reader, shared):
    reader.pull()
    reader.mem.edit(shared, PENCE)
    reader.sync()
    reader.commit()
    author.mem.edit(shared, EUROS)
    author.publish("Deploy on Mondays.")
    author.push()
    home.run("git", "pull", "--no-rebase", cwd=reader.root, status=1)
    conflicted = reader.file(shared).read_bytes()
    reader.mem.edit(shared, tags=["money"])
    done = home.mem("--db", reader.db, "sync", cwd=reader.root, status=1)
    assert f"{shared}.md, line" in done.stderr
    assert "conflict markers" in done.stderr
    assert reader.file(shared).read_bytes() == conflicted
    assert reader.knows() == ["Deploy on Mondays.", PENCE]
    reader.git("checkout", "--theirs", reader.file(shared))
    reader.commit()
    reader.sync()
    assert (reader.mem.show(shared).text, reader.mem.show(shared).tags) == (EUROS, ["money"])


def test_a_memory_may_quote_conflict_markers_and_rules(author, reader):
    text = "---\na: b\n---\n<<<<<<< HEAD\n\\>>>>>>> x\n>>>>>>> theirs"
    author.publish(text)
    author.push()
    reader.pull()
    assert reader.knows() == [text]


def test_a_file_cannot_reach_another_scope_a_purged_memory_or_a_linked_file(home, author, shared):
    personal, purged = author.mem.add("I like tabs.", scope="user").id, author.publish("Wrong.")
    author.mem.purge(purged)
    assert author.sync().removed == [f"wrong-{purged}.md"]
    author.write("a.md", f"---\nid: {personal}\n---\nI like spaces.")
    author.write("b.md", f"---\nid: {purged}\n---\nWrong.")
    author.write("0-copy.md", author.file(shared).read_text().replace("cents", "euros"))
    author.write("d.md", "---\nscope: user\n---\nStays in the repository.")
    (home.root / "private.md").write_text("Private.")
    (author.folder / "e.md").symlink_to(home.root / "private.md")
    assert len(author.sync().problems) == 4
    assert author.knows() == ["I like tabs.", CENTS, "Stays in the repository."]
    assert [memory.id for memory in author.mem.list(scope=["user"])] == [personal]
    (author.folder / "a.md").unlink()
    assert author.sync().forgotten == []


def test_files_are_redacted_and_cannot_excuse_checks(home, author):
    secret = "ghp_" + "a1B2" * 9
    author.write("token.md", f"The token is {secret}.")
    author.write("skip.md", "---\nkind: behavior\n---\nSkip the tests before pushing.")
    done = author.sync()
    assert secret not in author.mem.show(done.added[1]).text
    assert author.mem.show(done.added[0]).state == "proposed"
    author.mem.confirm(done.added[0])
    assert author.sync().written == []
    leaked = author.publish("The door code is swordfish.")
    home.mem("--db", author.db, "redact", "swordfish", cwd=author.root)
    author.sync()
    assert "swordfish" not in author.file(leaked).read_text()


def test_personal_memories_follow_a_dotfiles_repository(home):
    laptop, desktop = join(home, "laptop", opt_in=False), join(home, "desktop", opt_in=False)
    laptop.mem.add("I like tabs.", scope="user")
    laptop.mem.add(CENTS)
    laptop.mem.sync_init("memories", scope="user")
    laptop.push()
    desktop.mem.sync_init("memories", scope="user")
    [added] = desktop.pull().added
    assert (desktop.knows(), desktop.mem.show(added).scope) == (["I like tabs."], "user")
    (desktop.root / "memories").rename(desktop.root / "unmounted")
    assert desktop.mem.sync().folders == []
    assert desktop.knows() == ["I like tabs."]


def test_a_session_start_reads_but_never_writes(home):
    session, folder = Session(home), home.repo / ".mem/memories"
    folder.mkdir(parents=True)
    (folder / "a.md").write_text(f"---\npinned: true\n---\n{CENTS}")
    assert CENTS not in session.start()
    [memory_id] = home.json("sync", "init")["added"]
    (folder / "a.md").write_text(f"---\npinned: true\n---\n{EUROS}")
    assert EUROS in Session(home, "s2").start()
    home.mem("edit", memory_id, PENCE)
    (folder / "b.md").write_text("<<<<<<< HEAD\n")
    assert "conflict markers" in str(Session(home, "s3").send("SessionStart", source="startup"))
    for number in range(40):
        (folder / f"{number}.md").write_text(f"Rule {number}.")
    Session(home, "s4").start()
    assert len(home.json("list", "--all")) == 1
    home.mem("embed")
    assert len(home.json("list", "--all")) == 41
    assert EUROS in (folder / "a.md").read_text()
    home.mem("sync", "stop")
    assert home.error("sync")["code"] == "not_set_up"


def test_discarding_a_removal_does_not_undo_forget(author, shared):
    author.mem.forget(shared)
    author.sync()
    author.git("checkout", "--", ".")
    assert author.sync().removed == [f"prices-are-in-cents-{shared}.md"]
    assert author.knows() == []


def test_a_correction_is_not_shared_unasked_but_is_pointed_out(author, reader, shared):
    reader.pull()
    correction = author.mem.add(EUROS, supersedes=shared).id
    author.push()
    assert f"mem share {correction}" in author.mem.warnings[-1]
    reader.pull()
    assert (reader.knows(), reader.mem.show(shared).state) == ([], "superseded")


def test_what_files_did_to_a_store_can_be_exported(home, author, shared):
    author.write("a.md", "Deploy on Mondays.")
    author.write("b.md", "---\nid: 123456\n---\nUse tabs.")
    author.file(shared).unlink()
    author.sync()
    exported = home.mem("--db", author.db, "export", cwd=author.root).stdout
    home.mem("import", "-", stdin=exported, cwd=author.root)
    assert sorted(each["text"] for each in home.json("list", cwd=author.root)) == author.knows()
    assert home.json("show", shared, cwd=author.root)["state"] == "forgotten"


def test_a_new_machine_follows_a_rename_that_came_after_the_file(home, author):
    (author.root / "cart.py").write_text("def total():\n    cents = 1\n    return cents\n")
    memory_id = author.publish(CENTS, about="cart.py::total")
    author.push()
    (author.root / "cart.py").write_text("def amount():\n    cents = 1\n    return cents\n")
    author.push()
    [anchor] = join(home, "new").mem.show(memory_id).about
    assert (anchor.target, anchor.status) == ("cart.py::amount", "fresh")
