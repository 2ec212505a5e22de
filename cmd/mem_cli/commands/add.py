from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command, complete_id, field_options, read_text_argument, words
from memlib.base.text import printable
from memlib.memories.model import Saved
from memlib.memories.scopes import scope_labels
from memlib.recall.instructed import InstructionFiles


@command()
@click.argument("text", nargs=-1, required=True)
@click.option("--scope", shell_complete=words("user", "repo", "space:"), help="user, repo or space:NAME.")
@field_options
@click.option(
    "--supersedes",
    multiple=True,
    metavar="ID",
    shell_complete=complete_id,
    help="A memory that this replaces.",
)
@click.option("--pin", is_flag=True, help="Give it to every session.")
@click.option(
    "--sections",
    is_flag=True,
    help="Split Markdown with Summary, Conventions, Decisions and Gotchas headings into memories.",
)
def add(app: App, text: tuple[str, ...], sections: bool, **fields: Any) -> None:
    """Save a memory.

    It goes to the active space, or else to this repository. With - the text is read from standard input.
    """
    if sections and any([fields.pop("kind"), fields.pop("supersedes"), fields.pop("cues")]):
        raise click.UsageError(
            "--sections saves several memories, so it takes no --kind or --supersedes, nor a --cue."
        )
    given = read_text_argument(app, " ".join(text))
    if sections:
        each = app.mem.add_sections(given, **fields)
        app.emit(each, lambda: (line for saved in each for line in _reply(app, saved)))
    else:
        saved = app.mem.add(given, **fields)
        app.emit(saved, lambda: _reply(app, saved))


def _reply(app: App, saved: Saved) -> Iterator[str]:
    scope = printable(scope_labels(app.workspace)[saved.scope])
    yield f"{'Already saved as' if saved.existing else 'Saved'} {render.styled(app, saved.id, 'name')} in {scope}"
    if saved.state == "proposed":
        yield f"It skips tests or checks, so it is only proposed. To approve it: mem confirm {saved.id}"
    checkout = app.workspace.checkout
    if saved.branch and checkout and saved.branch != checkout.branch():
        yield f"It applies only on the branch {printable(saved.branch)}, which is not checked out here."
    if path := InstructionFiles(app.workspace).saying(saved):
        yield f"{printable(path)} says so already. Agents that read it are not told twice."
    if saved.similar:
        yield f"It is close to these. To replace one: mem link {saved.id} ID --kind supersedes"
        heads = [
            (near.id, "says otherwise" if near.opposed else f"{near.similarity:.0%}")
            for near in saved.similar
        ]
        yield from render.entries(app, heads, [(near.text, ()) for near in saved.similar], 2)
