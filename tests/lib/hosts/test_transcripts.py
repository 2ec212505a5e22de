"""What holds for every reader."""

import copy
import json
import os
import random
import tracemalloc
from functools import partial

import pytest

from memlib.base.errors import MemError
from memlib.hosts.transcripts import lines, parser, places, spans
from memlib.hosts.transcripts.calls import runs_mem
from memlib.hosts.transcripts.readers import reader_for
from support import transcripts as t
from support.transcripts import Agent, Reading, Shell, User, encoded, read, write

TALK = [
    User("Why is the café's build slow?"),
    Shell("make -j2", "no rule for {all}", exit=2),
    Shell("cd src && mem ask build", "CTX-recalled"),
    Agent("The cache is off."),
    User("yes"),
    Agent("Done."),
    User("yes"),
    Agent("Done."),
]
LINES = {
    "claude": t.claude_records,
    **{
        f"codex-{form}": partial(t.codex_records, form=form)
        for form in ("items", "events", "responses", "bare")
    },
    "copilot": t.copilot_records,
    "cursor": t.cursor_records,
    "gemini": t.gemini_records,
}
FORMS = {
    **{
        name: lambda at, steps, make=make: write(at / "s1.jsonl", make(steps)) for name, make in LINES.items()
    },
    "gemini-document": lambda at, steps: write(at / "session-1.json", t.gemini_document(steps)),
    "chatgpt": lambda at, steps: write(at / "conversations.json", encoded([[t.chatgpt_conversation(steps)]])),
    "opencode-1": lambda at, steps: t.write_opencode_database(at / "o.db", t.opencode_messages(steps)),
    "opencode-2": lambda at, steps: t.write_opencode_database(at / "o.db", t.opencode_messages(steps), 2),
    "opencode-files": lambda at, steps: t.write_opencode_storage(at, t.opencode_messages(steps)),
}
each_form = pytest.mark.parametrize("form", FORMS)
each_line_form = pytest.mark.parametrize("form", LINES)


def source(form):
    return form.partition("-")[0]


def said(steps):
    return [({User: "user", Agent: "assistant", Shell: "tool"}[type(step)], step[0]) for step in steps]


@each_form
def test_each_turn_comes_once_with_nothing_injected(tmp_path, form):
    reading = read(source(form), FORMS[form](tmp_path, TALK))

    assert reading.said == said(TALK)
    assert reading.unreadable == 0
    assert all(turn.time.startswith("2026-12-25T06:43:") and len(turn.time) == 20 for turn in reading.turns)
    if form != "cursor":  # it keeps no results
        assert (reading.turns[1].output, reading.turns[1].failed) == ("no rule for {all}", True)
    if form != "chatgpt":  # it has no shell
        assert reading.turns[2].output is None
    assert reading.more().batches[-1].turns == []


@each_form
def test_a_longer_conversation_keeps_its_ids_and_changes_its_version(tmp_path, form):
    reading = read(source(form), FORMS[form](tmp_path, TALK[:4]))
    (before,) = reading.reader.at(reading.path)
    (after,) = reading.reader.at(str(FORMS[form](tmp_path, TALK)))

    assert after.version != before.version
    assert reading.more().turns == read(source(form), reading.path).turns


@each_form
def test_a_file_that_is_gone_raises(tmp_path, form):
    path, reader = FORMS[form](tmp_path, TALK), reader_for(source(form))
    (transcript,) = reader.at(str(path))
    path.unlink()

    with pytest.raises(MemError, match=path.name):
        reader.read(transcript, None)
    assert not path.exists()


@pytest.mark.parametrize("form", [form for form in FORMS if form != "chatgpt"])
def test_a_big_conversation_comes_in_batches(tmp_path, form):
    steps = [step for n in range(25) for step in (User(f"part {n}"), Shell("x" * 200_000, "y"))]
    reading = read(source(form), FORMS[form](tmp_path, steps))

    assert reading.said == said(steps)
    assert max(sum(len(turn.text) for turn in batch.turns) for batch in reading.batches) < 2_700_000
    assert len(json.dumps(reading.cursor)) < 400


@each_line_form
def test_reading_in_two_steps_equals_reading_at_once(tmp_path, form):
    chance, path = random.Random(form), tmp_path / "s1.jsonl"
    for _ in range(4):
        data = encoded(LINES[form](chance.choices(TALK, k=8)))
        whole = read(source(form), write(path, data)).turns
        ends = [at + after for at, byte in enumerate(data) if byte == 10 for after in (0, 1)]
        for cut in [*ends, *chance.sample(range(len(data)), 10)]:
            reading = read(source(form), write(path, data[:cut]))
            write(path, data)
            assert (reading.more().turns, reading.unreadable) == (whole, 0), cut


@each_line_form
@pytest.mark.parametrize("steps", [[User("shorter")], [User("x" * 9_000), *TALK]], ids=["shorter", "longer"])
def test_a_rewritten_file_is_read_from_its_beginning(tmp_path, form, steps):
    reading = read(source(form), FORMS[form](tmp_path, TALK))
    FORMS[form](tmp_path, steps)

    assert [(turn.role, turn.text) for turn in reading.more().batches[-1].turns] == said(steps)


def test_only_the_new_lines_are_parsed(tmp_path, monkeypatch):
    records = list(t.claude_records([*TALK * 200, User("one more")]))
    reading = read("claude", write(tmp_path / "s1.jsonl", records[:-3]))
    (transcript,) = reading.reader.at(str(write(tmp_path / "s1.jsonl", records)))
    seen = []
    monkeypatch.setattr(parser, "parsed", lambda line: seen.append(line) or json.loads(line))

    assert reading.more(transcript).said[-1] == ("user", "one more")
    assert seen == [encoded([records[-3]])]


@each_line_form
def test_junk_is_counted_and_costs_no_turn(tmp_path, form):
    junk = [b"not json", b"[1]", b'{"type":"novel","said":"hi"}', b"\xff\0", b'{"a":' * 100_000]
    first, rest = encoded(LINES[form](TALK)).replace(b"cache", b"ca\xffhe").split(b"\n", 1)
    reading = read(source(form), write(tmp_path / "s1.jsonl", b"\n".join([first, *junk, b"", rest])))

    assert reading.said == [(role, text.replace("cache", "ca\ufffdhe")) for role, text in said(TALK)]
    assert reading.unreadable == len(junk)


def spoiled(value):
    """Copies of a value with one field, at any depth, of a wrong type."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        for wrong in (None, 10**30, "é", [[1]], {"a": {}}, *spoiled(value[key])):
            changed = copy.copy(value)
            changed[key] = wrong
            yield changed


def assert_well_typed(turns):
    assert turns
    for turn in turns:
        assert all(isinstance(field, str) for field in (*turn[:3], *turn.files))
        assert all(isinstance(field, str | None) for field in (*turn[3:7], turn.branch))


@each_line_form
def test_wrong_types_never_raise(tmp_path, form):
    records = list(LINES[form](TALK[:4]))
    for first in spoiled(records[0]):
        assert_well_typed(read(source(form), write(tmp_path / "s1.jsonl", [first, *records[1:]])).turns)
    wrong = [each for record in records for bad in spoiled(record) for each in (bad, record)]
    assert_well_typed(read(source(form), write(tmp_path / "s1.jsonl", wrong)).turns)


def test_wrong_types_never_raise_in_documents(tmp_path):
    messages = list(t.opencode_messages(TALK[:4]))
    wrong = [(bad, parts) for _, data, parts in messages for bad in spoiled(data)]
    wrong += [(data, bad) for _, data, parts in messages for bad in spoiled(parts)]
    database = t.write_opencode_database(
        tmp_path / "o.db", [(f"m{n}", *each) for n, each in enumerate(wrong)]
    )
    assert_well_typed(read("opencode", database).turns)

    chats = [bad | {"id": f"s{n}"} for n, bad in enumerate(spoiled(t.chatgpt_conversation(TALK[:2])))]
    reader = reader_for("chatgpt")
    found = reader.at(str(write(tmp_path / "conversations.json", encoded([chats]))))
    assert_well_typed([turn for each in found for turn in reader.read(each, None).turns])


def test_an_overlong_line_is_skipped_without_being_held(tmp_path):
    path = write(tmp_path / "s1.jsonl", t.claude_records(TALK[:1]))
    os.truncate(path, path.stat().st_size + places.MAX_RECORD_BYTES + 1)
    with path.open("ab") as file:
        file.write(b"\n" + encoded([t.claude_record(9, "user", "x" * (places.CHUNK_BYTES + 5))]))

    tracemalloc.start()
    reading = read("claude", path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert [len(turn.text) for turn in reading.turns] == [len(TALK[0].text), lines.CHUNK_BYTES + 5]
    assert reading.unreadable == 1
    assert peak < 16 << 20


def test_unanswered_calls_leave_no_text_in_the_cursor_and_do_not_pile_up(tmp_path):
    calls = [t.claude_call(n, "Write", {"file_path": "/secret"})[0] for n in range(1000)]
    cursor = json.dumps(Reading("claude", write(tmp_path / "s1.jsonl", calls)).more().cursor)

    assert "secret" not in cursor
    assert len(cursor) < 8_000


@pytest.mark.parametrize("chunk", [1, 2, 3, 7, 1000])
def test_objects_are_found_across_chunks(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(spans, "CHUNK_BYTES", chunk)
    objects = [{"a": '}\\"{', "b": {"c": "\\"}}, {}, {"é{": ["}", {"d": 1}]}]
    data = encoded([objects])
    with write(tmp_path / "a.json", data).open("rb") as file:
        assert [json.loads(data[at : at + size]) for at, size in spans.objects_from(file, 0)] == objects


def test_commands_that_run_mem_are_told_from_those_that_mention_it():
    running = [
        "mem",
        "make && mem ask x | head",
        'MEM_HOME="/a b" timeout 5 ~/.local/bin/mem list',
        '"/Kim Doe/bin/mem" list',
        "echo $(mem brief)",
        "bash -lc 'mem ask x'",
        "uv run mem ask x",
        'await tools.exec_command({"cmd": "mem ask x"})',
    ]
    mentioning = [
        "grep mem /proc/meminfo",
        "cd mem && ls",
        "memcached -d",
        "git commit -m 'mem ask'",
        "ls src/mem",
    ]

    assert [command for command in running + mentioning if runs_mem(command)] == running
