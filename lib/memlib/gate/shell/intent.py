"""Whether a shell script would change anything, judged by the tables of intent_programs and intent_options."""

from __future__ import annotations

import re

from memlib.gate.shell.commands import Command, Script
from memlib.gate.shell.intent_options import (
    FORWARDERS,
    HARMLESS_VALUES,
    INTERPRETERS,
    READING,
    UNBUNDLED,
    VALUED,
    WRITING,
)
from memlib.gate.shell.intent_programs import (
    LEADING_OPERANDS,
    MOST_OPERANDS,
    OPERANDS,
    OTHER_PROGRAMS,
    READERS,
    SHORT_VERSION,
    SQL_CLIENTS,
    SUBCOMMANDS,
)
from memlib.gate.shell.intent_scripts import awk_writes, sed_writes, sql_writes
from memlib.gate.shell.words import split_options

_SINKS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")
_TABLES = (SUBCOMMANDS, READING, MOST_OPERANDS, OPERANDS, LEADING_OPERANDS, SQL_CLIENTS)
_SCRIPTED = {"sed": sed_writes, "gsed": sed_writes, "awk": awk_writes, "gawk": awk_writes, "mawk": awk_writes}
_ABOUT_ITSELF = (["--help"], ["--version"], ["-version"], ["-V"])


def is_write(script: Script) -> bool:
    return not script.understood or any(
        program_writes(command) or any(target not in _SINKS for target in command.writes_to)
        for command in script.commands
    )


def program_writes(command: Command) -> bool:
    """Leaving its redirections aside."""
    program = command.program
    if not program:
        return bool(command.folder or command.arguments)
    if " " in program or _is_local_script(command):  # a space would make it look like a subcommand
        return True
    name, words = _subcommand(command)
    if _asks_about_itself(name, words):
        return False
    options, operands = split_options(
        words, _row(VALUED, name), bundles=program not in UNBUNDLED, leading=program in INTERPRETERS
    )
    writing = _row(WRITING, name)
    if any(option in writing and value not in HARMLESS_VALUES for option, value in options):
        return True
    reading = READING.get(name, "").split()
    if any(
        value != "false" and (option in reading or f"{option}={value}" in reading)
        for option, value in options
    ):
        return False
    if program in _SCRIPTED:
        scripts = [value for option, value in options if option in ("-e", "--expression")]
        return _SCRIPTED[program]("\n".join(scripts or operands[:1]))
    if program in SQL_CLIENTS:
        texts = [value for option, value in options if option in SQL_CLIENTS[program].split()]
        texts += [*(operands[1:] if program in ("sqlite3", "duckdb") else ()), command.input]
        return not any(texts) or sql_writes(";".join(texts))
    return not _reads(name, [operand for operand in operands if operand not in _SINKS])


def _is_local_script(command: Command) -> bool:
    """`scripts/test` is not the `test` that the tables know."""
    installed = command.folder.rpartition("/")[2] in ("bin", "sbin", ".bin")
    return bool(command.folder) and not installed and command.program not in ("gradlew", "mvnw")


def _subcommand(command: Command) -> tuple[str, list[str]]:
    """The longest name that the tables know, such as `git stash list`, and the words after it."""
    name, words = command.program, list(command.arguments)
    if name == "cargo" and words and words[0].startswith("+"):  # a toolchain
        del words[0]
    if name == "tar" and words and words[0].isalpha():  # its first options need no dash
        words[0] = f"-{words[0]}"
    if name in ("make", "gmake"):  # the value of `-j` is optional
        words = [word for word in words if not word.isdigit()]
    if name in FORWARDERS and "--" in words:
        words.remove("--")
    while name in SUBCOMMANDS:
        _, rest = split_options(words, _row(VALUED, name), bundles=False, leading=True)
        if not rest or not (rest[0] in SUBCOMMANDS[name].split() or _has_row(f"{name} {rest[0]}")):
            break
        name, words = f"{name} {rest[0]}", rest[1:]
    return name, words


def _has_row(name: str) -> bool:
    return any(name in table for table in _TABLES)


def _row(table: dict[str, str], name: str) -> list[str]:
    """With the rows of the program and subcommands above it."""
    parts = name.split()
    return [word for end in range(len(parts)) for word in table.get(" ".join(parts[: end + 1]), "").split()]


def _asks_about_itself(name: str, words: list[str]) -> bool:
    if name in SUBCOMMANDS and words[1:] == ["--help"]:
        return True
    if words == ["-v"]:
        return name in SHORT_VERSION
    return words in _ABOUT_ITSELF and (name in READERS or name in OTHER_PROGRAMS or _has_row(name))


def _reads(name: str, operands: list[str]) -> bool:
    if name in LEADING_OPERANDS:
        return bool(re.match(LEADING_OPERANDS[name], " ".join(operands) + " "))
    if name in OPERANDS and operands:
        return all(re.fullmatch(OPERANDS[name], operand) for operand in operands)
    if name in MOST_OPERANDS:
        return len(operands) <= MOST_OPERANDS[name]
    return name in READERS or (" " in name and not _has_row(name))
