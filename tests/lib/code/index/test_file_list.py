import os
import shutil
import sys

import pytest

import memlib
from memlib.base import git_process
from support.indexed import SITE, indexed_paths, settle, stored, write

IGNORING = {
    ".gitignore": "*.log\n!keep.log\n/build/\ndocs/**/draft?.md\n[ab].txt\ncache/**\n\\#hash\n",
    "sub/.gitignore": "local.py\n!debug.log\n/only_here.py\n",
}
CANDIDATES = (
    "a.log keep.log sub/debug.log sub/other.log build/x.py sub/build/x.py docs/draft1.md docs/a/b/draft2.md"
    " docs/draft10.md a.txt c.txt cache/x/y.py local.py sub/deep/local.py sub/only_here.py sub/deep/only_here.py #hash"
).split()


def test_a_plain_folder_ignores_what_git_would(home, mem):
    plain = home.root / "plain"
    for root in (home.repo, plain):
        write(root, IGNORING | dict.fromkeys(CANDIDATES, "x = 1\n"))
        mem.index(root)
    by_git = set(home.git("ls-files", "-o", "--exclude-standard").splitlines())
    assert 5 < len(by_git) < len(CANDIDATES)
    assert indexed_paths(plain) == indexed_paths(home.repo) == by_git


@pytest.mark.parametrize(
    "rules",
    ["*.log\n!a/", "*\n!*/\n!*.py", "a/**\n!a/x.py", "a/**/", "a/*\n!a/b", "[z-a]\n!\n/\n*.log  ", "b\n!a"],
)
def test_a_rule_for_a_folder_does_not_speak_for_what_is_in_it(home, mem, rules):
    names = [folder + name for folder in ("", "a/", "a/b/", "b/a/") for name in ("x.py", "y.log")]
    plain = home.root / "plain"
    for root in (home.repo, plain):
        write(root, {".gitignore": rules} | dict.fromkeys(names, "x = 1\n"))
    mem.index(plain)
    assert indexed_paths(plain) == set(home.git("ls-files", "-o", "--exclude-standard").splitlines())


def test_a_subfolder_of_a_plain_folder_uses_its_index(home, mem):
    write(home.root / "plain", SITE | {"sub/x.txt": "x"})
    mem.index(home.root / "plain")
    with memlib.open(cwd=home.root / "plain/sub") as below:
        assert below.symbol("slug").path == "text.py"


def test_memignore_include_and_tracked_files(home, mem):
    names = ["gen/forced.py", "gen/loose.py", "app/a.py", "app/fixtures/b.py", "lib/c.py", "go.mod"]
    write(home.repo, dict.fromkeys(names, "x = 1\n") | {".gitignore": "gen/\n", ".memignore": "fixtures/\n"})
    home.git("add", "-f", "gen/forced.py", "app")
    mem.index()
    assert indexed_paths(home.repo) & {*names} == {"gen/forced.py", "app/a.py", "lib/c.py", "go.mod"}
    write(home.repo, {".mem/config.toml": 'index.include = ["app"]\n'})
    home.mem("index")
    assert indexed_paths(home.repo) == {"app/a.py", "go.mod"}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"empty/nested/new.py": ""}, {"empty/nested/new.py"}),
        ({"logs/new.py": ""}, {"logs/new.py"}),
        ({".gitignore": ""}, {"logs/a.log"}),
        ({".git/info/exclude": ""}, {"private.py"}),
    ],
)
def test_files_that_appear_where_none_was_listed(home, mem, change, expected):
    write(
        home.repo,
        {".gitignore": "*.log\n", "logs/a.log": "a", ".git/info/exclude": "private.py", "private.py": ""},
    )
    (home.repo / "empty/nested").mkdir(parents=True)
    settle(home.repo)
    mem.index()
    write(home.repo, change)
    mem.index()
    assert indexed_paths(home.repo) == {".gitignore"} | expected


def test_nothing_outside_the_tree_is_read(home, mem):
    write(home.root / "outside", {"x.py": "def leaked(): pass\n"})
    write(home.repo, {"moved/x.py": "", "a.py": ""})
    home.git("add", "-A")
    shutil.rmtree(home.repo / "moved")
    (home.repo / "moved").symlink_to(home.root / "outside")
    (home.repo / "link.py").symlink_to(home.root / "outside/x.py")
    (home.repo / "loop").symlink_to(".")
    os.mkfifo(home.repo / "pipe.py")
    write(home.new_repo("project/nested"), {"inner.py": ""})
    assert mem.index().skipped_files == {"symlink": ["link.py", "loop", "moved"]}
    assert indexed_paths(home.repo) == {"a.py"}


def test_git_is_not_left_waiting_on_an_ignore_file_that_is_a_pipe(home, mem):
    write(home.repo, {"sub/a.py": ""})
    os.mkfifo(home.repo / "sub/.gitignore")
    mem.index()
    assert indexed_paths(home.repo) == {"sub/a.py"}
    assert str(home.repo) not in git_process._stalls


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_huge_files_are_named_and_not_read(home, mem):
    source = "import intro from './intro.mp4';\nimport './vendor.min.js';\nimport './big';\nexport function play() {}\n"
    write(
        home.repo, {"app.ts": source, "vendor.min.js": "var a=1;" * 600_000, "big.js": "a();\n" * 1_000_000}
    )
    write(home.repo, {"bundle.js": "var a=1;" * 100_000, "blob": b"\0\1" * 50})
    write(home.repo, {"licensed.js": "// A line of its licence.\n" * 20 + "var a=1;" * 10_000})
    with open(home.repo / "intro.mp4", "wb") as video:
        video.truncate(200_000_000)

    def bytes_read():
        with open("/proc/self/io") as counters:
            return int(counters.readline().split()[1])

    mem.index()  # loads the modules
    before = bytes_read()
    done = mem.index(rebuild=True)
    assert bytes_read() - before < 700_000
    assert done.skipped == {"binary": 2, "minified": 3, "oversized": 1}
    assert mem.symbol("play").path == "app.ts"
    assert mem.edges() == []
    assert "Skipped 2 binary files: blob, intro.mp4" in home.mem("index").stdout
    assert "skipped as oversized" in home.error("symbol", "big.js")["message"]


def test_a_built_copy_is_searchable_and_does_not_make_its_source_ambiguous(home, mem):
    write(home.repo, dict.fromkeys(["src/play.js", "dist/play.js"], "export function playback() {}\n"))
    assert mem.symbol("playback").path == "src/play.js"
    assert {hit.path for hit in mem.search("playback", sources="code")} == {"src/play.js", "dist/play.js"}


def test_secrets_stay_out(home, mem):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    write(home.repo, dict.fromkeys([".env", ".env.local", "keys/server.pem", "id_rsa"], "marmalade"))
    write(
        home.repo,
        {".env.example": "KEY=", "secrets.py": f'def login(token="{token}"):\n    "Use {token}."\n'},
    )
    assert mem.index().skipped == {"secret": 4}
    assert mem.symbol("login").signature.startswith("def login(")
    assert b"marmalade" not in home.bytes_on_disk()
    assert token.encode() not in home.bytes_on_disk()


@pytest.mark.parametrize("indexed_before", [False, True])
def test_a_string_given_to_redact_stays_out(home, mem, indexed_before):
    secret = "quince-jelly\nrhubarb-fool"
    write(home.repo, {"a.py": f'def login():\n    """Say {secret}."""\n\ndef after():\n    pass\n'})
    if indexed_before:
        mem.index()
    mem.redact(secret)
    assert [hit.line for hit in mem.search("after", sources="code")] == [5]
    assert b"rhubarb" not in home.bytes_on_disk()


def test_awkward_files_are_survived(home, mem):
    write(
        home.repo,
        {
            "broken.py": "def sound():\n    pass\n\ndef (((\n",
            "latin.py": "def café():\n    pass\n".encode("latin-1"),
            "wide.py": "def wide():\n    pass\n".encode("utf-16"),
            "deep.py": "def deep():\n    return " + "f(\n" * 5000 + ")\n" * 5000,
            "d/" * 200 + 'a "b"\n.py': "def low():\n    pass\n",
        },
    )
    if sys.platform == "linux":
        write(home.repo, {os.fsdecode(b"bad\xff.py"): "def unnamed():\n    pass\n"})
    mem.index()
    assert {"sound", "café", "wide", "deep", "low"} <= {
        name for (name,) in stored(home.repo, "SELECT name FROM symbols")
    }
