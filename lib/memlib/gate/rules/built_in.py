"""The rules that mem comes with. Each family of checks is imported only for the programs that it concerns."""

from __future__ import annotations

from collections.abc import Iterator

from memlib.gate.rules.calls import UNKNOWN_FOLDER, Call, calls_of, split_flags
from memlib.gate.rules.model import BUILT_IN, Rule

TOO_COMPLEX = "too-complex"
RULES = [
    Rule(id=id, layer=BUILT_IN, action="ask", message=message)
    for id, message in {
        "recursive-delete": "A recursive delete of a home or system path cannot be undone.",
        "force-push": "Force-pushing or deleting the main branch discards other people's commits.",
        "no-verify": "Skipping git's hooks skips the project's checks. Mend what they report.",
        "reset-hard": "`git reset --hard` discards uncommitted work. `git stash` keeps it.",
        "sql-drop": "SQL DROP and TRUNCATE destroy data.",
        TOO_COMPLEX: "The command is too long or too intricate to check. Split it up.",
    }.items()
]
DELETERS = frozenset("rm grm rimraf srm find gfind rsync".split())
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
    if program == "git":
        from memlib.gate.rules.git import broken_by_git

        yield from broken_by_git(call)
    elif program in DELETERS:
        from memlib.gate.rules.deletes import deletes_too_much

        if deletes_too_much(call, project):
            yield "recursive-delete"
    elif program in SQL_CLIENTS:
        from memlib.gate.rules.sql import destroys_data

        if destroys_data(call.command):
            yield "sql-drop"
    elif hops < _MAX_HOPS and (program == "ssh" or program in _LAUNCHERS):
        for inner in _carried(call):
            found = broken_by(inner, project, hops + 1)
            yield from (id for id in found if program == "ssh" or id == "sql-drop")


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
