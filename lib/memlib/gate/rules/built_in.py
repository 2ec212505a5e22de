"""The rules that mem comes with. Each family of checks is imported only for the programs that it concerns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlib.gate.rules.calls import UNKNOWN_FOLDER, Call, calls_of, resolve, split_flags
from memlib.gate.rules.model import BUILT_IN, Rule

TOO_COMPLEX = "too-complex"
RULES = [
    Rule(id=id, layer=BUILT_IN, action="ask", message=message)
    for id, message in {
        "recursive-delete": "A recursive delete of a home or system path cannot be undone.",
        "force-push": "Force-pushing or deleting the main branch discards other people's commits.",
        "no-verify": "Skipping or switching off git's hooks skips the project's checks. Mend what they report.",
        "reset-hard": "`git reset --hard` discards uncommitted work. `git stash` keeps it.",
        "discard-work": "This discards uncommitted work, which git cannot bring back. Commit or stash it first.",
        "discard-history": "This discards commits, or the means to recover them. A branch or a tag keeps them.",
        "sql-drop": "SQL DROP and TRUNCATE destroy data.",
        TOO_COMPLEX: "The command is too long or too intricate to check. Split it up.",
    }.items()
]
DELETERS = frozenset("rm grm rimraf srm find gfind rsync".split())
_HOOK_MANAGERS = frozenset("pre-commit prek husky lefthook overcommit".split())
_FILE_DISABLERS = frozenset("rm unlink mv chmod".split())
SQL_CLIENTS = frozenset(
    "psql pgcli dropdb mysql mariadb mycli mysqlsh mysqladmin mariadb-admin sqlite sqlite3 litecli duckdb usql "
    "sqlcmd mssql-cli sqlplus isql clickhouse clickhouse-client cockroach cqlsh snowsql snow bq trino presto "
    "spark-sql hive beeline turso wrangler prisma".split()
)
# These run another program elsewhere. A container's files are its own, but its database may be a real one.
_LAUNCHERS = frozenset("docker docker-compose podman nerdctl kubectl oc heroku npx bunx pnpm yarn".split())
_SSH_VALUED = frozenset(f"-{letter}" for letter in "BbcDEeFIiJLlmOopQRSWw")
_MAX_HOPS = 3


def broken_by(call: Call, project: str, hops: int = 0) -> Iterator[str]:
    """The ids of the built-in rules that a command would break, when work is going on in `project`."""
    program, arguments = call.command.program, call.command.arguments
    if arguments[:1] == ("--help",):
        return
    if _switches_hooks_off(call):
        yield "no-verify"
    if program == "git":
        from memlib.gate.rules.git import broken_by_git

        yield from broken_by_git(call)
    elif program in DELETERS and not call.command.is_in_container:
        if program.endswith("find") and "-delete" not in arguments:
            return
        from memlib.gate.rules.deletes import broken_by_delete

        yield from broken_by_delete(call, project)
    elif program in SQL_CLIENTS:
        from memlib.gate.rules.sql import destroys_data

        if destroys_data(call.command):
            yield "sql-drop"
    elif hops < _MAX_HOPS and (program == "ssh" or program in _LAUNCHERS):
        for inner in _carried(call):
            found = broken_by(inner, project, hops + 1)
            yield from (id for id in found if program == "ssh" or id == "sql-drop")


def broken_by_edit(paths: Sequence[str], text: str, folder: str) -> Iterator[str]:
    """The same for writing `text` to these files."""
    if paths and "hookspath" in text.lower():
        from memlib.gate.rules.git_hooks import writes_hooks_off

        if any(writes_hooks_off(resolve(path, folder), text, folder) for path in paths):
            yield "no-verify"


def _switches_hooks_off(call: Call) -> bool:
    """By other means than git itself."""
    command = call.command
    if command.program in _HOOK_MANAGERS:
        return bool({"uninstall", "--uninstall"} & set(command.arguments))
    if command.program in _FILE_DISABLERS and not command.is_in_container:
        from memlib.gate.rules.git_hooks import removes_hooks

        return removes_hooks(call)
    files = [*command.writes_to, *(command.arguments if command.program in ("tee", "sed") else ())]
    text = "\n".join([*command.arguments, command.input]).replace("\\n", "\n") if files else ""
    return any(broken_by_edit(files, text, call.folder))


def _carried(call: Call) -> Iterator[Call]:
    import shlex

    from memlib.gate.shell.commands import parse

    words, given = list(call.command.arguments), call.command.input
    if call.command.program == "ssh":
        ends = range(1, min(len(words), 50) + 1)
        host = next((end for end in ends if split_flags(words[:end], _SSH_VALUED)[1]), len(words))
        script = " ".join(words[host:]) or given
    else:
        # A container is often named after its client, so each such word is tried: `exec mysql mysql -e …`.
        starts = [
            n for n, word in enumerate(words) if word.rpartition("/")[2] in SQL_CLIENTS | {"sh", "bash"}
        ]
        script = "\n".join(shlex.join(words[start:]) for start in starts[:3])
    commands = [each.replace(input=each.input or given) for each in parse(script).commands]
    return calls_of(commands, UNKNOWN_FOLDER)
