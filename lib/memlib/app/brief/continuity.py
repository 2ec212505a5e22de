"""The sections on work in progress: the handoff, priorities and recent sessions."""

from __future__ import annotations

from collections.abc import Iterator

from memlib.app.brief.section import Item, Situation
from memlib.base import times
from memlib.base.text import one_line, printable
from memlib.sessions import focus, handoffs
from memlib.sessions.model import LABELS, LISTS
from memlib.store.activity import BYTES_PER_TOKEN

MAX_HANDOFF_BYTES = 2_400
HANDOFF_SHARE = (
    0.3  # of the brief, so that a long one is shortened and neither dropped nor crowds out the pins
)
MAX_PRIORITIES = 5
PRIORITY_CHARACTERS = 160
RECENT_SESSIONS, RECENT_DAYS, TITLE_CHARACTERS = 3, 7, 80


def _shortened(texts: dict[str, str], room: int) -> dict[str, str]:
    """Within `room` bytes. Short texts stay whole, and the long ones share what is left."""
    fitted = dict(texts)
    for place, name in enumerate(sorted(texts, key=lambda name: len(texts[name].encode()))):
        share, data = room // (len(texts) - place), texts[name].encode()
        if len(data) > share:
            fitted[name] = data[:share].decode(errors="ignore").rstrip() + "…"
        room -= min(share, len(data))
    return fitted


def handoff(here: Situation) -> Iterator[Item]:
    workspace = here.workspace
    if not (offered := handoffs.on_offer(workspace, here.scopes)):
        return
    whole = {
        label: printable(" ".join(("; ".join(value) if name in LISTS else value).split()))
        for name, label in LABELS.items()
        if (value := getattr(offered, name))
    }
    budget = workspace.config.number("brief.tokens") * BYTES_PER_TOKEN
    given = _shortened(whole, min(MAX_HANDOFF_BYTES, int(budget * HANDOFF_SHARE)))
    cut = " Shortened: `mem session handoff` or the session tool gives it all." if given != whole else ""
    lines = [f"Written {handoffs.origin(workspace.db, offered)}.{cut}"]
    yield Item("\n".join([*lines, *(f"{label}: {text}" for label, text in given.items())]), 75)


def priorities(here: Situation) -> Iterator[Item]:
    listed = focus.open_priorities(here.workspace.db, here.scopes)
    lines = [
        f"{number}. {one_line(each.text, PRIORITY_CHARACTERS)}"
        for number, each in enumerate(listed[:MAX_PRIORITIES], 1)
    ]
    if len(listed) > MAX_PRIORITIES:
        lines.append(f"({len(listed) - MAX_PRIORITIES} more in `mem focus`)")
    return (Item(line, 65 - place / len(lines)) for place, line in enumerate(lines))


def recent(here: Situation) -> Iterator[Item]:
    since = times.now(-RECENT_DAYS * times.DAY)
    latest = focus.latest_titles(here.workspace, here.scopes, since, RECENT_SESSIONS)
    for place, (ended, host, branch, title) in enumerate(latest):
        where = f" on {one_line(branch, 60)}" if branch and branch != here.branch else ""
        when = handoffs.age(here.workspace.db, ended)
        yield Item(f"- {when} in {host}{where}: {one_line(title, TITLE_CHARACTERS)}", 40 - place)
