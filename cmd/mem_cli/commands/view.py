from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Unpack

import click

from mem_console import render
from mem_console.app import App
from mem_console.drift import drift_lines
from mem_console.options import command, filter_options, id_argument
from memlib.app.first_sync import synced_if_new
from memlib.base.text import count, one_line, printable
from memlib.facts.model import REMOVED, Fact, period, statement
from memlib.facts.reads import with_id
from memlib.history.model import CommitMessage, commit_with_id
from memlib.memories import cues, learned
from memlib.memories.anchors.drift.model import Judged
from memlib.memories.anchors.status import is_stale
from memlib.memories.filters import LISTABLE_STATES, FilterOptions
from memlib.memories.links import links_of
from memlib.memories.model import Graph, Link, Memory, Revision
from memlib.memories.scopes import scope_labels
from memlib.sessions import handoffs
from memlib.sessions.model import Handoff, Turn
from memlib.sessions.reads import turn_in_context

LIST_LIMIT = 50
_SEEN_FROM_TARGET = {
    "related": "related to",
    "supersedes": "superseded by",
    "supports": "supported by",
    "contradicts": "contradicted by",
    "refines": "refined by",
    "derived_from": "source of",
}
_SEEN_FROM_ORIGIN = {"related": "related to", "derived_from": "derived from"}
_TRACKED_FIELDS = ("scope", "kind", "tags", "when", "cues", "about", "pinned", "branch", "expires")


@command("list")
@click.option("--all", "everything", is_flag=True, help="Lift the limit.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(min=0),
    default=LIST_LIMIT,
    show_default=True,
    help="At most this many.",
)
@click.option(
    "--state",
    type=click.Choice(LISTABLE_STATES, case_sensitive=False),
    default="active",
    metavar="STATE",
    help=f"One of: {', '.join(LISTABLE_STATES)}.",
)
@click.option("--stale", is_flag=True, help="Only those whose code has changed, the contradicted first.")
@filter_options
def list_command(
    app: App, everything: bool, limit: int, state: str, stale: bool, **filters: Unpack[FilterOptions]
) -> None:
    """List memories: the pinned ones, then the newest."""
    app.note_scopes(filters)
    memories: Sequence[Memory] = (
        app.mem.stale(state=state, **filters)
        if stale
        else synced_if_new(
            app.workspace,
            lambda: app.mem.list(state=state, limit=None if everything else limit + 1, **filters),
        )
    )
    shown = memories if everything else memories[:limit]
    app.emit(shown, lambda: render.memory_list(app, shown))
    if app.format == "text" and not memories:
        app.note(_why_none(state, stale, filters))
    elif app.format == "text" and len(shown) < len(memories):
        app.note("There are more; --all shows them.")


def _why_none(state: str, stale: bool, filters: FilterOptions) -> str:
    if any(value for name, value in filters.items() if name != "all_scopes"):
        return "No memory matches those filters."
    if stale or state not in ("active", "all"):
        return f"No memory here is {'stale' if stale else state}."
    return "No memories here. `mem add` saves one; --all-scopes looks everywhere."


@command()
@id_argument("ids", "ID…", nargs=-1, required=True)
@click.option(
    "--diff", is_flag=True, help="Show why a memory is stale: the change, its commits and a verdict."
)
def show(app: App, ids: tuple[str, ...], diff: bool) -> None:
    """Show memories, facts, commits or handoffs in full, or a turn with its neighbours."""
    shown: list[Memory | Fact | Turn | CommitMessage | Handoff] = []
    for each in ids:
        turns = turn_in_context(app.workspace.db, each)
        shown.extend(
            turns
            or [
                with_id(app.workspace.db, each)
                or handoffs.with_id(app.workspace, each)
                or commit_with_id(app.workspace, each)
                or (app.mem.diff if diff else app.mem.show)(each)
            ]
        )
    for memory in shown:
        if isinstance(memory, Memory):
            learned.note_lookup(app.workspace, memory.id)
    texts = (_entry(app, each) for each in shown)
    app.emit(
        shown[0] if len(ids) == 1 and not isinstance(shown[0], Turn) else shown,
        lambda: "\n".join(texts).rstrip(),
    )


def _entry(app: App, shown: Memory | Fact | Turn | CommitMessage | Handoff) -> str:
    if isinstance(shown, Handoff):
        return printable("\n".join([*handoffs.handoff_lines(app.workspace.db, shown), ""]))
    if isinstance(shown, Turn):
        return render.turn_in_full(app, shown)
    if isinstance(shown, CommitMessage):
        about: dict[str, object] = {
            "commit": shown.id,
            "author": shown.author,
            "time": shown.time,
            "files": ", ".join(shown.files),
        }
        return "\n".join([*render.details(app, about), "", printable(shown.text), ""])
    if isinstance(shown, Judged):
        return "\n".join([_in_full(app, shown), "", *drift_lines(app, shown), *_ways_to_settle(shown), ""])
    if isinstance(shown, Memory):
        why = f"\nIt is stale. `mem show {shown.id} --diff` shows why.\n" if is_stale(shown) else ""
        return f"{_in_full(app, shown)}\n{why}"
    fields: dict[str, object] = {
        "id": shown.id,
        "scope": scope_labels(app.workspace)[shown.scope],
        "valid from": shown.valid_from,
        "valid to": period(shown) if shown.valid_to == REMOVED else shown.valid_to,
        "created": f"{shown.created} by {render.writer(shown.source)}",
    }
    return "\n".join([*render.details(app, fields), "", printable(statement(shown)), ""])


def _ways_to_settle(memory: Judged) -> list[str]:
    ways = f"If it still holds: `mem confirm {memory.id}`. If not: `mem edit`, `mem forget` or `mem review`."
    return ["", ways] if memory.verdict else []


def _relation(link: Link, seen_from: str) -> tuple[str, str]:
    """How the link reads from one end, and the other end's id."""
    if link.from_ == seen_from:
        return _SEEN_FROM_ORIGIN.get(link.kind, link.kind), link.to
    return _SEEN_FROM_TARGET[link.kind], link.from_


def _in_full(app: App, memory: Memory) -> str:
    links = [" ".join(_relation(link, memory.id)) for link in links_of(app.workspace.db, [memory.id])]
    fields: dict[str, object] = {
        "id": f"{memory.id} (revision {memory.revision})",
        "scope": scope_labels(app.workspace)[memory.scope],
        "kind": memory.kind,
        "state": f"{memory.state}, pinned" if memory.pinned else memory.state,
        "tags": ", ".join(memory.tags),
        "when": "; ".join(memory.when),
        "cues": "; ".join(memory.cues),
        "learned cues": "; ".join(cues.learned_by(app.workspace.db, memory.id)),
        "about": ", ".join(f"{anchor.target} ({anchor.status})" for anchor in memory.about),
        "branch": memory.branch,
        "expires": memory.expires,
        "confidence": f"{memory.confidence:.2f} from {count(memory.evidence, 'signal')}"
        if memory.evidence
        else None,
        "from turns": " ".join(memory.source_turns),
        "links": ", ".join(links),
        "created": f"{memory.created} by {render.writer(memory.source)}",
        "updated": memory.updated if memory.updated != memory.created else None,
    }
    return "\n".join([*render.details(app, fields), "", printable(memory.text)])


@command()
@id_argument()
def history(app: App, memory_id: str) -> None:
    """Show a memory's revisions, and what superseded what."""
    revisions = app.mem.history(memory_id)
    app.emit(revisions, lambda: _timeline(app, revisions))


def _timeline(app: App, revisions: list[Revision]) -> Iterator[str]:
    by_id = {each.revision: each for each in revisions}
    chain = links_of(app.workspace.db, list({each.id for each in revisions}), "supersedes")
    branches = {each.source.branch for each in revisions} - {None}
    texts = []
    for revision in revisions:
        parent = by_id.get(revision.parent or "")
        changed = [
            name for name in _TRACKED_FIELDS if parent and getattr(parent, name) != getattr(revision, name)
        ]
        notes = [f"{name} = {getattr(revision, name)}" for name in changed]
        if revision.action == "supersede":
            notes += [f"by {link.from_}" for link in chain if link.to == revision.id]
        if not parent or parent.text != revision.text:
            notes.insert(0, revision.text)
        if len(branches) > 1 and revision.source.branch:
            notes.append(f"on {revision.source.branch}")
        texts.append(("; ".join(notes), ()))
    heads = [(each.id, each.revision, each.time, each.action) for each in revisions]
    return render.entries(app, heads, texts, render.HIT_LINES)


@command()
@id_argument()
@click.option(
    "--depth", type=click.IntRange(0, 100), default=2, show_default=True, help="How many links to follow."
)
@click.option("--mermaid", is_flag=True, help="Print a Mermaid flowchart.")
def graph(app: App, memory_id: str, depth: int, mermaid: bool) -> None:
    """Show the memories that are linked to one, as a tree."""
    if mermaid and app.format != "text":
        raise click.UsageError(f"Choose one of --mermaid and --{app.format}.")
    found = app.mem.graph(memory_id, depth)
    app.emit(found, lambda: _flowchart(found) if mermaid else _tree(app, found), verbatim=mermaid)


def _flowchart(found: Graph) -> Iterator[str]:
    yield "flowchart LR"
    for node in found.nodes:
        label = printable(f"{node.id} {render.marks(node)}{one_line(node.text, 80)}")
        # As entity codes, marks can neither end the label nor be read as HTML or Markdown.
        escaped = re.sub(
            r"[^\w ,.'-]|_", lambda mark: f"#{ord(mark[0])};" if mark[0].isascii() else mark[0], label
        )
        yield f'    m_{node.id}["{escaped}"]'
    for link in found.links:
        yield f"    m_{link.from_} -->|{link.kind.replace('_', ' ')}| m_{link.to}"


def _tree(app: App, found: Graph) -> Iterator[str]:
    nodes = {node.id: node for node in found.nodes}
    unused = dict.fromkeys(found.links)
    expanded = {found.root}

    def label(memory_id: str) -> str:
        memory = nodes[memory_id]
        text = printable(render.marks(memory) + render.preview(app, memory.text, 80))
        return f"{render.styled(app, memory_id, 'name')}  {text}"

    def branches(parent: str, indent: str) -> Iterator[str]:
        own = [link for link in unused if parent in (link.from_, link.to)]
        for link in own:
            del unused[link]
        for link in own:
            relation, other = _relation(link, parent)
            yield f"{indent}{'└─' if link is own[-1] else '├─'} {relation} {label(other)}"
            if other not in expanded:
                expanded.add(other)
                yield from branches(other, indent + ("   " if link is own[-1] else "│  "))

    yield label(found.root)
    yield from branches(found.root, "")
