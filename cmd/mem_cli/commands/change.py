from __future__ import annotations

from collections.abc import Iterator

import click

from mem_console.app import App
from mem_console.options import command, id_argument, session_option, words
from memlib.base.errors import InvalidInputError
from memlib.base.text import count, printable
from memlib.history import silenced
from memlib.memories.by_session import Undone
from memlib.memories.model import LINK_KINDS, SIGNALS, Memory, Purged
from memlib.memories.scopes import scope_labels


def _known(app: App, ids: tuple[str, ...]) -> list[str]:
    """Check every id before any memory is changed."""
    from memlib.facts.reads import with_id

    for each in ids:
        if fact := with_id(app.workspace.db, each):
            cure = f"If it is over: mem kg invalidate {fact.id}. If it never held: mem kg remove {fact.id}"
            raise InvalidInputError(f"{fact.id} is in facts, not in memories", cure)
    return [app.mem.show(each).id for each in ids]


def _one_or_all(results: list[object]) -> object:
    return results[0] if len(results) == 1 else results


@command()
@id_argument("ids", "ID…", nargs=-1)
@session_option("Undo what a session saved and changed; with no id, the latest here.")
@click.option("--purge", is_flag=True, help="Erase it and its history for good.")
def forget(app: App, ids: tuple[str, ...], session: str | None, purge: bool) -> None:
    """Take memories out of recall; `mem restore` undoes it."""
    if bool(ids) == bool(session) or (session and purge):
        raise click.UsageError("Give either ids, with --purge if you wish, or --session.")
    if session:
        undone = app.mem.forget_session(session)
        app.emit(undone, lambda: _undo_report(undone))
        return
    known = _known(app, ids)
    if purge:
        purged = app.mem.purge(*known)
        app.emit(_one_or_all([*purged]), lambda: _purge_report(purged))
    else:
        listed = " ".join(known)
        app.emit(
            _one_or_all([app.mem.forget(each) for each in known]),
            f"Forgot {listed}. To undo: mem restore {listed}",
        )


def _undo_report(undone: Undone) -> Iterator[str]:
    parts = {
        "Forgot": undone.forgotten,
        "Put back as they were": undone.reverted,
        "Left, as others have changed them since": undone.kept,
    }
    lines = [f"{label}: {' '.join(ids)}" for label, ids in parts.items() if ids]
    yield from lines or [f"There is nothing to undo in {printable(undone.session)}"]


def _purge_report(purged: list[Purged]) -> Iterator[str]:
    yield f"Purged {' '.join(each.id for each in purged)}"
    holders = sorted({path for each in purged for path in each.backups})
    yield (
        "These backups still hold the text; delete them to be rid of it:"
        if holders
        else "No backup holds the text."
    )
    yield from (f"  {printable(path)}" for path in holders)


@command()
@id_argument("ids", "ID…", nargs=-1, required=True)
@click.option("--revision", metavar="REVISION", help="Go back to this revision, which `mem history` lists.")
def restore(app: App, ids: tuple[str, ...], revision: str | None) -> None:
    """Bring back forgotten, superseded or quarantined memories, or undo an edit."""
    if revision is not None and len(ids) > 1:
        raise click.UsageError("--revision goes with one id.")
    before = [app.mem.show(each) for each in _known(app, ids)]
    after = [app.mem.restore(each.id, revision=revision) for each in before]
    app.emit(_one_or_all([*after]), lambda: _restore_report(before, after, revision))


def _restore_report(before: list[Memory], after: list[Memory], revision: str | None) -> Iterator[str]:
    changed = {old.id: old for old, new in zip(before, after, strict=True) if old.revision != new.revision}
    if revision is None:
        if changed:
            yield f"Restored {' '.join(changed)}"
        for each in after:
            if each.id not in changed:
                yield f"{each.id} is active already. To undo an edit: mem restore {each.id} --revision REVISION"
        return
    [old], [new] = before, after
    if changed:
        yield f"Restored {new.id}. To undo: mem restore {new.id} --revision {old.revision}"
    else:
        yield f"{new.id} is already as it was then"
    if new.state == "proposed":
        yield f"It waits for `mem confirm {new.id}`"


@command()
@id_argument()
@click.option(
    "--to",
    required=True,
    metavar="SCOPE",
    shell_complete=words("user", "repo", "space:"),
    help="user, repo, space:NAME, repo:ID or a repository's folder.",
)
@click.option("--if-revision", metavar="REVISION", help="Refuse if another writer has changed it since.")
def move(app: App, memory_id: str, to: str, if_revision: str | None) -> None:
    """Move a memory to another scope or repository."""
    memory = app.mem.move(memory_id, to, if_revision=if_revision)
    app.emit(memory, f"Moved {memory.id} to {scope_labels(app.workspace)[memory.scope]}")


@command()
@id_argument()
@id_argument("other", "OTHER")
@click.option(
    "--kind", default="related", shell_complete=words(*LINK_KINDS), help=f"One of: {', '.join(LINK_KINDS)}."
)
@click.option("--remove", is_flag=True, help="Remove the link.")
def link(app: App, memory_id: str, other: str, kind: str, remove: bool) -> None:
    """Link one memory to another.

    It reads "ID supersedes OTHER", and that kind takes OTHER out of recall.
    """
    made = app.mem.link(memory_id, other, kind, remove=remove)
    app.emit(made, f"{'Unlinked' if remove else 'Linked'}: {made.from_} {made.kind} {made.to}")


@command()
@id_argument()
@click.argument("signal", type=click.Choice(SIGNALS, case_sensitive=False))
@click.option("--here", metavar="TEXT", help="The prompt, file or command. Default: where it last came up.")
def feedback(app: App, memory_id: str, signal: str, here: str | None) -> None:
    """Say that a memory proved right, wrong or irrelevant.

    weak-down counts a quarter of down. irrelevant leaves the confidence alone, and keeps the memory out of
    situations like this one; up with --here lets it back in. For a commit or a turn that mem quoted, any signal
    but up silences it, and up undoes that.
    """
    if silenced.passage_id(app.workspace, memory_id):
        done = app.mem.silence(memory_id, undo=signal == "up")
        app.emit(done, silenced.describe(done))
        return
    memory = app.mem.feedback(memory_id, signal, here=here)
    standing = f"confidence {memory.confidence:.2f}, from {count(memory.evidence, 'signal')}"
    if memory.state == "quarantined":
        reply = f"{memory.id} is quarantined, with {standing}. To undo: mem restore {memory.id}"
    elif signal == "irrelevant":
        reply = f"{memory.id} will stay out of situations like that one. It keeps {standing}"
    else:
        reply = f"{memory.id} now has {standing}"
    app.emit(memory, reply)
