"""The commands that CI runs on an ordinary change. They are only read, as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from memlib.app.prime.folder import Folder, at
from memlib.app.prime.instructions import Instructions
from memlib.base.record import Json, Record

MAX_FILES = 30
MAX_PARTS = 100  # jobs in a file, and steps in a job
MAX_SCRIPTS = 200  # in a file
MAX_SCRIPT_CHARACTERS = 2_000
MAX_COMMAND_CHARACTERS = 160
_CI_FILE = r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml"
_SHIPPING = r"(?i)release|deploy|publish|upload|refs/tags|CI_COMMIT_TAG"
_PROGRAMMED = r"(?m)^\s*(?:if|for|while|case)\b|<<|\bsecrets\."  # its lines mean little one by one
_PLUMBING = frozenset(
    """. [ apt apt-get brew cat cd chmod choco conda corepack cp curl echo env exit export find gh git grep ln ls mkdir
    mv printf pwd rm rustup sed set sleep source sudo tar tee touch true unzip wget which""".split()
)
_SETTING_UP = (
    r"\s(?:install|sync|download|fetch|restore|login|config|venv|-?-?version)(?:\s|$)"
    r"|^npm (?:ci|i)\b|^yarn(?: -|$)"
)


class Check(Record):
    command: str
    path: str  # of the file that has CI run it


def unmentioned_checks(folder: Folder, paths: set[str], told: Instructions) -> list[Check]:
    found: dict[str, Check] = {}
    for path in sorted(each for each in paths if re.fullmatch(_CI_FILE, each))[:MAX_FILES]:
        for script in dict.fromkeys(islice(_scripts(folder.table(path)), MAX_SCRIPTS)):
            for place, command in _commands(script):
                if not told.mention(command):
                    found.setdefault(place + command, Check(command=place + command, path=path))
    return list(found.values())


def _items(value: object) -> list[object]:
    return value[:MAX_PARTS] if isinstance(value, list) else [value]


def _texts(value: object) -> list[str]:
    return [each for each in _items(value) if isinstance(each, str)]


def _runs_on_changes(config: Json) -> bool:
    """Only GitHub's workflows say when they run."""
    events = at(config, "on") or dict.fromkeys(_texts(config.get("on")))
    if not events or "pull_request" in events or "merge_group" in events:
        return True
    push = at(events, "push")
    on_branches = "push" in events and ("tags" not in push or "branches" in push)
    return (on_branches or "workflow_call" in events) and not _ships("", config)


def _ships(name: str, part: Json) -> bool:
    """Whether a workflow, a job or a step releases or deploys, which is nothing to run before a commit."""
    words = [name, *(text for key in ("name", "if", "stage") for text in _texts(part.get(key)))]
    return bool(re.search(_SHIPPING, " ".join(words)))


def _scripts(config: Json) -> Iterator[str]:
    """GitHub and CircleCI have `jobs` of `steps`. GitLab's jobs are at the top, each with a `script`."""
    jobs = at(config, "jobs") or config if _runs_on_changes(config) else {}
    for name in islice(jobs, MAX_PARTS):
        job = at(jobs, name)
        if _ships(name, job):
            continue
        yield from _texts(job.get("script"))
        for step in map(at, _items(job.get("steps"))):
            if not _ships("", step):
                yield from _step_scripts(at(job, "defaults", "run") | step)


def _step_scripts(step: Json) -> Iterator[str]:
    moves = [f"cd {folder}" for folder in _texts(step.get("working-directory"))]
    for script in _texts(at(step, "run").get("command") or step.get("run")):
        yield "\n".join([*moves, script])


def _commands(script: str) -> Iterator[tuple[str, str]]:
    """Each command that checks something, after the `cd … && ` that it needs."""
    if len(script) > MAX_SCRIPT_CHARACTERS or re.search(_PROGRAMMED, script):
        return
    place = ""
    for line in re.split(r"\n|&&", script.replace("\\\n", " ")):
        command = re.sub(r"^(?:\w+=[^\s$\"']* )+", "", " ".join(line.split()))
        program = command.partition(" ")[0]
        if program == "cd":
            place += f"{command} && "
        elif (
            re.fullmatch(r"[\w./-]+", program)
            and program not in _PLUMBING
            and len(command) <= MAX_COMMAND_CHARACTERS
            and not re.search(_SETTING_UP, command)
        ):
            yield place, command
