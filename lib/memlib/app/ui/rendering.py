"""The template engine, and its filters. Stored text becomes markup only through these, which escape it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from difflib import SequenceMatcher

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from starlette.responses import HTMLResponse

from memlib.base import text
from memlib.base.errors import MemError

_STATUS = {
    "invalid_input": 400,
    "no_scope": 400,
    "no_key": 401,
    "forbidden": 403,
    "not_found": 404,
    "method": 405,
    "conflict": 409,
    "too_large": 413,
    "busy": 503,
}
_TITLES = {
    400: "That cannot be done",
    401: "A key is needed",
    403: "Refused",
    404: "Not found",
    409: "Someone else came first",
    503: "The store is busy",
}
_COMPARED_PIECES = 2_000  # words and the spaces between them; the time grows with their square
_AGES = ((7 * 86400, ""), (86400, "day"), (3600, "hour"), (60, "minute"))

# A link or a picture stays as it was typed: it could hide where it leads, or call out.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(["link", "image", "autolink", "reference"])
for _cell in ("th", "td"):  # without the inline style that aligns it, which the page's policy forbids
    _MARKDOWN.add_render_rule(f"{_cell}_open", lambda _, tokens, at, *__: f"<{tokens[at].tag}>")


def markdown(source: str) -> Markup:
    return Markup(_MARKDOWN.render(text.printable(source)))


def marked(source: str, words: Iterable[str]) -> Markup:
    """With the words of a query set off."""
    pattern = "|".join(re.escape(word) for word in sorted(filter(None, words), key=len, reverse=True))
    pieces = re.split(f"({pattern})", source, flags=re.IGNORECASE) if pattern else [source]
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if at % 2 else escape(piece)
        for at, piece in enumerate(pieces)
    )


def spans(line: str, words: Sequence[str] = ()) -> Markup:
    """Like `marked`, with what is between backticks as code."""
    pieces = (marked(piece, words) for piece in re.split(r"`([^`]+)`", line))
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if at % 2 else piece for at, piece in enumerate(pieces)
    )


def sentence(message: str) -> Markup:
    """One of mem's own messages, with a capital unless it starts with a name."""
    return spans(message[0].upper() + message[1:] if re.match(r"(?!mem )[a-z]+(,? |$)", message) else message)


def changes(before: str, after: str, *, one_sided: bool = False) -> Markup:
    """Word by word. If `one_sided`, only `before`, with what `after` lacks set off."""
    old, new = (re.findall(r"\w+(?:[.,]\d+)*|\s+|.", text.printable(each)) for each in (before, after))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    is_long = max(len(old), len(new)) > _COMPARED_PIECES
    steps = [("replace", 0, len(old), 0, len(new))] if is_long else matcher.get_opcodes()
    runs: list[tuple[bool, str, str]] = []
    for tag, start, end, new_start, new_end in steps:
        gone, come = "".join(old[start:end]), "".join(new[new_start:new_end])
        differs = tag != "equal" or (gone == " " and bool(runs) and end < len(old))  # one run, across a space
        if differs and runs and runs[-1][0]:
            _, earlier_gone, earlier_come = runs.pop()
            gone, come = earlier_gone + gone, earlier_come + come
        runs.append((differs, gone, come))
    form = Markup("<mark>{0}</mark>" if one_sided else "<del>{0}</del><ins>{1}</ins>")
    return Markup().join(form.format(gone, come) if differs else gone for differs, gone, come in runs)


def ago(time: str) -> str:
    """`3 hours ago`, or after a week the local date."""
    then = datetime.fromisoformat(time).astimezone()
    seconds = datetime.now().timestamp() - then.timestamp()
    size, unit = next((age for age in _AGES if seconds >= age[0]), (0, ""))
    if unit:
        return f"{text.count(int(seconds // size), unit)} ago"
    return "just now" if abs(seconds) < 60 else f"{then.day} {then:%b %Y}"


TEMPLATES = Environment(
    loader=PackageLoader("memlib.app.ui"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    ago=ago,
    changes=changes,
    count=text.count,
    excerpt=text.excerpt,
    markdown=markdown,
    marked=marked,
    number="{:,}".format,
    one_line=text.one_line,
    printable=text.printable,
    sentence=sentence,
    spans=spans,
)


def status_of(error: MemError) -> int:
    return _STATUS.get(error.code, 500)


def page(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(TEMPLATES.get_template(template).render(values).encode(errors="replace"), status)


def error_page(error: MemError) -> HTMLResponse:
    """It reads nothing from the store, which may be what failed."""
    status = status_of(error)
    return page("error.html", status, error=error, status=status, title=_TITLES.get(status, "That failed"))
