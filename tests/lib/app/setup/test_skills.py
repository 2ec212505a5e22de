import shutil
from itertools import permutations

import pytest
import yaml

from memlib.app.setup import apply, draft
from memlib.app.setup.checks import check_hosts
from memlib.app.setup.ledger import ledger_path
from memlib.base import files
from memlib.base.errors import StorageError
from memlib.hosts import HOSTS, assets
from support.home import workspace_in

READS = {
    "claude": [".claude"],
    "codex": [".agents"],
    "opencode": [".opencode", ".claude", ".agents"],
    "cursor": [".cursor", ".claude", ".agents"],
}
CORE = ".claude/skills/mem-core"


def release(monkeypatch, core, more=("mem-more",), commands=("save",), words="first", notes="notes"):
    def skill(name):
        page = f"---\nname: {name}\ndescription: Does it\n---\n\n{words}\n"
        return assets.Skill(name=name, files={"SKILL.md": page, f"references/{notes}.md": words})

    levels = {"none": [], "core": core, "all": [*core, *more]}
    texts = [assets.Text(name=name, description="Do: it", body=f"{words} $ARGUMENTS\n") for name in commands]
    monkeypatch.setattr(assets, "skills", lambda level: [skill(name) for name in levels[level]])
    monkeypatch.setattr(assets, "commands", lambda: texts)


@pytest.fixture(autouse=True)
def first_release(monkeypatch):
    release(monkeypatch, ["mem-core"])


def set_up(home, *hosts, **options):
    return apply.set_up(workspace_in(home.repo), hosts or HOSTS, **options).hosts


def uninstall(home, *hosts, **options):
    return apply.uninstall(workspace_in(home.repo), hosts or HOSTS, **options).hosts


def tree(folder):
    paths = [path for path in folder.rglob("*") if ".git" not in path.parts]
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def listed(home, host):
    return sorted(
        path.parent.name for name in READS[host] for path in home.repo.glob(f"{name}/skills/*/SKILL.md")
    )


def warnings(home):
    return [" ".join(rest) for _, *rest in check_hosts(workspace_in(home.repo)) if "skills" in rest[0]]


def test_the_choice_of_skills_is_remembered(home):
    for level, names in [
        (None, ["mem-core"]),
        ("all", ["mem-core", "mem-more"]),
        ("core", ["mem-core"]),
        ("none", []),
    ]:
        set_up(home, "claude", skills=level)
        assert {change.action for change in set_up(home, "claude")[0].changes} == {"unchanged"}
        assert listed(home, "claude") == names
    assert [path.name for path in (home.repo / ".claude").iterdir()] == ["settings.json"]


def test_each_host_gets_commands_in_its_own_form(home):
    set_up(home)
    claude, codex, opencode, cursor = (
        (home.repo / path).read_text()
        for path in (
            ".claude/commands/mem-save.md",
            ".codex/skills/mem-save/SKILL.md",
            ".opencode/commands/mem-save.md",
            ".cursor/commands/mem-save.md",
        )
    )
    assert [yaml.safe_load(text.split("---")[1])["description"] for text in (claude, codex, opencode)] == [
        "Do: it"
    ] * 3
    assert ["$ARGUMENTS" in text for text in (claude, opencode, codex, cursor)] == [True, True, False, False]
    assert cursor.startswith("first")


@pytest.mark.parametrize(
    "order", list(permutations(["claude", "opencode", "cursor"])) + list(permutations(["codex", "opencode"]))
)
def test_hosts_that_read_each_others_folders_see_each_skill_once(home, order):
    for number, host in enumerate(order, 1):
        set_up(home, host, skills_only=True, skills="all" if host == "opencode" else None)
        assert all(listed(home, each).count("mem-core") == 1 for each in order[:number])
    for number, host in enumerate(order):
        assert all(listed(home, each).count("mem-core") == 1 for each in order[number:])
        assert listed(home, "opencode").count("mem-more") == ("opencode" in order[number:])
        uninstall(home, host)
    assert tree(home.repo) == {}


def test_an_upgrade_refreshes_and_retires(home, monkeypatch):
    release(monkeypatch, ["mem-core", "mem-old"], commands=["save", "old"], notes="old")
    set_up(home)
    assert warnings(home) == []
    release(monkeypatch, ["mem-core"], words="second")
    assert "`mem setup claude`" in warnings(home)[0]
    set_up(home)
    assert warnings(home) == []
    assert [
        path
        for path, text in tree(home.repo).items()
        if "old" in path or ("mem-" in path and b"first" in (text or b""))
    ] == []
    assert "second" in (home.repo / CORE / "SKILL.md").read_text()


@pytest.mark.parametrize(
    "edit", [lambda text: text + "Mine\n", lambda text: text.replace("first", "mine"), lambda _: "Mine\n"]
)
def test_an_edited_skill_outlasts_upgrade_and_uninstall_whole(home, monkeypatch, edit):
    set_up(home, "claude")
    page = home.repo / CORE / "SKILL.md"
    page.write_text(edit(page.read_text()))
    edited = tree(page.parent)
    release(monkeypatch, ["mem-core"], words="second")
    for run in (set_up, uninstall):
        assert [change.path for change in run(home, "claude")[0].changes if change.action == "kept"] == [
            str(page)
        ]
        assert tree(page.parent) == edited
    assert not (home.repo / ".claude/commands").exists()


def test_uninstall_gives_back_the_users_tree(home):
    for name in (".claude/skills/mem-mine/SKILL.md", ".claude/commands/mem-save.md", f"{CORE}/mine.md"):
        (home.repo / name).parent.mkdir(parents=True, exist_ok=True)
        (home.repo / name).write_text("Mine")
    (home.repo / ".agents/skills").mkdir(parents=True)
    before = tree(home.repo)
    set_up(home, skills="all")
    assert (home.repo / CORE / "SKILL.md").exists()
    uninstall(home)
    assert tree(home.repo) == before


def test_a_teammates_checkout_keeps_its_choice_whatever_its_line_endings(home, monkeypatch):
    set_up(home, "claude", skills="all")
    files.remove(ledger_path())
    for path in home.repo.glob(".claude/**/*.md"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert {change.action for change in set_up(home, "claude")[0].changes} == {"unchanged"}
    release(monkeypatch, ["mem-core"], words="second")
    set_up(home, "claude")
    assert "second" in (home.repo / ".claude/skills/mem-more/SKILL.md").read_text()


def test_a_folder_that_two_hosts_share_by_a_link_stays_for_the_last(home):
    (home.repo / ".agents/skills").mkdir(parents=True)
    (home.repo / ".claude").mkdir()
    (home.repo / ".claude/skills").symlink_to("../.agents/skills")
    before = tree(home.repo)
    set_up(home, "claude", "codex")
    uninstall(home, "claude")
    assert listed(home, "codex") == ["mem-core"]
    uninstall(home)
    assert tree(home.repo) == before


@pytest.mark.parametrize("block", [lambda path: path.mkdir(0o555), lambda path: path.touch()])
def test_a_skill_folder_that_cannot_be_written_leaves_no_half_install(home, block):
    (home.repo / ".claude").mkdir()
    block(home.repo / ".claude/skills")
    before = tree(home.repo)
    error = set_up(home, "claude")[0].error
    assert ".claude/skills" in error.message
    assert "--skills none" in error.hint
    assert tree(home.repo) == before
    assert set_up(home, "claude", skills="none")[0].error is None


def test_a_disk_that_fills_up_leaves_no_half_install(home, monkeypatch):
    real = draft.files.write_atomically

    def fill_up(path, *rest):
        if path.endswith("mem-save.md"):
            raise StorageError("no space left")
        real(path, *rest)

    monkeypatch.setattr(draft.files, "write_atomically", fill_up)
    assert set_up(home, "claude")[0].error.message == "no space left"
    assert tree(home.repo) == {}


def test_global_skills_are_borrowed_only_from_where_a_host_looks(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root / "elsewhere"))
    set_up(home, "claude", "cursor", everywhere=True)
    assert {path.parents[1].name for path in home.root.glob("*/skills/mem-core")} == {"elsewhere", ".cursor"}
    uninstall(home, everywhere=True)
    assert list(home.root.glob("*/skills")) == []


def test_doctor_misses_a_deleted_skill_and_changes_nothing(home):
    set_up(home, "claude", skills_only=True)
    shutil.rmtree(home.repo / CORE)
    assert "`mem setup claude --skills-only`" in warnings(home)[0]
    assert listed(home, "claude") == []
