import os
import pty


def on_a_terminal(home, answer, *arguments):
    """With a program called `claude` that notes how it was started."""
    (home.root / "bin").mkdir(exist_ok=True)
    client = home.root / "bin/claude"
    client.write_text('#!/bin/sh\nprintf "%s\\n" "$(pwd)" "$@" > "$HOME/started"\n')
    client.chmod(0o755)
    (home.repo / "deep").mkdir(exist_ok=True)
    ours, theirs = pty.openpty()
    os.write(ours, answer.encode())
    path = {"PATH": f"{client.parent}{os.pathsep}{home.env['PATH']}"}
    with home.start(
        "mem", "prime", *arguments, stdin=theirs, stdout=theirs, env=path, cwd=home.repo / "deep"
    ) as process:
        errors = process.communicate(timeout=60)[1]
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0, errors
    started = home.root / "started"
    return started.read_text() if started.exists() else None


def test_it_says_what_it_saved_and_asks_a_script_nothing(home):
    (home.repo / "go.mod").write_text("module shop\n")

    said = home.mem("prime").stdout

    assert "`go test ./...`" in said
    assert "Start" not in said
    assert [fact["outcome"] for fact in home.json("prime")["facts"]] == ["unchanged"]


def test_outside_a_repository_it_names_the_cure(home):
    assert "git init" in home.error("prime", cwd=home.root)["hint"]


def test_an_agent_starts_only_after_a_yes(home):
    assert on_a_terminal(home, "\n" * 4) is None
    assert on_a_terminal(home, "y\n", "--no-agent") is None

    folder, prompt = on_a_terminal(home, "y\n").split("\n", 1)

    assert folder == str(home.repo)
    assert "mem-prime-project" in prompt
