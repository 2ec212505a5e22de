from __future__ import annotations

from typing import Any

import click

from mem_console.app import App
from mem_console.options import command, field_options, id_argument, read_text_argument
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.text import printable
from memlib.memories.model import Memory


@command()
@id_argument()
@click.argument("text", required=False)
@click.option("--if-revision", metavar="REVISION", help="Refuse if another writer has changed it since.")
@field_options
@click.option("--pin/--unpin", default=None, help="Give it to every session, or stop doing so.")
def edit(app: App, memory_id: str, text: str | None, if_revision: str | None, **fields: Any) -> None:
    """Change a memory, keeping the old version in its history.

    With no text and no field, it opens $EDITOR. A field that is given is replaced; "" clears it.
    """
    changes = {name: value for name, value in fields.items() if value not in (None, ())}
    before = app.mem.show(memory_id)
    if text is None and not changes:
        memory = _edit_in_editor(app, before, if_revision or before.revision)
    else:
        memory = app.mem.edit(
            before.id, text and read_text_argument(app, text), if_revision=if_revision, **changes
        )
    if memory.cues and memory.text != before.text and "cues" not in changes:
        app.note(
            f"Its cues were written for the old text: {printable('; '.join(memory.cues))}\n"
            f"To replace them: mem edit {memory.id} --cue TEXT --cue TEXT"
        )
    unchanged = memory.revision == before.revision
    app.emit(
        memory,
        f"{memory.id} is unchanged" if unchanged else f"Edited {memory.id} (revision {memory.revision})",
    )


def _edit_in_editor(app: App, before: Memory, revision: str) -> Memory:
    if (text := click.edit(before.text + "\n", extension=".md", require_save=False)) is None:
        return before
    if not text.strip():
        raise InvalidInputError(
            "the editor left no text, so nothing was changed", "`mem forget` removes a memory."
        )
    try:
        return app.mem.edit(before.id, text, if_revision=revision)
    except MemError:
        app.note(f"Your text was not saved. Here it is:\n{text}")
        raise
