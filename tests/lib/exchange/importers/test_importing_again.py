"""The rules that hold for every importer."""

from support.other_stores import by_text, database, left, write

HEAD = "---\nsession_id: s1\ntranscript_path: s1.jsonl\n---\n\n"


def tally(moved):
    return moved.memories.added, moved.memories.updated, moved.memories.existing


def decide(home, *bullets, name="a.md"):
    write(home.repo / ".thehook/sessions", {name: HEAD + "## Decisions\n- " + "\n- ".join(bullets)})


def test_a_reworded_bullet_keeps_its_memory_and_an_unlike_one_does_not(home, mem):
    decide(home, "Uploads are tried five times", "Logs are kept for a week")
    mem.import_from("thehook")
    first = by_text(mem)["Uploads are tried five times"].id
    for times in ("seven", "five"):
        decide(home, "Prices are in cents", f"Uploads are tried {times} times")
        assert mem.import_from("thehook", dry_run=True).memories == mem.import_from("thehook").memories
        assert mem.show(first).text == f"Uploads are tried {times} times"
        assert len(by_text(mem)) == 3


def test_a_like_bullet_beside_the_old_one_is_a_new_memory(home, mem):
    decide(home, "Uploads are tried five times")
    mem.import_from("thehook")
    decide(home, "Downloads are tried five times", "Uploads are tried five times")
    assert tally(mem.import_from("thehook")) == (1, 0, 1)


def test_rewording_does_not_bring_back_what_was_forgotten(home, mem):
    decide(home, "Uploads are tried five times")
    mem.import_from("thehook")
    mem.forget(by_text(mem)["Uploads are tried five times"].id)
    decide(home, "Uploads are tried seven times")
    assert len(left(mem.import_from("thehook"), "later change")) == 1
    assert not by_text(mem)


def test_a_like_note_in_another_store_overwrites_nothing(home, mem):
    for name, text in {"a": "The staging port is 80", "b": "The staging port is 81"}.items():
        write(home.root / name, {"topic.md": f"# Ports\n{text}"})
        assert tally(mem.import_from("claude-memory", home.root / name)) == (1, 0, 0)


def test_a_store_that_moved_is_still_followed(home, mem):
    facts = "### Sessions last nine minutes\n### The cache is kept for {} days\n"
    write(home.repo / ".thoth", {"MEMORY.md": facts.format(2)})
    mem.import_from("thoth")
    (home.repo / ".thoth").rename(home.root / "backup")
    write(home.root / "backup", {"MEMORY.md": facts.format(3)})
    assert tally(mem.import_from("thoth", home.root / "backup")) == (0, 1, 1)
    assert by_text(mem).keys() == {"Sessions last nine minutes", "The cache is kept for 3 days"}


def test_a_renamed_file_is_still_followed(home, mem):
    write(home.root / "notes", {"a.md": "# Ports\nStaging has 80"})
    mem.import_from("claude-memory", home.root / "notes")
    (home.root / "notes/a.md").rename(home.root / "notes/b.md")
    assert tally(mem.import_from("claude-memory", home.root / "notes")) == (0, 0, 1)
    write(home.root / "notes", {"b.md": "# Ports\nAsk the gateway"})
    mem.import_from("claude-memory", home.root / "notes")
    assert list(by_text(mem)) == ["Ports\n\nAsk the gateway"]


def test_a_move_to_another_scope_is_followed_but_a_chosen_scope_holds(home, mem):
    rows = [{"slug": name, "store": "global", "label": name} for name in ("Tabs", "Cents")]
    db = database(home.root / ".config/thatch/thatch.db", entries=rows)
    mem.import_from("thatch", scope="space:old")
    db.execute("UPDATE entries SET store = 'project' WHERE slug = 'Cents'")
    db.close()
    assert tally(mem.import_from("thatch")) == (0, 1, 1)
    scopes = {text: memory.scope for text, memory in by_text(mem).items()}
    assert scopes == {"Tabs": "space:old", "Cents": mem.add("Here").scope}


def test_what_release_0_1_imported_is_known_and_then_followed(home, mem):
    decide(home, "Uploads are tried five times")
    mem.import_from("thehook")
    db = mem._workspace.db
    assert db.column("SELECT digest FROM moved_in") == [2738828514480280386]  # as that release made it
    with db.write():
        db.run("UPDATE moved_in SET store = NULL, place = NULL")
    assert tally(mem.import_from("thehook")) == (0, 0, 1)
    decide(home, "Uploads are tried seven times")
    assert tally(mem.import_from("thehook")) == (0, 1, 0)


def test_a_change_of_state_is_reported(home):
    failing = "### Reviews\nApprove at once\n<!-- success: 0 / failure: 9 -->\n"
    write(home.repo / ".thoth", {"MEMORY.pending.md": "### Cents\n", "LESSONS.md": failing})
    assert "Reviews: active -> quarantined" in home.mem("import", "--from", "thoth").stdout
    (home.repo / ".thoth/MEMORY.pending.md").rename(home.repo / ".thoth/MEMORY.md")
    [change] = home.json("import", "--from", "thoth")["state_changes"]
    assert (change["before"], change["after"]) == ("proposed", "active")
    assert home.json("list")[0]["id"] in change["item"]


def test_a_tools_own_words_stay_out(home, mem):
    starter = (
        "### Set up\nCall Thoth first.\ntags: thoth, init, bootstrap\n### Start-up is slow\ntags: init\n"
    )
    write(home.repo, {".thoth/MEMORY.md": starter})
    write(home.repo / ".thehook/sessions", {"a.md": HEAD + "Here you are:\n## Decisions\n- Cents"})
    write(home.repo / ".thehook/sessions", {"b.md": HEAD + "We mended the kiln."})
    assert len(left(mem.import_from("thoth"), "Thoth's setup")) == 1
    assert left(mem.import_from("thehook"), "remark") == ["a.md"]
    assert by_text(mem).keys() == {"Start-up is slow", "Cents"}
    assert [hit.text for hit in mem.search("kiln")] == ["We mended the kiln."]
