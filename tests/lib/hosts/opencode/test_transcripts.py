import pytest

from memlib.base.errors import MemError
from memlib.hosts.transcripts.readers import reader_for
from support import transcripts as t
from support.transcripts import CWD, TALK, Shell, User, discover, family, read, text_blocks, write


def test_opencode_has_one_of_a_session_that_was_migrated_twice(tmp_path):
    data, reader = tmp_path / "data/opencode", reader_for("opencode")
    reading = read("opencode", t.write_opencode_storage(data / "storage", t.opencode_messages(TALK)))
    t.write_opencode_storage(data / "storage", t.opencode_messages(TALK), session="unmigrated")
    for version, steps in ((1, TALK), (2, [*TALK, User("And now?")])):
        t.write_opencode_database(data / "opencode.db", t.opencode_messages(steps), version)
        found = discover("opencode", tmp_path, XDG_DATA_HOME=data.parent)
        assert [(each.session, each.cwd) for each in found] == [("s1", CWD), ("unmigrated", CWD)]
        assert len(reading.more(found[0]).turns) == len(steps)
    assert list(reader.at(str(data))) == found


def test_opencode_finds_subagents_in_the_named_database_past_a_broken_one(tmp_path):
    path, reader = tmp_path / "elsewhere.db", reader_for("opencode")
    sessions = {"s1": None, "child": "s1", "grandchild": "child"}
    for session, parent in (sessions | {"other": None}).items():
        t.write_opencode_database(path, t.opencode_messages(TALK), 2, session, parent)
    write(tmp_path / ".local/share/opencode/opencode.db", b"junk" * 100)
    before = path.read_bytes()

    found = list(reader.of_session("s1", None, {"HOME": str(tmp_path), "OPENCODE_DB": str(path)}))
    assert family(found) == sessions
    assert all(reader.read(each, None).turns[0].speaker == (each.parent and "agent") for each in found)
    *good, broken = discover("opencode", tmp_path, OPENCODE_DB=path)
    assert len(good) == 4
    with pytest.raises(MemError, match="not a database"):
        reader.read(broken, None)
    assert path.read_bytes() == before


@pytest.mark.parametrize("version", [1, 2])
def test_opencode_reads_a_reply_again_until_it_is_complete(tmp_path, version):
    steps = [User("Build it"), Shell("make", "built"), User("queued"), User("queued too")]
    running = list(t.opencode_messages(steps))
    del running[1][1]["time"]["completed"]
    running[1][2][0]["state"] = {"status": "running", "input": {"command": "make"}}
    reading = read("opencode", t.write_opencode_database(tmp_path / "o.db", running, version))
    assert (reading.turns[1].text, reading.turns[1].output) == ("make", None)

    t.write_opencode_database(tmp_path / "o.db", t.opencode_messages(steps), version, updated=1)
    assert [turn.output for turn in reading.more().turns] == [None, "built", None, None]
    assert "Build it" not in [turn.text for turn in reading.batches[-1].turns]


def test_opencode_summaries_patches_and_own_tools(tmp_path):
    def tool(name, given):
        return {
            "type": "tool",
            "tool": name,
            "callID": name,
            "state": {"status": "completed", "input": given},
        }

    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"
    calls = [
        tool("mem_recall", {}),
        tool("execute", {"code": "tools.mem.show({})"}),
        tool("apply_patch", {"patchText": patch}),
    ]
    messages = [
        ("m1", {"role": "assistant"}, calls),
        ("m2", {"role": "assistant", "summary": True}, text_blocks("So far")),
    ]
    reading = read("opencode", t.write_opencode_database(tmp_path / "o.db", messages))

    assert reading.said == [("tool", patch), ("summary", "So far")]
    assert reading.turns[0].files == ["a.py"]
