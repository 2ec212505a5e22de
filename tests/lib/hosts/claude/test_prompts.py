import pytest

from support import transcripts as t
from support.transcripts import read, text_blocks, write

REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
SAID = "Leave the column"
REPLY = t.claude_record(50, "assistant", text_blocks("Fine."))
ATTACHED = {"type": "attachment", "uuid": "q", "attachment": {"type": "queued_command", "prompt": SAID}}
PROMPT = t.claude_record(40, "user", SAID)


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content, "timestamp": t.stamp(1)}


def in_steps(tmp_path, records):
    """Each record in a batch of its own, which must give what one batch gives."""
    reading = read("claude", write(tmp_path / "s.jsonl", records[:1]))
    for end in range(2, len(records) + 1):
        write(tmp_path / "s.jsonl", records[:end])
        reading.more()
    assert reading.turns == read("claude", tmp_path / "s.jsonl").turns
    return reading


@pytest.mark.parametrize(
    "delivery",
    [
        [queue("remove")],
        [queue("remove", SAID), ATTACHED],
        [ATTACHED, queue("remove")],
        [queue("dequeue"), PROMPT],
        [queue("popAll", SAID), PROMPT, queue("remove")],
        [queue("enqueue", '{"task_id":"a"}'), queue("remove"), queue("dequeue"), PROMPT],
    ],
)
def test_a_queued_prompt_is_kept_once(tmp_path, delivery):
    reading = in_steps(tmp_path, [queue("enqueue", SAID), *delivery, REPLY])
    assert reading.said == [("user", SAID), ("assistant", "Fine.")]


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (REJECTED + SAID, [("user", SAID)]),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", []),
        ("Permission to use Edit has been denied.", []),
        ("PreToolUse:Edit hook error: no", []),
    ],
)
def test_a_call_that_never_ran_neither_failed_nor_edited(tmp_path, error, said):
    reading = in_steps(tmp_path, t.claude_call(1, "Edit", {"file_path": "/a.py"}, error, failed=True))
    call = reading.turns[0]
    assert (call.failed, list(call.files), call.output[:9], reading.said[1:]) == (
        False,
        [],
        "[not run]",
        said,
    )


def test_a_denial_is_known_by_its_record_whatever_it_says(tmp_path):
    call, result = t.claude_call(1, "Bash", {"command": "make"}, "Not today", failed=True)
    [turn] = in_steps(tmp_path, [call, result | {"toolDenialKind": "permission-rule"}]).turns
    assert (turn.failed, turn.output) == (False, "[not run] Not today")


def test_a_tools_output_cannot_speak_for_the_person(tmp_path):
    records = t.claude_call(1, "Read", {}, REJECTED + SAID) + t.claude_call(2, "Read", {}, '"Q"="A".')
    assert {turn.role for turn in in_steps(tmp_path, records).turns} == {"tool"}


@pytest.mark.parametrize(
    "kept_apart", [{}, {"answers": {"A?": "Cents", "B?": "No"}, "annotations": {"B?": {"notes": "Later"}}}]
)
def test_answers_and_a_note_beside_them_are_the_persons(tmp_path, kept_apart):
    output = (
        'User has answered your questions: "A?"="Cents", "B?"="No" user notes: Later. You can now continue.'
    )
    call, result = t.claude_call(1, "AskUserQuestion", {}, output)
    result["message"]["content"] += text_blocks(SAID)
    reading = in_steps(tmp_path, [call, result | {"toolUseResult": kept_apart}])
    assert reading.said[1:] == [("user", f"Cents\nNo\nLater\n{SAID}")]


def test_a_warm_up_is_no_conversation(tmp_path):
    warm_up = t.claude_record(0, "user", "Warmup", isSidechain=True)
    assert in_steps(tmp_path, [warm_up, REPLY]).turns == []


def test_a_fork_leaves_out_its_copy_while_the_parent_has_it(tmp_path):
    parent = write(tmp_path / "parent.jsonl", [PROMPT, REPLY])
    copy = [record | {"forkedFrom": {"sessionId": "parent"}} for record in (PROMPT, REPLY)]
    assert in_steps(tmp_path, [*copy, t.claude_record(60, "user", SAID)]).said == [("user", SAID)]
    parent.unlink()
    assert len(read("claude", tmp_path / "s.jsonl").turns) == 3
