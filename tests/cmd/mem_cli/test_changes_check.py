"""A team shares memories through git, and CI says which of them a pull request makes stale."""

import json
import os
from contextlib import closing

import pytest

import memlib
from memlib.app.code.check_text import check_markdown
from memlib.app.tools.code import TOOLS
from memlib.exchange.mirror.files import MirrorFile, render
from memlib.memories import table
from support.home import workspace_in
from support.stalls import replace_git

RATE = "def tax_rate(base):\n    rate = base * 0.2\n    return round(rate, 2)\n"
OTHER = "\n\ndef label(name):\n    return name.title()\n"
ROUNDING = "Rates are rounded to cents, for the auditors"


class Project:
    def __init__(self, home):
        self.home, self.root = home, home.repo
        self.write("shop/tax.py", RATE + OTHER)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode())

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def round_to(self, digits, path="shop/tax.py"):
        self.write(
            path, RATE.replace("rate, 2", f"rate, {digits}") + (OTHER if path == "shop/tax.py" else "")
        )

    def by_hand(self, about, text=ROUNDING, name="rounding", more=""):
        self.write(f".mem/memories/{name}.md", f"---\nabout: {json.dumps(about)}\n{more}---\n{text}\n")

    def publish(self):
        with closing(workspace_in(self.root)) as workspace:
            content = table.head(workspace.db, self.id)[1]
        file = MirrorFile(path="", id=self.id, created=None, content=content, extras={})
        self.write(self.file, render(file).decode())

    def commit(self):
        self.home.git("add", "-A")
        self.home.git("commit", "-qm", "Work")

    def branch(self):
        self.commit()
        self.home.git("checkout", "-qb", "feature")

    def stale(self):
        with memlib.open(cwd=self.root) as mem:
            found = mem.check_changes("main").stale
        return [(anchor.target, anchor.status) for memory in found for anchor in memory.about]


CHANGED = [("shop/tax.py::tax_rate", "changed")]


@pytest.fixture
def project(home):
    return Project(home)


@pytest.fixture
def shared(project, mem):
    """A memory that mem wrote out, with its fingerprint."""
    project.commit()
    project.id = mem.add(ROUNDING, about="shop/tax.py::tax_rate").id
    project.file = ".mem/memories/rounding.md"
    project.publish()
    return project


def test_ci_fails_in_a_fresh_clone_and_leaves_no_trace(shared, home):
    shared.branch()
    shared.round_to(4)
    shared.commit()
    clone, empty = home.root / "ci", home.root / "ci-home"
    empty.mkdir()
    home.git("clone", "-q", shared.root, clone)
    ci = {"cwd": clone, "env": {"HOME": empty, "MEM_HOME": None, "MEM_MODEL": None, "MEM_MODEL_CACHE": None}}
    files = sorted(clone.rglob("*"))

    def check(*options):
        return home.mem("changes", "origin/main", "--check", *options, status=1, **ci).stdout

    text = check()
    assert all(part in text for part in (shared.file, shared.id, ROUNDING, "changed: shop/tax.py::tax_rate"))
    assert f"says: `{ROUNDING}`" in check("--markdown")
    answer = json.loads(check("--json"))
    assert answer["error"]["code"] == "stale_memories"
    assert answer["data"]["stale"] == [json.loads(check("--jsonl"))]
    assert answer["data"]["base"] == home.git("rev-parse", "main")
    assert "no memory stale" in home.mem("changes", "--check", **ci).stdout
    assert os.listdir(empty) == []
    assert sorted(clone.rglob("*")) == files


def test_layout_neighbours_renames_and_moves_do_not_count(shared):
    shared.branch()
    shared.write("shop/tax.py", "# Taxes\n" + RATE.replace(" * ", "*") + OTHER.replace("title", "upper"))
    assert shared.stale() == []
    shared.write("shop/tax.py", OTHER)
    assert shared.stale() == [("shop/tax.py::tax_rate", "missing")]
    shared.write("shop/vat.py", RATE.replace("tax_rate", "vat_rate"))
    assert shared.stale() == []


def test_what_was_stale_before_is_not_this_changes_doing(shared):
    shared.commit()
    shared.round_to(3)
    shared.branch()
    shared.round_to(4)
    assert shared.stale() == []


def test_nor_is_what_others_merged_since(project, home):
    project.by_hand("shop/tax.py::tax_rate")
    project.branch()
    home.git("checkout", "-q", "main")
    project.round_to(4)
    project.commit()
    home.git("checkout", "-q", "feature")
    assert project.stale() == []


def test_confirming_clears_it_until_the_code_changes_again(shared, home):
    shared.branch()
    shared.round_to(4)
    assert shared.stale() == CHANGED
    home.mem("confirm", shared.id)
    shared.publish()
    assert shared.stale() == []
    shared.round_to(5)
    assert shared.stale() == CHANGED


def test_a_correction_by_hand_clears_it_and_is_checked_in_the_next_change(shared, home):
    shared.commit()
    home.git("checkout", "-qb", "first")
    shared.round_to(4)
    shared.edit(shared.file, "to cents", "to four places")
    assert shared.stale() == []
    shared.commit()
    home.git("checkout", "-q", "main")
    home.git("merge", "-q", "--no-ff", "-m", "Merge", "first")
    shared.round_to(5)
    assert shared.stale() == CHANGED


def test_code_that_moved_in_an_earlier_change_is_still_watched(shared):
    shared.commit()
    shared.write("shop/tax.py", OTHER)
    shared.write("shop/rates.py", RATE)
    shared.branch()
    shared.round_to(4, "shop/rates.py")
    assert shared.stale() == [("shop/rates.py::tax_rate", "changed")]


@pytest.mark.parametrize("about", ["shop/tax.py::tax_rate", "tax.py::tax_rate", "tax_rate", "./shop/tax.py"])
def test_a_hand_written_file_needs_no_fingerprint(project, about):
    project.by_hand(about)
    project.branch()
    assert project.stale() == []
    project.round_to(4)
    assert project.stale() == [
        ("shop/tax.py" if about.endswith(".py") else "shop/tax.py::tax_rate", "changed")
    ]
    project.by_hand(about, "Rates are rounded to four places")
    assert project.stale() == []


def test_renaming_or_tagging_the_file_is_no_correction_but_deleting_it_is(project):
    project.by_hand("shop/tax.py::tax_rate")
    project.branch()
    project.round_to(4)
    (project.root / ".mem/memories/rounding.md").unlink()
    assert project.stale() == []
    project.by_hand("shop/tax.py::tax_rate", name="cents", more="tags: [money]\n")
    assert project.stale() == CHANGED


@pytest.mark.parametrize("about", ["shop/", "shop", "**/*.py"])
def test_a_folder_or_glob_goes_stale_only_when_nothing_is_left(project, about):
    project.by_hand(about)
    project.branch()
    project.round_to(4)
    assert project.stale() == []
    (project.root / "shop/tax.py").unlink()
    assert project.stale() == [("shop/" if about == "shop" else about, "missing")]


def test_files_that_cannot_be_checked_get_a_warning_and_the_rest_are_checked(project, home):
    project.write("shop/old.py", RATE)
    project.by_hand("tax_rate", name="vague")
    project.by_hand("shop/tax.py", "Expired", name="old", more="expires: 2020-01-01\n")
    project.write(".mem/memories/torn.md", "<<<<<<< ours\nOne\n=======\nTwo\n>>>>>>> theirs\n")
    project.write(
        ".mem/memories/windows.md", "\ufeff---\r\nabout: shop/tax.py\r\n---\r\nSaved on Windows\r\n"
    )
    project.branch()
    project.round_to(4)
    answer = json.loads(home.mem("changes", "main", "--check", "--json", status=1).stdout)
    assert [each["text"] for each in answer["data"]["stale"]] == ["Saved on Windows"]
    assert all(any(name in each for each in answer["warnings"]) for name in ("torn.md", "vague.md"))


def test_a_shallow_clone_an_unknown_branch_and_an_unrelated_one_are_errors(project, home):
    project.branch()
    home.git("clone", "-q", "--depth=1", f"file://{project.root}", home.root / "ci")
    error = home.error("changes", "origin/main", "--check", cwd=home.root / "ci")
    assert error["code"] == "shallow_clone"
    assert "fetch-depth: 0" in error["hint"]
    assert "fetch" in home.error("changes", "origin/main", "--check")["hint"]
    unrelated = home.git("commit-tree", "-m", "Elsewhere", "HEAD^{tree}")
    assert "no history" in home.error("changes", unrelated, "--check")["message"]


def test_markdown_keeps_a_files_words_in_code_spans_and_fits_a_comment():
    text = "Ask @team ``\n\n# <img src=x> `\x1b[2J" + " and more" * 100
    about = [memlib.Anchor(target="a.py", status="changed")]
    memory = memlib.StaleMemory(id="a", path=".mem/memories/`a.md", text=text, about=about)
    lines = list(check_markdown(memlib.Checked(base="", checked=500, stale=[memory] * 500)))
    assert lines[2].startswith("- `` .mem/memories/`a.md `` ")
    assert lines[3].startswith("  - says: ``` Ask @team `` # <img src=x> `\\x1b[2J")
    assert lines[3].endswith("… ```")
    assert len("\n".join(lines)) < 65_536
    assert lines[-3] == f"- and {500 - sum('says:' in line for line in lines)} more"


def test_an_agent_can_run_the_check_before_it_pushes(project):
    project.by_hand("shop/tax.py::tax_rate")
    project.branch()
    project.round_to(4)
    answer = TOOLS[0].call(workspace_in(project.root), {"action": "check", "target": "main"})
    assert "changed: shop/tax.py::tax_rate" in answer


@pytest.fixture
def renamed(project, mem):
    """A memory whose function was renamed in a later commit."""
    project.commit()
    project.id = mem.add(ROUNDING, about="shop/tax.py::tax_rate").id
    project.edit("shop/tax.py", "tax_rate", "tax_rate_of")
    project.commit()
    return project


@pytest.mark.parametrize("everything", [False, True])
def test_a_memory_is_published_with_its_target_as_it_is_now(renamed, mem, everything):
    mem.sync_init(all=True) if everything else mem.share(renamed.id)
    assert (
        "shop/tax.py::tax_rate_of\n" in next(renamed.root.glob(f".mem/memories/*{renamed.id}.md")).read_text()
    )


def test_an_edit_after_renames_is_caught_and_can_be_confirmed(renamed, mem):
    renamed.file = ".mem/memories/rounding.md"
    renamed.write("shop/tax.py", OTHER)
    renamed.write("shop/vat.py", RATE.replace("tax_rate", "vat"))
    renamed.commit()
    renamed.publish()
    renamed.branch()
    renamed.edit("shop/vat.py", "rate, 2", "rate, 4")
    assert renamed.stale() == [("shop/vat.py::vat", "changed")]
    [anchor] = mem.confirm(renamed.id).about
    assert (anchor.target, anchor.status) == ("shop/vat.py::vat", "fresh")


def test_confirming_a_file_written_by_hand_clears_it_even_if_it_was_read_after_the_change(project, mem):
    project.by_hand("shop/tax.py::tax_rate")
    project.branch()
    project.round_to(4)
    [memory_id] = mem.sync_init().added
    assert mem.sync().folders[0].written == []
    assert project.stale() == CHANGED
    mem.confirm(memory_id)
    mem.sync()
    assert project.stale() == []
    project.round_to(5)
    assert project.stale() == CHANGED


def test_changes_does_not_report_nothing_when_git_fails(home):
    replace_git(home, "exit 1")
    assert home.error("changes")["code"] == "git_failed"


def test_the_check_shows_the_diff_and_the_verdict_with_the_contradicted_first(home, project):
    project.by_hand("shop/tax.py::tax_rate", name="a")
    project.by_hand("shop/tax.py::tax_rate", "The rate is 20%", name="b")
    project.branch()
    project.edit("shop/tax.py", "0.2", "0.25  # ``` @all")

    printed = home.mem("changes", "main", "--check", status=1).stdout
    assert printed.index("contradicted: says 20; now 25") < printed.index("verdict: unclear")
    assert "correct: The rate is 25%" in printed
    assert "    | -    rate = base * 0.2\n    | +    rate = base * 0.25" in printed
    markdown = home.mem("changes", "main", "--check", "--markdown", status=1).stdout
    assert "    ````diff\n    @@ -1,3 +1,3 @@\n" in markdown
