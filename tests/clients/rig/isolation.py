"""Run a command beside the mock model, in new network and process namespaces.

Only loopback is up, and all that the command started ends with it. Files are NOT isolated, so the
caller supplies a throwaway home. Needs Linux with user namespaces, `unshare` and `ip`.
"""

import json
import subprocess
import sys
import threading
from pathlib import Path

from clients.rig.mock_model import MockModel, Reply
from clients.rig.pinned import PORT

TIMEOUT_SECONDS = 120
_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_TESTS = Path(__file__).resolve().parents[2]


def run_isolated(home, command, script, log, *, cwd, env):
    """`env` is the command's whole environment. The model's requests are written to `log`."""
    job = json.dumps({"command": command, "script": script, "log": log, "cwd": cwd, "env": env}, default=str)
    return home.run(*_UNSHARE, sys.executable, "-m", __name__, stdin=job, cwd=_TESTS)


def _inside(command, script, log, cwd, env):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = MockModel([Reply(**reply) for reply in script], Path(log), PORT)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS)
    return done.returncode or (f"unused replies: {model.unused}" if model.unused else 0)


if __name__ == "__main__":
    sys.exit(_inside(**json.load(sys.stdin)))
