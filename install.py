#!/usr/bin/env python3
"""Installs mem from this clone, with a prebuilt llama.cpp if one suits this machine. See docs/install.md."""

from __future__ import annotations

import argparse
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
WHEELS = PROJECT / ".cache" / "wheels"  # kept, as pipx and uv look there again when they reinstall
BUILD_LOG = PROJECT / ".cache" / "llama-build.log"
LLAMA = "llama-cpp-python"
MAKERS_INDEX = "https://abetlen.github.io/llama-cpp-python/whl/cpu"
# The makers' wheels for x86-64 use these, and would crash without them.
WHEEL_INSTRUCTIONS = {"avx2", "bmi2", "f16c", "fma"}
CPU_INFO = Path("/proc/cpuinfo")
# Ninja's `[12/345]`, or make's `[ 12%]`.
BUILD_STEP = re.compile(r"\s*\[ *(\d+)(?:/(\d+)|%)\]")


class NoWheelError(Exception):
    """Says why no prebuilt wheel can be used."""


def say(text: str) -> None:
    print(text, flush=True)


def run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        sys.exit(f"mem was not installed: `{shlex.join(map(str, command))}` failed.")


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    except OSError:
        return False


def requirement() -> str:
    import tomllib  # only once Python is known to have it

    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return str(next(each for each in project["dependencies"] if each.startswith(LLAMA)))


def pip_of(venv: Path) -> list[str]:
    """Makes the virtual environment, if it has no pip yet."""
    if not (venv / "bin" / "pip").exists():
        run(sys.executable, "-m", "venv", venv)
    return [str(venv / "bin" / "python"), "-m", "pip", "--disable-pip-version-check"]


def check_processor() -> None:
    if platform.machine() == "x86_64" and CPU_INFO.exists():
        missing = WHEEL_INSTRUCTIONS - set(CPU_INFO.read_text().split())
        if missing:
            raise NoWheelError(f"this processor lacks {', '.join(sorted(missing))}")


def check_loads(wheel: Path, scratch: Path) -> None:
    """A wheel's name does not say which system libraries it needs."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(scratch / "unpacked")
    except zipfile.BadZipFile as error:
        raise NoWheelError(f"{wheel.name} is damaged") from error
    libraries = (scratch / "unpacked" / "llama_cpp" / "lib").glob("libllama.*")
    if not succeeds(sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", *libraries):
        raise NoWheelError(f"{wheel.name} does not load on this machine")


def download(pip: list[str], scratch: Path) -> Path:
    index = os.environ.get("LLAMA_WHEEL_INDEX", MAKERS_INDEX).strip().rstrip("/")
    if not index:
        raise NoWheelError("LLAMA_WHEEL_INDEX is empty")
    check_processor()
    say(f"Looking for a prebuilt llama.cpp at {index}")
    # One package's page, in a call of its own: no other package can come from that index.
    options = ["--no-index", "--find-links", f"{index}/{LLAMA}/", "--no-deps", "--only-binary", ":all:"]
    options += ["--retries", "1", "--timeout", "8", "--dest", str(scratch / "prebuilt")]
    if subprocess.run([*pip, "download", *options, requirement()], stderr=subprocess.DEVNULL).returncode:
        raise NoWheelError("the index could not be reached, or has no wheel for this machine")
    wheel = next((scratch / "prebuilt").glob("*.whl"))
    check_loads(wheel, scratch)
    return wheel


def has_compilers(scratch: Path) -> bool:
    """They are tried, since macOS has programs of these names that only offer to install them."""
    for variable, default, name in (("CC", "cc", "trial.c"), ("CXX", "c++", "trial.cpp")):
        (scratch / name).write_text("#include <stdio.h>\nint main(void) { return 0; }\n")
        compiler = shlex.split(os.environ.get(variable) or default)
        if not succeeds(*compiler, scratch / name, "-o", scratch / "trial"):
            return False
    return True


def compile_wheel(pip: list[str], scratch: Path) -> Path:
    settings = shutil.copy(PROJECT / "llama.cmake", scratch)  # the clone's path may have spaces
    arguments = f"{os.environ.get('CMAKE_ARGS', '')} -DCMAKE_PROJECT_llama.cpp_INCLUDE={settings}"
    command = [*pip, "wheel", "--verbose", "--no-deps", "--wheel-dir", str(scratch / "built"), requirement()]
    log, shown = [], 0
    with subprocess.Popen(
        command,
        env=os.environ | {"CMAKE_ARGS": arguments},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as build:
        for line in build.stdout or ():
            log.append(line)
            step = BUILD_STEP.match(line)
            if step and (percent := 100 * int(step[1]) // int(step[2] or 100)) >= shown + 5:
                shown = percent - percent % 5
                say(f"  compiled {percent}%")
    if build.returncode:
        BUILD_LOG.parent.mkdir(exist_ok=True)
        BUILD_LOG.write_text("".join(log), encoding="utf-8")
        errors = [line for line in log if re.search(r"(?i)\berror:|CMake Error", line)]
        sys.exit(f"{''.join(errors[:5])}mem was not installed: llama.cpp did not compile. See {BUILD_LOG}")
    return next((scratch / "built").glob("*.whl"))


def llama_wheel(pip: list[str], scratch: Path) -> Path:
    try:
        wheel = download(pip, scratch)
        say(f"Using the prebuilt {wheel.name}")
    except NoWheelError as reason:
        if not has_compilers(scratch):
            sys.exit(
                f"mem needs llama.cpp. No prebuilt one can be used ({reason}), and there is no C and C++ compiler "
                "to build it with.\nInstall one (`apt install build-essential` on Debian, "
                "`xcode-select --install` on macOS), and try again."
            )
        say(f"Compiling llama.cpp, as {reason}. The first time, this takes 5 to 10 minutes on two cores.")
        wheel = compile_wheel(pip, scratch)
    return wheel


def install_for_work(venv: Path, scratch: Path) -> None:
    pip = pip_of(venv)
    if not succeeds(*pip, "install", "--no-index", "--no-deps", requirement()):  # as it does if it is there
        run(*pip, "install", "--quiet", "--no-deps", llama_wheel(pip, scratch))
    say(f"Installing mem, its libraries and its tools in {venv}")
    run(*pip, "install", "--quiet", "--no-compile", "--editable", f"{PROJECT}[dev]")


def install_as_tool(tool: str, scratch: Path) -> None:
    wheel = llama_wheel(pip_of(scratch / "venv"), scratch)
    shutil.rmtree(WHEELS, ignore_errors=True)
    WHEELS.mkdir(parents=True)
    shutil.copy(wheel, WHEELS)
    say(f"Installing mem with {tool}")
    if tool == "pipx":
        options = f"--pip-args=--find-links={WHEELS.as_uri()} --only-binary={LLAMA}"
        run("pipx", "install", "--force", "--python", sys.executable, options, PROJECT)
    else:
        uv_options = [
            "--find-links",
            WHEELS.as_uri(),
            "--no-build-package",
            LLAMA,
            "--python",
            sys.executable,
        ]
        run("uv", "tool", "install", "--reinstall-package", "mem-suite", *uv_options, PROJECT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--with", dest="tool", choices=["pipx", "uv"], help="the default is the first that you have"
    )
    choice.add_argument("--venv", type=Path, help="install there instead, editable and with the test tools")
    options = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"mem needs Python 3.11 or later, and this is {platform.python_version()}.")
    tools = [options.tool] if options.tool else ["pipx", "uv"]
    with tempfile.TemporaryDirectory() as scratch:
        if options.venv:
            install_for_work(options.venv, Path(scratch))
        elif tool := next(filter(shutil.which, tools), None):
            install_as_tool(tool, Path(scratch))
        else:
            sys.exit(
                f"Install {' or '.join(tools)} first, or give mem a folder of its own with --venv FOLDER."
            )


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
