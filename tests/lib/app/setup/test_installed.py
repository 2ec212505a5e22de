"""mem in a read-only store. The store is a folder that NIX_STORE_DIR names."""

import os
import shutil
import sys

import pytest

from memlib.app.setup import apply, links
from memlib.app.setup.manual import manual_setup
from memlib.base.errors import MemError
from memlib.hosts import HOSTS
from memlib.hosts.wiring.launch import LINK_FOLDER, PROGRAMS
from support.home import workspace_in


def set_up(*hosts, **options):
    return apply.set_up(workspace_in(), hosts or HOSTS, **options).hosts


@pytest.fixture
def store(home, monkeypatch):
    monkeypatch.setenv("NIX_STORE_DIR", str(home.root / "store"))
    (home.root / "store").mkdir()
    return home.root / "store"


@pytest.fixture
def run_release(home, store, monkeypatch):
    """As under `nix run`, whose wrapper puts the package on PATH."""
    tools = home.root / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))

    def run(version):
        package = store / f"mem-{version}"
        (package / "bin").mkdir(parents=True)
        for name in PROGRAMS:
            (package / "bin" / name).write_text(f"#!/bin/sh\necho {version}\n")
            (package / "bin" / name).chmod(0o555)
        monkeypatch.setattr(sys, "argv", [str(package / "bin/mem")])
        monkeypatch.setenv("PATH", f"{package}/bin:{tools}:{home.root / LINK_FOLDER}")
        return package

    return run


@pytest.mark.parametrize("options", [{}, {"everywhere": True}, {"skills_only": True}, {"dry_run": True}])
def test_setup_under_nix_run_asks_for_an_install_and_writes_nothing(home, run_release, options):
    run_release("1")
    before = set(home.root.rglob("*"))
    with pytest.raises(MemError, match="must be installed") as refused:
        set_up(**options)
    assert "nix profile install" in refused.value.hint
    assert set(home.root.rglob("*")) == before


def test_nix_run_neither_prints_a_store_path_nor_counts_as_reachable(run_release):
    run_release("1")
    assert links.reachable("mem", os.environ) is None
    with pytest.raises(MemError, match="must be installed"):
        manual_setup(os.environ)


@pytest.mark.parametrize(
    ("name", "variable", "value"),
    [(".nix-profile", None, ""), ("system", "NIX_PROFILES", "/none {}"), ("other", "PATH", "{}/bin")],
)
def test_wiring_outlives_an_upgrade_and_a_garbage_collection(
    home, store, run_release, monkeypatch, name, variable, value
):
    old, profile = run_release("1"), home.root / name
    profile.symlink_to(old)
    if variable:
        before = f"{os.environ['PATH']}:" if variable == "PATH" else ""
        monkeypatch.setenv(variable, before + value.format(profile))
    for everywhere in (False, True):
        assert not any(each.error for each in set_up(everywhere=everywhere, features=["memory", "gate"]))
    assert manual_setup(os.environ).config["mcpServers"]["mem"]["command"] == f"{profile}/bin/mem-mcp"
    written = [path for path in home.root.rglob("*") if path.is_file()]
    assert [path for path in written if bytes(store) in path.read_bytes()] == []

    profile.unlink()
    profile.symlink_to(run_release("2"))
    shutil.rmtree(old)
    assert [home.run(links.link_of(program)).stdout for program in PROGRAMS] == ["2\n"] * 3


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("claude", ".claude/settings.json"),
        ("claude", ".claude/CLAUDE.md"),
        ("codex", ".codex/config.toml"),
        ("opencode", ".config/opencode/opencode.json"),
        ("cursor", ".cursor/hooks.json"),
    ],
)
def test_settings_that_home_manager_owns_get_a_snippet_that_then_serves(home, store, host, name):
    link = home.root / name
    link.parent.mkdir(parents=True)

    def switch(generation, text):
        (store / generation).write_text(text)
        (store / generation).chmod(0o444)
        link.unlink(missing_ok=True)
        link.symlink_to(store / generation)

    switch("first", "")
    [report] = set_up(host, everywhere=True)
    assert "Home Manager" in report.error.hint
    assert (link.is_symlink(), link.read_text()) == (True, "")

    switch("second", report.changes[0].snippet)
    assert set_up(host, everywhere=True)[0].error is None
    [report] = apply.uninstall(workspace_in(), [host], everywhere=True).hosts
    assert report.error.hint.startswith("Take mem's part out in your Nix")
