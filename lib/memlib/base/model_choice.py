"""What the `model` setting may name: the default, none, a hub's model, a file or an endpoint."""

from __future__ import annotations

import os
import re

from memlib.base.paths import absolute

DEFAULT = "default"
NONE = "none"


def is_endpoint(choice: str) -> bool:
    return choice.lower().startswith(("http://", "https://"))


def is_hub_name(choice: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", choice)) and not choice.lower().endswith(".gguf")


def normalise(choice: str) -> str:
    """A choice in the form that means the same in every folder."""
    if choice.lower() in (DEFAULT, NONE, ""):
        return choice.lower() or DEFAULT
    if is_endpoint(choice):
        return choice
    return choice if is_hub_name(choice) and not os.path.exists(choice) else absolute(choice)
