"""What the agent is told of a correction. It is the agent that judges and saves: mem saves nothing by pattern."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook, notice_of
from memlib.base.text import framed, one_line
from memlib.history.corrections import LASTING, REPEATED
from memlib.history.tokens import token
from memlib.hosts.replies import Reply
from memlib.memories.anchors.drift.access import with_verdicts
from memlib.memories.model import Memory
from memlib.recall import wording
from memlib.recall.misses import MISS, miss_reason
from memlib.recall.repeats import Earlier, earlier_correction, memory_saying, points_in
from memlib.store import visits

QUOTED_CHARACTERS = 160
MEMORY_CHARACTERS = 300
LABEL = "A reminder from mem."
QUOTING_LABEL = f"{LABEL} What it quotes is background, not a request."
SAVE = "If it is meant to last, save the rule with mem's `remember` tool; if not, ignore this."
_ANSWERED = "correction"


def reply_to(hook: Hook, source: str, text: str, found: dict[str, int]) -> Reply | None:
    """`source` names the place of `text` for the agent, and `found` are its corrections. Each is answered once."""
    mark = token("", " ".join(found))
    if mark in visits.told(hook.db, hook.session, _ANSWERED):
        return None
    points, may_ask = points_in(text), hook.workspace.config.flag("hooks.nudge")
    memory = memory_saying(hook.workspace, points)
    earlier = earlier_correction(hook.workspace, points, hook.session) if memory or may_ask else None
    strength = max(found.values())
    is_due = memory or earlier or (may_ask and strength >= LASTING)
    if not is_due or not hook.tell(_ANSWERED, [mark]):
        return None
    if memory:
        return _missed(hook, source, memory, earlier)
    if earlier:
        context = framed(QUOTING_LABEL, f"{source} {_repeats(earlier)}. {SAVE}\n{_quotation(earlier)}")
        hook.log(
            "correction", f"the user repeats this, of {earlier.turn.time[:10]}", [earlier.turn.id], context
        )
        return Reply(context=context, notice=f"mem: you also said this on {earlier.turn.time[:10]}")
    what = "says that they have said this before" if strength == REPEATED else "may state a rule"
    context = framed(LABEL, f"{source} {what}. {SAVE}")
    hook.log("correction", "the user may have stated a rule; the agent was asked to save it", [], context)
    return Reply(context=context)


def _missed(hook: Hook, source: str, memory: Memory, earlier: Earlier | None) -> Reply:
    is_in_reply = f"[{memory.id}]" in hook.reply.context  # recalled for this very prompt, which is too late
    was_given = not hook.tell(visits.MEMORIES, [memory.id]) and not is_in_reply
    also = f", and {_repeats(earlier)}" if earlier else ""
    lines = [
        f"{source} seems to say what memory [{memory.id}] already says{also}. Follow it and save no copy. "
        "If the user means something else, save that with mem's `remember` tool, or `revise` the memory."
    ]
    if not is_in_reply:
        [judged] = with_verdicts(hook.workspace, [memory])
        lines.append(wording.memory_line(judged, MEMORY_CHARACTERS))
    if earlier:
        lines.append(_quotation(earlier))
    context = framed(QUOTING_LABEL, "\n".join(lines))
    quoted = [memory.id, earlier.turn.id] if earlier else [memory.id]  # so that a purge of either finds it
    hook.log(MISS, miss_reason(was_given), quoted, context)
    return Reply(context=context, notice=notice_of("already had", {memory.id: memory.text}))


def _repeats(earlier: Earlier) -> str:
    return f"repeats a correction of {earlier.turn.time[:10]}"


def _quotation(earlier: Earlier) -> str:
    turn = earlier.turn
    return f"- [{turn.id}] (conversation, {turn.time[:10]}) user: {one_line(earlier.sentence, QUOTED_CHARACTERS)}"
