"""The change behind a stale memory, and the verdict on it."""

import pytest

import memlib
from support.history import Past, edit_turn
from support.team import join

TAX = "def total(net):\n    gross = net * {}\n    return round(gross, 2)\n"
SAYS = "Totals are the net times 1.19"


@pytest.fixture
def past(home):
    past = Past(home)
    past.write("tax.py", TAX.format("1.19"))
    past.git("add", "-A")
    home.run("git", "commit", "-qm", "Start", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    return past


def changed_lines(memory):
    return [line for line in memory.stale[0].diff.split("\n")[2:] if line[0] in "+-"]


def subjects(memory):
    return [commit.subject for commit in memory.stale[0].commits]


def without_copies(mem):
    """As the last release left a store, and as a teammate's is."""
    with mem._workspace.db.write():
        mem._workspace.db.run("DELETE FROM kept_code_uses")


RAISED = ["-    gross = net * 1.19", "+    gross = net * 1.21"]


def test_an_uncommitted_change_is_shown_and_judged_and_the_memory_is_left_alone(past, mem):
    saved = mem.add(SAYS, about="tax.py::total")
    assert mem.diff(saved.id).verdict is None
    past.write("tax.py", TAX.format("1.21"))

    judged = mem.diff(saved.id)
    assert changed_lines(judged) == RAISED
    assert (judged.verdict, judged.correction) == ("contradicted", "Totals are the net times 1.21")
    assert judged.stale[0].uncommitted
    assert not subjects(judged)
    assert (mem.show(saved.id).text, mem.show(saved.id).revision) == (SAYS, saved.revision)


def test_code_that_git_never_saw_is_shown_too(past, mem):
    past.write("tax.py", TAX.format("1.07"))
    saved = mem.add("The factor is 1.07", about="tax.py::total")
    past.commit("Raise it", {"tax.py": TAX.format("1.21")})
    assert changed_lines(mem.diff(saved.id)) == ["-    gross = net * 1.07", RAISED[1]]


def test_the_commits_are_those_that_changed_the_symbol_since_it_was_last_confirmed(past, mem):
    saved = mem.add("Totals are rounded", about="tax.py::total")
    past.commit("Before it was confirmed", {"tax.py": TAX.format("1.20")})
    mem.confirm(saved.id)
    past.commit("Raise VAT", {"tax.py": TAX.format("1.21")})
    past.commit("Add a neighbour", {"tax.py": TAX.format("1.21") + "\n\ndef other():\n    pass\n"})

    judged = mem.diff(saved.id)
    assert (judged.verdict, subjects(judged)) == ("unclear", ["Raise VAT"])
    assert changed_lines(judged) == ["-    gross = net * 1.20", RAISED[1]]
    assert not judged.stale[0].uncommitted


def test_the_request_behind_the_change_comes_from_the_archive(past, mem):
    saved = mem.add(SAYS, about="tax.py::total")
    edit = edit_turn("tax.py", "    gross = net * 1.19", "    gross = net * 1.21")
    past.chat("VAT goes up in January, please apply it", edit, "Done.", day="2099-01-01")
    past.write("tax.py", TAX.format("1.21"))
    assert [each.text for each in mem.diff(saved.id).stale[0].requests] == [
        "VAT goes up in January, please apply it"
    ]


def test_a_teammate_sees_the_change_after_a_squash_merge(home):
    ada = join(home, "ada")
    ada.push()
    ada.git("checkout", "-q", "-b", "vat")
    (ada.root / "tax.py").write_text(TAX.format("1.19"))
    ada.commit()
    memory_id = ada.publish(SAYS, about="tax.py::total")
    ada.mem.sync()
    ada.commit()
    ada.git("checkout", "-q", "main")
    ada.git("merge", "-q", "--squash", "vat")
    ada.git("commit", "-qm", "Add VAT")
    (ada.root / "tax.py").write_text(TAX.format("1.21"))
    ada.git("commit", "-qam", "Raise VAT")
    ada.git("push", "-q", "origin", "main")

    bob = join(home, "bob")
    bob.sync()
    judged = bob.mem.diff(memory_id)
    assert (changed_lines(judged), subjects(judged)) == (RAISED, ["Raise VAT"])
    assert judged.correction == "Totals are the net times 1.21"


def test_a_version_that_was_squashed_away_is_found_while_git_has_it(past, mem):
    past.git("checkout", "-q", "-b", "vat")
    past.write("tax.py", TAX.format("1.20"))
    saved = mem.add("The factor is 1.20", about="tax.py::total")
    past.commit("Try", {})
    past.commit("Settle", {"tax.py": TAX.format("1.21")})
    past.git("checkout", "-q", "main")
    past.git("merge", "-q", "--squash", "vat")
    past.git("commit", "-qm", "Raise VAT")
    past.git("branch", "-qD", "vat")
    without_copies(mem)

    judged = mem.diff(saved.id)
    assert (judged.correction, subjects(judged)) == ("The factor is 1.21", ["Raise VAT"])


def test_where_the_old_code_cannot_be_had_it_says_so(home, past, mem):
    past.write("tax.py", TAX.format("1.07"))
    saved = mem.add("The factor is 1.07", about="tax.py::total")
    past.commit("Raise it", {"tax.py": TAX.format("1.21")})
    without_copies(mem)

    judged = mem.diff(saved.id)
    assert (judged.verdict, judged.stale[0].diff) == ("unclear", None)
    assert "The old code cannot be had" in home.mem("show", saved.id, "--diff").stdout


def test_a_shallow_clone_is_told_how_to_get_the_old_code(home):
    ada = join(home, "ada")
    (ada.root / "tax.py").write_text(TAX.format("1.19"))
    memory_id = ada.publish(SAYS, about="tax.py::total")
    ada.push()
    (ada.root / "tax.py").write_text(TAX.format("1.21"))
    ada.push()
    home.git("clone", "-q", "--depth=1", f"file://{home.root}/origin.git", home.root / "ci")
    with memlib.open(home.root / "ci", db=home.root / "ci.db") as ci:
        ci.sync_init()
        ci.sync()
        assert "git fetch --unshallow" in ci.diff(memory_id).stale[0].note


def test_secrets_in_the_code_are_neither_shown_nor_kept(home, past, mem):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zA3"
    past.write("client.py", f'def connect():\n    return Client("{token}", retries=3)\n')
    past.write(".env", "REGION=north-tower\n")
    saved = mem.add("It retries 3 times", about=["client.py::connect", ".env"])
    past.write("client.py", f'def connect():\n    return Client("{token}", retries=5)\n')
    past.write(".env", "REGION=south-tower\n")

    shown = home.mem("show", saved.id, "--diff").stdout
    assert "says 3; now 5" in shown
    assert token not in shown
    assert "-tower" not in shown
    assert token.encode() not in home.bytes_on_disk()


def test_the_copy_of_the_code_goes_when_the_memory_is_purged(home, past, mem):
    saved = mem.add(SAYS, about="tax.py::total")
    assert mem._workspace.db.value("SELECT count(*) FROM kept_code") == 1
    home.mem("forget", "--purge", saved.id)
    assert mem._workspace.db.value("SELECT count(*) FROM kept_code") == 0


@pytest.mark.parametrize(
    ("text", "old", "new", "particulars", "correction"),
    [
        ("The timeout is 30s", "timeout = 30_000", "timeout = 45_000", ["30 45"], "The timeout is 45s"),
        ("VAT is 19%", "x *= 1.19", "x *= 1.21", ["19 21"], "VAT is 21%"),
        ("VAT is 19%", "vat = 0.19", "vat = 0.21", ["19 21"], "VAT is 21%"),
        ("It retries three times", "retries = 3", "retries = 5", ["three five"], "It retries five times"),
        ('The queue is "jobs"', "queue = 'jobs'", "queue = 'tasks'", ["jobs tasks"], 'The queue is "tasks"'),
        ("It uses `load_a`", "x = load_a(1)", "x = load_b(1)", ["load_a load_b"], "It uses `load_b`"),
        ("It calls `audit_log`", "audit_log(x)\n    go(x)", "go(x)", ["audit_log None"], None),
        (
            "It pins zlib 1.2",
            "need('zlib', '1.2.3')",
            "need('zlib', '^1.4.0')",
            ["1.2 1.4"],
            "It pins zlib 1.4",
        ),
        ("It pins zlib 1.2", "need('zlib', '1.2.3')", "need('zlib', '1.2.9')", [], None),
        # One of several new neighbours is no replacement.
        ("It adds `tab_a`", "add(tab_a)", "add(tab_b)\n    add(tab_c)", ["tab_a None"], None),
        # The string has a home in another file now.
        ('It sends "X-Trace"', "send('X-Trace')", "send(*headers())", [], None),
        ("It runs 3.6, 3.7", "use(3.6, 3.7)", "use(3.7, 3.8)", ["3.6 None"], None),
        (
            "It runs 3.6, 3.7 and 3.8",
            "use(3.6, 3.7, 3.8)",
            "use(3.8, 3.9, 4.1)",
            ["3.6 None", "3.7 None"],
            None,
        ),
        ('It skips "CONNECT"', "skip(x == 'CONNECT')", "skip(x == http.MethodConnect)", [], None),
        (
            "It reads .ci/a.yml",
            "read('.ci/a.yml')",
            "read('.ci/b.yml')",
            [".ci/a.yml .ci/b.yml"],
            "It reads .ci/b.yml",
        ),
        # The same number stands for something else.
        ("The pool has 10 slots", "pool = 10\n    wait = 10", "pool = 10\n    wait = 20", [], None),
        ("Never call `eval_raw`", "eval_raw(x)", "parse(x)", [], None),
        ("The limit was 10 at first", "limit = 10", "limit = 20", [], None),
        ("The limit is 10", "limit = 10", "limit = LIMIT", [], None),
        ("The limit is 10", "limit = 10  # was 5", "limit = 10\n    check(limit)", [], None),
        # What it names is now in a helper of another file.
        ("It sets `no_delay`", "sock.no_delay = 1", "tune_socket(sock)", [], None),
    ],
)
def test_verdicts(past, mem, text, old, new, particulars, correction):
    past.commit("Old", {"job.py": f"def run(x):\n    {old}\n    return x\n"})
    saved = mem.add(text, about="job.py::run")
    past.write("job.py", f"def run(x):\n    {new}\n    return x\n")
    past.write("net.py", "def tune_socket(sock):\n    sock.no_delay = 1\n\n\nHEADER = 'X-Trace'\n")

    judged = mem.diff(saved.id)
    assert [f"{each.says} {each.now}" for each in judged.particulars] == particulars
    assert (judged.verdict, judged.correction) == ("contradicted" if particulars else "unclear", correction)


def test_a_deleted_symbol_contradicts_a_memory_that_states_what_went_with_it(past, mem):
    past.commit("Old", {"job.py": "def run():\n    return get('quiet_mode'), get('dry_run')\n"})
    gone, moved = (mem.add(f'Set "{name}"', about="job.py::run") for name in ("quiet_mode", "dry_run"))
    past.commit("New", {"job.py": "x = 1\n", "flags.py": "DRY = 'dry_run'\n", "NEWS.md": "No quiet_mode\n"})
    assert [mem.diff(each.id).verdict for each in (gone, moved)] == ["contradicted", "unclear"]


def test_a_deleted_symbol_contradicts_a_memory_that_names_it(past, mem):
    named = mem.add("Call `total` for the sum", about="tax.py::total")
    unnamed = mem.add("Sums are rounded", about="tax.py::total")
    past.commit("Drop it", {"tax.py": "x = 1\n"})
    assert [(each.id, each.verdict) for each in mem.stale()] == [
        (named.id, "contradicted"),
        (unnamed.id, "unclear"),
    ]
    assert "-def total(net):" in changed_lines(mem.diff(unnamed.id))
