"""The memories about the files that a tool call touched."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook, notice_of
from memlib.code.index.places import index_root
from memlib.hosts.replies import Reply
from memlib.hosts.touched import touched_files
from memlib.store import visits


def note_touched(hook: Hook) -> None:
    hook.workspace.files_at_hand = touched_files(hook.event, index_root(hook.workspace))


def recall(hook: Hook) -> Reply | None:
    workspace = hook.workspace
    if hook.reply.context or not workspace.checkout or not (paths := workspace.files_at_hand):
        return None
    from memlib.memories.anchors.status import is_stale
    from memlib.recall.files import news_about

    hook.tell(visits.PATHS, paths)
    text, memories = news_about(workspace, paths, hook.listener, hook.tell, hook.room)
    if not memories:
        return None
    texts = {memory.id: memory.text for memory in memories}
    hook.log("injection", f"about {', '.join(paths)}", list(texts), text)
    verb = "flagged as stale" if is_stale(memories[0]) else "recalled"
    return Reply(context=text, notice=notice_of(verb, texts))
