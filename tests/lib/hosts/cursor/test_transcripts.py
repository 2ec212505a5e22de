from memlib.hosts.transcripts.readers import reader_for
from support import transcripts as t
from support.transcripts import TALK, discover, family, read, write


def test_cursor_recovers_the_folder_from_its_slug(tmp_path):
    wanted = tmp_path / "my-app/web_ui.v2"
    wanted.mkdir(parents=True)
    (tmp_path / "my/app").mkdir(parents=True)
    slug = "".join(letter if letter.isalnum() else "-" for letter in str(wanted)).strip("-")
    for name in (
        f"{slug}/agent-transcripts/s1/s1",
        f"{slug}/agent-transcripts/s1/subagents/a",
        "gone/agent-transcripts/s2",
    ):
        write(tmp_path / f".cursor/projects/{name}.jsonl", t.cursor_records(TALK))

    found = {each.session: (each.cwd, each.parent) for each in discover("cursor", tmp_path)}
    assert found == {"s1": (str(wanted), None), "a": (str(wanted), "s1"), "s2": (None, None)}
    assert family(reader_for("cursor").of_session("s1", None, {"HOME": str(tmp_path)})) == {
        "s1": None,
        "a": "s1",
    }


def test_cursor_leaves_out_calls_to_mem(tmp_path):
    servers = ("user-mem", "project-0-my-app-mem", "user-other-mem")
    calls = [
        {"type": "tool_use", "name": "CallMcpTool", "input": {"server": name, "toolName": "ask"}}
        for name in servers
    ]
    turns = read(
        "cursor", write(tmp_path / "s.jsonl", [{"role": "assistant", "message": {"content": calls}}])
    ).turns

    assert [turn.tool for turn in turns] == ["mcp__other-mem__ask"]
