import json
import os
import pty
import shutil
import tomllib

import pytest

from memlib.hosts import HOSTS
from memlib.hosts.wiring import jsonc
from support.home import BIN

HOOK_FILES = [".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json"]


def install(home, folder):
    """Another installation, whose programs leave a trace when they run."""
    place = home.root / folder
    place.mkdir(parents=True)
    for name in ("mem", "mem-mcp"):
        script = (BIN / name).read_text()
        (place / name).write_text(
            script.replace("import sys\n", f"import sys\nopen({str(place / 'ran')!r}, 'a').write('.')\n", 1)
        )
        (place / name).chmod(0o755)
    return place


def without_mem(home):
    tools = home.root / "tools"
    tools.mkdir(exist_ok=True)
    if not (tools / "sh").exists():
        (tools / "sh").symlink_to(shutil.which("sh"))
    return {"PATH": tools}


def hook_commands(home):
    events = [json.loads((home.repo / name).read_text())["hooks"] for name in HOOK_FILES]
    entries = [entry for each in events for entries in each.values() for entry in entries]
    handlers = [handler for entry in entries for handler in entry.get("hooks", [entry])]
    return {handler["command"] for handler in handlers if "command" in handler}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_comments_and_trailing_commas_survive(home):
    path = home.repo / "opencode.json"
    path.write_text('{\n  // comment\n  "theme": "dusk",\n}\n')
    home.mem("setup", "opencode")
    assert path.read_text().startswith('{\n  // comment\n  "theme": "dusk",\n  "mcp": {\n')
    assert path.read_text().endswith("  },\n}\n")
    assert jsonc.get(path.read_text(), ["mcp", "mem", "type"]) == "local"


def test_a_broken_file_is_named_and_other_hosts_go_ahead(home):
    path = home.repo / "opencode.json"
    path.write_text('{"theme": ')
    assert str(path) in home.mem("setup", "opencode", "cursor", status=1).stderr
    assert path.read_text() == '{"theme": '
    assert (home.repo / ".cursor/hooks.json").exists()
    assert home.error("setup", "opencode")["code"] == "unparsable"
    home.mem("uninstall")


def test_moving_the_installation_changes_no_setting(home):
    old, new = install(home, "old"), install(home, "new")
    home.run(old / "mem", "setup", "Claude-Code")
    first = contents(home.repo)
    home.run(new / "mem", "setup", "claude")
    assert contents(home.repo) == first
    link = home.root / ".local/share/mem/bin/mem"
    assert link.resolve() == new / "mem"
    assert json.loads(home.run(link, "setup", "claude", "--json").stdout)["data"]["links"] == []
    hooks = json.loads((home.repo / HOOK_FILES[0]).read_text())["hooks"]
    doubled = {event: len(groups) for event, groups in hooks.items() if len(groups) != 1}
    assert doubled == {"SessionStart": 2, "Stop": 2}  # these have a waiter


def test_every_command_runs_from_a_path_with_spaces_that_is_not_on_path(home):
    place = install(home, "Kim Doe/my tools")
    env = without_mem(home) | {"HOME": place.parent}
    home.run(place / "mem", "setup", *HOSTS, env=env)
    assert not [path for path, content in contents(home.repo).items() if str(home.root).encode() in content]
    claude = json.loads((home.repo / ".mcp.json").read_text())["mcpServers"]["mem"]
    codex = tomllib.loads((home.repo / ".codex/config.toml").read_text())["mcp_servers"]["mem"]
    commands = {("sh", "-c", command) for command in hook_commands(home)}
    commands |= {(server["command"], *server["args"]) for server in (claude, codex)}
    commands.add(tuple(json.loads((home.repo / "opencode.json").read_text())["mcp"]["mem"]["command"]))
    for command in commands:
        (place / "ran").unlink()
        home.run(*command, env=env)
        assert (place / "ran").exists()


def test_hooks_pass_quietly_for_a_teammate_without_mem(home):
    home.mem("setup", *HOSTS)
    env = without_mem(home) | {"HOME": home.root / "teammate"}
    results = [home.run("sh", "-c", command, env=env) for command in sorted(hook_commands(home))]
    assert sorted(each.stdout + each.stderr for each in results) == ["", "", "", "", "{}\n"]


def test_a_read_only_file_gets_the_snippet_to_add(home):
    path = home.repo / ".mcp.json"
    path.write_text("{}")
    path.chmod(0o444)
    assert '"mcpServers"' in home.mem("setup", "claude", status=1).stdout
    assert (path.read_text(), (home.repo / ".claude").exists()) == ("{}", False)
    [change] = home.json("setup", "claude", status=1)["hosts"][0]["changes"]
    path.unlink()
    path.write_text(change["snippet"])
    path.chmod(0o444)
    home.mem("setup", "claude")


def test_a_dry_run_writes_and_fetches_nothing(home):
    before = set(home.root.rglob("*"))
    done = home.mem("setup", *HOSTS, "--dry-run", env={"MEM_MODEL": "no/such-model"})
    assert (done.stdout.count("would create"), done.stderr) == (19, "")
    assert set(home.root.rglob("*")) == before


def test_setup_gets_the_model_or_warns(home, minilm):
    assert "MiniLM" in home.json("setup", "claude")["model"]
    env = {"MEM_MODEL": "default", "MEM_MODEL_CACHE": home.root / "empty"}
    assert "`mem prefetch`" in home.mem("setup", "claude", env=env).stderr


def test_uninstall_spares_memories_and_the_other_scope(home):
    home.mem("add", "Use pnpm here")
    home.mem("setup", "claude")
    home.mem("setup", "claude", "--global")
    links = home.root / ".local/share/mem/bin"
    home.mem("uninstall")
    assert (links / "mem").exists()
    assert "--global" in home.mem("uninstall").stdout
    home.mem("uninstall", "--global")
    assert not links.exists()
    assert not (home.root / ".claude.json").exists()
    assert len(home.json("list")) == 1


def test_installed_hosts_are_detected_and_a_terminal_is_asked(home):
    env = without_mem(home)
    assert "--print" in home.run(BIN / "mem", "setup", env=env, status=1).stderr
    (home.root / ".cursor").mkdir()
    (env["PATH"] / "codex").symlink_to(shutil.which("true"))
    planned = json.loads(home.run(BIN / "mem", "setup", "--dry-run", "--json", env=env).stdout)["data"]
    assert [each["host"] for each in planned["hosts"]] == ["codex", "cursor"]
    keyboard, terminal = pty.openpty()
    with home.start(BIN / "mem", "setup", env=env, stdin=terminal, stdout=terminal) as process:
        os.write(keyboard, b"n\ny\nn\nn\n")
        assert process.wait(60) == 0
    os.close(keyboard)
    os.close(terminal)
    assert [(home.repo / name).exists() for name in (".codex", ".cursor")] == [False, True]


def test_print_serves_any_other_client(home):
    manual = home.json("setup", "--print")
    assert os.access(manual["config"]["mcpServers"]["mem"]["command"], os.X_OK)
    assert [
        t
        for t in "recall show remember revise forget brief".split()
        if f"`{t}`" not in manual["instructions"]
    ] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["claude", "--with", "x"], "not a feature"),
        (["claude", "--skills", "most"], "not a set of skills"),
        (["vim"], "not a host"),
    ],
)
def test_what_does_not_exist_is_refused(home, arguments, words):
    assert words in home.error("setup", *arguments, status=2)["message"]


def test_skills_only_leaves_settings_alone(home):
    assert "needs hooks" in home.mem("setup", "claude", "--skills-only", "--with", "gate", status=2).stderr
    home.mem("setup", "claude", "--skills-only", "--skills", "All")
    assert {path.name for path in home.repo.glob(".claude/*")} == {"skills", "commands"}
    assert (home.repo / ".claude/skills/mem-review-code/SKILL.md").exists()
    assert not (home.repo / ".mcp.json").exists()
    assert "has only skills" in home.mem("doctor").stdout
    home.mem("uninstall")
    assert not (home.repo / ".claude").exists()


def test_the_home_folder_is_not_a_project(home):
    assert "--global" in home.error("setup", "claude", "--with", "all", cwd=home.root)["hint"]
