import re
import sys
import tomllib

import click

import memlib
from mem_chat.main import root as chat_root
from mem_cli.root import root
from mem_watch.root import root as watch_root
from memlib.app.tools.registry import GROUPS
from memlib.base.settings import SETTINGS
from support.home import PROJECT, jsonl

DOCS = PROJECT / "docs"
README = PROJECT / "README.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
AN_ID = r"\b(?=[a-z]*\d)[a-z\d]{10}\b"


def follow(page, home, repo):
    """Types a page's console examples, and expects what it shows, but for ids and what `…` leaves out."""
    typed = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", typed, re.MULTILINE)
    assert steps
    ids = {}
    for command, shown in steps:
        printed = home.run("bash", "-c", re.sub(AN_ID, lambda id: ids[id[0]], command), cwd=repo).stdout
        parts = [re.escape(part).replace("…", "(?s:.*)") for part in re.split(AN_ID, shown)]
        match = re.fullmatch(r"(\w{10})".join(parts), printed)
        assert match, f"$ {command}\n{printed}"
        for theirs, ours in zip(re.findall(AN_ID, shown), match.groups(), strict=True):
            assert ids.setdefault(theirs, ours) == ours, command


def test_the_readme_shows_what_the_demo_prints(home):
    shown = re.search(r"```console\n(.*?)```", README.read_text(), re.DOTALL)[1]
    printed = home.run("sh", str(DOCS / "demo.sh")).stdout
    a_memorys_id = re.compile(r"^\w{10}(?=  )", re.MULTILINE)
    assert a_memorys_id.sub("ID", printed) == a_memorys_id.sub("ID", shown)
    assert not home.data.exists()


def test_a_newcomer_sees_what_getting_started_shows(home, minilm):
    follow(DOCS / "getting-started.md", home, home.new_repo("shop"))


def test_the_jq_recipes_give_what_they_show(home):
    shop = home.new_repo("shop")
    (shop / "billing.py").write_text("def total(price): return price * 1.19\n")
    (shop / "cart.py").write_text("from billing import total\n\ndef checkout(price): return total(price)\n")
    home.git("add", ".", cwd=shop)
    home.git("commit", "-m", "Start", cwd=shop)
    turn = {"session": "payments", "id": "1", "role": "user", "time": "2026-03-01", "text": "Why E4012?"}
    (home.root / "turns.jsonl").write_text(jsonl([turn]))
    with memlib.open(cwd=shop) as mem:
        mem.add("Invoice totals include 19% VAT", about=["billing.py::total"], tags=["money"])
        mem.add("Refunds need a manager's approval", kind="decision", tags=["money"])
        mem.feedback(mem.add("The staging database resets nightly", tags=["staging"]).id, "down")
        mem.session_import(str(home.root / "turns.jsonl"))
        (shop / "billing.py").write_text("def total(price): return price * 1.21\n")
        mem.index()
    follow(DOCS / "commands.md", home, shop)


def test_the_python_example_runs(home, minilm):
    example = re.search(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)[1]
    assert "another writer came first" in home.run(sys.executable, "-c", example).stdout


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each link to a file of the project, as the file and the anchor."""
    for target in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(PAGES) - {target for target, _ in links(index)} == {README, index}


def commands(group, path):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_the_reference_names_every_command_and_no_other():
    programs = {"mem": root, "mem-watch": watch_root, "mem-chat": chat_root}
    real = {path: each for name, group in programs.items() for path, each in commands(group, (name,))}
    assert [path for path, command in real.items() if not command.help] == []
    usages = " ".join(re.findall(r"^\| (.*?) \| ", prose(DOCS / "commands.md"), re.MULTILINE))
    named = set()
    for usage in re.findall(r"`(mem(?:-watch|-chat)?(?: [a-z][a-z\\|]*)+)", usages):
        *group, last = usage.split()
        for name in last.split("\\|"):
            named |= {(*group, name)[:length] for length in range(2, len(group) + 2)}
    assert named == {path for path, command in real.items() if not command.hidden}


def test_the_reference_has_every_tool_in_its_group():
    rows = re.findall(r"^\| (`\w+\(.*?) \| `(\w+)` \|", prose(DOCS / "commands.md"), re.MULTILINE)
    named = {(name, group) for tools, group in rows for name in re.findall(r"`(\w+)\(", tools)}
    assert named == {(tool.name, group) for group, tools in GROUPS.items() for tool in tools}


def test_every_setting_is_documented_with_its_default_and_who_may_set_it():
    named = {}
    for keys, *cells in re.findall(r"^\| (`[a-z].*?) \|(.*?)\|(.*)", prose(DOCS / "configuration.md"), re.M):
        named |= dict.fromkeys(re.findall(r"`(.*?)`", keys.replace("NAME", "*")), cells)
    assert set(named) == set(SETTINGS)
    for key, (defaults, meaning) in named.items():
        setting = SETTINGS[key]
        assert ("Repo" in meaning) == (setting.repository or setting.limit), key
        if setting.default and not key.endswith("_url"):
            assert str(setting.default).lower() in re.findall(r"\w+", defaults), key


def test_the_public_api_loads_and_is_documented():
    page = (DOCS / "python.md").read_text()
    assert [getattr(memlib, name).__name__ for name in memlib.__all__] == memlib.__all__
    methods = [name for name in dir(memlib.Mem) if callable(getattr(memlib.Mem, name)) and name[0] != "_"]
    assert [name for name in methods if f"`{name}(" not in page] == []


def test_the_architecture_has_every_package_and_the_folders_in_their_order():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["importlinter"]
    named = re.findall(r"^\| `(\w+)` \|", prose(DOCS / "architecture.md"), re.MULTILINE)
    packages = set(project["root_packages"]) - {"memlib"}
    assert set(named[: len(packages)]) == packages
    assert named[len(packages) :] == [*reversed(project["contracts"][0]["layers"]), "assets"]
