import json
import shutil
import zipfile

import pytest

from memlib.base.errors import MemError
from memlib.hosts.transcripts.readers import reader_for
from support import transcripts as t
from support.transcripts import TALK, Agent, Reading, User, encoded, read, write


def test_chatgpt_follows_the_current_branch(tmp_path):
    chat = t.chatgpt_conversation([User("Which?"), Agent("This one.\ue200cite\ue202turn0\ue201")])
    replaced = {
        "author": {"role": "assistant"},
        "content": {"parts": ["That one."]},
        "create_time": t.START + 9,
    }
    chat["mapping"]["other"] = {"parent": "n2", "message": replaced}
    chat["mapping"]["n-1"]["parent"] = "n2"  # a cycle

    assert read("chatgpt", write(tmp_path / "a.json", encoded([[chat]]))).said[1:] == [
        ("assistant", "This one.")
    ]
    del chat["current_node"]
    assert read("chatgpt", write(tmp_path / "b.json", encoded([[chat]]))).said[1:] == [
        ("assistant", "That one.")
    ]


@pytest.mark.parametrize("name", ["export", "export.zip"])
def test_chatgpt_reads_every_part_of_an_export_in_any_order(tmp_path, name):
    parts = {"user.json": b'{"id": "me"}'}
    for part, sessions in enumerate(("ab", "cd")):
        chats = [t.chatgpt_conversation([User(f"é {session}")], session) for session in sessions]
        parts[f"conversations-00{part}.json"] = encoded([chats])
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file, data in parts.items():
            archive.write(write(tmp_path / "export" / file, data), f"export/{file}")
    found = list(reader_for("chatgpt").at(str(tmp_path / name)))

    fresh = type(reader_for("chatgpt"))()
    assert [fresh.read(each, None).turns[0].text for each in reversed(found)] == ["é d", "é c", "é b", "é a"]
    assert {(each.title, each.modified) for each in found} == {("A chat", t.START)}


@pytest.mark.parametrize("name", ["portal", "portal.zip"])
def test_the_privacy_portals_export_is_read_packed_or_half_unpacked(home, mem, name):
    folder = home.root / "portal" / "User Online Activity"
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "Files_1-files-0001.zip", "w") as archive:
        archive.writestr("photo.png", "")
    with pytest.raises(MemError, match="no conversation"):
        mem.session_import(shutil.make_archive(home.root / "files", "zip", folder.parent))

    for part in "12":
        with zipfile.ZipFile(folder / f"Conversations_1-chatgpt-000{part}.zip", "w") as archive:
            archive.writestr(
                "conversations.json", encoded([[t.chatgpt_conversation([User("Which?")], part)]])
            )
    shutil.make_archive(home.root / "portal", "zip", folder.parent)
    done = mem.session_import(home.root / name, source="chatgpt")
    assert (done.sessions, done.turns, done.unread) == (2, 2, [])


def test_a_damaged_chatgpt_export_gives_what_it_can_and_says_so(tmp_path):
    chats = json.dumps([t.chatgpt_conversation(TALK, session) for session in "ab"]).encode()
    reader = reader_for("chatgpt")
    batches = [reader.read(each, None) for each in reader.at(str(write(tmp_path / "cut.json", chats[:-50])))]

    assert [(len(batch.turns), batch.unreadable) for batch in batches] == [(3, 0), (0, 1)]
    with pytest.raises(MemError, match=r"cut\.zip"):
        Reading("chatgpt", write(tmp_path / "cut.zip", b"PK\3\4 and no more")).more()


def test_chatgpts_markup_leaves_only_the_words(tmp_path):
    reply = '\ue203In \ue200entity\ue202["city","Bonn",0]\ue201.\ue204\ue200navlist\ue202turn0\ue201'
    path = write(tmp_path / "a.json", encoded([[t.chatgpt_conversation([t.Agent(reply)])]]))
    assert read("chatgpt", path).said == [("assistant", "In Bonn.")]
