import json
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlib.app.setup import apply, draft
from memlib.app.setup.checks import check_hosts
from memlib.base.errors import StorageError
from memlib.hosts import HOSTS
from memlib.hosts.wiring import features, jsonc, launch, stamped
from memlib.store import visits
from support.home import workspace_in

SETTINGS = ".claude/settings.json"
JSON_FILES = [
    ".mcp.json",
    SETTINGS,
    ".codex/hooks.json",
    "opencode.json",
    ".cursor/mcp.json",
    ".cursor/hooks.json",
    ".github/mcp.json",
    ".gemini/settings.json",
]
SECRET = "hunter2-made-up"


def set_up(folder, *hosts, **options):
    """Without skills, which test_skills.py covers."""
    return apply.set_up(workspace_in(folder), hosts or HOSTS, skills="none", **options).hosts


def uninstall(folder, *hosts, **options):
    return apply.uninstall(workspace_in(folder), hosts or HOSTS, **options).hosts


def snapshot(folder):
    paths = [path for path in folder.rglob("*") if ".git" not in path.parts]
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def swap(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def actions(reports):
    return {change.part: change.action for report in reports for change in report.changes}


def ledger(home):
    return home.root / launch.USER_FOLDER / "setup.json"


@st.composite
def json_files(draw):
    other = {"command": "other", "env": {"KEY": SECRET, "é": "// ,}"}}
    servers = st.sampled_from([{}, None, {"other": other}])
    entries = st.sampled_from([[], [{"hooks": [other]}], [other, other]])
    hooks = st.dictionaries(st.sampled_from(["SessionStart", "Stop", "stop", "Other"]), entries)
    members = {"mcpServers": servers, "mcp": servers, "hooks": hooks, "token": st.just(SECRET)}
    value = draw(st.fixed_dictionaries({}, optional=members))
    lines = json.dumps(value, indent=draw(st.sampled_from([None, 0, 2, 4, "\t"])), ensure_ascii=False).split(
        "\n"
    )
    for at, line in enumerate(lines[:-1]):
        may_trail = lines[at + 1].strip()[0] in "]}"
        lines[at] = line + draw(st.sampled_from(["", ","] if may_trail else [""]))
        lines[at] += draw(st.sampled_from(["", "", "", " // note", " /* , */", " ", "\n"]))
    return "\n".join(lines)


def saved(texts):
    styles = st.tuples(
        st.sampled_from(["", "\ufeff"]), st.sampled_from(["", "\n", "\n\n"]), st.sampled_from(["\n", "\r\n"])
    )
    return st.builds(lambda text, s: s[0] + (text + s[1]).replace("\n", s[2]), texts | st.just(""), styles)


TOML = [
    f'key = "{SECRET}" # note',
    f'[mcp_servers.other]\n\tcommand = "{SECRET}"\n\n# last\n[tui]',
    f'mcp_servers = {{ other = {{ command = "{SECRET}" }} }}',
    "[mcp_servers]",
]
PROJECTS = st.fixed_dictionaries(
    {},
    optional={name: saved(json_files() | st.just("// only a comment")) for name in JSON_FILES}
    | {".codex/config.toml": saved(st.sampled_from(TOML))}
    | {name: saved(st.just(f"# Notes\n\n{SECRET}")) for name in ("AGENTS.md", "CLAUDE.md")},
)


@given(files=PROJECTS, wiring=st.permutations(HOSTS), unwiring=st.permutations(HOSTS))
def test_setup_twice_equals_once_and_uninstall_gives_back_the_bytes(home, files, wiring, unwiring):
    project = Path(tempfile.mkdtemp(dir=home.root))
    for name, text in files.items():
        write(project / name, text)
    before = snapshot(project)
    assert [set_up(project, host)[0].error for host in wiring] == [None] * len(HOSTS)
    once = snapshot(project)
    assert {action for report in set_up(project) for action in actions([report]).values()} == {"unchanged"}
    assert snapshot(project) == once
    for name, text in files.items():
        assert once[name].count(SECRET.encode()) == text.count(SECRET)
        assert once[name].count(b"note") == text.count("note")
        assert "\r\n" not in text or b"\n" not in once[name].replace(b"\r\n", b"")
    assert "hunter" not in ledger(home).read_text()
    for host in unwiring:
        uninstall(project, host)
    assert snapshot(project) == before


def test_uninstall_keeps_what_was_added_since(home):
    set_up(home.repo, "claude")
    path = home.repo / SETTINGS
    settings = json.loads(path.read_text()) | {"model": "x"}
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "chime"})
    path.write_text(json.dumps(settings))
    set_up(home.repo, "claude")
    uninstall(home.repo)
    assert json.loads(path.read_text()) == {
        "hooks": {"Stop": [{"hooks": [{"command": "chime"}]}]},
        "model": "x",
    }


def upgrade(monkeypatch):
    hooks = (features.Hook(event="Stop", timeout=77), features.Hook(event="Fresh"))
    for host in ("claude", "codex", "cursor"):
        monkeypatch.setitem(import_module(f"memlib.hosts.{host}.wiring").HOOKS, features.CORE, hooks)
    monkeypatch.setattr(stamped, "INSTRUCTIONS", "Fresh advice.\n")
    monkeypatch.setattr("memlib.hosts.opencode.wiring.plugin_source", lambda: "// fresh plugin\n")
    variables = launch.server_variables()
    monkeypatch.setattr(launch, "server_variables", lambda: [*variables, "MEM_FRESH"])


def test_an_upgrade_refreshes_what_mem_wrote(home, monkeypatch):
    write(home.repo / SETTINGS, '{"hooks": { }}')
    before = snapshot(home.repo)
    set_up(home.repo)
    upgrade(monkeypatch)
    set_up(home.repo)
    hooks = json.loads((home.repo / SETTINGS).read_text())["hooks"]
    assert {event: [group["hooks"][0]["timeout"] for group in hooks[event]] for event in hooks} == {
        "Stop": [77],
        "Fresh": [10],
    }
    for name in ("AGENTS.md", ".codex/config.toml", ".opencode/plugins/mem.js"):
        assert (home.repo / name).read_text().lower().count("fresh ") + (home.repo / name).read_text().count(
            "MEM_FRESH"
        ) == 1
    uninstall(home.repo)
    assert snapshot(home.repo) == before


def test_a_teammates_older_wiring_is_refreshed_and_can_be_removed(home, monkeypatch):
    set_up(home.repo, "codex")
    ledger(home).unlink()
    upgrade(monkeypatch)
    assert set(actions(set_up(home.repo, "codex")).values()) == {"updated"}
    uninstall(home.repo)
    assert not any(snapshot(home.repo).values())


def test_an_upgrade_leaves_what_the_user_edited(home, monkeypatch):
    set_up(home.repo, "codex", "opencode")
    swap(home.repo / "AGENTS.md", "unfamiliar", "any")
    swap(home.repo / ".opencode/plugins/mem.js", "\n", "\n// mine\n")
    swap(home.repo / ".codex/config.toml", "command", "startup_timeout_sec = 5\ncommand")
    swap(home.repo / ".codex/hooks.json", '"timeout": 10', '"timeout": 99')
    edited = snapshot(home.repo)
    assert set(actions(set_up(home.repo, "codex")).values()) == {"kept"}
    upgrade(monkeypatch)
    set_up(home.repo, "codex", "opencode")
    now = snapshot(home.repo)
    assert [name for name in edited if now[name] != edited[name]] == [".codex/hooks.json"]
    assert b'"timeout": 99' in now[".codex/hooks.json"]
    uninstall(home.repo)
    assert {name for name, content in snapshot(home.repo).items() if content} == {
        "AGENTS.md",
        ".opencode/plugins/mem.js",
    }


def test_wiring_written_by_hand_is_neither_doubled_nor_removed(home):
    write(home.repo / ".mcp.json", '{"mcpServers": {"mem": {"command": "mem-mcp"}}}')
    path = write(
        home.repo / SETTINGS, '{"hooks": {"Stop": [{"hooks": [{"command": "mem hook --host claude"}]}]}}'
    )
    before = snapshot(home.repo)
    set_up(home.repo, "claude")
    assert len(json.loads(path.read_text())["hooks"]["Stop"]) == 2  # theirs, and the waiter
    uninstall(home.repo)
    assert snapshot(home.repo) == before


def test_entries_that_point_at_a_removed_installation_are_mended(home):
    old = {"hooks": [{"command": "'/old place/mem' hook --host claude"}]}
    hooks = write(home.repo / SETTINGS, json.dumps({"hooks": {"Stop": [old, old]}}))
    server = {"command": "/old place/mem-mcp", "env": {"MEM_SPACE": "x"}}
    servers = write(home.repo / ".mcp.json", json.dumps({"mcpServers": {"mem": server}}))
    set_up(home.repo, "claude")
    assert "old place" not in hooks.read_text() + servers.read_text()
    assert len(json.loads(hooks.read_text())["hooks"]["Stop"]) == 2  # the hook and the waiter
    assert "MEM_SPACE" in servers.read_text()


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude", SETTINGS, b'{"hooks": {'),
        ("claude", SETTINGS, b'{"hooks": []}'),
        ("claude", SETTINGS, b'{"hooks": {"Stop": 1}}'),
        ("claude", ".mcp.json", b'{"mcpServers": {"mem": {"command": "another-tool"}}}'),
        ("codex", ".codex/config.toml", b"[broken"),
        ("codex", "AGENTS.md", "# Notes".encode("utf-16")),
        ("cursor", "AGENTS.md", b"<!-- mem:begin 1 -->\nThe user's text follows.\n"),
        ("opencode", ".opencode/plugins/mem.js", b"export const Other = 1\n"),
    ],
)
def test_one_file_that_cannot_be_edited_stops_the_whole_host(home, host, name, content):
    write(home.repo / name, "").write_bytes(content)
    before = snapshot(home.repo)
    assert name in set_up(home.repo, host)[0].error.message
    assert snapshot(home.repo) == before


def test_a_write_that_fails_undoes_the_earlier_ones(home, monkeypatch):
    write(home.repo / ".mcp.json", "{}")
    before, real = snapshot(home.repo), draft.files.write_atomically

    def fill_up(path, *rest):
        if path.endswith("AGENTS.md"):
            raise StorageError("no space left")
        real(path, *rest)

    monkeypatch.setattr(draft.files, "write_atomically", fill_up)
    assert set_up(home.repo, "claude")[0].error.message == "no space left"
    assert snapshot(home.repo) == before


def test_symlinks_and_modes_survive(home):
    target = write(home.repo / "dotfiles/mcp.json", "{}\n")
    target.chmod(0o640)
    (home.repo / ".mcp.json").symlink_to(target)
    notes = write(home.repo / "AGENTS.md", "Ours\n")
    (home.repo / "CLAUDE.md").symlink_to("AGENTS.md")
    set_up(home.repo, "claude", "codex")
    assert "mem-mcp" in target.read_text()
    uninstall(home.repo, "claude")
    assert notes.read_text().count("mem:begin") == 1
    assert (home.repo / ".mcp.json").is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("{}\n", 0o640)
    uninstall(home.repo, "codex")
    assert notes.read_text() == "Ours\n"


@pytest.mark.parametrize(("host", "name"), [("claude", "AGENTS.md"), ("opencode", "CLAUDE.md")])
def test_no_new_file_hides_the_users_instructions(home, host, name):
    path = write(home.repo / name, "Ours\n")
    set_up(home.repo, host)
    assert list(home.repo.glob("*.md")) == [path]
    assert "`recall`" in path.read_text()


def test_opencode_gets_its_entry_in_the_file_and_form_that_it_has(home):
    path = write(home.repo / "opencode.jsonc", '{"mcp": {"servers": {}}}')
    set_up(home.repo, "opencode")
    assert jsonc.get(path.read_text(), ["mcp", "servers", "mem", "type"]) == "local"
    assert not (home.repo / "opencode.json").exists()


def test_global_setup_follows_the_hosts_variables(home, monkeypatch):
    elsewhere = home.root / "else where"
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(elsewhere / variable))
    reports = set_up(home.repo, "claude", "codex", "opencode", everywhere=True)
    assert [Path(c.path).is_relative_to(elsewhere) for report in reports for c in report.changes] == [
        True
    ] * 9
    assert (elsewhere / "CLAUDE_CONFIG_DIR/.claude.json").stat().st_mode & 0o077 == 0
    uninstall(home.repo, everywhere=True)
    assert not elsewhere.exists()


def test_a_damaged_ledger_does_not_stop_uninstall(home):
    set_up(home.repo)
    ledger(home).write_text("[1")
    uninstall(home.repo)
    assert not any(snapshot(home.repo).values())


def test_checks_follow_the_wiring(home, monkeypatch):
    workspace = workspace_in(home.repo)

    def only(status, words):
        [message] = [" ".join(rest) for found, *rest in check_hosts(workspace) if found == status]
        return words in message

    assert only("ok", "`mem setup`")
    set_up(home.repo, "codex")
    assert only("warning", "Hooks need review")
    visits.arrive(workspace.db, "s", "codex", str(home.repo), None, 1)
    assert only("ok", "last ran at 2")
    swap(home.repo / ".codex/hooks.json", '"Stop"', '"Other"')
    assert only("warning", "`mem setup codex`")
    swap(home.repo / ".codex/hooks.json", "{", "")
    assert only("fault", "hooks.json")
    (home.repo / ".codex/hooks.json").unlink()
    assert only("fault", "no hooks")
    set_up(home.repo, "codex")
    monkeypatch.setenv("PATH", "/nowhere")
    shutil.rmtree(home.root / launch.LINK_FOLDER)
    assert only("fault", "cannot find mem")
    shutil.rmtree(home.repo / ".codex")
    assert only("warning", "wiring is gone")
    workspace.close()
