import hashlib

from support import transcripts as t
from support.transcripts import (
    TALK,
    Shell,
    discover,
    write,
)


def test_gemini_finds_the_folder_in_whatever_was_recorded(tmp_path):
    projects = tmp_path / ".gemini/tmp"
    write(projects / "marked/.project_root", b"/src/marked\n")
    write(projects / "marked/chats/session-1.json", t.gemini_document(TALK))
    write(projects / "marked/chats/session-1.jsonl", t.gemini_records(TALK))
    write(projects / "marked/chats/s1/agent.jsonl", t.gemini_records(TALK, "agent"))
    write(projects / "marked/logs.json", b"[]")
    write(projects.parent / "projects.json", {"projects": {"/src/listed": "listed"}})
    write(projects / "listed/chats/session-2.jsonl", t.gemini_records(TALK, "s2"))
    hashed = projects / hashlib.sha256(b"/src/hashed").hexdigest()
    write(hashed / "chats/session-3.json", t.gemini_document([Shell("cat /src/hashed/lib/a.py")], "s3"))

    assert sorted((each.session, each.cwd, each.parent) for each in discover("gemini", tmp_path)) == [
        ("agent", "/src/marked", "s1"),
        ("s1", "/src/marked", None),
        ("s2", "/src/listed", None),
        ("s3", "/src/hashed", None),
    ]


def test_a_commands_output_loses_its_wrapping(tmp_path):
    wrapped = (
        "<untrusted_context>\nOutput: no rule\nExit Code: 2\nProcess Group PGID: 29\n</untrusted_context>"
    )
    path = write(tmp_path / "session-1.jsonl", t.gemini_records([Shell("make", wrapped)]))

    assert [(turn.output, turn.failed) for turn in t.read("gemini", path).turns] == [("no rule", True)]
