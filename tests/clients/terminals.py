"""Sessions that stay open: each client's own screen, in tmux, inside the rig.

A scene is a shell script. It has `open NAME PROMPT` for each client, and three ways to wait: `shows TEXT`, until the
screen has that; `told TEXT`, until the model has been sent it; `idle HOST`, until mem has seen the session rest.
"""

import json
import os
import shlex
import sys

from clients.rig import pinned
from clients.rig.isolation import run_isolated

_ARGUMENTS = {
    "claude": ["--allowedTools", "mcp__mem", "--permission-mode", "default"],
    "codex": ["--dangerously-bypass-hook-trust"],
    "opencode1": ["--prompt"],
    "opencode2": ["--standalone", "--prompt"],
}
_STATE = """import sqlite3, sys
sys.exit(not sqlite3.connect(sys.argv[1]).execute(
    "SELECT 1 FROM visits WHERE host = ? AND state = 'idle'", sys.argv[2:]).fetchone())"""
_STAGE = """set -eu
eventually() {
  for _ in $(seq 160); do "$@" 2>/dev/null && return; sleep 0.5; done
  echo "never: $*"; for name in $(tmux ls -F '#S'); do tmux capture-pane -pt "$name"; done; exit 1
}
open() { tmux new -d -x 140 -y 50 -s "$1" sh "$HOME/$1.sh" "$2"; }
shows() { eventually sh -c 'tmux capture-pane -p | grep -qF -- "$1"' sh "$1"; }
told() { eventually grep -qF -- "$1" "$HOME/requests.jsonl"; }
"""


def _answer_first_run_dialogs(home, client):
    if client.name == "claude":
        path = home.root / ".claude.json"
        trust = {str(home.repo): {"hasTrustDialogAccepted": True}}
        path.write_text(
            json.dumps(json.loads(path.read_text()) | {"hasCompletedOnboarding": True, "projects": trust})
        )
    elif client.name == "codex":
        config, server = home.root / ".codex/config.toml", "[mcp_servers.mem]\n"
        approving = config.read_text().replace(server, f'{server}default_tools_approval_mode = "approve"\n')
        config.write_text(f'{approving}\n[projects."{home.repo}"]\ntrust_level = "trusted"\n')


def play(home, clients, scene, *script):
    """Fails unless the scene gets to its end and every reply is used. Set the clients up with `--global` first."""
    for client in clients:
        _answer_first_run_dialogs(home, client)
        env = pinned.PINS[client.name].env | {
            "PATH": f"{client.program.parent}{os.pathsep}{home.env['PATH']}"
        }
        command = ["env", *map("=".join, env.items()), str(client.program), *_ARGUMENTS[client.name]]
        (home.root / f"{client.name}.sh").write_text(f'exec {shlex.join(command)} "$1"\n')
    scratch = home.root / "tmp"
    scratch.mkdir(exist_ok=True)
    idle = f'idle() {{ eventually {shlex.join([sys.executable, "-c", _STATE, str(home.db)])} "$1"; }}\n'
    env = home.env | {"PWD": home.repo, "SHELL": "/bin/bash", "TMPDIR": scratch, "TMUX_TMPDIR": scratch}
    run_isolated(
        home,
        ["bash", "-c", _STAGE + idle + scene],
        script,
        home.root / "requests.jsonl",
        cwd=home.repo,
        env=env,
    )
