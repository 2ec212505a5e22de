from contextlib import closing

from memlib.hosts.transcripts.types import RawTurn
from memlib.sessions import archive
from memlib.upkeep.distill import tables
from support import transcripts as t
from support.home import workspace_in


def test_a_sync_repairs_what_an_earlier_reader_archived(home, mem):
    notice, rejection = (
        "Operation stopped by hook: no",
        "The user doesn't want to proceed. The user said:\nUse polars",
    )
    records = [
        t.claude_record(0, "user", notice, str(home.repo)),
        *t.claude_call(1, "Bash", {"command": "pip install"}, rejection, failed=True),
        t.claude_record(2, "assistant", "Understood, quokka."),
    ]
    t.write(home.root / ".claude/projects/p/s1.jsonl", records)
    archived = [
        RawTurn("dropped", "assistant", "The host lost this."),
        RawTurn("user-0", "user", notice),
        RawTurn("toolu_1", "tool", "pip install", tool="Bash", failed=True),
        RawTurn("assistant-2", "assistant", "Understood, quokka."),
    ]
    heading = archive.Heading("claude", "s1", mem.add("seed").scope)
    with closing(workspace_in()) as workspace:
        db = workspace.db
        archive.store(db, archive.prepare(workspace, heading, archived, t.stamp(0)))
        tables.advance(db, 1, len(archived))

        assert [mem.session_sync().turns for _ in range(2)] == [1, 0]
        assert tables.progress_of(db, 1).through == db.value("SELECT max(n) FROM turns")
        db.run("INSERT INTO turns_fts (turns_fts, rank) VALUES ('integrity-check', 1)")
    turns = list(mem.session_transcript("s1"))
    assert [turn.text for turn in turns] == [
        "The host lost this.",
        "pip install",
        "Use polars",
        "Understood, quokka.",
    ]
    assert not any(turn.failed for turn in turns)
    assert [(each.title, each.turns) for each in mem.session_list()] == [("Use polars", 4)]
    assert [hit.text for hit in mem.search("quokka")] == ["Understood, quokka."]
