"""Finding the commands, flags, tools and skills that a Markdown page names but mem does not have."""

import re

import click

from mem_chat.main import root as chat
from mem_cli.root import root
from mem_gate.main import HELP
from mem_mcp.main import main as server
from mem_watch.root import root as watch
from memlib.app.tools.registry import GROUPS
from memlib.hosts import assets

GATE = click.Command("mem-gate", params=[click.Option([flag]) for flag in set(re.findall(r"--[a-z]+", HELP))])
PROGRAMS = {"mem": root, "mem-chat": chat, "mem-watch": watch, "mem-mcp": server, "mem-gate": GATE}
TOOLS = {tool.name: tool for tools in GROUPS.values() for tool in tools}

_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_USAGE = re.compile(rf"(?:^|[|;&(] *)(?:\w+=\S+ )*({'|'.join(PROGRAMS)}) ([^|;&#)\n]*)", re.MULTILINE)
_CALL = re.compile(r"(\w+)\((.*)\)")


def _spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", _FENCE.sub("", page))]


def _faults_of_usage(program, rest):
    words = rest.partition(" -- ")[0].split()
    command, options = PROGRAMS[program], list(PROGRAMS[program].params)
    while isinstance(command, click.Group) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
        command = command.get_command(click.Context(command), words.pop(0))
        if not command:
            yield f"{program} {rest}: no such command"
            return
        options += command.params
    flags = {"-h", "--help", *(flag for option in options for flag in [*option.opts, *option.secondary_opts])}
    for flag in re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(words)):
        if flag not in flags:
            yield f"{program} {rest}: no flag {flag}"


def wrong_commands(page):
    scripts = [code.replace("\\\n", " ") for language, code in _FENCE.findall(page) if language == "sh"]
    usages = [usage for text in scripts + _spans(page) for usage in _USAGE.findall(_QUOTED.sub("TEXT", text))]
    return [fault for usage in usages for fault in _faults_of_usage(*usage)]


def _faults_of_call(name, arguments, others):
    if name not in TOOLS:
        if name not in others and re.match(r"\w+=", arguments):
            yield f"{name}({arguments}): no such tool"
        return
    known = TOOLS[name].arguments
    for key, value in re.findall(r"""(?:^|, *)(\w+)=("[^"]*"|'[^']*'|\[[^]]*]|[^,]*)""", arguments):
        if key not in known:
            yield f"{name}({arguments}): no argument {key}"
        elif known[key].choices and set(re.findall(r"\b[a-z][a-z_-]*", value)) - set(known[key].choices):
            yield f"{name}({arguments}): {key} cannot be {value}"


def wrong_calls(page, others=()):
    """`others` are functions that the page may name, though they are not tools."""
    lines = [
        line.strip()
        for language, code in _FENCE.findall(page)
        if language in ("", "text")
        for line in code.splitlines()
    ]
    calls = [call for call in map(_CALL.fullmatch, _spans(page)) if call]
    calls += [call for call in map(_CALL.fullmatch, lines) if call and call[1] in TOOLS]
    return [fault for call in calls for fault in _faults_of_call(call[1], call[2], others)]


def wrong_names(page):
    """Of skills and slash commands."""
    known = {*PROGRAMS, *(skill.name for skill in assets.skills("all"))}
    known |= {f"mem-{command.name}" for command in assets.commands()}
    names = [re.match(r"[/$]?(mem-[a-z-]+)( |$)", span) for span in _spans(page)]
    return [f"{name[1]}: no such skill or command" for name in names if name and name[1] not in known]
