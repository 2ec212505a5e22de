"""Pinned copies of the peers, kept in the cache. None of their own installers or install scripts is run."""

import os
import shutil
import subprocess
import sys

from support.home import CACHE

FOLDER = CACHE / "peers"
CODEGRAPH, MEMPALACE, THEHOOK = "codegraph-1.6.1", "mempalace-3.11.0", "thehook-0.1.0"
ONNX_MINILM, LLAMA_CPP = "onnx-minilm", "llama.cpp"
_ONNX_FILES = ["onnx/model.onnx", "config.json", "tokenizer.json", "tokenizer_config.json"]
_ONNX_FILES += ["special_tokens_map.json", "vocab.txt"]


def _run(*command):
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL)


def _from_npm(folder):
    package = "@colbymchenry/" + folder.name.replace("-", "@")
    _run("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", package)


def _from_pypi(folder):
    """Without bytecode, which the run that warms a peer up writes. Both peers break with tokenizers 1."""
    uv = [sys.executable, "-m", "uv", "--quiet", "--cache-dir", FOLDER / "uv"]
    _run(*uv, "venv", "--python", sys.executable, folder)
    wanted = [folder.name.replace("-", "=="), "tokenizers<1"]
    _run(*uv, "pip", "install", "--only-binary", ":all:", "--python", folder / "bin/python", *wanted)


def _from_hub(folder):
    from huggingface_hub import hf_hub_download

    for name in _ONNX_FILES:
        path = hf_hub_download("Xenova/all-MiniLM-L6-v2", name, local_dir=folder / "download", token=False)
        os.replace(path, folder / os.path.basename(name))


def _from_conda_forge(folder):
    _run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "llama.cpp=*=cpu*")


_INSTALLERS = {
    CODEGRAPH: _from_npm,
    MEMPALACE: _from_pypi,
    THEHOOK: _from_pypi,
    ONNX_MINILM: _from_hub,
    LLAMA_CPP: _from_conda_forge,
}


def is_installed(name):
    return (FOLDER / name / "installed").exists()


def install(*names):
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in names:
        if not is_installed(name):
            shutil.rmtree(FOLDER / name, ignore_errors=True)
            try:
                _INSTALLERS[name](FOLDER / name)
                (FOLDER / name / "installed").touch()
            except (OSError, subprocess.CalledProcessError) as error:
                print(f"{name} could not be installed: {error}", file=sys.stderr)
