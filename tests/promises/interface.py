"""The public interface: for each thing, what it offers and what it requires."""

import inspect

import click

import memlib
from memlib.base.record import Record
from memlib.base.settings import SETTINGS
from memlib.hosts import assets
from support.mentions import PROGRAMS, TOOLS


def _entry(offers, requires=()):
    return {"offers": sorted(offers), "requires": sorted(requires)}


def _commands(name, command):
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    offers = [f"argument {place}" for place in range(len(arguments))]
    offers += [
        flag + ("" if each.is_flag else " VALUE")
        for each in options
        for flag in each.opts + each.secondary_opts
    ]
    requires = [f"argument {place}" for place, each in enumerate(arguments) if each.required]
    yield name, _entry(offers, requires + [each.opts[0] for each in options if each.required])
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from _commands(f"{name} {word}", command.get_command(context, word))


def _tool(tool):
    offers = [f"{name}: {each.schema()['type']}" for name, each in tool.arguments.items()]
    offers += [f"{name}={choice}" for name, each in tool.arguments.items() for choice in each.choices]
    return _entry(offers, [name for name, each in tool.arguments.items() if each.required])


def _function(function):
    parameters = list(inspect.signature(function).parameters.values())
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    offers = [each.name for each in parameters]
    offers += [
        f"{each.name} at {place}" for place, each in enumerate(named) if each.kind != each.KEYWORD_ONLY
    ]
    return _entry(offers, [each.name for each in named if each.default is each.empty])


def _python(name, value):
    if not inspect.isclass(value):
        yield name, _function(value)
    elif issubclass(value, Record):  # its fields are also those of `--json`
        yield name, _entry(value._fields)
    else:
        yield name, _entry(base.__name__ for base in value.__mro__ if base.__name__ in memlib.__all__)
        for method, function in inspect.getmembers(value, inspect.isfunction):
            if not method.startswith("_"):
                yield f"{name}.{method}", _function(function)


def describe():
    return {
        **{key: entry for name, command in PROGRAMS.items() for key, entry in _commands(name, command)},
        **{f"tool {name}": _tool(tool) for name, tool in TOOLS.items()},
        **{
            key: entry
            for name in memlib.__all__
            for key, entry in _python(f"memlib.{name}", getattr(memlib, name))
        },
        "prompts": _entry(text.name for text in [*assets.commands(), *assets.prompts()]),
        "settings": _entry(SETTINGS),
    }


def breaks(released, present):
    """What a program written against `released` could no longer do."""
    for name, before in released.items():
        if name not in present:
            yield f"{name} is gone"
            continue
        now = present[name]
        yield from (f"{name} lost {each}" for each in before["offers"] if each not in now["offers"])
        yield from (
            f"{name} now requires {each}" for each in now["requires"] if each not in before["requires"]
        )
