"""A throwaway home with a scrubbed environment, in which the installed programs run."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from memlib.base.paths import locate
from memlib.store.workspace import Workspace

PROJECT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
CACHE = Path(os.environ.get("MEM_TEST_CACHE", PROJECT / ".cache")).resolve()
MODELS = CACHE / "models"
MODEL_PATHS = locate({"MEM_MODEL_CACHE": str(MODELS)})
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"

_TOOL_FOLDERS = [str(Path(shutil.which("git")).parent), "/usr/bin", "/bin", "/usr/sbin", "/sbin"]
_NETWORK_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_", "REQUESTS_CA", "HTTPS_PROXY", "NO_PROXY"))
}


class Home:
    def __init__(self, root, model="none"):
        self.root = Path(root).resolve()
        self.data = self.root / "mem"
        self.db = self.data / "mem.db"
        self.env = {
            "HOME": str(self.root),
            "PATH": os.pathsep.join([str(BIN), *_TOOL_FOLDERS]),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "MEM_HOME": str(self.data),
            "MEM_MODEL": model,
            "MEM_MODEL_CACHE": str(MODELS),
            "MEM_SYSTEM_CONFIG": str(self.root / "system.toml"),
            "HF_HUB_OFFLINE": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(self.root.parent),
        }
        if "PYTHONPATH" in os.environ:  # CI puts another release of a library there
            self.env["PYTHONPATH"] = os.environ["PYTHONPATH"]
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"}
        self.root.mkdir(parents=True, exist_ok=True)
        self.background_jobs(False)
        self.repo = self.new_repo("project")

    def background_jobs(self, wanted):
        (self.root / "system.toml").write_text(f"jobs.background = {json.dumps(wanted)}\n")

    def git(self, *arguments, cwd=None):
        return self.run("git", *arguments, cwd=cwd).stdout.strip()

    def new_repo(self, name, commit=False):
        path = self.root / name
        path.mkdir(parents=True)
        self.git("init", "-q", "-b", "main", cwd=path)
        if commit:
            self.git("commit", "-q", "--allow-empty", "-m", f"Start {name}", cwd=path)
        return path

    def start(self, *command, cwd=None, env=None, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [str(part) for part in command],
            cwd=cwd or self.repo,
            env={name: str(value) for name, value in (self.env | (env or {})).items() if value is not None},
            encoding="utf-8",
            **pipes | options,
        )

    def run(self, *command, stdin="", status=0, **options):
        with self.start(*command, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=1800)
            finally:
                process.kill()
        assert "Traceback" not in (err or ""), err
        assert status is None or process.returncode == status, f"exit {process.returncode}: {out}{err}"
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def mem(self, *arguments, **options):
        return self.run("mem", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.mem("--json", *arguments, **options).stdout)["data"]

    def error(self, *arguments, status=1, **options):
        return json.loads(self.mem("--json", *arguments, status=status, **options).stdout)["error"]

    def bytes_on_disk(self):
        return b"\0".join(
            gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            for path in self.data.rglob("*")
            if path.is_file()
        )

    def prefetch(self, model):
        """The one step that uses the network, and only if the model is not in the shared cache yet."""
        self.mem("prefetch", env=self.online() | {"MEM_MODEL": model})

    def fetch(self, model):
        """Like `prefetch`, for a model that is not an embedder."""
        script = (
            "import sys; from memlib.base.paths import locate; from memlib.embed.fetch import fetch;"
            "fetch(sys.argv[1], locate({'MEM_MODEL_CACHE': sys.argv[2]}), print)"
        )
        self.run(sys.executable, "-c", script, model, MODELS, env=self.online())

    def online(self):
        return _NETWORK_SETTINGS | {"HF_HUB_OFFLINE": None}


def workspace_in(cwd=None, db=None):
    """In this process, whose environment is the test's home."""
    return Workspace(cwd, db, env=os.environ)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read_jsonl(text):
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def texts(records):
    return [record["text"] if isinstance(record, dict) else record.text for record in records]
