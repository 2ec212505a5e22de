"""Whether a little program, given as text to sed, awk or a database client, writes."""

from __future__ import annotations

import re

_MAX_CHARACTERS = 20_000  # a longer one counts as a write, unread

_SED_PIECE = (
    r"(?s)[\s;{}!,$\d~+]+|/(?:\\.|[^\\/])*/[IM]*|#[^\n]*|[aicrR][^\n]*|[:btT][^\n;}]*|[=dDgGhHlnNpPqQxzF]"
    r"|[sy](.)(?:(?:\\.|(?!\1)[^\\])*\1){2}[gpiImM\d]*"
)
_SQL_NOISE = r"(?s)'[^']*'|--[^\n]*|/\*.*?(?:\*/|$)"
_SQL_READ = (
    r"(?is)\s*(?:$|(?:select|with|show|explain|describe|desc|values|table)\b|pragma\s+\w*(?:info|list|check)\b"
    r"|pragma\s+\w+\s*$|\\(?:d\w*|l|x|conninfo)\b|\.(?:tables|schema|indexes|headers|mode|dump|databases)\b)"
)
_SQL_WRITE = r"(?i)\b(?:insert|update|delete|merge|into|drop|alter|truncate|setval|nextval)\b"


def sed_writes(script: str) -> bool:
    """True unless the script is made only of commands that are known to print."""
    piece, at = re.compile(_SED_PIECE), 0
    while found := piece.match(script, at):
        at = found.end()
    return at < len(script)


def awk_writes(program: str) -> bool:
    if len(program) > _MAX_CHARACTERS:
        return True
    code = re.sub(r'"(?:\\.|[^"\\])*"|(?<![\w)\]])/(?:\\.|[^/\\\n"])+/|\|\|', "", program)
    if "|" in code or re.search(r"\bsystem\s*\(", code):
        return True
    statements = re.split(r"[;{}\n]", re.sub(r"\([^()]*\)", "", code))
    return any(">" in statement.partition("print")[2] for statement in statements)


def sql_writes(text: str) -> bool:
    code = re.sub(_SQL_NOISE, " ", text)
    statements = re.split(r";|\n(?=[.\\])", code)
    return bool(re.search(_SQL_WRITE, code)) or not all(re.match(_SQL_READ, each) for each in statements)
