"""Things that never answer."""

import os
import subprocess


def replace_git(home, script):
    """For this process and those that the home starts."""
    program = home.root / "bin/git"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    os.environ["PATH"] = home.env["PATH"] = f"{program.parent}:{home.env['PATH']}"


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")
