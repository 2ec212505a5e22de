"""`mem prime` on a terminal, handing over to each real client."""

import os
import shlex

from clients.rig import pinned
from clients.terminals import play


def test_after_a_yes_the_primer_skill_reaches_the_model(home, client):
    home.mem("setup", client.host, "--global")
    programs = home.root / "bin"
    programs.mkdir()
    trusting = ["--dangerously-bypass-hook-trust"] if client.host == "codex" else []  # or it asks first
    start = shlex.join([str(client.program), *trusting])
    (programs / client.host).write_text(f'#!/bin/sh\nexec {start} "$@"\n')
    (programs / client.host).chmod(0o755)
    env = pinned.PINS[client.name].env | {"PATH": f"{programs}{os.pathsep}{home.env['PATH']}"}
    command = shlex.join(["env", *map("=".join, env.items()), "mem", "prime"])

    play(
        home,
        [client],
        f"""
        tmux new -d -x 140 -y 50 -s prime {command}
        shows 'Start {client.host} with'
        tmux send-keys -t prime y Enter
        told 'Follow the skill mem-prime-project'
        """,
    )
