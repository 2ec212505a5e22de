"""What is known of common programs. Nothing here belongs to a project."""

from __future__ import annotations

import re
from itertools import pairwise

from memlib.upkeep.pitfalls.steps import Step


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# They show text that may be anyone's, errors included.
VIEWERS = _set(
    "cat bat less head tail grep egrep ggrep rg ag sed gsed awk find fd ls tree wc jq yq od xxd sort uniq cut tr"
    " diff echo printf tee file stat"
)
LOOKUPS = _set("which type whereis where man pwd test true false sleep ps pgrep lsof printenv uname whoami")
PASSING_ALL_ON = _set("head tail cat tee")  # an error that is piped into these still shows
SETTING_THE_SHELL = _set("cd pushd source . export unset eval")
PACKAGE_MANAGERS = (
    _set("npm pnpm yarn bun deno npx bunx"),
    _set("pip pip3 uv poetry pipenv pdm conda mamba pipx"),
    _set("apt apt-get apk dnf yum brew pacman"),
    _set("mvn ./mvnw gradle ./gradlew"),
)
WITHOUT_SUBCOMMANDS = VIEWERS | _set(
    "cp mv rm mkdir touch ln date du ps tar xargs curl wget pytest mypy jest vitest eslint tsc psql mysql"
)
# After these comes another word that names the work: `npm run build`, `docker compose up`.
RUNNERS = _set("run exec x dlx -m npx bunx uvx sudo --")
_GROUPS = RUNNERS | _set("compose pr issue repo release workflow mod tool pip stash remote container image")
_INTERPRETER = re.compile(r"(?:.*/)?(?:python[\d.]*|node|ruby|php|perl|bash|sh|zsh|tsx|ts-node)")
_NAME = re.compile(r"[a-z][a-z0-9:_-]{0,39}")
_SCRIPT = re.compile(r"[\w./-]{1,80}\.\w{1,4}")
_PROBES = _set("--help -h help --version -V version")


def is_interpreter(word: str) -> bool:
    return bool(_INTERPRETER.fullmatch(word))


def is_script(word: str) -> bool:
    return bool(_SCRIPT.fullmatch(word))


def head_of(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words that say what is run, as opposed to what it is run on: `git show`, `python -m pytest`."""
    length = 1
    for previous, word in pairwise(words):
        if is_interpreter(previous):
            belongs = word == "-m" or is_script(word)
        else:
            leads = previous in _GROUPS or (length == 1 and previous not in WITHOUT_SUBCOMMANDS)
            belongs = leads and bool(_NAME.fullmatch(word))
        if not belongs:
            break
        length += 1
    return words[:length]


def only_looks(step: Step) -> bool:
    """Whether it is how an agent finds its way, rather than the work itself."""
    return step.program in LOOKUPS or not _PROBES.isdisjoint(step.words[1:])


def shows_text(step: Step) -> bool:
    return step.program in VIEWERS or any(word in ("log", "logs", "show", "diff") for word in step.words[1:3])


def are_rival_managers(one: str, other: str) -> bool:
    return one != other and any(one in family and other in family for family in PACKAGE_MANAGERS)
