"""The skills, commands and prompts are well formed, and they and the docs name only what exists."""

import re

import pytest
import yaml

import memlib
from memlib.hosts import assets
from support.home import PROJECT
from support.mentions import wrong_calls, wrong_commands, wrong_names

ASSETS = PROJECT / "lib/memlib/assets"
PAGES = sorted([*ASSETS.rglob("*.md"), *PROJECT.glob("docs/*.md"), PROJECT / "README.md"])
MAX_DESCRIPTION = 140  # each one costs context in every session


def front_matter(text):
    fields = yaml.safe_load(re.match(r"---\n(.*?)\n---\n", text, re.DOTALL)[1])
    assert re.fullmatch(rf".{{10,{MAX_DESCRIPTION}}}", fields["description"])
    return fields


def test_every_shipped_file_is_read():
    texts = len(assets.commands()) + len(assets.prompts())
    plugins = {"opencode", "claude", ".claude-plugin"}
    shipped = [path for path in ASSETS.rglob("*.*") if path.relative_to(ASSETS).parts[0] not in plugins]
    assert texts + sum(len(skill.files) for skill in assets.skills("all")) == len(shipped)
    assert 0 == len(assets.skills("none")) < len(assets.skills("core")) < len(assets.skills("all"))


@pytest.mark.parametrize("skill", assets.skills("all"), ids=lambda skill: skill.name)
def test_a_skill_is_in_the_agent_skills_format(skill):
    fields = front_matter(skill.files["SKILL.md"])
    assert (set(fields), fields["name"]) == ({"name", "description"}, skill.name)
    assert re.fullmatch(r"mem(-[a-z]+)+", skill.name)
    assert skill.name not in [f"mem-{command.name}" for command in assets.commands()]
    named = set(re.findall(r"(?<![\w/])references/[\w-]+\.md", "".join(skill.files.values())))
    assert named == set(skill.files) - {"SKILL.md"}


@pytest.mark.parametrize(("folder", "read"), [("commands", assets.commands), ("prompts", assets.prompts)])
def test_commands_and_prompts_have_a_description_and_take_free_text(folder, read):
    assert read()
    # Claude Code's plugin reads a command as it is.
    on_request = {"disable-model-invocation": True} if folder == "commands" else {}
    for text in read():
        assert front_matter((ASSETS / folder / f"{text.name}.md").read_text()) == {
            "description": text.description,
            **on_request,
        }
        assert text.filled(r"\1 $& QUARTZ").count(r"\1 $& QUARTZ") == 1, text.name
        assert not re.search(r"!`|\$\d", text.body), f"{text.name}: a host would expand this"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: "/".join(path.parts[-2:]))
def test_everything_that_a_page_names_exists(path):
    page = path.read_text()
    python = [*dir(memlib.Mem), *memlib.__all__] if ASSETS not in path.parents else []
    calls = [] if path.name == "python.md" else wrong_calls(page, python)
    assert wrong_commands(page) + calls + wrong_names(page) == []


@pytest.mark.parametrize(
    "page",
    [
        "`mem recollect`",
        "`mem session recollect`",
        "`mem\nsearch --loudly`",
        "```sh\ngit log | mem add - \\\n  --loudly\n```",
        "`mem-watch add pr 7 -z`",
        '`recollect(query="x")`',
        '`recall(query="a, b", loudly=true)`',
        '`code(action="recollect")`',
        "`/mem-recollect now`",
    ],
)
def test_what_does_not_exist_is_noticed(page):
    assert len(wrong_commands(page) + wrong_calls(page) + wrong_names(page)) == 1
