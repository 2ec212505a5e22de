import json
import os
import pty
import sys

import pytest

from support.home import jsonl, read_jsonl, texts

MEMORY_FIELDS = set(
    "id revision scope kind text tags when about pinned state confidence evidence created updated source".split()
)


def test_the_main_job(home, minilm):
    home.mem("add", "The automobile fleet is insured until March")
    found = home.mem("ask", "when does our car coverage expire?")
    assert "The automobile fleet is insured until March" in found.stdout
    assert found.stderr == ""


def test_shared_flags_work_before_and_after_the_subcommand(home):
    db = str(home.root / "elsewhere.db")
    [saved] = read_jsonl(
        home.mem("--db", db, "--cwd", home.repo, "add", "note", "--jsonl", cwd=home.root).stdout
    )
    assert saved.keys() >= MEMORY_FIELDS
    reply = json.loads(
        home.mem("search", "note", "--json", "--db", db, "--cwd", home.repo, cwd=home.root).stdout
    )
    assert (reply["ok"], reply["warnings"], reply["context"]) == (
        True,
        [],
        {"db": db, "scopes": [saved["scope"], "user"]},
    )
    assert reply["data"][0].keys() >= MEMORY_FIELDS | {"type", "score"}
    assert len(read_jsonl(home.mem("scope", "list", "--jsonl", "--db", db).stdout)) == 2


def test_exit_statuses_and_errors(home):
    assert home.mem("search", "nothing").stdout == ""
    failed = home.mem("show", "nosuchid00", status=1)
    assert (failed.stdout, failed.stderr.count("\n")) == ("", 1)
    assert home.error("show", "nosuchid00").keys() == {"code", "message", "hint"}
    assert home.error("add", "--bogus", status=2)["code"] == "usage"
    assert "`search`" in home.mem("serch", status=2).stderr
    assert home.mem("--jsonl", "show", "nosuchid00", status=1).stdout == ""


def test_a_wrong_choice_is_wrong_usage_only_if_it_was_typed(home):
    first, second = (home.json("add", text)["id"] for text in ("first", "second"))
    for arguments in (
        ["add", "text", "--kind", "Hunch"],
        ["search", "first", "--kind", "fact,hunch"],
        ["list", "--kind=hunch"],
        ["link", first, second, "--kind", "a-hunch"],
        ["kg", "query", "x", "--direction", "hunch"],
        ["session", "sync", "--from", "hunch"],
    ):
        refused = home.error(*arguments, status=2)
        assert (refused["code"], refused["hint"][:11]) == ("usage", "Use one of:")
    assert "hunch" in home.error("import", "-", stdin='{"text": "x", "kind": "hunch"}')["message"]


def test_text_comes_from_standard_input_or_starts_with_a_dash(home):
    assert home.json("add", "-", stdin="\ufeffline one\r\nline two\n")["text"] == "line one\nline two"
    assert home.json("add", "--force is banned", "--when", "-f is typed")["when"] == ["-f is typed"]
    assert texts(home.json("search", "--", "--force")) == ["--force is banned"]
    assert home.error("add", "-", stdin="x" * 1_100_000)["code"] == "too_large"


def test_a_batch_answers_each_line_in_order(home, minilm):
    home.mem("import", "-", stdin=jsonl([{"text": "The fleet is insured"}, {"text": "Invoices are rounded"}]))
    answers = read_jsonl(
        home.mem("ask", "--batch", "-n", "1", "--in", "memories", stdin="bills\n\ncar policy\n").stdout
    )
    assert [(each["query"], texts(each["hits"])) for each in answers] == [
        ("bills", ["Invoices are rounded"]),
        ("", []),
        ("car policy", ["The fleet is insured"]),
    ]


def test_explain_adds_up_to_the_score(home, minilm):
    home.mem("add", "The fleet is insured")
    [hit] = home.json("ask", "fleet policy", "--explain")
    assert hit["explain"].keys() == {"words", "meaning"}
    assert sum(hit["explain"].values()) == pytest.approx(hit["score"], abs=0.001)


def test_search_loads_no_model(home, minilm):
    home.mem("add", "note")
    imports = home.mem("search", "note", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "apsw" in imports
    assert "numpy" not in imports
    assert "llama" not in imports


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-n 1",
        "--scope user --tag a",
        "--kind lesson --all-scopes",
        "--in memories --until 2020-01-01",
        "-n x",
    ],
)
def test_the_shortcut_answers_as_click_does(home, mem, options):
    mem.add("note one", scope="user", tags="a")
    mem.add("note two", kind="lesson")
    quick, full = (
        home.mem("--json", "search", *options.split(), *query, status=None)
        for query in (["note"], ["--", "note"])
    )
    assert (quick.returncode, quick.stdout) == (full.returncode, full.stdout)


def test_list_has_a_limit_that_all_lifts(home):
    home.mem("import", "-", stdin=jsonl({"text": f"note {number}"} for number in range(60)))
    assert (len(home.json("list")), len(home.json("list", "--all"))) == (50, 60)
    assert "--all" in home.mem("list").stderr


def test_a_closed_pipe_ends_it_quietly(home):
    home.mem("import", "-", stdin=jsonl({"text": f"note {number} " * 50} for number in range(400)))
    done = home.run("sh", "-c", "mem list --all --jsonl | head -1")
    assert (len(read_jsonl(done.stdout)), done.stderr) == (1, "")


def test_a_terminal_gets_highlights_and_no_stored_control_characters(home):
    saved = home.json("add", "rounding \x1b[2J\x9b rules", "--tag", "\x1b]0;x\x07")
    master, slave = pty.openpty()
    home.mem("search", "rounded", stdout=slave)
    shown = os.read(master, 10_000).decode()
    os.close(master)
    os.close(slave)
    assert "\x1b[1;33mrounding" in shown
    assert "\x1b[2J" not in shown
    for command in (
        ["show", saved["id"]],
        ["history", saved["id"]],
        ["graph", saved["id"]],
        ["list"],
        ["list", "--jsonl"],
    ):
        assert not set(home.mem(*command).stdout) & set("\x1b\x9b\x07")


def editor(home, script):
    (home.root / "editor.py").write_text(
        f"import pathlib, subprocess, sys\nfile = pathlib.Path(sys.argv[1])\n{script}"
    )
    return {"EDITOR": f"{sys.executable} {home.root / 'editor.py'}"}


def test_edit_opens_the_editor(home):
    memory_id = home.json("add", "port 8000")["id"]
    edited = home.json(
        "edit", memory_id, env=editor(home, "file.write_text(file.read_text().replace('8', '9'))")
    )
    assert edited["text"] == "port 9000"
    assert "unchanged" in home.mem("edit", memory_id, env=editor(home, "")).stdout


def test_an_edit_that_lost_a_race_gives_the_text_back(home):
    memory_id = home.json("add", "port 8000")["id"]
    racing = editor(
        home, f"subprocess.run(['mem', 'edit', '{memory_id}', 'theirs']); file.write_text('my long text')"
    )
    assert "my long text" in home.mem("edit", memory_id, env=racing, status=1).stderr
    assert home.json("show", memory_id)["text"] == "theirs"


def test_history_and_graph_show_what_superseded_what(home):
    old = home.json("add", "port 8000")["id"]
    new = home.json("add", "port 9000", "--supersedes", old)["id"]
    assert f"by {new}" in home.mem("history", old).stdout
    assert f"superseded by {new}" in home.mem("graph", old).stdout
    assert home.json("graph", new)["links"] == [{"from": new, "to": old, "kind": "supersedes"}]


def test_bash_completes_commands_options_and_ids(home):
    memory_id = home.json("add", "note")["id"]

    def completions(*typed):
        script = """
            eval "$(mem completion bash)"
            COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mem_completion mem; echo ${COMPREPLY[@]}
        """
        return home.run("bash", "-c", script, "bash", "mem", *typed).stdout.split()

    assert completions("hi") == ["history"]
    assert completions("add", "--kind", "de") == ["decision"]
    assert completions("show", "") == [memory_id]
