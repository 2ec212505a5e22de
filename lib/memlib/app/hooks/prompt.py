"""The memories that a prompt needs."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook, notice_of
from memlib.hosts.replies import Reply
from memlib.recall.prompts import parts_of
from memlib.store import visits

MIN_ROOM = 2_000  # bytes; an owed brief or long mail may leave fewer


def recall(hook: Hook) -> Reply | None:
    if hook.room < MIN_ROOM or not parts_of(hook.event.prompt):
        return None
    from memlib.memories.irrelevance import firing_note
    from memlib.recall import injection

    touched = visits.told(hook.db, hook.session, visits.PATHS)
    given = visits.told(hook.db, hook.listener, visits.MEMORIES)
    is_follow_up = not hook.tell(visits.BEGUN, ["a subject"])
    picks = injection.pick_memories(
        hook.workspace, hook.event.prompt, touched, given, is_follow_up=is_follow_up
    )
    unseen = hook.tell(visits.MEMORIES, [pick.memory.id for pick in picks])
    if not (picks := [pick for pick in picks if pick.memory.id in unseen]):
        return None
    situation = injection.situation_in(hook.event.prompt)
    for topic, item in (firing_note(pick.memory.id, situation) for pick in picks):
        hook.tell(topic, [item])
    text = injection.injected_text(hook.workspace, picks, hook.room)
    texts = {pick.memory.id: pick.memory.text for pick in picks}
    hook.log("injection", "; ".join(pick.reason for pick in picks), list(texts), text)
    return Reply(context=text, notice=notice_of("recalled", texts))
