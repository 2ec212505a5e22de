"""The key that a server and its clients share. It is no setting, so nothing that lists settings can show it."""

from __future__ import annotations

import os
import re

from memlib.base.errors import InvalidInputError
from memlib.base.files import read_text
from memlib.store.workspace import Workspace

MIN_CHARACTERS = 16
MAX_CHARACTERS = 1_000
_MAKE = "`openssl rand -hex 32` makes one."


def read_key(workspace: Workspace, file: str | None = None) -> str:
    """From `file`, else MEM_API_KEY, else the file that `remote.key_file` names."""
    if file:
        key, origin = read_text(file, MAX_CHARACTERS), file
    elif key := workspace.env.get("MEM_API_KEY", "").strip():
        origin = "MEM_API_KEY"
    elif origin := os.path.expanduser(workspace.config.text("remote.key_file")):
        if not os.path.isabs(origin):  # it is not quoted, since it may be the key itself
            raise InvalidInputError("`remote.key_file` is not a file's full path", "Start it with / or ~.")
        key = read_text(origin, MAX_CHARACTERS)
    else:
        raise InvalidInputError(
            "there is no key",
            f"Put it in MEM_API_KEY, or in a file that `remote.key_file` names. {_MAKE}",
            code="no_key",
        )
    if not re.fullmatch(rf"[!-~]{{{MIN_CHARACTERS},{MAX_CHARACTERS}}}", key := key.strip()):
        raise InvalidInputError(
            f"{origin} must hold only the key: {MIN_CHARACTERS} or more ASCII characters, with no space",
            _MAKE,
        )
    return key
