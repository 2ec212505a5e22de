import json
import os
import pty

from support.distilling import stand_in


def set_up_on_a_terminal(home, keys):
    keyboard, terminal = pty.openpty()
    with home.start("mem", "setup", "claude", stdin=terminal, stdout=terminal) as process:
        os.write(keyboard, keys)
        try:
            assert process.wait(60) == 0
        finally:
            process.kill()
    os.close(keyboard)
    os.close(terminal)


def prepare(home):
    """A past conversation, and only stand-ins for the clients."""
    for name in ("claude", "codex"):
        stand_in(home, name, "sys.exit(1)")
    said = {"role": "user", "content": "We chose SQLite"}
    record = {"type": "user", "uuid": "1", "sessionId": "past", "cwd": str(home.repo), "message": said}
    path = home.root / ".claude/projects/project/past.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(record) + "\n")


def outcome(home):
    stats = home.json("stats")
    return stats["sessions"], stats["llm_provider"]


def test_a_terminal_is_offered_the_backfill_and_distilling(home):
    prepare(home)
    set_up_on_a_terminal(home, b"y\ny\ncodex\ny\n")
    assert outcome(home) == (1, "codex")
    assert "propose = true" in (home.data / "config.toml").read_text()


def test_distilling_is_declined_by_default_and_not_offered_again(home):
    prepare(home)
    set_up_on_a_terminal(home, b"n\n\n")
    assert outcome(home) == (0, None)
    assert "llm.provider" not in home.mem("setup", "claude").stdout


def test_off_a_terminal_the_commands_are_only_printed(home):
    prepare(home)
    printed = home.mem("setup", "codex", "--global").stdout
    assert "mem session sync --all-projects" in printed
    assert "mem config set llm.provider codex" in printed
    assert outcome(home) == (0, None)
