"""A correction holds for the code that it was made for."""

import pytest

import memlib
from support.hooks import Session
from support.team import join

OLD, NEW = "Totals include 19% VAT", "Totals include 21% VAT, by law"


def write(clone, rate, extra=""):
    (clone.root / "billing.py").write_text(f"def total(price):\n{extra}    return price * {rate}\n")
    clone.commit()


@pytest.fixture
def main(home):
    main = join(home, "main", opt_in=False)
    write(main, 1.19)
    return main


@pytest.fixture
def memory_id(main):
    return main.mem.add(OLD, about="billing.py::total").id


@pytest.fixture
def branch(main, memory_id):
    branch = main.worktree("vat")
    write(branch, 1.21)
    branch.mem.edit(memory_id, NEW)
    return branch


def test_each_worktree_finds_and_is_told_its_own_wording(home, main, branch, memory_id):
    for clone, text in [(main, OLD), (branch, NEW)]:
        [hit] = clone.mem.search("VAT")
        assert (hit.id, hit.text, hit.about[0].status) == (memory_id, text, "fresh")
        session = Session(home, clone.root.name, cwd=clone.root)
        brief = session.deliver(session.payload("SessionStart"), env={"MEM_DB": main.db})
        assert [each for each in (OLD, NEW) if each in str(brief)] == [text]
    assert main.mem.search("law") == []
    assert main.mem.add(OLD).existing
    history = " ".join(home.mem("--db", main.db, "history", memory_id).stdout.split())
    assert f"{OLD}; on main" in history
    assert f"{NEW}; on vat" in history


def test_the_branch_takes_over_once_squashed_however_the_code_goes_on(main, branch):
    write(main, 1.19, "    check(price)\n")
    assert main.knows() == [OLD]
    main.git("reset", "-q", "--hard", "HEAD~1")
    main.git("merge", "--squash", "vat")
    main.commit()
    write(main, "RATE")
    assert main.knows() == [NEW]
    write(main, 1.19)
    assert main.knows() == [OLD]


def test_a_later_confirmation_of_the_old_words_does_not_outrank_the_correction(main, branch, memory_id):
    write(main, 1.19, "    check(price)\n")
    main.mem.confirm(memory_id)
    write(main, 1.21, "    check(price)\n")
    assert main.knows() == [NEW]


def test_what_is_not_about_the_code_changes_for_everyone(main, branch, memory_id):
    plain = main.mem.add("Deploy on Mondays").id
    branch.mem.edit(plain, "Deploy on Fridays")
    branch.mem.edit(memory_id, tags=["tax"])
    assert (main.knows(), main.mem.show(memory_id).tags) == (["Deploy on Fridays", OLD], ["tax"])
    main.mem.forget(memory_id)
    assert branch.knows() == ["Deploy on Fridays"]
    branch.mem.restore(memory_id)
    assert OLD in main.knows()


def test_forgetting_what_a_branch_removed_waits_for_the_merge(main, memory_id):
    branch = main.worktree("removal")
    branch.git("rm", "-q", "billing.py")
    branch.commit()
    branch.mem.forget(memory_id)
    assert (main.knows(), branch.knows()) == ([OLD], [])
    assert "until this one is merged" in branch.mem.warnings[-1]
    main.git("merge", "removal")
    assert main.knows() == []


def test_an_export_carries_every_truth_and_a_purge_erases_them(home, main, branch, memory_id):
    exported = home.mem("--db", main.db, "export", cwd=main.root).stdout
    home.mem("import", "-", stdin=exported, cwd=main.root)
    for clone, text in [(main, OLD), (branch, NEW)]:
        with memlib.open(clone.root) as copy:
            assert [each.text for each in copy.list()] == [text]
    assert "concurrent" not in home.mem("hygiene", cwd=main.root).stdout
    home.mem("forget", "--purge", memory_id, cwd=main.root)
    assert b"Totals include" not in home.bytes_on_disk()


def test_a_secret_is_redacted_from_every_truth(home, main, branch, memory_id):
    home.mem("--db", main.db, "redact", "Totals include", cwd=main.root)
    assert [each[-7:] for each in main.knows() + branch.knows()] == [OLD[-7:], NEW[-7:]]
    assert not any("Totals" in each.text for each in main.mem.history(memory_id))


def test_an_anchor_from_before_mem_knew_the_language_still_fits_its_code(main, monkeypatch):
    def style(clone, rate):
        (clone.root / "vat.css").write_text(f"a {{ width: {rate}px }}\n")
        clone.commit()

    style(main, 19)
    with monkeypatch.context() as first_release:
        first_release.setattr("memlib.code.contents._syntax_fingerprint", lambda path, data: None)
        first_release.setattr("memlib.code.contents._KEPT_FORM", 0)
        memory_id = main.mem.add(OLD, about="vat.css").id
    style(main, 21)
    main.mem.edit(memory_id, NEW)
    assert main.knows() == [NEW]
    style(main, 19)
    assert main.knows() == [OLD]
