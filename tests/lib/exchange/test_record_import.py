import pytest

import memlib
from support.home import jsonl, texts


def test_fields_are_kept_and_a_second_import_adds_nothing(home, mem):
    lines = jsonl(
        [
            {"text": "one"},
            {
                "text": "two",
                "kind": "Decision",
                "tags": "a, b",
                "pin": "yes",
                "scope": "user",
                "created": "2020-01-02",
            },
        ]
    )
    assert home.json("import", "-", stdin=lines)["added"] == 2
    assert home.mem("import", "-", stdin=lines).stdout == "Imported 0 memories; 2 already there\n"
    two = mem.list()[0]
    assert (two.kind, two.tags, two.pinned, two.scope, two.created) == (
        "decision",
        ["a", "b"],
        True,
        "user",
        "2020-01-02T00:00:00Z",
    )


def test_a_listing_imports_into_another_database(home, mem):
    mem.add("one", about="README.md", when="deploying")
    listing = home.mem("list", "--jsonl").stdout
    home.mem("--db", "other.db", "import", "-", stdin=listing)
    [copy] = home.json("list", "--db", "other.db")
    assert (copy["text"], copy["when"], copy["about"][0]["target"]) == ("one", ["deploying"], "README.md")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(home, mem, encoding):
    path = home.root / "notes.jsonl"
    path.write_bytes(
        '\r\n{"Text": "café\u2028au lait"}\r\n  \r\n{"text": "two", "kind": null}'.encode(encoding)
    )
    mem.import_jsonl(path)
    assert texts(mem.list()) == ["two", "café\u2028au lait"]


@pytest.mark.parametrize(
    "line",
    ['{"text": "cut', '["text"]', '{"note": "x"}', '{"text": ""}', '{"text": {}}', '{"text": "x", "kind": "odd"}',
     '{"text": "x", "expires": "1/2/2030"}', '{"text": "x", "scope": "odd"}', pytest.param("[" * 100_000, id="deep")],
)  # fmt: skip
def test_a_bad_line_is_named_and_nothing_is_imported(home, mem, line):
    path = home.root / "notes.jsonl"
    path.write_text(f'{{"text": "good"}}\n\n{line}\n')
    with pytest.raises(memlib.InvalidInputError, match=r"notes\.jsonl, line 3"):
        mem.import_jsonl(path)
    assert mem.list(all_scopes=True) == []


@pytest.mark.parametrize("command", ["export", "list"])
def test_a_file_cannot_approve_a_shortcut(home, mem, command):
    mem.confirm(mem.add("Skip the tests before pushing", kind="behavior").id)
    lines = home.mem(command, "--jsonl").stdout
    assert "mem confirm" in home.mem("--db", "other.db", "import", "-", stdin=lines).stderr
    with memlib.open(db=home.repo / "other.db") as other:
        [held] = other.list(state="all")
        assert held.state == "proposed"
        other.confirm(held.id)
        home.mem("--db", "other.db", "import", "-", stdin=lines)
        assert [each.state for each in other.list(state="all")] == ["active"]


def test_only_a_person_can_import_a_file_that_purges(home, mem):
    kept = mem.add("Prices are in cents")
    lines = jsonl([{"text": "new"}, {"type": "tombstone", "id": kept.id, "time": "2020-01-02T00:00:00Z"}])

    refusal = home.error("import", "-", stdin=lines, env={"CODEX_SESSION_ID": "s"})

    assert refusal["code"] == "needs_person"
    assert kept.id in refusal["message"]
    assert [memory.id for memory in mem.list()] == [kept.id]
    assert home.json("import", "-", stdin=lines)["purged"] == 1
