"""Whether a call skips git's hooks or switches them off."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from memlib.gate.rules.calls import Call, resolve, split_flags
from memlib.gate.rules.git_calls import GitCall

_RUN_HOOKS = ("commit", "push", "merge", "rebase", "pull", "am", "cherry-pick", "revert")
# What husky, lefthook, pre-commit and others read.
_VARIABLE_FOR_OFF = (
    r"(HUSKY|LEFTHOOK)=(0|false)|(HUSKY_SKIP_HOOKS|OVERCOMMIT_DISABLE|SKIP_SIMPLE_GIT_HOOKS)=(1|true)"
    r"|(SKIP|LEFTHOOK_EXCLUDE)=.+"
)
_HOOK_NAME = r"(?:pre|post|prepare)-[a-z-]+|commit-msg"
_USUAL_FOLDER = r"(?:^|/)(?:[._]?(?:git[-_]?)?hooks|\.husky(?:/_)?)/?$"
_HOOK_FILES = r"/(?:\.git/hooks|\.githooks|\.husky)(?:/(?!.*\.sample$).*)?$"
_CONFIG_FILE = r"/(?:\.git/(?:.*/)?config(?:\.worktree)?|\.gitconfig|\.config/git/config)$"
_PATH_IN_CONFIG = r"""(?i)hookspath[ \t]*=[ \t]*"?([^\s"]*)"""


def skips_hooks(git: GitCall) -> bool:
    if git.subcommand == "config":
        return _configures_off(git)
    return git.subcommand in _RUN_HOOKS and (
        git.has_long("--no-verify", "--no-veri")
        or (git.subcommand in ("commit", "am") and git.has("-n"))
        or any(
            re.fullmatch(_VARIABLE_FOR_OFF, f"{name}={value}") for name, value in git.call.variables.items()
        )
        or any(_switches_off(key, value, git.folder) for key, value in _passing_settings(git))
    )


def _passing_settings(git: GitCall) -> Iterator[tuple[str, str]]:
    """Those given for this one command."""
    variables = git.call.variables
    own = [part for word in git.own for part in (word.split("=", 1) if word.startswith("--") else [word])]
    for option, setting in pairwise(own):
        key, _, value = setting.partition("=")
        if option in ("-c", "--config-env"):
            yield key, value if option == "-c" else variables.get(value, "")
    for name, key in variables.items():
        if name.startswith("GIT_CONFIG_KEY_"):
            yield key, variables.get(name.replace("KEY", "VALUE"), "")
    for setting in variables.get("GIT_CONFIG_PARAMETERS", "").replace("'", "").split():
        yield setting.partition("=")[::2]


def _configures_off(git: GitCall) -> bool:
    verb = "".join(git.operands[:1])
    if verb in ("get", "list") or git.has("--get", "--get-all", "--get-regexp"):
        return False
    words = git.operands[1:] if verb in ("set", "unset") else git.operands
    key, *values = words or [""]
    if verb != "unset" and not git.has("--unset", "--unset-all"):
        return any(_switches_off(key, value, git.folder) for value in values[:1])
    if key.lower() != "core.hookspath" or not git.checkout:
        return False
    scope = "--global" if git.has("--global") else "--local"
    return _holds_hooks(git.checkout.git("config", scope, "--get", key) or "", git.checkout.root)


def _switches_off(key: str, value: str, folder: str) -> bool:
    key = key.lower()
    if key.startswith("alias."):
        return "--no-verify" in value
    if key.startswith("hook.") and key.endswith(".enabled"):
        return value.lower() in ("false", "no", "off", "0")
    return key == "core.hookspath" and not _holds_hooks(value, folder)


def _holds_hooks(path: str, folder: str) -> bool:
    """Pointing git at a project's hooks is how they are switched on. The command may make their folder first."""
    if os.path.normpath(path) == ".git/hooks":  # git's default
        return True
    with suppress(OSError, ValueError):
        names = os.listdir(resolve(path, folder)) if path else []
        return any(re.fullmatch(_HOOK_NAME, name) for name in names)
    return not path.startswith("/") and bool(re.search(_USUAL_FOLDER, path))


def removes_hooks(call: Call) -> bool:
    """For `rm`, `unlink`, `mv` and `chmod`."""
    program, arguments = call.command.program, call.command.arguments
    if program == "chmod" and not any(
        re.fullmatch(r"[ugoa]*-[rw]*x[rw]*|0?[0246]\d\d", w) for w in arguments
    ):
        return False
    operands = split_flags(arguments)[1]
    paths = (resolve(word, call.folder) for word in (operands[:-1] if program == "mv" else operands))
    return any(re.search(_HOOK_FILES, path) for path in paths)


def writes_hooks_off(path: str, text: str, folder: str) -> bool:
    """Whether this text, put in this file, would switch the hooks off."""
    return bool(re.search(_CONFIG_FILE, path)) and any(
        not _holds_hooks(value, folder) for value in re.findall(_PATH_IN_CONFIG, text)
    )
