"""The lessons that a tool call's file, command or error sets off."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook, notice_of
from memlib.hosts.replies import Reply
from memlib.memories import triggers
from memlib.store import visits

LESSON_CHARACTERS = 450
NEEDED_BYTES = 3_000  # with less room than this, lessons wait for the next call


def recall(hook: Hook) -> Reply | None:
    if hook.room < NEEDED_BYTES or not triggers.exist(hook.db):
        return None
    from memlib.hosts.actions import action_of
    from memlib.memories.anchors.drift.access import worst_first
    from memlib.recall import lessons

    action = action_of(hook.event)
    output = hook.event.output if hook.event.failed or action.kind == "shell" else ""
    firings = lessons.firings_for(hook.workspace, action, output)
    firings = [each for each in firings if lessons.is_borne_out(each, action.command, hook.event.failed)]
    if not firings:
        return None
    from memlib.memories.irrelevance import firing_note
    from memlib.recall import rivals, wording

    given = visits.told(hook.db, hook.listener, visits.MEMORIES)
    # A pitfall comes back with its error even if the brief gave it.
    pitfalls = {each.memory.id for each in firings if lessons.is_mined(each.memory)}
    if pitfalls:
        given = (given - pitfalls) | visits.told(hook.db, hook.listener, visits.PITFALLS)
    due = [each for each in firings if each.memory.id not in given][: lessons.MAX_LESSONS]
    ids = {each.memory.id for each in due}
    new = hook.tell(visits.MEMORIES, ids)
    if pitfalls:
        new |= hook.tell(visits.PITFALLS, ids & pitfalls)
    for each in firings:  # the gate may have given one before the call
        topic, item = firing_note(each.memory.id, each.situation)
        if each.memory.id in new or not visits.told(hook.db, hook.listener, topic):
            hook.tell(topic, [item])
    if not (due := [each for each in due if each.memory.id in new]):
        return None
    against = rivals.rivals_among(hook.db, [each.memory for each in firings[: 2 * lessons.MAX_LESSONS]])
    judged = worst_first(hook.workspace, [each.memory for each in due])
    text = wording.within(
        hook.room,
        LESSON_CHARACTERS,
        lambda limit: wording.as_advice(
            wording.memory_line(each, limit, rivals=against.get(each.id, ())) for each in judged
        ),
    )
    texts = {each.memory.id: each.memory.text for each in due}
    hook.log(
        "injection",
        "; ".join(f"{each.memory.id}: trigger `{each.trigger}`" for each in due),
        list(texts),
        text,
    )
    return Reply(context=text, notice=notice_of("recalled", texts))
