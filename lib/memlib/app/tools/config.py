"""The `config` tool. An agent may change preferences and tighten the gate; the rest is the user's to set."""

from __future__ import annotations

import json

from memlib.app.tools.tool import Argument, Tool
from memlib.base.config import Config, ConfigEntry
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.settings import Value, canonical_key, require_setting
from memlib.base.text import choice, framed
from memlib.store.workspace import Workspace

_ACTIONS = ("list", "get", "set", "unset")
# Named one by one, so that a new setting is closed to agents until someone decides otherwise.
PREFERENCES = frozenset(
    """notify.mode notify.voice notify.sound alerts.waiting alerts.done alerts.debounce_seconds
    chat.enabled chat.auto_join brief.tokens inject.limit search.limit handoff.days
    hooks.start hooks.prompt hooks.nudge hooks.notices""".split()
)
_ONLY_OFF = ("capture.enabled",)  # turning it on would record what the user chose to keep out


def _check(workspace: Workspace, key: str, value: Value | None) -> None:
    setting = require_setting(key)
    if key in PREFERENCES or (key in _ONLY_OFF and value is False):
        return
    if setting.limit and value is not None:
        # The user's file serves every repository and agent, so it is compared without theirs: a blank is no agent.
        general = Config(workspace.paths, None, {"MEM_AGENT": " "}, workspace.warn).entry(key).value
        if not setting.is_stricter(general, value):
            return
    limit = "only tighten" if setting.limit else "only turn off" if key in _ONLY_OFF else "not change"
    raise MemError(
        f"an agent may {limit} `{key}`",
        "If the user wants this, they can run `mem config set` or `unset` in a terminal of their own.",
        code="not_allowed",
    )


def _write(workspace: Workspace, key: str, value: Value | None) -> None:
    from memlib.base.config_edit import set_user_value

    _check(workspace, key, value)
    set_user_value(workspace.paths, key, value)
    workspace.reload_config()
    origin = workspace.config.entry(key).origin
    if value is not None and origin != workspace.paths.user_config:
        workspace.warn(f"{origin} overrides this here")


def _line(entry: ConfigEntry) -> str:
    # An endpoint's address can hold a password or a key.
    value = (
        "(set)" if entry.key.endswith("url") and entry.value else json.dumps(entry.value, ensure_ascii=False)
    )
    return f"{entry.key} = {value}" + ("" if entry.origin == "default" else f" (from {entry.origin})")


def _run(workspace: Workspace, action: str, key: str = "", value: str | None = None) -> str:
    action, key = choice(action, _ACTIONS, "config action"), canonical_key(key)
    if action == "list" or (action == "get" and not key):
        listed = framed("Settings.", "\n".join(map(_line, workspace.config.entries())))
        return f"{listed}\nYou may tighten gate.*, and set: {', '.join(sorted(PREFERENCES))}."
    if not key:
        raise InvalidInputError(f"`{action}` needs a `key`", "`list` shows them all.")
    setting = require_setting(key)
    if action == "set":
        if value is None:
            raise InvalidInputError("`set` needs a `value`", "`unset` restores the default.")
        _write(workspace, key, setting.read(value, key))
    elif action == "unset":
        _write(workspace, key, None)
    return f"{framed('A setting.', _line(workspace.config.entry(key)))}\n{setting.help}"


TOOLS = [
    Tool(
        "config",
        "Read mem's settings, or change a preference when the user asks (notify.*, alerts.*, chat.*). "
        "It cannot loosen the gate.",
        {
            "action": Argument(str, required=True, choices=_ACTIONS),
            "key": Argument(str),
            "value": Argument(str, scalar=True),
        },
        _run,
    )
]
