"""Programs whose job is to run another: what each of them would run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from memlib.gate.shell.words import split_options

SHELLS = frozenset("sh bash zsh dash ksh ash fish".split())
CONTAINER_PROGRAMS = frozenset("docker docker-compose podman kubectl".split())
FEEDERS = frozenset(
    "xargs parallel find gfind fd fdfind".split()
)  # hand names to a command, at its end or for `{}`

_CONTAINER = "-e -u -w --env --env-file --user --workdir --index"
_UV = """-p -w --python --with --with-requirements --from --extra --group --package --project --directory
    --env-file"""
# Each wrapper, and those of its options that take a value.
_WRAPPERS = {
    **dict.fromkeys("builtin busybox chronic command coproc nohup setsid unbuffer eval".split(), ""),
    **dict.fromkeys(("bundle exec", "hatch run", "pdm run", "pipenv run", "poetry run", "rye run"), ""),
    **dict.fromkeys(("npx", "bunx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec"), "-p --package"),
    **dict.fromkeys(("docker exec", "podman exec", "docker compose exec", "docker-compose exec"), _CONTAINER),
    **dict.fromkeys(("uv run", "uv tool run", "uvx", "pipx run"), _UV),
    **dict.fromkeys(("conda run", "micromamba run"), "-n -p --name --prefix"),
    "caffeinate": "-t -w",
    "chroot": "",
    "cross-env": "",
    "doas": "-u -C",
    "env": "-u -C -S --unset --chdir --split-string",
    "exec": "-a",
    "flock": "-w -E --timeout",
    "ionice": "-c -n",
    "kubectl exec": "-c -n --container --namespace --context",
    "nice": "-n --adjustment",
    "parallel": "-j -n -I --jobs",
    "ssh": "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "taskset": "",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "watch": "-n --interval",
    "xargs": "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars",
}
# These take one operand (a duration, a host, a container…) before the command.
_WITH_SUBJECT = {"timeout", "flock", "chroot", "taskset", "ssh", "kubectl exec"} | {
    name for name, valued in _WRAPPERS.items() if valued == _CONTAINER
}
_JOINING = ("eval", "watch", "ssh", "parallel")  # hand their words to a shell
_RUNNING_OPTIONS = {
    **dict.fromkeys(("find", "gfind"), ("-exec", "-execdir", "-ok", "-okdir")),
    **dict.fromkeys(("fd", "fdfind"), ("-x", "-X", "--exec", "--exec-batch")),
}


def unwrap(program: str, arguments: Sequence[str], given: str) -> list[str] | str | None:
    """The words or the script that this runs, with `given` as its input; None if it is no mere wrapper."""
    if program in SHELLS or program == "su":
        return _script_of_shell(program, arguments, given)
    if program.startswith("python") and re.fullmatch(r"python[\d.]*", program):
        options, operands = split_options(arguments, ("-W", "-X"), leading=True)
        return operands if ("-m", "") in options else None
    for taken in range(3):
        name = " ".join([program, *arguments[:taken]])
        if name in _WRAPPERS:
            return _wrapped(name, arguments[taken:]) or None
    return None


def _wrapped(name: str, arguments: Sequence[str]) -> list[str] | str:
    valued = _WRAPPERS[name].split()
    found, words = split_options(arguments, valued, leading=True)
    if name in _WITH_SUBJECT:
        later, words = split_options(words[1:], valued, leading=True)
        if name == "flock" and ("-c", "") in later:
            return " ".join(words)
    options = dict(found)
    if name == "command" and options.keys() & {"-v", "-V"}:
        return ["type", *words]
    if name == "sudo" and options.keys() & {"-e", "--edit"}:
        return ["sudoedit", *words]
    if name == "env" and (split := options.get("-S") or options.get("--split-string")):
        return " ".join([split, *words])
    if name == "xargs" and (placeholder := options.get("-I") or options.get("-J")):
        return [word.replace(placeholder, "{}") for word in words]
    if name == "time" and (report := options.get("-o") or options.get("--output")):
        import shlex

        return f"{shlex.join(words)}; > {shlex.quote(report)}"
    return " ".join(words) if name in _JOINING else words


def _script_of_shell(program: str, arguments: Sequence[str], given: str) -> str | None:
    if program == "su":
        options = dict(split_options(arguments, ("-c", "--command"))[0])
        return options.get("-c") or options.get("--command")
    found, operands = split_options(arguments, ("-o", "-O", "--rcfile", "--init-file"), leading=True)
    if ("-c", "") in found:
        return operands[0] if operands else None
    return given if given and (operands in ([], ["-"]) or ("-s", "") in found) else None


def script_arguments(program: str, arguments: Sequence[str], script: str) -> Sequence[str]:
    """The `$1` and so on of `sh -c SCRIPT NAME ARGUMENT…`."""
    return arguments[arguments.index(script) + 2 :] if program in SHELLS and script in arguments else ()


def run_on_the_side(program: str, arguments: Sequence[str]) -> Iterator[list[str]]:
    """The commands that a program such as `find` runs besides its own work."""
    if program == "git" and "submodule" in arguments and "foreach" in arguments:
        words = split_options(arguments[arguments.index("foreach") + 1 :], leading=True)[1]
        yield ["sh", "-c", " ".join(words)]
    rest = iter(arguments if program in _RUNNING_OPTIONS else ())
    for word in rest:
        if word in _RUNNING_OPTIONS[program]:
            yield list(takewhile(lambda each: each not in (";", "+"), rest))
