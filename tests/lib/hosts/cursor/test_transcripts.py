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


def test_cursors_own_tools_are_the_same_through_a_dynamic_call(tmp_path):
    def turns(name, calls):
        content = [{"type": "tool_use", **call} for call in calls]
        path = write(tmp_path / name, [{"role": "assistant", "message": {"content": content}}])
        return [(turn.tool, turn.text, list(turn.files)) for turn in read("cursor", path).turns]

    calls = {"Shell": {"command": "make test"}, "Delete": {"path": "/app/old.py"}}
    plain = [{"name": name, "input": given} for name, given in calls.items()]
    dynamic = [
        {"name": "CallDynamicTool", "input": {"namespace": "cursor", "toolName": name, "arguments": given}}
        for name, given in calls.items()
    ]

    shell, delete = turns("dynamic.jsonl", dynamic)
    assert [shell, delete] == turns("plain.jsonl", plain)
    assert (shell[1], delete[2]) == ("make test", ["/app/old.py"])
