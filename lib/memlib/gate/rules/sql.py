"""Whether a database client is told to drop or truncate."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memlib.gate.shell.commands import Command

_OPTION = r"^(?:--[\w-]+=|-[A-Za-z]*?[ceqQ](?=(?i:drop|truncate|alter)\s))"
_COMMENT_OR_QUOTED = r"""(?s)(--[^\n]*|/\*.*?(?:\*/|\Z))|'[^']*'|"[^"]*"|`[^`]*`"""
_DESTROYS = (
    r"(?im)(?:^|\b(?:begin|then)\s)[ \t]*(?:drop|truncate)\s+[\w\[$#{]"
    r"|\A\s*alter\s+table\s(?s:.*?)\bdrop\s+(?!constraint|default|not\s|index|key|foreign|primary|check|identity)\w"
)


def destroys_data(command: Command) -> bool:
    if command.program == "dropdb":
        return not {"--version", "-V", "-?"} & set(command.arguments)
    if command.program.endswith("admin"):
        return "drop" in command.arguments
    texts = [*(re.sub(_OPTION, "", word) for word in command.arguments), command.input.replace("\\n", "\n")]
    bare = (re.sub(_COMMENT_OR_QUOTED, lambda found: " " if found[1] else " x ", text) for text in texts)
    statements = (re.sub(r"[ \t]+", " ", part) for text in bare for part in text.split(";"))
    return any(re.search(_DESTROYS, statement) for statement in statements)
