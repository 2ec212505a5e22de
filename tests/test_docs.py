import re
import sys

import click

import memlib
from mem_cli.root import root
from memlib.app.tools.registry import GROUPS
from memlib.base.settings import SETTINGS
from support.home import PROJECT

DOCS = PROJECT / "docs"


def commands(group=root, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_the_python_example_runs(home, minilm):
    example = re.search(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)[1]
    assert "another writer came first" in home.run(sys.executable, "-c", example).stdout


def test_the_public_api_loads_and_is_documented():
    page = (DOCS / "python.md").read_text()
    assert [getattr(memlib, name).__name__ for name in memlib.__all__] == memlib.__all__
    methods = [name for name in dir(memlib.Mem) if callable(getattr(memlib.Mem, name)) and name[0] != "_"]
    assert [name for name in methods if f"`{name}(" not in page] == []


def test_every_command_tool_and_setting_is_documented():
    page, settings = (DOCS / "commands.md").read_text(), (DOCS / "configuration.md").read_text()
    assert [path for path, command in commands() if not command.help] == []
    assert [
        path for path, command in commands() if not command.hidden and f"`mem {path[0]}" not in page
    ] == []
    assert [tool.name for tools in GROUPS.values() for tool in tools if f"`{tool.name}(" not in page] == []
    assert [key for key in SETTINGS if f"`{key.replace('*', 'NAME')}`" not in settings] == []
