"""Where the graph has no use of something: why it might have missed one, and the files that mention the name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memlib.code import graph
from memlib.code.graph import Symbol
from memlib.code.index.access import CodeIndex
from memlib.code.languages.detection import GRAPH, HEADING, depth_of, other_grammar_of
from memlib.code.roles import PROSE, role_of

MAX_NAMES = 20  # of a file's definitions
MAX_NAMED = 4  # kinds of file, in a reason
_NAMELESS_FILES = ("__init__", "index", "init", "mod", "default", "main")  # these go by their folder's name


def unread_uses(index: CodeIndex, found: Symbol) -> str | None:
    """Why the graph has nothing at all on its file, if so."""
    language = _language(index, found)
    if language == "markdown":
        return "mem does not follow the links of Markdown files"
    if depth_of(language) == GRAPH:
        return None
    if language:
        return f"mem reads the definitions of {language} files, but not what they use"
    return f"mem does not read what {other_grammar_of(found.path) or 'such'} files define or use"


def blind_spots(index: CodeIndex, found: Symbol) -> tuple[list[str], list[str]]:
    """The reasons, and the files, those of its language first. Neither has anything if no use can have been missed."""
    language = _language(index, found)
    mentions = _mentions(index, found, language)
    files = sorted(
        mentions,
        key=lambda path: (role_of(path) == PROSE, mentions[path] != language, graph.is_test(path), path),
    )
    if reason := unread_uses(index, found):
        return [reason], files
    unread = [path for path in files if depth_of(mentions[path]) != GRAPH]
    reasons = []
    if len(unread) < len(files):
        reasons.append(
            "mem cannot follow a call on a receiver of unknown type, by reflection or by a name in a string"
        )
    if kinds := list(dict.fromkeys(os.path.splitext(path)[1] or os.path.basename(path) for path in unread)):
        listed = ", ".join(kinds[:MAX_NAMED]) + (" and other" if len(kinds) > MAX_NAMED else "")
        reasons.append(f"mem does not read the uses in {listed} files")
    return reasons, files


def _language(index: CodeIndex, found: Symbol) -> str | None:
    language: str | None = index.db.value("SELECT language FROM files WHERE path = ?", (found.path,))
    return language


def _mentions(index: CodeIndex, found: Symbol, language: str | None) -> dict[str, str | None]:
    """Each file, with its language. Its own lines do not count, nor do the definitions of namesakes."""
    mentions: dict[str, str | None] = {}
    for name in dict.fromkeys(_names(index, found, language)):
        pattern = re.compile(
            rf"(?<!\w){re.escape(name)}(?!\w)", re.I if language == "sql" or found.kind == HEADING else 0
        )
        namesakes = {(each.path, each.line) for each in graph.select(index, "name = ?", name)}
        for path, its_language, line, text in _pieces_with(index, name):
            if path in mentions or path == found.symbol:
                continue
            for match in pattern.finditer(text):
                at = line + text.count("\n", 0, match.start())
                is_own = path == found.path and found.line <= at <= found.end_line
                if not is_own and (path, at) not in namesakes:
                    mentions[path] = its_language
                    break
    return mentions


def _pieces_with(index: CodeIndex, name: str) -> list[tuple[str, str | None, int, str]]:
    pieces = "SELECT path, language, line, text FROM chunks JOIN files USING (path) WHERE"
    if words := re.findall(r"[^\W_]+", name):
        phrase = f'text : "{" ".join(words)}"'
        return index.db.rows(f"{pieces} n IN (SELECT rowid FROM chunks_fts(?))", (phrase,))
    return index.db.rows(f"{pieces} instr(text, ?)", (name,))  # an operator


def _names(index: CodeIndex, found: Symbol, language: str | None) -> Iterator[str]:
    """What a user of it would write. For a file, that is its own name or one that it defines."""
    if found.symbol != found.path:
        name = found.symbol.removeprefix(f"{found.path}::")
        if found.kind == HEADING:
            title = found.signature.lstrip("# ")
            yield "#" + re.sub(r"[^\w -]", "", title).replace(" ", "-")
        else:
            yield _written(name.rpartition(".")[0] if graph.is_initialiser(found.symbol) else name, language)
        return
    folder, file = os.path.split(found.path)
    stem = os.path.splitext(file)[0]
    if not language or language in ("bash", "markdown", "sql"):
        yield file
    else:
        yield (os.path.basename(folder) or file) if stem in _NAMELESS_FILES else stem
    members = {each.symbol.removeprefix(f"{found.path}::"): each for each in graph.members(index, found.path)}
    outermost = [
        _written(name, language)
        for name, each in members.items()
        if each.kind not in ("variable", "constant", HEADING)
        and name not in _NAMELESS_FILES
        and ((holder := members.get(name.rpartition(".")[0])) is None or _is_namespace(holder, each))
    ]
    yield from outermost[:MAX_NAMES]


def _is_namespace(holder: Symbol, member: Symbol) -> bool:
    return holder.kind == "module" and member.kind not in ("function", "method")


def _written(name: str, language: str | None) -> str:
    if language == "terraform":
        return name.replace("output.", "")
    return re.sub(r"#\d+$|(?<=\w)=$", "", name.rpartition(".")[2])
