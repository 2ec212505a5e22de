"""In a project with .mcp.json, Copilot CLI and Claude Code share one server entry."""

import pytest

PAIR = ["claude", "copilot"]


def wired(home):
    checks = home.mem("doctor").stdout
    return [title for title in ("Claude Code", "Copilot CLI") if f"{title} is wired" in checks]


@pytest.mark.parametrize(("leaving", "left"), [("claude", "Copilot CLI"), ("copilot", "Claude Code")])
def test_the_server_stays_until_the_last_of_them_goes(home, leaving, left):
    home.mem("setup", *PAIR, "--skills", "none")

    home.mem("uninstall", leaving)
    assert "mem-mcp" in (home.repo / ".mcp.json").read_text()
    assert wired(home) == [left]

    home.mem("uninstall", *set(PAIR) - {leaving})
    assert [path.name for path in home.repo.iterdir()] == [".git"]


def test_doctor_notices_a_new_file_that_hides_the_server(home):
    home.mem("setup", "copilot", "--skills", "none")
    assert not (home.repo / ".mcp.json").exists()  # it would hide the user's servers in .github/mcp.json
    (home.repo / ".mcp.json").write_text("{}")

    assert f"no MCP server for mem in {home.repo}/.mcp.json" in home.mem("doctor").stdout


@pytest.mark.parametrize(("hooks", "is_told"), [("warm", True), ("command", False)])
def test_setup_says_that_warm_hooks_trouble_copilot(home, hooks, is_told):
    said = home.mem("setup", *PAIR, "--skills", "none", "--hooks", hooks).stdout
    assert ("mem setup claude --hooks command" in said) == is_told
