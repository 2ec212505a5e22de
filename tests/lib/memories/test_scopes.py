import shutil

import pytest

import memlib
from memlib.base.git import Checkout, canonical_remote
from support.home import texts


def save(folder, text="note", **options):
    with memlib.open(cwd=folder) as mem:
        return mem.add(text, **options)


def seen_from(folder, **options):
    with memlib.open(cwd=folder) as mem:
        return texts(mem.list(**options))


def test_a_repository_is_not_its_folders_name(home):
    work, hobby = home.new_repo("work/api"), home.new_repo("hobby/api")
    for repo in (work, hobby):  # even their first commits are the same
        dated = {f"GIT_{role}_DATE": "2026-01-01T00:00:00Z" for role in ("AUTHOR", "COMMITTER")}
        home.run("git", "commit", "--allow-empty", "-m", "init", cwd=repo, env=dated)
    save(work)
    (work / "src/db").mkdir(parents=True)
    home.git("worktree", "add", "../api-fix", cwd=work)
    assert seen_from(work / "src/db") == seen_from(home.root / "work/api-fix") == ["note"]
    assert seen_from(hobby) == []


def test_it_stays_itself_through_a_move_a_first_commit_and_a_remote(home):
    save(home.repo)
    moved = home.repo.rename(home.root / "renamed")
    assert seen_from(moved) == ["note"]
    home.git("commit", "--allow-empty", "-m", "first", cwd=moved)
    home.git("remote", "add", "origin", "git@example.com:team/shop.git", cwd=moved)
    assert seen_from(moved) == ["note"]
    assert seen_from(home.new_repo("project")) == []


def test_clones_over_ssh_and_https_are_one_repository(home):
    save(home.repo)
    home.git("remote", "add", "origin", "git@git.example.com:Team/shop.git")
    other = home.new_repo("other")
    home.git("remote", "add", "origin", "https://me:hunter2@git.example.com/team/shop/", cwd=other)
    assert seen_from(other) == ["note"]
    save(other, "second")
    assert seen_from(home.repo) == ["second", "note"]
    assert b"hunter2" not in home.bytes_on_disk()


def test_a_local_clone_is_the_same_and_a_project_from_a_template_is_not(home):
    origin = home.new_repo("origin", commit=True)
    home.git("remote", "add", "origin", "https://example.com/team/template", cwd=origin)
    save(origin)
    for name in ("clone", "derived"):
        home.git("clone", "-q", origin, name, cwd=home.root)
    home.git("remote", "set-url", "origin", "https://example.com/team/derived", cwd=home.root / "derived")
    assert (seen_from(home.root / "clone"), seen_from(home.root / "derived")) == (["note"], [])
    shutil.rmtree(origin)
    assert seen_from(home.root / "clone") == ["note"]


@pytest.mark.parametrize(
    "url",
    [
        "ssh://git@example.com:2222/a/b.git",
        "example.com:a/b",
        "https://example.com:443/a/b.git/",
        "git://EXAMPLE.com/a/b",
    ],
)
def test_spellings_of_a_remote_agree(url):
    assert canonical_remote(url, "/") == "example.com/a/b"


def test_outside_a_repository_a_write_needs_a_scope(home):
    with pytest.raises(memlib.InvalidInputError, match="--scope user"):
        save(home.root)
    save(home.root, scope="user")
    assert seen_from(home.repo) == ["note"]


def test_the_active_space_takes_writes_and_joins_recall(home):
    save(home.repo, "of the repository")
    home.mem("space", "use", "Billing")
    assert save(home.root, "of the space").scope == "space:billing"
    assert seen_from(home.repo) == ["of the space", "of the repository"]
    home.mem("space", "clear")
    assert seen_from(home.repo) == ["of the repository"]
    assert seen_from(home.repo, scope="space:billing") == ["of the space"]
    assert len(seen_from(home.root, all_scopes=True)) == 2


def test_a_memory_moves_to_another_repository_with_its_vector(home, mem, minilm):
    other = home.new_repo("other")
    saved = mem.add("The automobile fleet is insured until March")
    mem.move(saved.id, "../other")
    assert mem.ask("car coverage") == []
    assert texts(memlib.open(cwd=other).ask("car coverage")) == [saved.text]
    assert mem.move(saved.id, "repo:project").scope == saved.scope


def test_bind_and_merge_mend_a_wrong_guess(home):
    fork = home.new_repo("fork")
    ours, theirs = save(home.repo, "ours").scope, save(fork, "theirs").scope
    assert "scope merge" in home.mem("scope", "bind", ours, cwd=fork).stdout
    assert seen_from(fork) == ["ours"]
    assert home.json("scope", "merge", theirs, "repo", cwd=fork)["memories"] == 1
    assert sorted(seen_from(home.repo)) == ["ours", "theirs"]
    assert [each["id"] for each in home.json("scope")] == ["user", ours]


def test_a_copied_folder_can_be_made_a_repository_of_its_own(home):
    save(home.repo)
    copy = shutil.copytree(home.repo, home.root / "copy")
    assert seen_from(copy) == ["note"]
    home.mem("scope", "bind", "--new", cwd=copy)
    assert (seen_from(copy), seen_from(home.repo)) == ([], ["note"])


def from_template(home, name, *remote_command):
    if not (home.root / "template").exists():
        home.new_repo("template", commit=True)
    home.git("clone", "-q", "template", name, cwd=home.root)
    if remote_command:
        home.git("remote", *remote_command, cwd=home.root / name)
    return home.root / name


@pytest.mark.parametrize(
    "first", ["set-url origin https://git.example/acme/app", "set-url origin /srv/acme", "remove origin"]
)
@pytest.mark.parametrize(
    "second",
    ["set-url origin https://git.example/globex/shop", "set-url origin /srv/globex", "remove origin", ""],
)
def test_projects_from_one_template_stay_apart(home, first, second):
    save(from_template(home, "acme", *first.split()), "acme's")
    globex = from_template(home, "globex", *second.split())
    save(globex, "globex's")
    assert seen_from(globex) == ["globex's"]


@pytest.mark.parametrize("name", ["template", "upstream"])
def test_a_remote_that_was_put_aside_names_no_project(home, name):
    save(from_template(home, "acme", "rename", "origin", name))
    assert seen_from(from_template(home, "globex", "rename", "origin", name)) == []


@pytest.mark.parametrize("change", ["set-url origin https://git.example/acme/app", "remove origin"])
def test_a_project_that_has_left_its_template_is_not_found_by_it(home, change):
    acme = from_template(home, "acme")
    save(acme, "acme's")
    home.git("remote", *change.split(), cwd=acme)
    globex = from_template(home, "globex")
    assert seen_from(globex) == []
    save(globex, "globex's")
    assert (seen_from(acme), seen_from(globex)) == (["acme's"], ["globex's"])


def test_fetching_from_a_project_does_not_join_it(home):
    theirs, ours = home.new_repo("theirs", commit=True), home.new_repo("ours", commit=True)
    save(theirs)
    home.git("remote", "add", "-f", "vendor", theirs, cwd=ours)
    assert seen_from(ours) == []
    home.git("clone", "-q", "-o", "github", theirs, "twin", cwd=home.root)
    assert seen_from(home.root / "twin") == ["note"]
    shutil.rmtree(theirs)
    assert seen_from(ours) == []


def test_an_import_does_not_join_projects_from_one_template(home):
    acme = from_template(home, "acme", "set-url", "origin", "https://git.example/acme/app")
    globex, elsewhere = from_template(home, "globex", "remove", "origin"), {"MEM_DB": home.root / "other.db"}
    home.mem("add", "acme's", cwd=acme, env=elsewhere)
    save(globex, "globex's")
    home.mem("import", "-", stdin=home.mem("export", cwd=acme, env=elsewhere).stdout, cwd=home.root)
    assert (seen_from(globex), seen_from(acme)) == (["globex's"], ["acme's"])


def test_git_runs_no_more_often_for_more_known_repositories(home, monkeypatch):
    new, runs, git = home.new_repo("new", commit=True), [], Checkout.git
    home.git("remote", "add", "origin", "https://git.example/a/new", cwd=new)
    monkeypatch.setattr(Checkout, "git", lambda *given, **named: runs.append(given) or git(*given, **named))
    counts = []
    for batch in "ab":
        for number in range(5):
            save(home.new_repo(f"{batch}{number}"))
        runs.clear()
        assert seen_from(new) == []
        counts.append(len(runs))
    assert counts[0] == counts[1] > 0
